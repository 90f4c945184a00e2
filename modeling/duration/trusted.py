"""The types in a fitted duration model that skops does not trust by itself."""

TRUSTED = (
    "modeling.duration.calibration.Calibration",
    "modeling.duration.curve.Curve",
    "modeling.duration.default.DurationRegressor",
    "modeling.duration.fallbacks.WithFallbacks",
    "modeling.duration.features.TextLength",
    "modeling.duration.fitting.DurationModel",
    "modeling.duration.importance.ImportanceCut",
    "modeling.duration.keywords.KeywordFeatures",
    "modeling.duration.linear.Linear",
    "modeling.duration.linear.Scale",
    "modeling.duration.published.PublishedRegressor",
    "modeling.duration.quantiles.Quantiles",
    "modeling.duration.regressors.Neighbours",
    "modeling.duration.text.Terms",
    "xgboost.sklearn.XGBRegressor",
)

"""The types in a fitted duration model that skops does not trust by itself."""

TRUSTED = (
    "modeling.duration.calibration.Calibration",
    "modeling.duration.default.DurationRegressor",
    "modeling.duration.fitting.DurationModel",
    "modeling.duration.linear.Linear",
    "modeling.duration.linear.Scale",
)

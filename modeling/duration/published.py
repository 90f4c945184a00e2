"""The duration study's pipeline: features, a cut by importance and a regressor of minutes."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.pipeline import FeatureUnion, make_pipeline

from featurestore.errors import RoadriskError
from featurestore.fields import Layout
from featurestore.options import flag
from modeling.arrays import Floats
from modeling.duration.calibration import Calibration, Validation
from modeling.duration.features import column_origins, study_features
from modeling.duration.importance import ImportanceCut, at_most
from modeling.duration.regressors import MOST_ROWS, make_regressor
from modeling.methods.contributions import contributions
from modeling.methods.options import Method
from modeling.methods.sharing import shared
from modeling.predictor import Explanation
from modeling.settings import Settings
from modeling.tfidf import STRONGEST

_SEVERITY_OPTIONS = sorted(
    Method.model_fields.keys() - {"learner", "sources", "encoding", "framing"}
)


class PublishedRegressor(RegressorMixin, BaseEstimator):
    """From a frame to minutes. `regressor` learns from a sample if there are over `most_rows`.

    The study gives no interval. This one is a fixed ratio around the prediction, from the errors
    that a trial fit makes on a fifth of the rows, the latest if they have times.
    """

    def __init__(
        self,
        features: FeatureUnion,
        regressor: Any,
        most_rows: int | None = None,
        seed: int = 42,
    ) -> None:
        self.features = features
        self.regressor = regressor
        self.most_rows = most_rows
        self.seed = seed

    def fit(self, X: pd.DataFrame, y: Floats) -> Self:
        minutes, validation = np.asarray(y, dtype=float), Validation.of(X, self.seed)
        fold = validation.folds[-1]
        trial = clone(self)._fit_steps(X.iloc[fold.train], minutes[fold.train])
        calibration = Calibration.of(
            trial._estimates(X.iloc[fold.test]), minutes[fold.test], validation.weights[fold.test]
        )
        # The prediction itself stays as the study's regressor makes it.
        shifts = calibration.shifts * [1, 0, 1]
        self.calibration_ = replace(calibration, shifts=shifts, shortest=float(minutes.min()))
        return self._fit_steps(X, minutes)

    def predict(self, X: pd.DataFrame) -> Floats:
        return self.predict_range(X)[:, 1]

    def predict_range(self, X: pd.DataFrame) -> Floats:
        """Three columns of minutes: the interval's low end, the prediction and the high end."""
        return self.calibration_.minutes(self._estimates(X))

    def explain(self, X: pd.DataFrame) -> Explanation:
        """Contributions in minutes. Each keyword is weighed alone, then counted under `text`."""
        fields, keywords = column_origins(self.features_)
        # A field's name never begins with a space, so no keyword is mistaken for one.
        origins = fields + [f" {keyword}" for keyword in keywords]
        typical = self.features_.transform(pd.DataFrame(np.nan, index=[0], columns=X.columns))[0]
        why = contributions(self.regressor_.predict, self.features_.transform(X), typical, origins)
        if not keywords:
            return why
        values, by_keyword = np.split(why.values, [-len(keywords)], axis=1)
        values[:, -1] += by_keyword.sum(axis=1)
        words = [
            [keywords[column] for column in np.argsort(-pushes)[:STRONGEST] if pushes[column] > 0]
            for pushes in by_keyword * np.sign(values[:, -1:])
        ]
        return Explanation(why.names[: -len(keywords)], values, words)

    def _fit_steps(self, frame: pd.DataFrame, minutes: Floats) -> Self:
        rows = at_most(self.most_rows or len(frame), len(frame), self.seed)
        self.notes_ = sampling_notes(self.most_rows or len(frame), len(frame))
        self.features_, matrix = shared(_encode, self.features, frame.iloc[rows], minutes[rows])
        self.regressor_ = clone(self.regressor).fit(matrix, minutes[rows])
        return self

    def _estimates(self, frame: pd.DataFrame) -> Floats:
        minutes = self.regressor_.predict(self.features_.transform(frame)).astype(float)
        return np.column_stack([np.log1p(minutes.clip(0))] * 3)


def sampling_notes(most: int, rows: int) -> tuple[str, ...]:
    return (f"The regressor learned from a sample of {most:,} incidents.",) * (rows > most)


def _encode(
    features: FeatureUnion, frame: pd.DataFrame, minutes: Floats
) -> tuple[FeatureUnion, Floats]:
    features = clone(features)
    return features, features.fit_transform(frame, minutes)


def build_regressor(layout: Layout, settings: Settings) -> PublishedRegressor:
    """The unfitted pipeline that the options of `train` ask for. The study's best is the forest."""
    if given := [flag(name) for name in _SEVERITY_OPTIONS if getattr(settings, name)]:
        raise RoadriskError(
            f"{given[0]} belongs to the severity studies. With --target duration, the published "
            "pipeline takes --learner, --sources, --encoding, --keywords and --importance-cut."
        )
    name, seed = settings.learner or "random_forest", settings.seed
    regressor = make_regressor(name, seed)
    if settings.importance_cut:
        regressor = make_pipeline(ImportanceCut(settings.importance_cut, seed), regressor)
    return PublishedRegressor(
        study_features(layout, settings), regressor, MOST_ROWS.get(name), seed
    )

"""The default duration model: a median, and a calibrated interval around it."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, RegressorMixin

from featurestore.fields import Layout
from modeling.arrays import Floats
from modeling.duration.calibration import Calibration, Validation
from modeling.duration.quantiles import Quantiles
from modeling.duration.text import Terms, text_lengths
from modeling.encoding import FieldEncoder
from modeling.predictor import Explanation


class DurationRegressor(RegressorMixin, BaseEstimator):
    """Predicts the median duration in minutes, and the range that holds 80% of durations.

    Each stage learns from held-out predictions of the stage before, so none trusts an input more
    than new incidents will justify. The trees are checked, and the interval is learned, on as many
    of the latest folds as it takes to hold `checked_rows`.
    """

    def __init__(
        self,
        layout: Layout,
        dictionary: Sequence[str] = (),
        checked_rows: int = 15_000,
        seed: int = 42,
    ) -> None:
        self.layout = layout
        self.dictionary = dictionary
        self.checked_rows = checked_rows
        self.seed = seed

    def fit(self, X: pd.DataFrame, y: Floats) -> Self:
        minutes, folds = np.asarray(y, dtype=float), Validation.of(X, self.seed).folds
        fields = self.layout.structured + self.layout.answers
        self.inputs_ = [field.name for field in fields] + ["text"] * self.layout.has_text
        self.fields_ = FieldEncoder(fields).fit(X)
        self.terms_ = Terms(self.dictionary)
        terms, columns = self.terms_.fit_transform(self._texts(X)), self._columns(X)
        # LightGBM reads a blank as zero in a column that had none. The median is a better guess.
        self.fillers_ = np.median(columns, axis=0)
        coded = np.append(self.fields_.categorical_, False)
        self.fillers_[coded] = np.nan

        checked = folds[-math.ceil(self.checked_rows / len(X) * len(folds)) :]
        self.quantiles_ = Quantiles(coded, self.seed)
        estimates = self.quantiles_.fit_predict(columns, terms, np.log1p(minutes), folds, checked)
        rows = np.sort(np.concatenate([fold.test for fold in checked]))
        weights = Validation.of(X.iloc[rows], self.seed).weights
        self.calibration_ = Calibration.of(estimates[rows], minutes[rows], weights)
        return self

    def predict(self, X: pd.DataFrame) -> Floats:
        return self.predict_range(X)[:, 1]

    def predict_range(self, X: pd.DataFrame) -> Floats:
        """Three columns of minutes: the interval's low end, the prediction and the high end."""
        return self.calibration_.minutes(self.quantiles_.predict(*self._encode(X)))

    def predict_explain(self, X: pd.DataFrame, exact: bool = False) -> tuple[Floats, Explanation]:
        """The range, and contributions to the log-odds of lasting longer: SHAP's if `exact`."""
        estimates, values = self.quantiles_.predict_explain(*self._encode(X), exact)
        ranges = self.calibration_.minutes(estimates)
        by_field, by_text = self.fields_.by_field(values[:, :-2]), values[:, -2:].sum(axis=1)
        if not self.layout.has_text:
            return ranges, Explanation(self.inputs_, by_field)
        words = self.terms_.strongest(X, self.quantiles_.linear_.word_weights, by_text)
        return ranges, Explanation(self.inputs_, np.column_stack([by_field, by_text]), words)

    def _encode(self, frame: pd.DataFrame) -> tuple[Floats, csr_array]:
        columns, terms = self._columns(frame), self.terms_.transform(self._texts(frame))
        return np.where(np.isnan(columns), self.fillers_, columns), terms

    def _texts(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A layout without text must not read one that the frame happens to hold."""
        return frame if self.layout.has_text else pd.DataFrame({"text": [None] * len(frame)})

    def _columns(self, frame: pd.DataFrame) -> Floats:
        """The fields, then the text's length."""
        return np.column_stack([self.fields_.transform(frame), text_lengths(self._texts(frame))])

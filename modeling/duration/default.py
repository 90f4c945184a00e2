"""The default duration model: a linear start, boosted trees on its errors, and an interval."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin

from featurestore.fields import Layout
from modeling.arrays import Floats
from modeling.boosting import BoostedTrees
from modeling.duration.calibration import HIGH, LOW, Calibration, Validation
from modeling.duration.length import text_lengths
from modeling.duration.linear import fit_linear
from modeling.encoding import FieldEncoder
from modeling.predictor import Explanation
from modeling.tfidf import TextEncoder

_TREES = {"learning_rate": 0.1, "feature_fraction": 0.7, "lambda_l2": 30}
# Huber's loss, so that the odd ten-hour closure does not drag every estimate up.
_MIDDLE = {"objective": "huber", "alpha": 0.6, "num_leaves": 15, "min_data_in_leaf": 10}
_END = {"objective": "quantile", "num_leaves": 7, "min_data_in_leaf": 60}


class DurationRegressor(RegressorMixin, BaseEstimator):
    """Predicts the median duration in minutes, and the range that holds 80% of durations.

    Each stage learns from held-out predictions of the stage before, so none trusts an input more
    than new incidents will justify.
    """

    def __init__(self, layout: Layout, dictionary: Sequence[str] = (), seed: int = 42) -> None:
        self.layout = layout
        self.dictionary = dictionary
        self.seed = seed

    def fit(self, X: pd.DataFrame, y: Floats) -> Self:
        minutes = np.asarray(y, dtype=float)
        target, validation = np.log1p(minutes), Validation.of(X, self.seed)
        fields = self.layout.structured + self.layout.answers
        self.inputs_ = [field.name for field in fields] + ["text"] * self.layout.has_text
        self.fields_ = FieldEncoder(fields).fit(X)
        self.text_ = TextEncoder(self.dictionary)
        words, columns = self.text_.fit_transform(self._texts(X)), self._columns(X)
        # LightGBM reads a blank as zero in a column that had none. The median is a better guess.
        self.medians_ = np.median(self._numbers(columns), axis=0)

        self.low_, self.middle_, self.high_ = (
            BoostedTrees(_TREES | loss, self.fields_.categorical_, self.seed)
            for loss in (_END | {"alpha": LOW}, _MIDDLE, _END | {"alpha": HIGH})
        )
        folds = validation.folds
        self.linear_, effects = fit_linear(words, self._numbers(columns), target, folds)
        inputs, start = np.column_stack([columns, effects[:, 0]]), effects.sum(axis=1)
        middle = start + self.middle_.fit_predict(inputs, target - start, folds)
        inputs = np.column_stack([inputs, middle])
        low = middle + self.low_.fit_predict(inputs, target - middle, folds)
        high = middle + self.high_.fit_predict(inputs, target - middle, folds)
        estimates = np.column_stack([low, middle, high])
        self.calibration_ = Calibration.of(estimates, minutes, validation.weights)
        return self

    def predict(self, X: pd.DataFrame) -> Floats:
        return self.predict_range(X)[:, 1]

    def predict_range(self, X: pd.DataFrame) -> Floats:
        """Three columns of minutes: the interval's low end, the prediction and the high end."""
        return self._range(*self._start(X))

    def predict_explain(self, X: pd.DataFrame, exact: bool = False) -> tuple[Floats, Explanation]:
        """The range, and contributions to log(1 + minutes), which are SHAP values if `exact`."""
        inputs, effects = self._start(X)
        ranges, values = self._range(inputs, effects), self.middle_.contributions(inputs, exact)
        values = values + effects
        by_field, by_text = self.fields_.by_field(values[:, :-2]), values[:, -2:].sum(axis=1)
        if not self.layout.has_text:
            return ranges, Explanation(self.inputs_, by_field)
        words = self.text_.strongest(X, self.linear_.word_weights, by_text)
        return ranges, Explanation(self.inputs_, np.column_stack([by_field, by_text]), words)

    def _start(self, frame: pd.DataFrame) -> tuple[Floats, Floats]:
        """The trees' inputs, which end with the words' effect, and the linear effect of each."""
        columns = self._columns(frame)
        columns = np.where(np.isnan(columns), self.medians_, columns)
        by_words = self.linear_.text_effect(self.text_.transform(self._texts(frame)))
        by_numbers = self.linear_.number_effects(self._numbers(columns))
        return np.column_stack([columns, by_words]), np.column_stack([by_numbers, by_words])

    def _range(self, inputs: Floats, effects: Floats) -> Floats:
        middle = effects.sum(axis=1) + self.middle_.predict(inputs)
        inputs = np.column_stack([inputs, middle])
        low, high = middle + self.low_.predict(inputs), middle + self.high_.predict(inputs)
        return self.calibration_.minutes(np.column_stack([low, middle, high]))

    def _texts(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A layout without text must not read one that the frame happens to hold."""
        return frame if self.layout.has_text else pd.DataFrame({"text": [None] * len(frame)})

    def _columns(self, frame: pd.DataFrame) -> Floats:
        """The fields, then the text's length."""
        return np.column_stack([self.fields_.transform(frame), text_lengths(self._texts(frame))])

    def _numbers(self, columns: Floats) -> Floats:
        """Without the codes of categories, which only the trees can read."""
        return np.where(np.append(self.fields_.categorical_, False), np.nan, columns)

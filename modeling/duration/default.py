"""The default duration model: a linear start, boosted trees on its errors, and an interval."""

from collections.abc import Sequence
from typing import Self

import lightgbm
import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, RegressorMixin

from featurestore.fields import Layout
from modeling.arrays import Floats
from modeling.duration.calibration import HIGH, LOW, Calibration, Validation
from modeling.duration.length import text_lengths
from modeling.duration.linear import fit_linear
from modeling.encoding import FieldEncoder
from modeling.predictor import Explanation
from modeling.splits import Fold
from modeling.tfidf import TextEncoder

MAX_TREES = 400
PATIENCE = 20
_TREES = {
    "learning_rate": 0.1,
    "feature_fraction": 0.7,
    "lambda_l2": 30,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}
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
        self.fields_ = FieldEncoder(self.layout.structured + self.layout.answers).fit(X)
        self.text_ = TextEncoder(self.dictionary)
        words, columns = self.text_.fit_transform(self._texts(X)), self._columns(X)

        folds = validation.folds
        self.linear_, effects = fit_linear(words, self._numbers(columns), target, folds)
        inputs, start = np.column_stack([columns, effects[:, 0]]), effects.sum(axis=1)
        self.middle_, correction = self._boost(inputs, target - start, folds, _MIDDLE)

        middle = start + correction
        inputs = np.column_stack([inputs, middle])
        self.low_, below = self._boost(inputs, target - middle, folds, _END | {"alpha": LOW})
        self.high_, above = self._boost(inputs, target - middle, folds, _END | {"alpha": HIGH})
        estimates = np.column_stack([middle + below, middle, middle + above])
        self.calibration_ = Calibration.of(estimates, minutes, validation.weights)
        return self

    def predict(self, X: pd.DataFrame) -> Floats:
        return self.predict_range(X)[:, 1]

    def predict_range(self, X: pd.DataFrame) -> Floats:
        """Three columns of minutes: the interval's low end, the prediction and the high end."""
        words, columns = self._encode(X)
        effects = self.linear_.effects(words, self._numbers(columns))
        inputs = np.column_stack([columns, effects[:, 0]])
        middle = effects.sum(axis=1) + self.middle_.predict(inputs)
        inputs = np.column_stack([inputs, middle])
        low, high = middle + self.low_.predict(inputs), middle + self.high_.predict(inputs)
        return self.calibration_.minutes(np.column_stack([low, middle, high]))

    def explain(self, X: pd.DataFrame) -> Explanation:
        """SHAP values, which add up to log(1 + minutes) less a constant."""
        words, columns = self._encode(X)
        text_effect = self.linear_.text_effect(words)
        inputs = np.column_stack([columns, text_effect])
        values = np.asarray(self.middle_.predict(inputs, pred_contrib=True))[:, :-1]
        values[:, :-1] += self.linear_.number_effects(self._numbers(columns))
        names = [field.name for field in self.fields_.fields]
        by_field = self.fields_.by_field(values[:, :-2])
        if not self.layout.has_text:
            return Explanation(names, by_field)
        by_text = values[:, -2:].sum(axis=1) + text_effect
        strongest = [
            self.text_.strongest(text, self.linear_.word_weights, sign)
            for text, sign in zip(X["text"].array, by_text, strict=True)
        ]
        return Explanation([*names, "text"], np.column_stack([by_field, by_text]), strongest)

    def _texts(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A layout without text must not read one that the frame happens to hold."""
        return frame if self.layout.has_text else pd.DataFrame({"text": [None] * len(frame)})

    def _encode(self, frame: pd.DataFrame) -> tuple[csr_array, Floats]:
        return self.text_.transform(self._texts(frame)), self._columns(frame)

    def _columns(self, frame: pd.DataFrame) -> Floats:
        """The fields, then the text's length."""
        return np.column_stack([self.fields_.transform(frame), text_lengths(self._texts(frame))])

    def _numbers(self, columns: Floats) -> Floats:
        """Without the codes of categories, which only the trees can read."""
        return np.where(np.append(self.fields_.categorical_, False), np.nan, columns)

    def _boost(
        self, inputs: Floats, target: Floats, folds: tuple[Fold, ...], loss: dict[str, object]
    ) -> tuple[lightgbm.Booster, Floats]:
        """As many trees as help on held-out rows, and each row's held-out prediction."""
        parameters = _TREES | loss | {"seed": self.seed}
        categories = np.flatnonzero(self.fields_.categorical_).tolist()
        rows = lightgbm.Dataset(inputs, target, categorical_feature=categories, free_raw_data=False)
        trials = lightgbm.cv(
            parameters,
            rows,
            MAX_TREES,
            folds=[(fold.train, fold.test) for fold in folds],
            callbacks=[lightgbm.early_stopping(PATIENCE, verbose=False)],
            return_cvbooster=True,
        )["cvbooster"]
        assert isinstance(trials, lightgbm.CVBooster)
        held_out = np.empty(len(target))
        for fold, trial in zip(folds, trials.boosters, strict=True):
            held_out[fold.test] = trial.predict(inputs[fold.test])
        return lightgbm.train(parameters, rows, trials.best_iteration), held_out

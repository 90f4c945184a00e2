"""The core study's fusion by blending."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from modeling.arrays import Floats
from modeling.methods.classifier import Classifier, fit_copy, probabilities, validation_folds
from modeling.severity.metrics import macro_f1

FOLDS = 3
# From the middle outwards, so that a tie goes to the more even blend.
ALPHAS = tuple(step / 20 for step in sorted(range(21), key=lambda step: abs(step - 10)))


class Blend(Classifier):
    """α·P_first + (1−α)·P_second, with the `alpha_` that gives the best out-of-fold Macro-F1.

    Both estimators are given every column, and each picks out its own.
    """

    def __init__(self, first: Any, second: Any, random_state: int = 42) -> None:
        self.first = first
        self.second = second
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        matrix, labels, members = self._start_fit(X, y, groups)
        pair = (self.first, self.second)
        held_out = np.zeros((2, len(labels), len(self.classes_)))
        for fold in validation_folds(labels, members, FOLDS, self.random_state):
            for side, estimator in zip(held_out, pair, strict=True):
                fitted = fit_copy(estimator, matrix, labels, members, fold.train)
                side[fold.test] = probabilities(fitted, matrix[fold.test], self.classes_)
        truth = (labels[:, None] == self.classes_).astype(float)

        def score(alpha: float) -> float:
            chosen = np.eye(len(self.classes_))[_mix(alpha, *held_out).argmax(axis=1)]
            return macro_f1(truth.T @ chosen)

        self.alpha_ = max(ALPHAS, key=score)
        self.first_, self.second_ = (fit_copy(side, matrix, labels, members) for side in pair)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        matrix = self._checked(X)
        sides = (probabilities(side, matrix, self.classes_) for side in (self.first_, self.second_))
        return _mix(self.alpha_, *sides)


def _mix(alpha: float, first: Floats, second: Floats) -> Floats:
    return alpha * first + (1 - alpha) * second

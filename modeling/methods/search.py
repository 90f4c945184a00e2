"""Randomised search that stops when its time is up."""

import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.metrics import average_precision_score
from sklearn.model_selection import ParameterGrid, ParameterSampler

from modeling.arrays import Floats, Ints
from modeling.methods.classifier import (
    Classifier,
    Labels,
    fit_copy,
    probabilities,
    validation_folds,
)
from modeling.splits import sample_rows

DRAWS, FOLDS = 50, 5
SEARCHED_ROWS = 10_000

log = logging.getLogger(__name__)


class TimedSearch(Classifier):
    """Tries the estimator as given, then up to `draws` settings from `space`, for `seconds`.

    Settings are judged by the most severe class's out-of-fold average precision, on at most
    `max_rows` rows. The best are then fitted on all rows, which the budget does not cover. The
    draws are seeded, but a faster machine gets through more of them: `trials_` lists those done.
    """

    def __init__(
        self,
        estimator: Any,
        space: Mapping[str, Sequence[object]],
        seconds: float = 60.0,
        draws: int = DRAWS,
        max_rows: int = SEARCHED_ROWS,
        random_state: int = 42,
    ) -> None:
        self.estimator = estimator
        self.space = space
        self.seconds = seconds
        self.draws = draws
        self.max_rows = max_rows
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        matrix, labels, members = self._start_fit(X, y, groups)
        rows = sample_rows(labels, self.max_rows, self.random_state)
        self.trials_ = list(self._trials(matrix[rows], labels[rows], members[rows]))
        self.best_params_ = max(self.trials_, key=itemgetter(1))[0] if self.trials_ else {}
        best = clone(self.estimator).set_params(**self.best_params_)
        self.best_estimator_ = fit_copy(best, matrix, labels, members)
        log.info(
            "The search finished %d of %d draws within %g s, on %s of %s rows.",
            max(len(self.trials_) - 1, 0),
            self._draws(),
            self.seconds,
            f"{len(rows):,}",
            f"{len(labels):,}",
        )
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        matrix = self._checked(X)
        return probabilities(self.best_estimator_, matrix, self.classes_)

    def _draws(self) -> int:
        return min(self.draws, len(ParameterGrid(self.space)))

    def _trials(self, X: Floats, y: Labels, groups: Ints) -> Iterator[tuple[dict[str, Any], float]]:
        deadline = time.monotonic() + self.seconds
        folds = validation_folds(y, groups, FOLDS, self.random_state)
        drawn = ParameterSampler(self.space, self._draws(), random_state=self.random_state)
        candidates: list[dict[str, Any]] = [{}, *drawn] if folds else []
        for params in candidates:
            candidate, risks = clone(self.estimator).set_params(**params), np.empty(len(y))
            for fold in folds:
                if time.monotonic() >= deadline:
                    return
                fitted = fit_copy(candidate, X, y, groups, fold.train)
                risks[fold.test] = probabilities(fitted, X[fold.test], self.classes_)[:, -1]
            yield params, float(average_precision_score(y == self.classes_[-1], risks))

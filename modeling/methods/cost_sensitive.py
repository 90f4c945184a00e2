"""Fitting a learner to imbalanced classes."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.utils.validation import has_fit_parameter

from modeling.arrays import Floats, Ints
from modeling.methods.classifier import Classifier, validation_folds
from modeling.methods.learners import fit_until_stalled
from modeling.methods.sharing import shared
from modeling.splits import sample_rows

STOPPING_FOLDS = 5
KNN_ROWS = 150_000
"""KNN compares each new row with every one that it kept, so of more it keeps a sample."""


class CostSensitive(Classifier):
    """A learner with any of: resampled training rows, class weights and early stopping.

    `class_weights` maps labels to weights, which are normalised to a mean of one over the rows.
    A learner that takes no weights, such as KNN, has its votes weighted. Early stopping watches a
    fifth of the rows, which are set aside before resampling so that they are all real.
    """

    def __init__(
        self,
        learner: Any,
        resampler: Any = None,
        class_weights: Mapping[Any, float] | None = None,
        early_stopping: bool = False,
        random_state: int = 42,
    ) -> None:
        self.learner = learner
        self.resampler = resampler
        self.class_weights = class_weights
        self.early_stopping = early_stopping
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        matrix, labels, members = self._start_fit(X, y, groups)
        codes = np.searchsorted(self.classes_, labels)
        self.votes_ = np.ones(len(self.classes_))
        if len(self.classes_) == 1 or not np.ptp(matrix, axis=0).any():
            self.learner_ = DummyClassifier().fit(matrix, codes)
            return self

        held = self._watched_rows(codes, members)
        rows, classes = np.delete(matrix, held, axis=0), np.delete(codes, held)
        if self.resampler is not None:
            rows, classes = shared(_resample, clone(self.resampler), rows, classes)
        weights = np.array([(self.class_weights or {}).get(label, 1.0) for label in self.classes_])
        weights = weights / weights[classes].mean()

        learner = clone(self.learner)
        if "n_neighbors" in learner.get_params():
            kept = sample_rows(classes, KNN_ROWS, self.random_state)
            rows, classes = rows[kept], classes[kept]
            learner.set_params(n_neighbors=min(learner.n_neighbors, len(rows)))
        if len(held):
            validation = matrix[held], codes[held], weights[codes[held]]
            fit_until_stalled(learner, (rows, classes, weights[classes]), validation)
        elif self.class_weights and has_fit_parameter(learner, "sample_weight"):
            learner.fit(rows, classes, sample_weight=weights[classes])
        else:
            learner.fit(rows, classes)
            self.votes_ = weights
        self.learner_ = learner
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        matrix = self._checked(X)
        votes: Floats = self.learner_.predict_proba(matrix) * self.votes_
        return np.asarray(votes / votes.sum(axis=1, keepdims=True))

    def _watched_rows(self, codes: Ints, groups: Ints) -> Ints:
        """The rows that early stopping watches. A class that only they have is left to learn."""
        if self.early_stopping:
            for fold in validation_folds(codes, groups, STOPPING_FOLDS, self.random_state):
                return fold.test[np.isin(codes[fold.test], codes[fold.train])]
        return codes[:0]


def _resample(resampler: Any, X: Floats, y: Ints) -> tuple[Floats, Ints]:
    rows, classes = resampler.fit_resample(X, y)
    return rows, classes

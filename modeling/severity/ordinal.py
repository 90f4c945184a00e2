"""Logistic regression for ordered classes."""

from typing import Any, Self

import numpy as np
from scipy.optimize import Bounds, minimize
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from modeling.arrays import Floats, Ints


class OrdinalRegression(ClassifierMixin, BaseEstimator):
    """The log-odds of each class against the one below it are linear in the features.

    Classes are in sorted order. `penalty` pulls the slopes towards zero. All steps share one set
    of slopes, unless `pooling` is given: then each has its own, pulled that hard towards their
    mean, so that a rare class borrows from the others until it has enough rows to differ.
    `positive` allows no feature to lower the severity.
    """

    def __init__(
        self, penalty: float = 1.0, pooling: float | None = None, positive: bool = False
    ) -> None:
        self.penalty = penalty
        self.pooling = pooling
        self.positive = positive

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        check_classification_targets(y)
        self.classes_, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
        size = len(counts)
        # How much of each set of slopes a class has climbed, from the least severe class.
        climbs = np.tri(size, size - 1, -1)
        if self.pooling is None:
            climbs = np.linspace(0, 1, size)[:, None]
        free = X.shape[1] * climbs.shape[1]
        lowest = np.r_[np.full(free, 0.0), np.full(size, -np.inf)]
        found = minimize(
            self._loss,
            np.r_[np.zeros(free), np.log(counts / len(codes))],
            args=(X, codes, climbs),
            jac=True,
            method="L-BFGS-B",
            bounds=Bounds(lowest, np.inf) if self.positive else None,
            options={"ftol": 1e-7, "maxiter": 200, "maxcor": 5},
        ).x
        self.coef_ = climbs @ found[:free].reshape(climbs.shape[1], X.shape[1])
        self.intercept_ = found[free:]
        return self

    def predict_proba(self, X: Any) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", reset=False)
        return softmax(X @ self.coef_.T + self.intercept_)

    def predict(self, X: Any) -> Any:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.poor_score = True  # On classes that have no order.
        return tags

    def _loss(self, theta: Floats, X: Any, codes: Ints, climbs: Floats) -> tuple[float, Floats]:
        size, sets = climbs.shape
        slopes, own = theta[:-size].reshape(sets, X.shape[1]), (codes, np.arange(len(codes)))
        # A row for each class, because NumPy reduces a short last axis slowly.
        logits = climbs @ (X @ slopes.T).T + theta[-size:, None]
        logits -= logits.max(axis=0)
        errors = np.exp(logits)
        totals = errors.sum(axis=0)
        errors /= totals
        errors[own] -= 1
        pull = self.penalty * slopes + (self.pooling or 0) * (
            slopes - slopes.sum(axis=0) / max(sets, 1)
        )
        loss = np.log(totals).sum() - logits[own].sum() + (pull * slopes).sum() / 2
        gradient = (X.T @ (errors.T @ climbs)).T + pull
        return float(loss), np.concatenate([gradient.ravel(), errors.sum(axis=1)])


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))

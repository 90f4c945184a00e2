"""Logistic regression for ordered classes."""

from typing import Any, Self

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.sparsefuncs import mean_variance_axis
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
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=[np.float64, np.float32])
        check_classification_targets(y)
        self.classes_, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
        loss = _Loss(X, codes, self.penalty, self.pooling)
        slopes = np.zeros(loss.climbs.shape[1] * X.shape[1])
        lowest = np.r_[slopes, np.full(len(counts), -np.inf)]
        found = minimize(
            loss,
            np.r_[slopes, np.log(counts / len(codes)) / loss.units[-len(counts) :]],
            jac=True,
            method="L-BFGS-B",
            bounds=Bounds(lowest, np.inf) if self.positive else None,
            options={"ftol": 1e-7, "maxiter": 200},
        )
        self.coef_, self.intercept_ = loss.line(found.x)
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


class _Loss:
    """The penalised negative log-likelihood, and its gradient.

    Features are centred, and each parameter is in units of about its standard error. Neither
    moves the minimum, and together they reach it in a third of the steps.
    """

    def __init__(self, X: Any, codes: Ints, penalty: float, pooling: float | None) -> None:
        self.X, self.transposed, self.penalty, self.pooling = X, X.T, penalty, pooling or 0.0
        self.own, counts = codes * len(codes) + np.arange(len(codes)), np.bincount(codes)
        size = len(counts)
        # How much of each set of slopes a class has climbed, from the least severe class.
        shared = pooling is None or size == 1
        self.climbs = np.linspace(0, 1, size)[:, None] if shared else np.tri(size, size - 1, -1)
        self.means, variances = mean_variance_axis(X, 0) if issparse(X) else (X.mean(0), X.var(0))
        spreads = self.climbs[codes].var(axis=0) * len(codes)
        self.units = (1 + np.r_[np.outer(spreads, variances).ravel(), counts]) ** -0.5

    def line(self, theta: Floats) -> tuple[Floats, Floats]:
        """Each class's coefficients and intercept."""
        slopes, levels = self._parts(theta)
        coefficients = self.climbs @ slopes
        return coefficients, levels - coefficients @ self.means

    def __call__(self, theta: Floats) -> tuple[float, Floats]:
        slopes, levels = self._parts(theta)
        # A row for each class, because NumPy reduces a short last axis slowly.
        scores = product(self.X, slopes.T).T - (slopes @ self.means)[:, None]
        logits = self.climbs @ scores + levels[:, None]
        logits -= logits.max(axis=0)
        errors = np.exp(logits)
        totals = errors.sum(axis=0)
        errors /= totals
        errors.flat[self.own] -= 1
        pull = self.penalty * slopes + self.pooling * (slopes - slopes.mean(axis=0))
        loss = np.log(totals).sum() - logits.take(self.own).sum() + (pull * slopes).sum() / 2
        excess = errors.sum(axis=1)
        gradient = product(self.transposed, errors.T @ self.climbs).T + pull
        gradient -= np.outer(excess @ self.climbs, self.means)
        return float(loss), np.concatenate([gradient.ravel(), excess]) * self.units

    def _parts(self, theta: Floats) -> tuple[Floats, Floats]:
        size, sets = self.climbs.shape
        values = theta * self.units
        return values[:-size].reshape(sets, -1), values[-size:]


def product(matrix: Any, other: Floats) -> Floats:
    """In the matrix's own precision, or a large float32 one would be copied each time."""
    return np.asarray(matrix @ other.astype(matrix.dtype, copy=False), dtype=float)


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))

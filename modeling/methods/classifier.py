"""What the classifiers that wrap other classifiers have in common."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, has_fit_parameter, validate_data

from modeling.arrays import Floats, Ints
from modeling.splits import Fold, random_folds

Labels = NDArray[Any]


class Classifier(ClassifierMixin, BaseEstimator):
    """Predicts its likeliest class. Sorted labels run from the least severe to the most."""

    def predict(self, X: Any) -> Labels:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def _start_fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None
    ) -> tuple[Floats, Labels, Ints]:
        """Checked arrays, in which each row is a group of its own unless groups are given."""
        matrix, labels = validate_data(self, X, y, dtype=[np.float64, np.float32])
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        return matrix, labels, np.arange(len(labels)) if groups is None else np.asarray(groups)

    def _checked(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        matrix: Floats = validate_data(self, X, dtype=[np.float64, np.float32], reset=False)
        return matrix


def fit_copy(estimator: Any, X: Floats, y: Labels, groups: Ints, rows: Ints | None = None) -> Any:
    """A copy fitted on these rows. It is told their groups if it has a use for them."""
    if rows is not None:
        X, y, groups = X[rows], y[rows], groups[rows]
    extras = {"groups": groups} if has_fit_parameter(estimator, "groups") else {}
    return clone(estimator).fit(X, y, **extras)


def probabilities(fitted: Any, X: Any, classes: Labels) -> Floats:
    """A column for each of `classes`, even one that the classifier never met."""
    own = fitted.predict_proba(X)
    columns = np.zeros((len(own), len(classes)))
    columns[:, np.searchsorted(classes, fitted.classes_)] = own
    return columns


def validation_folds(y: Labels, groups: Ints, count: int, seed: int) -> tuple[Fold, ...]:
    """Stratified folds that keep groups whole. There are none if all rows are one group."""
    folds = random_folds(groups, np.unique(y, return_inverse=True)[1], count, seed)
    return folds if len(folds) > 1 else ()

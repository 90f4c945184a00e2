"""What the feature selectors have in common."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from modeling.arrays import Floats, Ints, Mask


class Selector(SelectorMixin, BaseEstimator):
    """Keeps the columns that `_select` picks. If it picks none, all stay: a learner needs some."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        matrix, labels = validate_data(self, X, y, dtype=[np.float64, np.float32])
        check_classification_targets(labels)
        picked = self._select(matrix, np.unique(labels, return_inverse=True)[1])
        self.support_: Mask = picked if picked.any() else ~picked
        return self

    def _select(self, X: Floats, y: Ints) -> Mask:
        raise NotImplementedError

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

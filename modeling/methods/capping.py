"""The core study's treatment of outliers."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from modeling.arrays import Floats, Mask


class OutlierCapper(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Caps values more than `reach` IQRs outside the quartiles at the 5th and 95th percentiles.

    A column whose quartiles are equal is left alone. Every other value in it would count as an
    outlier, so a rare flag would be erased.
    """

    def __init__(self, reach: float = 1.5) -> None:
        self.reach = reach

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        matrix = validate_data(self, X, dtype=np.float64)
        floor, lower, upper, ceiling = np.percentile(matrix, [5, 25, 75, 95], axis=0)
        reach = np.where(upper > lower, self.reach * (upper - lower), np.inf)
        self.fences_ = np.array([lower - reach, upper + reach])
        self.caps_ = np.array([floor, ceiling])
        return self

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        matrix: Floats = validate_data(self, X, dtype=np.float64, reset=False)
        outlying: Mask = (matrix < self.fences_[0]) | (matrix > self.fences_[1])
        return np.where(outlying, matrix.clip(self.caps_[0], self.caps_[1]), matrix)

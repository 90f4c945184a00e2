"""The fuzzy study's membership function."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from modeling.arrays import Floats


class BellMemberships(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """How typical each value is: 1 / (1 + |(x - c) / a|^(2b)).

    c is the column's mean, a its standard deviation and b the `slope`.
    """

    def __init__(self, slope: float = 2.0) -> None:
        self.slope = slope

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        matrix = validate_data(self, X, dtype=np.float64)
        self.centres_ = matrix.mean(axis=0)
        self.widths_ = np.where(np.ptp(matrix, axis=0) > 0, matrix.std(axis=0), 1.0)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        matrix = validate_data(self, X, dtype=np.float64, reset=False)
        distances = np.abs((matrix - self.centres_) / self.widths_)
        return np.asarray(1 / (1 + distances ** (2 * self.slope)))

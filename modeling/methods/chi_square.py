"""The fuzzy study's first filter."""

import numpy as np
from scipy.stats import chi2_contingency
from scipy.stats.contingency import crosstab

from modeling.arrays import Floats, Ints, Mask
from modeling.methods.selection import Selector

MAX_LEVELS = 64
BINS = 10


class ChiSquareFilter(Selector):
    """Keeps the columns that a chi-square test of independence ties to the class.

    A column with more than `MAX_LEVELS` values is tested by decile. scikit-learn's `chi2` is a
    different test: it reads values as counts, so its result depends on how categories are coded.
    """

    def __init__(self, alpha: float = 0.05) -> None:
        self.alpha = alpha

    def _select(self, X: Floats, y: Ints) -> Mask:
        tables = (crosstab(_levels(column), y).count for column in X.T)
        tests = (chi2_contingency(table, correction=False) for table in tables)
        self.pvalues_: Floats = np.array([test.pvalue for test in tests])
        return self.pvalues_ < self.alpha


def _levels(column: Floats) -> Floats | Ints:
    if len(np.unique(column)) <= MAX_LEVELS:
        return column
    return np.searchsorted(np.quantile(column, np.linspace(0, 1, BINS + 1)[1:-1]), column)

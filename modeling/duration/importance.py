"""Out-of-bag permutation importance, and the study's cut at a share of it."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from modeling.arrays import Floats, Ints, Mask
from modeling.splits import sample_rows

MIN_LEAF = 5
RANKING_TREES = 50
RANKING_ROWS = 20_000


def forest(trees: int, seed: int) -> RandomForestRegressor:
    """With Breiman's settings for regression. scikit-learn's own overfit durations badly."""
    return RandomForestRegressor(
        trees, max_features=1 / 3, min_samples_leaf=MIN_LEAF, random_state=seed
    )


def at_most(limit: int, rows: int, seed: int) -> Ints:
    """The positions of all the rows, or of about `limit` at random."""
    return sample_rows(np.zeros(rows), limit, seed)


def out_of_bag_importances(inputs: Floats, target: Floats, seed: int) -> Floats:
    """How far shuffling each column raises a tree's squared error on rows that it never saw."""
    matrix = np.ascontiguousarray(inputs, dtype=np.float32)
    fitted = forest(RANKING_TREES, seed).fit(matrix, target)
    random, rises = np.random.default_rng(seed), np.zeros(matrix.shape[1])
    for tree, in_bag in zip(fitted.estimators_, fitted.estimators_samples_, strict=True):
        unseen = np.setdiff1d(np.arange(len(matrix)), in_bag)
        if len(unseen):
            rises += _rises(tree, matrix[unseen], target[unseen], random)
    return rises / RANKING_TREES


def _rises(
    tree: Any, matrix: NDArray[np.float32], target: Floats, random: np.random.Generator
) -> Floats:
    errors = (tree.predict(matrix, check_input=False) - target) ** 2
    rises, splits = np.zeros(matrix.shape[1]), tree.tree_.feature
    for column in np.unique(splits[splits >= 0]):
        shuffled = random.permutation(matrix[:, column])
        # Most texts lack most words, so a shuffle changes few rows.
        changed = np.flatnonzero(shuffled != matrix[:, column])
        disturbed = matrix[changed]
        disturbed[:, column] = shuffled[changed]
        after = (tree.predict(disturbed, check_input=False) - target[changed]) ** 2
        rises[column] = (after - errors[changed]).sum() / len(matrix)
    return rises


def strongest_share(importances: Floats, share: float) -> Mask:
    """The fewest columns that hold `share` of all positive importance, and at least one."""
    order = np.argsort(-importances, kind="stable")
    cumulative = np.cumsum(importances[order].clip(0))
    last = np.searchsorted(cumulative, share * cumulative[-1])
    return np.isin(np.arange(len(order)), order[: last + 1])


class ImportanceCut(SelectorMixin, BaseEstimator):
    """Keeps the most important columns until they hold `share` of all importance."""

    def __init__(self, share: float = 0.6, seed: int = 42) -> None:
        self.share = share
        self.seed = seed

    def fit(self, X: Floats, y: Floats) -> Self:
        X, y = validate_data(self, X, y, y_numeric=True)
        rows = at_most(RANKING_ROWS, len(X), self.seed)
        self.importances_ = out_of_bag_importances(X[rows], y[rows], self.seed)
        return self

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return strongest_share(self.importances_, self.share)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

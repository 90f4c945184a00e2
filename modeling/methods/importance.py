"""The core study's two uses of random-forest importance: a top list, and fusion by selection."""

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.preprocessing import StandardScaler

from modeling.arrays import Floats, Ints, Mask
from modeling.methods.selection import Selector
from modeling.methods.sharing import shared
from modeling.splits import sample_rows

RANKED_ROWS = 20_000


class TopImportance(Selector):
    """Keeps the `count` columns that a random forest finds most important."""

    def __init__(self, count: int = 21, trees: int = 100, random_state: int = 42) -> None:
        self.count = count
        self.trees = trees
        self.random_state = random_state

    def _select(self, X: Floats, y: Ints) -> Mask:
        if X.shape[1] <= self.count:
            return np.ones(X.shape[1], dtype=bool)
        importance = shared(forest_importance, X, y, self.trees, self.random_state)
        return np.isin(np.arange(X.shape[1]), np.argsort(-importance, kind="stable")[: self.count])


class SelectionFusion(Selector):
    """Keeps the important columns, then adds weaker ones that say something new.

    A column is kept if its importance is above `keep` (the study's θ). Those above `consider`
    (θ1) then join, strongest first, if their largest absolute correlation with the kept ones is
    below `correlation` (θ2). The first two are multiples of the mean importance, so they suit any
    number of columns.
    """

    def __init__(
        self,
        keep: float = 1.0,
        consider: float = 0.5,
        correlation: float = 0.7,
        trees: int = 100,
        random_state: int = 42,
    ) -> None:
        self.keep = keep
        self.consider = consider
        self.correlation = correlation
        self.trees = trees
        self.random_state = random_state

    def _select(self, X: Floats, y: Ints) -> Mask:
        importance = shared(forest_importance, X, y, self.trees, self.random_state) * X.shape[1]
        kept: Mask = importance > self.keep
        sample = X[sample_rows(y, RANKED_ROWS, self.random_state)].astype(float)
        standard = StandardScaler().fit_transform(sample)
        correlations = np.abs(standard.T @ standard) / len(standard)
        for column in np.argsort(-importance, kind="stable"):
            novel = correlations[column, kept].max(initial=0) < self.correlation
            kept[column] |= novel and importance[column] > self.consider
        return kept


def forest_importance(X: Floats, y: Ints, trees: int, seed: int) -> Floats:
    """Each column's share of the impurity that a forest removes.

    Leaves are kept large, because fully grown trees favour any column with many values.
    """
    rows = sample_rows(y, RANKED_ROWS, seed)
    forest = RandomForestClassifier(trees, min_samples_leaf=0.005, random_state=seed)
    return np.asarray(forest.fit(X[rows], y[rows]).feature_importances_)

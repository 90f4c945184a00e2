"""The fuzzy study's second filter."""

import warnings

from boruta import BorutaPy
from sklearn.ensemble import RandomForestClassifier

from modeling.arrays import Floats, Ints, Mask
from modeling.methods.selection import Selector
from modeling.splits import sample_rows


class BorutaSelector(Selector):
    """Keeps the columns that a forest finds more important than shuffled copies of them.

    The defaults are the study's. `max_rows` fits the forests on a stratified sample, and
    `min_leaf` is scikit-learn's `min_samples_leaf`. A column that is still undecided after the
    last round stays if its median importance beats that of the best copy.
    """

    def __init__(
        self,
        trees: int = 500,
        depth: int = 25,
        rounds: int = 100,
        alpha: float = 0.05,
        min_leaf: float = 1,
        max_rows: int | None = None,
        random_state: int = 42,
    ) -> None:
        self.trees = trees
        self.depth = depth
        self.rounds = rounds
        self.alpha = alpha
        self.min_leaf = min_leaf
        self.max_rows = max_rows
        self.random_state = random_state

    def _select(self, X: Floats, y: Ints) -> Mask:
        rows = sample_rows(y, self.max_rows or len(y), self.random_state)
        search = BorutaPy(
            RandomForestClassifier(max_depth=self.depth, min_samples_leaf=self.min_leaf),
            n_estimators=self.trees,
            alpha=self.alpha,
            max_iter=self.rounds + 1,  # It stops one short.
            random_state=self.random_state,
        )
        with warnings.catch_warnings():
            # It ranks the rejected columns over rounds in which they took no part.
            warnings.filterwarnings("ignore", "All-NaN slice", RuntimeWarning)
            search.fit(X[rows], y[rows])
        kept: Mask = search.support_ | search.support_weak_
        return kept

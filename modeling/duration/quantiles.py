"""The default model's learner: a ridge regression places each curve, and trees reshape it."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from modeling.arrays import Floats, Mask
from modeling.boosting import BoostedTrees
from modeling.duration.calibration import LEVELS
from modeling.duration.curve import Curve
from modeling.duration.linear import fit_linear
from modeling.splits import Fold

TREES = {
    "learning_rate": 0.1,
    "num_leaves": 8,
    "min_data_in_leaf": 10,
    "feature_fraction": 0.7,
    "lambda_l2": 30,
}
COMMON_TERMS = 100
"""The trees see these one by one, to learn what a word means beside a field or another word."""


class Quantiles:
    """The low, middle and high estimates of log duration, from columns and terms.

    `coded` marks the columns that hold the codes of categories.
    """

    def __init__(self, coded: Mask, seed: int) -> None:
        self.coded = coded
        self.trees = BoostedTrees(TREES, coded, seed)

    def fit_predict(
        self,
        columns: Floats,
        terms: csr_array,
        target: Floats,
        folds: Sequence[Fold],
        checked: Sequence[Fold],
    ) -> Floats:
        """Fit on all rows, and estimate the test rows of the `checked` folds without them."""
        self.linear_, effects = fit_linear(terms, self._numbers(columns), target, folds)
        texts = np.bincount(terms.indices, minlength=terms.shape[1])
        self.common_ = np.sort(np.argsort(-texts, kind="stable")[:COMMON_TERMS])
        curve = Curve.of(target, effects.sum(axis=1))
        start = curve.scores(effects.sum(axis=1))
        inputs = self._inputs(columns, terms, effects[:, 0])
        scores = start + self.trees.fit_predict(inputs, target, checked, (start, curve))
        self.curve_ = curve.centred(self.trees.centre_)
        return self.curve_.quantiles(scores, LEVELS)

    def predict(self, columns: Floats, terms: csr_array) -> Floats:
        return self._estimates(*self._start(columns, terms))

    def predict_explain(
        self, columns: Floats, terms: csr_array, exact: bool
    ) -> tuple[Floats, Floats]:
        """The estimates, and contributions to the log-odds of outlasting the middle one.

        There is one for each column, then one for all the terms.
        """
        inputs, effects = self._start(columns, terms)
        estimates = self._estimates(inputs, effects)
        by_trees = self.trees.contributions(inputs, exact, self.curve_.shapes_at(estimates[:, 1]))
        by_column, by_term = np.hsplit(by_trees, [columns.shape[1]])
        values = self.curve_.steepness * effects + np.column_stack([by_column, by_term.sum(axis=1)])
        return estimates, values

    def _start(self, columns: Floats, terms: csr_array) -> tuple[Floats, Floats]:
        """The trees' inputs, and the linear effect of each column and then of all the terms."""
        by_terms = self.linear_.text_effect(terms)
        by_numbers = self.linear_.number_effects(self._numbers(columns))
        return self._inputs(columns, terms, by_terms), np.column_stack([by_numbers, by_terms])

    def _estimates(self, inputs: Floats, effects: Floats) -> Floats:
        scores = self.curve_.scores(effects.sum(axis=1)) + self.trees.predict(inputs)
        return self.curve_.quantiles(scores, LEVELS)

    def _inputs(self, columns: Floats, terms: csr_array, by_terms: Floats) -> Floats:
        """The columns, whether each common term occurs, and the effect of all the terms."""
        common = terms[:, self.common_].astype(bool).toarray()
        return np.column_stack([columns, common, by_terms])

    def _numbers(self, columns: Floats) -> Floats:
        """Without the codes of categories, which only the trees can read."""
        return np.where(self.coded, np.nan, columns)

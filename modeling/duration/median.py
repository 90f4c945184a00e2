"""The default model's estimate of the median, from two learners that err in different ways."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from modeling.arrays import Floats, Mask
from modeling.boosting import BoostedTrees
from modeling.duration.linear import fit_linear
from modeling.splits import Fold

TREES = {"learning_rate": 0.1, "feature_fraction": 0.7, "lambda_l2": 30}
# Huber's loss, so that the odd ten-hour closure does not drag every estimate up.
_ROBUST = TREES | {"objective": "huber", "alpha": 0.6, "num_leaves": 15, "min_data_in_leaf": 10}
COMMON_TERMS = 100


class Median:
    """Log duration, less a constant, from columns that end with the text's length and from terms.

    One learner is a ridge regression whose errors trees correct. The other is trees alone, which
    also see the commonest terms, and so learn what a word means beside a field or another word.
    `coded` marks the columns that hold the codes of categories.
    """

    def __init__(self, coded: Mask, seed: int) -> None:
        self.coded = coded
        self.correcting, self.direct = (BoostedTrees(_ROBUST, coded, seed) for _ in range(2))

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
        start = effects.sum(axis=1)
        # The same error in the logarithm is more minutes for a longer incident.
        weights = np.exp(start) / np.exp(start).mean()
        texts = np.bincount(terms.indices, minlength=terms.shape[1])
        self.common_ = np.sort(np.argsort(-texts, kind="stable")[:COMMON_TERMS])

        inputs = np.column_stack([columns, effects[:, 0]])
        corrected = start + self.correcting.fit_predict(inputs, target - start, checked, weights)
        direct = self.direct.fit_predict(self._flagged(columns, terms), target, checked, weights)
        rows = np.concatenate([fold.test for fold in checked])
        self.share_ = _share((direct - corrected)[rows], (target - corrected)[rows], weights[rows])
        return self._blend(corrected, direct)

    def predict(self, columns: Floats, terms: csr_array) -> Floats:
        inputs, effects = self._start(columns, terms)
        corrected = effects.sum(axis=1) + self.correcting.predict(inputs)
        return self._blend(corrected, self.direct.predict(self._flagged(columns, terms)))

    def contributions(self, columns: Floats, terms: csr_array, exact: bool) -> Floats:
        """Of each column, then of all the terms. They add up to the prediction."""
        inputs, effects = self._start(columns, terms)
        corrected = effects + self.correcting.contributions(inputs, exact)
        direct = self.direct.contributions(self._flagged(columns, terms), exact)
        by_column, by_term = np.hsplit(direct, [columns.shape[1]])
        return self._blend(corrected, np.column_stack([by_column, by_term.sum(axis=1)]))

    def _start(self, columns: Floats, terms: csr_array) -> tuple[Floats, Floats]:
        """The columns and the terms' effect, and the linear effect of each of these."""
        by_terms = self.linear_.text_effect(terms)
        by_numbers = self.linear_.number_effects(self._numbers(columns))
        return np.column_stack([columns, by_terms]), np.column_stack([by_numbers, by_terms])

    def _flagged(self, columns: Floats, terms: csr_array) -> Floats:
        return np.hstack([columns, terms[:, self.common_].astype(bool).toarray()])

    def _numbers(self, columns: Floats) -> Floats:
        """Without the codes of categories, which only the trees can read."""
        return np.where(self.coded, np.nan, columns)

    def _blend(self, corrected: Floats, direct: Floats) -> Floats:
        return corrected + self.share_ * (direct - corrected)


def _share(steps: Floats, errors: Floats, weights: Floats) -> float:
    """How much of each step best removes the errors, from none to all."""
    (spread, together), _ = np.cov(steps, errors, aweights=weights)
    return float(np.clip(together / spread, 0, 1)) if spread > 0 else 0.0

"""The linear members of the stack: one for a source's fields, and one for the text."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.special import chdtrc, ndtri
from scipy.stats import false_discovery_control

from modeling.arrays import Floats, Ints
from modeling.encoding import FieldEncoder
from modeling.severity.ordinal import OrdinalRegression, product
from modeling.splits import Fold

DOUBT = 30
"""A column must be present in about this many rows before its evidence counts by half."""

KNOTS = 50


class SparseMember:
    """A severity score that is linear in the columns of a sparse matrix.

    `fields` says which field each column belongs to, if they belong to any.
    """

    def __init__(self, fields: Ints | None = None) -> None:
        self.fields = fields

    def fit_predict(self, matrix: csr_array, grades: Ints, folds: Sequence[Fold]) -> Floats:
        """Fit on all rows, and give each row's score from a fit that left it out."""
        held_out = np.zeros(len(grades))
        for fold in folds:
            weights, centre = _fit(matrix[fold.train], grades[fold.train], self.fields)
            held_out[fold.test] = product(matrix, weights)[fold.test] - centre
        self.weights_, self.centre_ = _fit(matrix, grades, self.fields)
        return held_out

    def predict(self, matrix: csr_array) -> Floats:
        return product(matrix, self.weights_) - self.centre_

    def contributions(self, matrix: csr_array, exact: bool) -> Floats:
        return self.predict(matrix)[:, None]


class FieldMember:
    """A severity score with a term for each category, and a slope for each number's rank."""

    def __init__(self, encoder: FieldEncoder) -> None:
        self.coded = encoder.categorical_
        # A category has one more term than it has values, for a missing or unseen one.
        widths = np.array([len(encoder.levels_[owner]) + 1 for owner in encoder.owners_])
        self.ends = np.cumsum(np.where(self.coded, widths, 1))

    def fit_predict(self, matrix: Floats, grades: Ints, folds: Sequence[Fold]) -> Floats:
        self.knots_ = [_normal_scores(column) for column in matrix.T[~self.coded]]
        terms, values = self._design(matrix)
        starts = np.arange(len(matrix) + 1) * matrix.shape[1]
        design = csr_array((values.ravel(), terms.ravel(), starts), (len(matrix), self.ends[-1]))
        linear = SparseMember(np.searchsorted(self.ends, np.arange(self.ends[-1]), "right"))
        held_out = linear.fit_predict(design, grades, folds)
        self.weights_ = linear.weights_
        self.centres_ = (values * self.weights_[terms]).mean(axis=0)
        return held_out

    def predict(self, matrix: Floats) -> Floats:
        return np.asarray(self.contributions(matrix, exact=True).sum(axis=1))

    def contributions(self, matrix: Floats, exact: bool) -> Floats:
        terms, values = self._design(matrix)
        return np.asarray(values * self.weights_[terms] - self.centres_)

    def _design(self, matrix: Floats) -> tuple[Ints, Floats]:
        """For each cell, which term it sets and to what."""
        known = ~np.isnan(matrix)
        terms = self.ends - 1 - np.where(self.coded & known, matrix + 1, 0).astype(np.intp)
        values = np.ones(matrix.shape)
        for column, knots in zip(np.flatnonzero(~self.coded), self.knots_, strict=True):
            values[:, column] = np.interp(matrix[:, column], knots[0], knots[1])
        return terms, np.where(self.coded | known, values, 0)


def _normal_scores(column: Floats) -> Floats:
    """Knots that map a column to a bell curve around 0, so that no outlier has much leverage.

    Its spread is that of a flag which is set in half the rows. A flag keeps its unit step.
    """
    known = np.sort(column[np.isfinite(column)])
    if not len(known):
        return np.zeros((2, 1))
    shares = np.r_[0, np.linspace(0.01, 0.99, KNOTS), 1]
    knots = np.unique(np.quantile(known, shares, method="nearest"))
    if len(knots) <= 2:
        return np.array([knots, np.arange(len(knots)) - np.mean(known > knots[0])])
    ranks = np.searchsorted(known, knots) + np.searchsorted(known, knots, "right")
    return np.array([knots, ndtri(ranks / (2 * len(known))) / 2])


def _fit(matrix: csr_array, grades: Ints, fields: Ints | None) -> tuple[Floats, float]:
    """Weights for the columns, and the mean score.

    Each column is first scaled by how far it alone moves the grade. That loosens the penalty on
    the few words or fields that matter, and tightens it on the many that do not.
    """
    if not matrix.data.any() or np.ptp(grades) == 0:
        return np.zeros(matrix.shape[1]), 0.0
    moves = product(matrix.T, grades - grades.mean())
    sizes = _holding(matrix, np.abs(matrix.data)).sum(axis=0).astype(float)
    squares = _holding(matrix, matrix.data**2).sum(axis=0).astype(float)
    scales = np.abs(moves) / (sizes + DOUBT * sizes.sum() / matrix.nnz)
    if fields is not None:
        scales *= _credence(moves / grades.std(), squares, fields)[fields]
    scales /= max(np.sqrt(squares @ scales**2 / len(grades)), 1e-12)
    values = scales.astype(matrix.dtype)[matrix.indices]
    values *= matrix.data
    weights = OrdinalRegression().fit(_holding(matrix, values), grades).coef_[-1] * scales
    return weights, float(product(matrix, weights).mean())


def _holding(matrix: csr_array, values: Floats) -> csr_array:
    """Other values in the same cells, whose places are not copied."""
    return csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def _credence(moves: Floats, squares: Floats, fields: Ints) -> Floats:
    """From 1 for a field that surely bears on the grade, to 0 for one as likely to be chance.

    The more fields there are that look like noise, the more evidence each one needs.
    """
    statistics = np.bincount(fields, moves**2 / squares.clip(1e-12))
    freedoms = (np.bincount(fields, squares > 0) - 1).clip(1)
    return np.asarray((1 - 2 * false_discovery_control(chdtrc(freedoms, statistics))).clip(0))

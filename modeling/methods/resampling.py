"""Balancing the classes of training rows."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal, Self

import numpy as np
from imblearn.over_sampling import ADASYN, SMOTE
from imblearn.under_sampling import EditedNearestNeighbours, TomekLinks
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.validation import validate_data

from modeling.arrays import Floats, Ints, Mask
from modeling.methods.classifier import Labels
from modeling.methods.options import Resampler

NEIGHBOURS = 5
BLOCK_ROWS = 10_000
_CLEANERS = {"smoteenn": EditedNearestNeighbours, "smotetomek": TomekLinks}


class Balancer(BaseEstimator):
    """imbalanced-learn's SMOTE, ADASYN, SMOTETomek or SMOTEENN, for folds of any size.

    A tiny class uses the neighbours that it has, and cleaning never removes a whole class.
    Finding neighbours compares every row with every other, so it is done within blocks of nearby
    rows: `block_rows` for cleaning, and twice as many for oversampling, which asks about fewer.
    It fits in an imbalanced-learn pipeline.
    """

    def __init__(
        self, method: Resampler = "smote", block_rows: int = BLOCK_ROWS, random_state: int = 42
    ) -> None:
        self.method = method
        self.block_rows = block_rows
        self.random_state = random_state

    def fit_resample(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Labels]:
        matrix, labels = self._oversample(*validate_data(self, X, y))
        if self.method not in _CLEANERS:
            return matrix, labels
        kept = self._clean(matrix, labels)
        kept |= ~np.isin(labels, labels[kept])
        return matrix[kept], labels[kept]

    def _oversample(self, X: Floats, y: Labels) -> tuple[Floats, Labels]:
        classes, counts = np.unique(y, return_counts=True)
        rows, labels = [X], [y]
        for label, count in zip(classes, counts, strict=True):
            if 1 < count < counts.max():
                made = self._synthesise(X, y, {label: counts.max()}, min(NEIGHBOURS, count - 1))
                rows.append(made)
                labels.append(np.full(len(made), label, dtype=y.dtype))
        return np.vstack(rows), np.concatenate(labels)

    def _synthesise(self, X: Floats, y: Labels, wanted: dict[Any, int], neighbours: int) -> Floats:
        common = {"sampling_strategy": wanted, "random_state": self.random_state}
        # A row's nearest neighbour is itself.
        search = _NeighboursInBlocks(neighbours + 1, 2 * self.block_rows)
        if self.method != "adasyn":
            return np.asarray(SMOTE(k_neighbors=search, **common).fit_resample(X, y)[0][len(X) :])
        # ADASYN raises if no row of the class borders another, or its shares all round to zero.
        with suppress(RuntimeError, ValueError):
            return np.asarray(ADASYN(n_neighbors=search, **common).fit_resample(X, y)[0][len(X) :])
        return X[:0]

    def _clean(self, X: Floats, y: Labels) -> Mask:
        kept = np.zeros(len(y), dtype=bool)
        for rows, _ in _blocks(X, X[:0], self.block_rows):
            if len(rows) > NEIGHBOURS and len(np.unique(y[rows])) > 1:
                cleaner = _CLEANERS[self.method](sampling_strategy="all")
                cleaner.fit_resample(X[rows], y[rows])
                rows = rows[cleaner.sample_indices_]
            kept[rows] = True
        return kept


class _NeighboursInBlocks(NearestNeighbors):
    """Gives imbalanced-learn the nearest rows within the block that each query falls in."""

    def __init__(self, n_neighbors: int, block_rows: int) -> None:
        self.n_neighbors = n_neighbors
        self.block_rows = block_rows

    def fit(self, X: Floats, y: object = None) -> Self:
        self.rows_ = X
        return self

    def kneighbors(self, X: Floats, return_distance: Literal[False]) -> Ints:
        nearest = np.empty((len(X), self.n_neighbors), dtype=np.intp)
        for rows, asked in _blocks(self.rows_, X, self.block_rows):
            if len(asked):
                search = NearestNeighbors(n_neighbors=self.n_neighbors).fit(self.rows_[rows])
                nearest[asked] = rows[search.kneighbors(X[asked], return_distance=False)]
        return nearest


def _blocks(X: Floats, queries: Floats, size: int) -> Iterator[tuple[Ints, Ints]]:
    """Halve the rows along their most varied column until each part is small enough.

    Each part comes with the queries that fall on its side of every cut.
    """
    waiting = [(np.arange(len(X)), np.arange(len(queries)))]
    while waiting:
        rows, asked = waiting.pop()
        if len(rows) <= size:
            yield rows, asked
            continue
        column = X[rows].var(axis=0).argmax()
        values = X[rows, column]
        # Cutting at the mean keeps equal values together. The bounds keep the cuts few.
        cut = np.clip((values <= values.mean()).sum(), len(rows) // 8 + 1, len(rows) * 7 // 8)
        low, high = np.split(rows[np.argsort(values, kind="stable")], [cut])
        below = queries[asked, column] <= X[low[-1], column]
        waiting += [(low, asked[below]), (high, asked[~below])]

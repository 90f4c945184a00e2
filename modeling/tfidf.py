"""Turning narratives into weighted counts of words."""

from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import murmurhash3_32

from modeling.arrays import Floats, Ints
from modeling.encoding import objects
from modeling.words import split_words, with_pairs

MAX_TERMS = 100_000
MIN_TEXTS = 3
STRONGEST = 3


class TextEncoder(TransformerMixin, BaseEstimator):
    """TF-IDF of the words and word pairs in a frame's `text`.

    Rows have unit length, so the length of a text, which masking changes, is no input. Terms are
    kept as hashes, so a stored model holds no words of any narrative.
    """

    def __init__(self, dictionary: Sequence[str] = ()) -> None:
        self.dictionary = dictionary

    def fit(self, X: pd.DataFrame, y: object = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: pd.DataFrame, y: object = None) -> csr_array:
        rows, hashes = self._hash(X)
        distinct, texts = np.unique(hashes, return_counts=True)
        commonest = np.sort(np.argsort(-texts, kind="stable")[:MAX_TERMS])
        kept = commonest[texts[commonest] >= MIN_TEXTS]
        self.hashes_ = distinct[kept]
        self.idf_ = 1 + np.log((1 + len(X)) / (1 + texts[kept]))
        return self._weigh(rows, hashes, len(X))

    def transform(self, X: pd.DataFrame) -> csr_array:
        return self._weigh(*self._hash(X), len(X))

    def strongest(self, text: object, weights: Floats, sign: float) -> list[str]:
        """The terms that push a linear model with these weights furthest in one direction."""
        terms = self._terms(text)
        known, columns = self._columns(_hashes(terms))
        pushes = np.sign(sign) * weights[columns] * self.idf_[columns]
        chosen: list[str] = []
        for place in np.argsort(-pushes, kind="stable"):
            if pushes[place] <= 0 or len(chosen) == STRONGEST:
                break
            term = terms[known[place]]
            if set(term.split()).isdisjoint(" ".join(chosen).split()):
                chosen.append(term)
        return chosen

    def _terms(self, text: object) -> list[str]:
        words = split_words(text, self.dictionary) if isinstance(text, str) else []
        return list(dict.fromkeys(with_pairs(words)))

    def _hash(self, frame: pd.DataFrame) -> tuple[Ints, Ints]:
        """The row and the hash of each distinct term of each text."""
        hashes = [_hashes(self._terms(text)) for text in objects(frame, "text")]
        rows = np.repeat(np.arange(len(frame), dtype=np.int32), [len(row) for row in hashes])
        return rows, np.concatenate([_hashes(()), *hashes])

    def _columns(self, hashes: Ints) -> tuple[Ints, Ints]:
        """The positions of the known hashes, and their columns."""
        columns = np.searchsorted(self.hashes_, hashes)
        known = np.flatnonzero(columns < len(self.hashes_))
        known = known[self.hashes_[columns[known]] == hashes[known]]
        return known, columns[known]

    def _weigh(self, rows: Ints, hashes: Ints, size: int) -> csr_array:
        known, columns = self._columns(hashes)
        rows, values = rows[known], self.idf_[columns]
        values /= np.sqrt(np.bincount(rows, values**2, size))[rows]
        starts = np.searchsorted(rows, np.arange(size + 1))
        return csr_array((values, columns, starts), shape=(size, len(self.hashes_)))


def _hashes(terms: Iterable[str]) -> Ints:
    return np.fromiter(map(murmurhash3_32, terms), dtype=np.int32)

"""Turning narratives into weighted counts of words."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import murmurhash3_32

from modeling.arrays import Floats, Ints
from modeling.encoding import objects
from modeling.words import split_words, with_pairs

MAX_TERMS = 100_000
MIN_TEXTS = 3
VOCABULARY_TEXTS = 100_000
"""Of more texts than this, an even sample chooses the terms."""

CHUNK = 10_000
STRONGEST = 3
LONGEST_REMEMBERED = 4000


class TextEncoder(TransformerMixin, BaseEstimator):
    """TF-IDF of the words and word pairs in a frame's `text`, in rows of unit length.

    A term counts once in a text. Terms are kept as hashes, so a stored model quotes no narrative.
    """

    def __init__(self, dictionary: Sequence[str] = ()) -> None:
        self.dictionary = dictionary

    def fit(self, X: pd.DataFrame, y: object = None) -> Self:
        sample = objects(X, "text")[:: 1 + len(X) // VOCABULARY_TEXTS]
        distinct, texts = np.unique(self._hash(sample)[1], return_counts=True)
        commonest = np.sort(np.argsort(-texts, kind="stable")[:MAX_TERMS])
        kept = commonest[texts[commonest] >= MIN_TEXTS]
        self.hashes_ = distinct[kept]
        self.idf_ = 1 + np.log((1 + len(sample)) / (1 + texts[kept]))
        return self

    def transform(self, X: pd.DataFrame) -> csr_array:
        texts = objects(X, "text")
        if len(texts) <= CHUNK:
            return self._weigh(texts)
        starts = range(0, len(texts), CHUNK)
        return vstack([self._weigh(texts[start : start + CHUNK]) for start in starts], "csr")

    def strongest(self, text: object, weights: Floats, sign: float) -> list[str]:
        """The terms that push a linear model with these weights furthest in one direction."""
        if not isinstance(text, str) or not sign:
            return []
        terms = _terms(text, tuple(self.dictionary))
        known, columns = self._columns(_hashes(text, tuple(self.dictionary)))
        pushes = np.sign(sign) * weights[columns] * self.idf_[columns]
        chosen: list[str] = []
        for place in np.argsort(-pushes, kind="stable"):
            if pushes[place] <= 0 or len(chosen) == STRONGEST:
                break
            term = terms[known[place]]
            if set(term.split()).isdisjoint(" ".join(chosen).split()):
                chosen.append(term)
        return chosen

    def _hash(self, texts: list[Any]) -> tuple[Ints, Ints]:
        """The row and the hash of each distinct term of each text."""
        dictionary = tuple(self.dictionary)
        hashes = [_hashes(text if isinstance(text, str) else "", dictionary) for text in texts]
        rows = np.repeat(np.arange(len(texts)), [len(row) for row in hashes])
        return rows, np.concatenate([_hashes("", dictionary), *hashes])

    def _columns(self, hashes: Ints) -> tuple[Ints, Ints]:
        """The positions of the known hashes, and their columns."""
        columns = np.searchsorted(self.hashes_, hashes)
        known = np.flatnonzero(columns < len(self.hashes_))
        known = known[self.hashes_[columns[known]] == hashes[known]]
        return known, columns[known]

    def _weigh(self, texts: list[Any]) -> csr_array:
        rows, hashes = self._hash(texts)
        known, columns = self._columns(hashes)
        rows, values = rows[known], self.idf_[columns]
        values /= np.sqrt(np.bincount(rows, values**2, len(texts)))[rows]
        starts = np.searchsorted(rows, np.arange(len(texts) + 1))
        return csr_array(
            (values, columns.astype(np.int32), starts.astype(np.int32)),
            shape=(len(texts), len(self.hashes_)),
        )


def _terms(text: str, dictionary: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(with_pairs(split_words(text, dictionary))))


def _hashes(text: str, dictionary: tuple[str, ...]) -> Ints:
    return (_remembered if len(text) < LONGEST_REMEMBERED else _hash_terms)(text, dictionary)


def _hash_terms(text: str, dictionary: tuple[str, ...]) -> Ints:
    return np.fromiter(map(murmurhash3_32, _terms(text, dictionary)), dtype=np.int32)


# Every fold reads the same texts again, and splitting them is most of the work.
_remembered = lru_cache(maxsize=30_000)(_hash_terms)

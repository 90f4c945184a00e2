"""Turning narratives into weighted counts of words."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array, vstack
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import murmurhash3_32
from sklearn.utils.sparsefuncs_fast import inplace_csr_row_normalize_l2

from modeling.arrays import Floats, Ints
from modeling.words import split_words

MAX_TERMS = 100_000
MIN_TEXTS = 3
VOCABULARY_TEXTS = 100_000
"""Of more texts than this, an even sample chooses the terms."""

CHUNK = 5000
STRONGEST = 3
LONGEST_REMEMBERED = 1000


class TextEncoder(TransformerMixin, BaseEstimator):
    """TF-IDF of the words and word pairs in a frame's `text`, in float32 rows of unit length.

    A term counts once in a text. Terms are kept as hashes, so a stored model quotes no narrative.
    """

    def __init__(self, dictionary: Sequence[str] = ()) -> None:
        self.dictionary = dictionary

    def fit(self, X: pd.DataFrame, y: object = None) -> Self:
        sample = X["text"].iloc[:: 1 + len(X) // VOCABULARY_TEXTS]
        hashes = [found.hashes[found.terms] for _, found in self._chunks(sample)]
        distinct, texts = np.unique(np.concatenate(hashes), return_counts=True)
        commonest = np.sort(np.argsort(-texts, kind="stable")[:MAX_TERMS])
        kept = commonest[texts[commonest] >= MIN_TEXTS]
        self.hashes_ = distinct[kept]
        self.idf_ = 1 + np.log((1 + len(sample)) / (1 + texts[kept]))
        return self

    def transform(self, X: pd.DataFrame) -> csr_array:
        parts = [self._weigh(terms) for _, terms in self._chunks(X["text"])]
        return vstack(parts, "csr") if len(parts) > 1 else parts[0]

    def strongest(self, X: pd.DataFrame, weights: Floats, signs: Floats) -> list[list[str]]:
        """For each row, the terms that push a linear model furthest the way of its sign."""
        pushes = np.append(weights * self.idf_, 0)
        return [
            chosen
            for rows, terms in self._chunks(X["text"])
            for chosen in terms.strongest(pushes[self._columns(terms)], np.sign(signs[rows]))
        ]

    def _chunks(self, texts: pd.Series) -> Iterator[tuple[slice, "_Terms"]]:
        for start in range(0, len(texts) or 1, CHUNK):
            rows = slice(start, start + CHUNK)
            chunk = (text if isinstance(text, str) else "" for text in texts.array[rows].tolist())
            yield rows, _recent_terms(tuple(chunk), tuple(self.dictionary))

    def _columns(self, terms: "_Terms") -> Ints:
        """Each term's column, or -1."""
        columns = np.searchsorted(self.hashes_, terms.hashes)
        known = columns < len(self.hashes_)
        known[known] = self.hashes_[columns[known]] == terms.hashes[known]
        return np.where(known, columns, -1)

    def _weigh(self, found: "_Terms") -> csr_array:
        columns = self._columns(found).astype(np.int32)[found.terms]
        columns, rows = columns[columns >= 0], found.rows[columns >= 0]
        starts = np.searchsorted(rows, np.arange(found.size + 1))
        matrix = csr_array(
            (self.idf_[columns].astype(np.float32), columns, starts.astype(np.int32)),
            shape=(found.size, len(self.hashes_)),
        )
        inplace_csr_row_normalize_l2(matrix)
        return matrix


class _Terms:
    """The distinct words and word pairs of some texts. Each of `rows` has that of `terms`."""

    def __init__(self, texts: tuple[str, ...], dictionary: tuple[str, ...]) -> None:
        words, codes, starts = _numbered_words(texts, dictionary)
        # Each word is followed by its pair with the next. The last of a text repeats itself.
        size, following = len(words) or 1, np.roll(codes, -1)
        keys = np.column_stack([codes, (following + 1) * size + codes])
        last = starts[1:][np.diff(starts) > 0] - 1
        keys[last, 1] = codes[last]
        terms, distinct = pd.factorize(keys.ravel())
        first, second = distinct % size, distinct // size - 1
        names = [
            words[one] if other < 0 else f"{words[one]} {words[other]}"
            for one, other in zip(first.tolist(), second.tolist(), strict=True)
        ]
        hashes = np.fromiter(map(murmurhash3_32, names), dtype=np.int32)
        # In the order of their hashes, so that no tie or rounding depends on the other texts.
        order = np.argsort(hashes)
        self.hashes, self._names = hashes[order], np.array(names, dtype=object)[order]
        self._first, self._last = first[order], np.where(second < 0, first, second)[order]
        rows = np.repeat(np.arange(len(texts)), 2 * np.diff(starts))
        cells = np.sort(rows << 32 | np.argsort(order)[terms])
        cells = cells[np.diff(cells, prepend=-1) > 0]
        self.size, self.rows, self.terms = len(texts), cells >> 32, cells & 0xFFFFFFFF

    def strongest(self, pushes: Floats, signs: Floats) -> list[list[str]]:
        """The terms of each text with the greatest push, of which no two share a word."""
        terms, rows = self.terms, self.rows
        sizes = pushes[terms] * signs[rows]
        chosen: list[list[str]] = [[] for _ in signs]
        left = np.flatnonzero(sizes > 0)
        for _ in range(STRONGEST):
            terms, rows, sizes = terms[left], rows[left], sizes[left]
            greatest, best = np.zeros(len(signs)), np.full(len(signs), -1)
            np.maximum.at(greatest, rows, sizes)
            tied = np.flatnonzero(sizes == greatest[rows])
            np.maximum.at(best, rows[tied], terms[tied])
            for row in np.flatnonzero(best >= 0).tolist():
                chosen[row].append(self._names[best[row]])
            first, last, taken = self._first[terms], self._last[terms], best[rows]
            one, other = self._first[taken], self._last[taken]
            left = np.flatnonzero(
                (first != one) & (first != other) & (last != one) & (last != other)
            )
        return chosen


def _numbered_words(
    texts: tuple[str, ...], dictionary: tuple[str, ...]
) -> tuple[list[str], Ints, Ints]:
    """The distinct words, the number of each word in turn, and where each text starts.

    Arrow cuts the texts at spaces, so Python splits only the few distinct pieces.
    """
    has_phrases = any(len(term.split()) > 1 for term in dictionary)
    strings = pa.array(texts, pa.large_string())
    cut = pc.ascii_split_whitespace(strings, max_splits=0 if has_phrases else None)
    pieces = cut.flatten().dictionary_encode()
    split = [
        (_remembered if len(piece) < LONGEST_REMEMBERED else split_words)(piece, dictionary)
        for piece in pieces.dictionary.to_pylist()
    ]
    codes, words = pd.factorize(np.array(list(chain.from_iterable(split)), dtype=object))
    offsets = np.cumsum([0, *map(len, split)])
    found = pa.LargeListArray.from_arrays(offsets, codes).take(pieces.indices)
    starts = found.offsets.to_numpy()[cut.offsets.to_numpy()]
    return words.tolist(), found.flatten().to_numpy(), starts


# A prediction and its reasons read the same texts.
_recent_terms = lru_cache(maxsize=4)(_Terms)
# Every fold reads the same texts again, and Chinese ones have few spaces.
_remembered = lru_cache(maxsize=50_000)(split_words)

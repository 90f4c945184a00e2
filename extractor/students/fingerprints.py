"""Recognising the narratives that a student learned from, even if they are now masked otherwise.

Masking takes words away, so one form of a narrative is mostly the other in the same order, with
hardly a word of its own. Order alone would confuse templated messages that differ by a milepost.
A fingerprint therefore has two parts, and no text can be read back from either: a MinHash of the
runs of three words, and a Bloom filter of the words.
"""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from extractor.students.arrays import Codes, combine
from extractor.students.tokens import HAN

Bytes = NDArray[np.uint8]

_WORD = re.compile(rf"[^\W\d_{HAN}]+|\d+(?:\.\d+)?|[{HAN}]")
_HASHES = 128
_SEEDS = combine(np.arange(_HASHES, dtype=np.uint32), 1)[:, None]
_SHARED_RUNS = 0.45
_FILTER_BITS = 1024
_OWN_WORDS = 1 / 30


@dataclass(frozen=True)
class Fingerprints:
    runs: Bytes
    """A column for each text."""

    words: Bytes
    """A row for each text."""

    @classmethod
    def learn(cls, texts: Sequence[str]) -> Self:
        coded = [_codes(text) for text in texts]
        return cls(np.column_stack([*map(_min_hash, coded)]), np.array([*map(_bloom, coded)]))

    def match(self, text: str) -> bool:
        codes = _codes(text)
        agreeing = (self.runs == _min_hash(codes)[:, None]).view(np.uint8)
        alike = self.words[agreeing.sum(axis=0, dtype=np.uint8) >= _SHARED_RUNS * _HASHES]
        if not len(alike):
            return False
        words = _bloom(codes)
        fewer = np.minimum(_count(alike), _count(words))
        return bool((fewer - _count(alike & words) <= _OWN_WORDS * fewer).any())


def _codes(text: str) -> Codes:
    words = map(str.encode, _WORD.findall(text.casefold()))
    return np.array([*map(zlib.crc32, words), 0, 0, 0], np.uint32)


def _min_hash(codes: Codes) -> Bytes:
    runs = combine(combine(codes[:-2], codes[1:-1]), codes[2:])
    return np.asarray(combine(runs ^ _SEEDS, 0).min(axis=1) >> 8).astype(np.uint8)


def _bloom(codes: Codes) -> Bytes:
    return np.packbits(np.bincount(codes % _FILTER_BITS, minlength=_FILTER_BITS) > 0)


def _count(filters: Bytes) -> NDArray[np.intp]:
    return np.asarray(np.bitwise_count(filters).sum(axis=-1, dtype=np.intp))

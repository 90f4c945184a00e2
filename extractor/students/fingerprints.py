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
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from extractor.students.arrays import Coder, Codes, Mask, combine
from extractor.students.tokens import HAN

Bytes = NDArray[np.uint8]

_WORD = re.compile(rf"[^\W\d_{HAN}]+|\d+(?:\.\d+)?|[{HAN}]")
_CODER = Coder(lambda piece: [zlib.crc32(word.encode()) for word in _WORD.findall(piece)])
_HASHES = 128
_SEEDS = combine(np.arange(_HASHES, dtype=np.uint32), 1)[:, None]
_SHARED_RUNS = 0.45
_FILTER_BITS = 1024
_ONE_OWN_WORD_IN = 30
_PADDING = np.zeros(3, np.uint32).tobytes()


@dataclass(frozen=True)
class Fingerprints:
    runs: Bytes
    """A column for each text."""

    words: Bytes
    """A row for each text."""

    @classmethod
    def learn(cls, texts: Sequence[str]) -> Self:
        coded = [_codes(text) for text in texts]
        filters = np.packbits([*map(_bloom, coded)], axis=1)
        return cls(np.column_stack([*map(_min_hash, coded)]), filters)

    @cached_property
    def _holders(self) -> Bytes:
        """For each bit of a filter, which texts have it."""
        return np.unpackbits(self.words, axis=1).T.copy()

    @cached_property
    def _needs(self) -> NDArray[np.uint16]:
        return np.array([*map(_to_share, self._holders.sum(axis=0).tolist())], np.uint16)

    def match(self, text: str) -> bool:
        codes = _codes(text)
        holders = self._holders.compress(_bloom(codes), axis=0)
        shared = np.add.reduce(holders, dtype=np.uint8 if len(holders) < 256 else np.uint16)
        [alike] = ((shared >= self._needs) | (shared >= _to_share(len(holders)))).nonzero()
        if not len(alike):
            return False
        agreeing = self.runs[:, alike] == _min_hash(codes)[:, None]
        return bool(agreeing.sum(axis=0).max() >= _SHARED_RUNS * _HASHES)


def _to_share(words: int) -> int:
    """How many of a text's words another must have, for it to be a part of that one."""
    return words - words // _ONE_OWN_WORD_IN


def _codes(text: str) -> Codes:
    return np.frombuffer(_CODER.join(text.casefold().split()) + _PADDING, np.uint32)


def _min_hash(codes: Codes) -> Bytes:
    runs = combine(combine(codes[:-2], codes[1:-1]), codes[2:])
    return np.asarray(combine(runs ^ _SEEDS, 0).min(axis=1) >> 8).astype(np.uint8)


def _bloom(codes: Codes) -> Mask:
    bits = np.zeros(_FILTER_BITS, bool)
    bits.put(codes % _FILTER_BITS, True)
    return bits

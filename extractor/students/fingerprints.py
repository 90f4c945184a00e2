"""Recognising the narratives that a student learned from, even if they are now masked otherwise.

A fingerprint is a MinHash of a text's runs of three words, one byte to a hash. Two fingerprints
agree in about the share of runs that the texts have in common, and no text can be read back.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from extractor.students.arrays import combine
from extractor.students.tokens import Role, Tokens

_HASHES = 128
_SAME_TEXT = 0.65
_SEEDS = combine(np.arange(_HASHES, dtype=np.uint32), 1)[:, None]


@dataclass(frozen=True)
class Fingerprints:
    table: NDArray[np.uint8]
    """A column for each text."""

    @classmethod
    def learn(cls, texts: Sequence[Tokens]) -> Self:
        return cls(np.column_stack([*map(_fingerprint, texts)]))

    def match(self, tokens: Tokens) -> bool:
        agreeing = (self.table == _fingerprint(tokens)[:, None]).view(np.uint8)
        return bool(agreeing.sum(axis=0, dtype=np.uint8).max() >= _SAME_TEXT * _HASHES)


def _fingerprint(tokens: Tokens) -> NDArray[np.uint8]:
    words = tokens.codes[tokens.roles != Role.STOP]
    codes = np.append(words, np.zeros(max(0, 3 - len(words)), np.uint32))
    runs = np.unique(combine(combine(codes[:-2], codes[1:-1]), codes[2:]))
    least = combine(runs ^ _SEEDS, 0).min(axis=1)
    return np.asarray(least >> 8).astype(np.uint8)

"""The arrays that a student is made of, and those that hold many texts at once."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.uint32]
"""Hashes of words and phrases. A student stores these, and no text."""

Floats = NDArray[np.floating]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]

_MULTIPLIER = np.uint32(0x9E3779B1)
_BUCKET_SHIFT = 14
_LONGEST_KEPT = 40
_MOST_KEPT = 50_000


def combine(first: Codes, second: Codes | int) -> Codes:
    """The hash of an ordered pair."""
    mixed = first * _MULTIPLIER
    mixed ^= mixed >> 15
    return (mixed + second) * _MULTIPLIER


class Owned(NamedTuple):
    """Codes from many texts, each with the number of its text."""

    owners: Ints
    codes: Codes

    def keys(self) -> NDArray[np.int64]:
        """A number for each, sorted by text and then by code."""
        keys = self.owners.astype(np.int64) << 32
        keys |= self.codes
        keys.sort()
        return keys

    def distinct(self) -> "Owned":
        keys = self.keys()
        keys = keys[run_starts(keys)]
        return Owned(keys >> 32, keys.astype(np.uint32))


def run_starts(values: Ints) -> Mask:
    """Which of the values differ from the one before."""
    starts = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


class Index:
    """Finds codes among sorted ones. Hashes are spread so evenly that their first bits give the
    place or nearly, ten times sooner than a binary search."""

    def __init__(self, known: Codes) -> None:
        self._known = np.append(known.astype(np.uint32), ~np.uint32(0))
        sizes = np.bincount(known >> _BUCKET_SHIFT, minlength=2 ** (32 - _BUCKET_SHIFT))
        self._buckets = sizes.cumsum() - sizes

    def find(self, codes: Codes) -> tuple[Ints, Ints]:
        """Which of the codes are known, and the places of those."""
        places = self._buckets.take(codes >> _BUCKET_SHIFT)
        early = np.flatnonzero(self._known.take(places) < codes)
        while len(early):
            places[early] += 1
            early = early[self._known[places[early]] < codes[early]]
        found = np.flatnonzero(
            (self._known.take(places) == codes) & (places < len(self._known) - 1)
        )
        return found, places[found]


class Coder(dict[str, bytes]):
    """Turns pieces of text into codes, remembering the short ones: most words recur."""

    def __init__(self, encode: Callable[[str], list[int]]) -> None:
        self._encode = encode

    def __missing__(self, piece: str) -> bytes:
        coded = np.array(self._encode(piece), np.uint32).tobytes()
        if len(self) >= _MOST_KEPT:
            self.clear()
        if len(piece) <= _LONGEST_KEPT:
            self[piece] = coded
        return coded

    def join(self, pieces: Iterable[str]) -> bytes:
        return b"".join(map(self.__getitem__, pieces))

"""Names for the arrays that a student is made of."""

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.uint32]
"""Hashes of words and phrases. A student stores these, and no text."""

Floats = NDArray[np.floating]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]

_MULTIPLIER = np.uint32(0x9E3779B1)


def combine(first: Codes, second: Codes | int) -> Codes:
    """The hash of an ordered pair."""
    mixed = first * _MULTIPLIER
    mixed ^= mixed >> 15
    return (mixed + second) * _MULTIPLIER


def distinct(codes: Codes) -> Codes:
    """Sorted. On a few dozen codes, np.unique takes several times as long."""
    ordered = np.sort(codes)
    first = np.ones(len(ordered), bool)
    first[1:] = ordered[1:] != ordered[:-1]
    return ordered[first]


def look_up(known: Codes, codes: Codes) -> tuple[Ints, Mask]:
    """Where each code stands in the sorted `known`, and whether it is really there."""
    places = known[:-1].searchsorted(codes)
    return places, known[places] == codes

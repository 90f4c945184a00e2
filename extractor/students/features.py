"""What a student notices in a narrative: words and their counts, neighbours, and word order."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from extractor.students.arrays import Codes, Floats, Index, Ints, Owned, combine, run_starts
from extractor.students.tokens import Role, Tokens, code_of

MAX_FEATURES = 40_000
_MAX_COUNT = 6
_REACH = 8
_FOCUS = 0.4
# Each family is scaled apart, or the many word pairs would drown the few words.
_FAMILY_SHARES = np.array([0.5, 0.25, 0.25])


class Vectors(NamedTuple):
    """Texts as the rows of a sparse matrix, in the CSR form."""

    values: Floats
    places: Ints
    starts: Ints


def notice(tokens: Tokens) -> Owned:
    """Each text's features, once. Every family of every text counts as an owner."""
    plain = tokens.where((tokens.roles != Role.FILLER) & (tokens.roles != Role.END))
    families = _counts(plain, tokens.vehicles), _neighbours(plain), _pairs(tokens)
    owners = [len(families) * each.owners + family for family, each in enumerate(families)]
    codes = [combine(each.codes, family) for family, each in enumerate(families)]
    return Owned(np.concatenate(owners), np.concatenate(codes)).distinct()


def _counts(plain: Owned, vehicles: Ints) -> Owned:
    """A word's second and third uses are features of their own: they count the impacts."""
    marked = np.arange(len(vehicles)).repeat(vehicles + 1)
    marks = np.full(len(marked), code_of("<vehicles>"), np.uint32)
    keys = Owned(np.append(plain.owners, marked), np.append(plain.codes, marks)).keys()
    places = np.arange(len(keys))
    earlier = places - np.maximum.accumulate(places * run_starts(keys))
    uses = np.minimum(earlier, _MAX_COUNT - 1).astype(np.uint32)
    return Owned(keys >> 32, combine(keys.astype(np.uint32), uses))


def _neighbours(plain: Owned) -> Owned:
    first = np.flatnonzero(plain.owners[:-1] == plain.owners[1:])
    return Owned(plain.owners[first], combine(plain.codes[first], plain.codes[first + 1]))


def _pairs(tokens: Tokens) -> Owned:
    """Words in the order that a sentence has them, so "front ... back" is not "back ... front"."""
    kept = tokens.roles < Role.VEHICLE
    owners, codes = tokens.where(kept)
    sentences, places = (tokens.roles >= Role.STOP).cumsum()[kept], np.arange(len(codes))
    later = np.minimum(np.bincount(sentences).cumsum()[sentences] - places - 1, _REACH)
    first = places.repeat(later)
    second = np.arange(len(first)) + (places + 1 + later - later.cumsum())[first]
    return Owned(owners[first], combine(codes[first], codes[second]))


@dataclass(frozen=True)
class Vocabulary:
    codes: Codes
    weights: Floats

    @classmethod
    def learn(cls, noticed: Owned, texts: int) -> Self:
        codes, counts = np.unique(noticed.codes, return_counts=True)
        commonest = np.argsort(-counts, kind="stable")[:MAX_FEATURES]
        kept = np.sort(commonest[counts[commonest] > 1])
        rarity = np.sqrt(1 + np.log((1 + texts) / (1 + counts[kept])))
        return cls(codes[kept], rarity.astype(np.float32))

    def focused(self, slopes: Floats) -> Self:
        """With more weight on the features that a first fit relied on, for any column."""
        strength = np.linalg.norm(slopes, axis=1)
        relative = strength / (np.median(strength) or 1)
        return replace(self, weights=(self.weights * (1 + relative) ** _FOCUS).astype(np.float32))

    @cached_property
    def _index(self) -> Index:
        return Index(self.codes)

    def weigh(self, noticed: Owned, texts: int) -> Vectors:
        """Each text as a vector of length 1."""
        found, places = self._index.find(noticed.codes)
        owners, values = noticed.owners[found], self.weights[places]
        families = len(_FAMILY_SHARES)
        squares = np.bincount(owners, values**2, families * texts).reshape(texts, families)
        scales = np.sqrt(_FAMILY_SHARES / np.where(squares, squares, 1)).ravel()
        starts = owners.searchsorted(families * np.arange(texts + 1))
        return Vectors((values * scales[owners]).astype(np.float32), places, starts)

"""What a student notices in a narrative: words and their counts, neighbours, and word order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from extractor.students.arrays import Codes, Floats, Ints, combine, distinct, look_up
from extractor.students.tokens import Role, Tokens, code_of

MAX_FEATURES = 40_000
_MAX_COUNT = 6
_REACH = 8
_FOCUS = 0.4
# Each family is scaled apart, or the many word pairs would drown the few words.
_FAMILY_SHARES = np.array([0.5, 0.25, 0.25])


def notice(tokens: Tokens) -> list[Codes]:
    """The text's features, each once, in three families."""
    plain = tokens.codes[tokens.roles != Role.FILLER]
    families = _counts(plain, tokens.vehicles), combine(plain[:-1], plain[1:]), _pairs(tokens)
    return [combine(distinct(codes), family) for family, codes in enumerate(families)]


def _counts(codes: Codes, vehicles: int) -> Codes:
    """A word's second and third uses are features of their own: they count the impacts."""
    ordered = np.sort(np.append(codes, np.full(vehicles + 1, code_of("<vehicles>"), np.uint32)))
    earlier = np.arange(len(ordered)) - ordered.searchsorted(ordered)
    return combine(ordered, np.minimum(earlier, _MAX_COUNT - 1).astype(np.uint32))


def _pairs(tokens: Tokens) -> Codes:
    """Words in the order that a sentence has them, so "front ... back" is not "back ... front"."""
    kept = tokens.roles < Role.VEHICLE
    codes, sentences = tokens.codes[kept], np.cumsum(tokens.roles == Role.STOP)[kept]
    later = np.arange(len(codes))[:, None] + np.arange(1, _REACH + 1)
    first, gap = np.nonzero(np.append(sentences, np.full(_REACH, -1))[later] == sentences[:, None])
    return combine(codes[first], codes[first + gap + 1])


@dataclass(frozen=True)
class Vocabulary:
    codes: Codes
    weights: Floats

    @classmethod
    def learn(cls, texts: Sequence[list[Codes]]) -> Self:
        codes, counts = np.unique(
            np.concatenate([family for text in texts for family in text]), return_counts=True
        )
        commonest = np.argsort(-counts, kind="stable")[:MAX_FEATURES]
        kept = np.sort(commonest[counts[commonest] > 1])
        rarity = np.sqrt(1 + np.log((1 + len(texts)) / (1 + counts[kept])))
        return cls(codes[kept], rarity.astype(np.float32))

    def focused(self, slopes: Floats) -> Self:
        """With more weight on the features that a first fit relied on, for any column."""
        strength = np.linalg.norm(slopes, axis=1)
        relative = strength / (np.median(strength) or 1)
        return replace(self, weights=(self.weights * (1 + relative) ** _FOCUS).astype(np.float32))

    def weigh(self, families: list[Codes]) -> tuple[Ints, Floats]:
        """A text as a sparse vector of length 1: the places of its features, and their values."""
        places, known = look_up(self.codes, np.concatenate(families))
        family = np.repeat(np.arange(len(families)), [len(codes) for codes in families])[known]
        places = places[known]
        values = self.weights[places]
        squares = np.bincount(family, values**2, len(families))
        return places, (values * np.sqrt(_FAMILY_SHARES[family] / squares[family])).astype("f4")

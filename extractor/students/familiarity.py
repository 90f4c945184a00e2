"""Whether a text is in the language, and on the subject, that a student learned from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from extractor.students.arrays import Codes, Floats, Index, Mask, Owned, combine
from extractor.students.tokens import Role, Tokens
from featurestore.errors import RoadriskError

# A term earns full credit once this share of the learned texts has it, and less if it is rarer.
_COMMON = 0.02
_ENOUGH_CREDIT = 0.3

# "Left", "front", "hit" and "crash" turn up in any subject. So if nearly every learned text has
# one of these plainer signs of traffic, a text without one must be familiar throughout.
_TRAFFIC = re.compile(
    r"\b(?:v ?\d|unit \d|(?:car|van|suv|auto|bus|taxi|semi|rig|bike|tire|tyre)s?\b|veh|sedan|truck"
    r"|pick-?up|lorr|tanker|trailer|minivan|motor|driver|pedestrian|(?:bi)?cycl|scooter|collision"
    r"|rollover|head[ -]on|rear[ -]end|side[ -]?swip|t-bon|pile-?up|fender|bumper|guard ?rail"
    r"|highway|freeway|interstate|intersection|driveway|parking)",
    re.IGNORECASE,
)
_NEARLY_ALL = 0.95
_ENOUGH_WITHOUT_TRAFFIC = 0.8


@dataclass(frozen=True)
class Familiarity:
    terms: Codes
    credits: Floats
    expects_traffic: Mask

    @classmethod
    def learn(cls, texts: Sequence[str], tokens: Tokens) -> Self:
        terms, counts = np.unique(_terms(tokens).codes, return_counts=True)
        shared = counts > 1
        if not shared.any():
            raise RoadriskError(
                "No word occurs in two of these texts, so there is nothing to learn. "
                "Check that the dataset's --text column holds the narratives."
            )
        credits = np.log(counts[shared]) / np.log(max(2, _COMMON * len(texts)))
        traffic = np.mean([bool(_TRAFFIC.search(text)) for text in texts]) >= _NEARLY_ALL
        return cls(terms[shared], credits.clip(max=1).astype(np.float32), np.array(traffic))

    @cached_property
    def _index(self) -> Index:
        return Index(self.terms)

    def knows(self, texts: Sequence[str], tokens: Tokens) -> list[bool]:
        owners, terms = _terms(tokens)
        found, places = self._index.find(terms)
        credits = np.bincount(owners[found], self.credits[places], len(texts))
        shares = credits / np.bincount(owners, minlength=len(texts)).clip(1)
        return [
            share > _ENOUGH_WITHOUT_TRAFFIC
            or (share > _ENOUGH_CREDIT and not (self.expects_traffic and not _TRAFFIC.search(text)))
            for text, share in zip(texts, shares.tolist(), strict=True)
        ]


def _terms(tokens: Tokens) -> Owned:
    """Distinct words. Chinese characters go in twos, since every subject uses the same ones."""
    words = tokens.where((tokens.roles == Role.WORD) | (tokens.roles == Role.VEHICLE))
    han = tokens.roles == Role.HAN
    twos = np.flatnonzero(han[:-1] & han[1:])
    codes = np.append(words.codes, combine(tokens.codes[twos], tokens.codes[twos + 1]))
    return Owned(np.append(words.owners, tokens.owners[twos]), codes).distinct()

"""Whether a text is in the language, and on the subject, that a student learned from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from extractor.students.arrays import Codes, Floats, Mask, combine, distinct, look_up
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
    def learn(cls, texts: Sequence[str], tokens: Sequence[Tokens]) -> Self:
        terms, counts = np.unique(np.concatenate([*map(_terms, tokens)]), return_counts=True)
        shared = counts > 1
        if not shared.any():
            raise RoadriskError(
                "No word occurs in two of these texts, so there is nothing to learn. "
                "Check that the dataset's --text column holds the narratives."
            )
        credits = np.log(counts[shared]) / np.log(max(2, _COMMON * len(texts)))
        traffic = np.mean([bool(_TRAFFIC.search(text)) for text in texts]) >= _NEARLY_ALL
        return cls(terms[shared], credits.clip(max=1).astype(np.float32), np.array(traffic))

    def knows(self, text: str, tokens: Tokens) -> bool:
        terms = _terms(tokens)
        places, known = look_up(self.terms, terms)
        doubtful = self.expects_traffic and not _TRAFFIC.search(text)
        needed = _ENOUGH_WITHOUT_TRAFFIC if doubtful else _ENOUGH_CREDIT
        return bool(self.credits[places[known]].sum() > needed * len(terms))


def _terms(tokens: Tokens) -> Codes:
    """Distinct words. Chinese characters go in twos, since every subject uses the same ones."""
    codes, han = tokens.codes, tokens.roles == Role.HAN
    words = codes[(tokens.roles == Role.WORD) | (tokens.roles == Role.VEHICLE)]
    return distinct(np.append(words, combine(codes[:-1], codes[1:])[han[:-1] & han[1:]]))

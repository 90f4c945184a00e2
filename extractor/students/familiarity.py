"""Whether a text is in the language, and on the subject, that a student learned from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from extractor.students.arrays import Codes, Floats, combine, look_up
from extractor.students.tokens import Role, Tokens, code_of
from featurestore.errors import RoadriskError

# A term earns full credit once this share of the learned texts has it, and less if it is rarer.
_COMMON = 0.02
_ENOUGH_CREDIT = 0.3
# A hallmark is the commonest term, if nearly every learned text has it. Words such as "left",
# "front" and "hit" turn up in any subject, so a text without it must be familiar throughout.
_NEARLY_ALL = 0.98
_ENOUGH_WITHOUT_HALLMARK = 0.8


@dataclass(frozen=True)
class Familiarity:
    terms: Codes
    credits: Floats
    hallmark: Codes
    """One term, or none."""

    @classmethod
    def learn(cls, texts: Sequence[Tokens]) -> Self:
        terms, counts = np.unique(np.concatenate([*map(_terms, texts)]), return_counts=True)
        if not (counts > 1).any():
            raise RoadriskError(
                "No word occurs in two of these texts, so there is nothing to learn. "
                "Check that the dataset's --text column holds the narratives."
            )
        credits = np.log(counts) / np.log(max(2, _COMMON * len(texts)))
        commonest = counts.argmax(keepdims=True)
        hallmark = terms[commonest[counts[commonest] >= _NEARLY_ALL * len(texts)]]
        return cls(terms[counts > 1], credits[counts > 1].clip(max=1).astype(np.float32), hallmark)

    def knows(self, tokens: Tokens) -> bool:
        terms = _terms(tokens)
        places, known = look_up(self.terms, terms)
        marked = all(term in terms for term in self.hallmark)
        needed = _ENOUGH_CREDIT if marked else _ENOUGH_WITHOUT_HALLMARK
        return bool(self.credits[places[known]].sum() > needed * len(terms))


def _terms(tokens: Tokens) -> Codes:
    """Distinct words, with all road users as one.

    Chinese characters go in twos, since every subject uses the same ones.
    """
    codes, han = tokens.codes, tokens.roles == Role.HAN
    words = codes[tokens.roles == Role.WORD]
    road_users = np.full((tokens.roles == Role.ROAD_USER).sum(), code_of("vehicle"), np.uint32)
    twos = combine(codes[:-1], codes[1:])[han[:-1] & han[1:]]
    return np.unique(np.concatenate([words, road_users, twos]))

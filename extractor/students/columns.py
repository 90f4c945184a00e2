"""A recipe's fields as columns of numbers to regress on, and estimates as values again."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from extractor.students.arrays import Floats, Ints
from featurestore.fields import Field, Kind

# A score's spread beside that of the 0-or-1 columns, where the second stage compares texts.
_SCORE_SPREAD = 0.4


def width(field: Field) -> int:
    return len(field.values) if field.kind in (Kind.CHOICE, Kind.CHOICES) else 1


def encode(field: Field, values: Sequence[Any]) -> Floats:
    """A row for each value."""
    if field.kind is Kind.CHOICE:
        return np.array([[value == option for option in field.values] for value in values], float)
    if field.kind is Kind.CHOICES:
        return np.array([[option in value for option in field.values] for value in values], float)
    numbers = np.array(values, float)[:, None]
    if field.kind is Kind.FLAG:
        return numbers
    # Ranks, so that a few extreme scores do not outweigh the order of all the rest.
    ordered = np.sort(numbers, axis=None)
    ranks = ordered.searchsorted(numbers, "left") + ordered.searchsorted(numbers, "right")
    return np.asarray(_SCORE_SPREAD * (ranks - ranks.mean()) / (ranks.std() or 1))


@dataclass(frozen=True)
class Scale:
    """Thresholds at which the student gives each value as often as its teacher did.

    Regression shrinks towards the mean, so rounding would hardly ever give the highest score.
    """

    cuts: Floats
    levels: Ints
    """The scores between the cuts. For a list, the most items that the teacher gave."""

    @classmethod
    def learn(cls, field: Field, values: Sequence[Any], estimates: Floats) -> Self:
        if field.kind is Kind.CHOICE:
            return cls(np.empty(0), np.empty(0, np.intp))
        if field.kind is Kind.CHOICES:
            lengths = np.array([len(value) for value in values])
            cut = cut_above(estimates, estimates.size - lengths.sum())
            return cls(np.array([cut]), lengths.max(keepdims=True))
        levels, counts = np.unique(np.array(values, np.intp), return_counts=True)
        return cls(
            np.array([cut_above(estimates, below) for below in counts.cumsum()[:-1]]), levels
        )

    def decode(self, field: Field, estimates: Floats) -> list[Any]:
        """A value for each row."""
        options = field.values
        if field.kind is Kind.CHOICE:
            return [options[best] for best in estimates.argmax(axis=1).tolist()]
        if field.kind is Kind.CHOICES:
            likeliest = np.argsort(-estimates)[:, : self.levels[0]].tolist()
            counts = (estimates > self.cuts[0]).sum(axis=1).tolist()
            rows = zip(likeliest, counts, strict=True)
            return [[options[item] for item in items[:count]] for items, count in rows]
        levels = self.levels[self.cuts.searchsorted(estimates[:, 0])]
        return list(levels.astype(bool if field.kind is Kind.FLAG else int).tolist())


def cut_above(estimates: Floats, count: int) -> float:
    """The threshold that has this many of the estimates below it."""
    if not 0 < count < estimates.size:
        return np.inf if count else -np.inf
    return float(np.sort(estimates, axis=None)[count - 1 : count + 1].mean())

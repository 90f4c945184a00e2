"""A clearance curve: the log-odds that an incident outlasts each of a range of durations.

Incidents differ in more than scale. A minor one is usually brief and sometimes drags on, while a
serious one is usually long and sometimes over at once. A model of one centre misses both medians.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit, logit
from scipy.stats import iqr

from modeling.arrays import Floats

MARKS = 18
BENDS = 4
"""Scores that each move one stretch of the curve, besides the one that moves all of it."""

_ODDS_BETWEEN_QUARTILES = logit(0.75) - logit(0.25)


@dataclass(frozen=True)
class Curve:
    """Turns a few scores for each incident into its curve. Durations are logarithms."""

    marks: Floats
    """The durations at which the curve is known, evenly spaced."""

    usual: Floats
    """The log-odds at each mark, for scores of zero."""

    shapes: Floats
    """What one unit of each score adds at each mark."""

    steepness: float
    """How fast log-odds fall with duration: on the whole, and beyond the marks."""

    weights: Floats
    """How much each mark counts. The same error in the logarithm is more minutes at a late one."""

    @classmethod
    def of(cls, durations: Floats, effects: Floats) -> Self:
        """From held-out `effects`, which estimate how far each duration is from the mean."""
        # Incidents that someone forgot to close must not stretch the marks.
        fence = np.quantile(durations, 0.75) + 3 * max(iqr(durations), 1)
        believable = durations[durations <= fence]
        # One more at each end, so that the curve can fall steeply where many durations tie there.
        marks = _spaced(believable, 0.02, 0.995, MARKS - 2)
        marks = np.pad(marks, 1, "reflect", reflect_type="odd")
        bends = _spaced(believable, 0.1, 0.97, BENDS)
        shapes = np.array([np.ones(MARKS), *(np.interp(marks, bends, at) for at in np.eye(BENDS))])
        spread = max(iqr(durations - effects), marks[1] - marks[0])
        steepness = float(_ODDS_BETWEEN_QUARTILES / spread)
        shares = (_outlasted(durations, marks).sum(axis=0) + 0.5) / (len(durations) + 1)
        usual = _intercepts(steepness * effects, shares)
        return cls(marks, usual, shapes, steepness, np.exp((marks - believable.mean()) / 2))

    def scores(self, effects: Floats) -> Floats:
        """Those that move the whole curve by each effect."""
        return np.column_stack([self.steepness * effects, np.zeros((len(effects), BENDS))])

    def centred(self, scores: Floats) -> Self:
        """The curve for which these scores are zero."""
        return replace(self, usual=self._odds(scores))

    def quantiles(self, scores: Floats, levels: tuple[float, ...]) -> Floats:
        """A column for each level.

        Measuring how much of the curve lies above a level, and not where it first crosses, keeps
        the quantiles in order even where the curve wavers.
        """
        above = self._odds(scores) + logit(levels)[:, None, None]
        left, right = above[..., :-1], above[..., 1:]
        steps = (np.maximum(left, right) / np.abs(left - right).clip(1e-12)).clip(0, 1).sum(axis=2)
        beyond = (above[..., 0].clip(max=0) + above[..., -1].clip(min=0)) / self.steepness
        return np.asarray(self.marks[0] + steps * (self.marks[1] - self.marks[0]) + beyond).T

    def shapes_at(self, durations: Floats) -> Floats:
        return np.column_stack([np.interp(durations, self.marks, shape) for shape in self.shapes])

    def loss(self, scores: Floats, target: Floats) -> float:
        """The log loss of the question that each mark asks."""
        odds = self._odds(scores)
        losses = np.logaddexp(0, odds) - odds * _outlasted(target, self.marks)
        return float(losses.mean(axis=0) @ self.weights)

    def derivatives(self, scores: Floats, target: Floats) -> tuple[Floats, Floats]:
        chances, weighed = expit(self._odds(scores)), (self.shapes * self.weights).T
        errors = chances - _outlasted(target, self.marks)
        # Shapes are not squared in the second, which damps the steps of scores that overlap.
        return errors @ weighed, (chances * (1 - chances)) @ weighed

    def _odds(self, scores: Floats) -> Floats:
        return self.usual + scores @ self.shapes


def _spaced(durations: Floats, first: float, last: float, count: int) -> Floats:
    """Rising from one quantile to another, even if the two are equal."""
    low, high = np.quantile(durations, [first, last])
    return np.linspace(low, max(high, low + 1e-3), count)


def _outlasted(durations: Floats, marks: Floats) -> Floats:
    """0 or 1 for each mark, but a fraction for the nearest, so that no minute is rounded away."""
    return np.asarray((durations[:, None] - marks) / (marks[1] - marks[0]) + 0.5).clip(0, 1)


def _intercepts(odds: Floats, shares: Floats) -> Floats:
    """What to add to these log-odds for their mean chance to be each share, by Newton's method."""
    found = logit(shares)
    for _ in range(25):
        chances = expit(odds[:, None] + found)
        slopes = (chances * (1 - chances)).mean(axis=0).clip(1e-12)
        found += ((shares - chances.mean(axis=0)) / slopes).clip(-1, 1)
    return np.asarray(found)

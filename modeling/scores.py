"""Scores with 95% intervals, from a bootstrap that resamples whole groups of rows.

A statistic is a function of one weight for each row. A resample is then a vector of counts, so
sorting and the like are done once and not for each draw.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from modeling.arrays import Floats, Ints, Mask

DRAWS = 400
MANY_ROWS, FEW_DRAWS = 50_000, 50
"""On so many rows a statistic is bell-shaped, and a few draws show its spread."""

_Z = 1.96

Statistic = Callable[[Floats], float]
"""Gives NaN where it is undefined."""


@dataclass(frozen=True)
class Score:
    value: float
    low: float
    high: float
    hits: int | None = None
    total: int | None = None

    @property
    def counts(self) -> str:
        """A rate as "7 of 9", and nothing for any other score."""
        return "" if self.total is None else f"{self.hits:,} of {self.total:,}"

    def __str__(self) -> str:
        text = f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"
        return f"{text}, {self.counts}" if self.counts else text


@dataclass(frozen=True)
class Mean:
    values: Floats

    def __call__(self, weights: Floats) -> float:
        return ratio(weights @ self.values, weights.sum())


class Rate:
    """The share of the `among` rows that are hits. Its score carries both counts."""

    def __init__(self, hits: Mask, among: Mask | None = None) -> None:
        among = np.ones(len(hits), dtype=bool) if among is None else among
        self.hits, self.among = (hits & among).astype(float), among.astype(float)

    def __call__(self, weights: Floats) -> float:
        return ratio(weights @ self.hits, weights @ self.among)


def ratio(part: float | Floats, whole: float | Floats) -> float:
    """NumPy types the product of two vectors as an array, though it is a number."""
    return float(part / whole) if whole else math.nan


def estimate(statistics: Mapping[str, Statistic], groups: Ints, seed: int) -> dict[str, Score]:
    """Each statistic with its interval, leaving out those that these rows do not define."""
    everyone = np.ones(len(groups))
    values = {name: statistic(everyone) for name, statistic in statistics.items()}
    defined = {name: statistics[name] for name, value in values.items() if math.isfinite(value)}
    draws = _resample(list(defined.values()), groups, seed)
    return {
        name: _score(statistic, values[name], drawn)
        for (name, statistic), drawn in zip(defined.items(), draws.T, strict=True)
    }


def paired(
    first: Mapping[str, Statistic], second: Mapping[str, Statistic], groups: Ints, seed: int
) -> dict[str, Score]:
    """First minus second for the statistics that both have, on the same resampled rows."""

    def difference(name: str) -> Statistic:
        return lambda weights: first[name](weights) - second[name](weights)

    return estimate({name: difference(name) for name in first if name in second}, groups, seed)


def _resample(statistics: list[Statistic], groups: Ints, seed: int) -> Floats:
    distinct, member = np.unique(groups, return_inverse=True)
    random = np.random.default_rng(seed)
    draws = np.empty((DRAWS if len(groups) <= MANY_ROWS else FEW_DRAWS, len(statistics)))
    for draw in draws if statistics else ():
        picked = random.integers(len(distinct), size=len(distinct))
        weights = np.bincount(picked, minlength=len(distinct)).astype(float)[member]
        draw[:] = [statistic(weights) for statistic in statistics]
    return draws


def _score(statistic: Statistic, value: float, draws: Floats) -> Score:
    known = np.append(draws[np.isfinite(draws)], value)
    if len(draws) < DRAWS:
        ends = value + _Z * known.std() * np.array([-1, 1])
    else:
        ends = np.quantile(known, [0.025, 0.975])
    low, high = min(float(ends[0]), value), max(float(ends[1]), value)
    if not isinstance(statistic, Rate):
        return Score(value, low, high)
    # Every resample of "9 of 9" is perfect too, so a rate's interval is at least Wilson's.
    hits, total = int(statistic.hits.sum()), int(statistic.among.sum())
    centre = (hits + _Z**2 / 2) / (total + _Z**2)
    reach = _Z * math.sqrt(hits * (total - hits) / total + _Z**2 / 4) / (total + _Z**2)
    low, high = max(0.0, min(low, centre - reach)), min(1.0, max(high, centre + reach))
    return Score(value, low, high, hits, total)

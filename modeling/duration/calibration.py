"""Turning a model's held-out errors into an 80% interval that holds for later incidents.

Errors are measured on the logarithm of the duration, where they are about as large for long
incidents as for short ones.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from modeling.arrays import Floats, Ints
from modeling.predictor import Outputs
from modeling.splits import FOLDS, Fold, clusters, inner_folds

LOW, HIGH = 0.1, 0.9
"""The quantiles at which the interval ends."""

LEVELS = (LOW, 0.5, HIGH)

HALF_LIFE_SHARE = 0.2
MIN_HALF_LIFE = 300
"""In rows. With fewer, the noise in a quantile outweighs the drift that it follows."""


@dataclass(frozen=True)
class Validation:
    """Folds within the training rows, and how much each row's error counts."""

    folds: tuple[Fold, ...]
    weights: Floats

    @classmethod
    def of(cls, frame: pd.DataFrame, seed: int) -> Self:
        """Consecutive periods, with recent rows counting most; random folds without times.

        Random folds would put each day's weather and road works on both sides, and so promise
        smaller errors than next month will bring.
        """
        times = frame["occurred_at"]
        newer: Floats = np.asarray(times.rank(ascending=False, na_option="bottom") - 1)
        periods = _periods(newer, clusters(frame, texts=False))
        if times.isna().mean() > 0.5 or np.bincount(periods).max() > len(frame) / 2:
            folds = inner_folds(frame, np.zeros(len(frame), dtype=np.intp), FOLDS, seed)
            return cls(folds, np.ones(len(frame)))
        folds = tuple(
            Fold(np.flatnonzero(periods != period), np.flatnonzero(periods == period))
            for period in np.unique(periods)[::-1]
        )
        return cls(folds, 0.5 ** (newer / max(MIN_HALF_LIFE, HALF_LIFE_SHARE * len(frame))))


def _periods(newer: Floats, groups: Ints) -> Ints:
    """0 for the latest period. A group lies whole in the period of its latest row."""
    latest = pd.Series(newer).groupby(groups).transform("min").to_numpy()
    return np.asarray(latest * FOLDS // len(newer), dtype=np.intp)


@dataclass(frozen=True)
class Calibration:
    """What to add to a model's low, middle and high estimates of log duration."""

    shifts: Floats
    shortest: float

    @classmethod
    def of(cls, estimates: Floats, minutes: Floats, weights: Floats) -> Self:
        """From three columns of estimates for rows that the model had not learned from."""
        errors = np.log1p(minutes)[:, None] - estimates
        # A new error is as likely as any of these to be the largest, so few rows widen the ends.
        margin = HIGH * (weights @ weights) / weights.sum() ** 2
        levels = np.clip([LOW - margin, 0.5, HIGH + margin], 0, 1)
        shifts = [
            np.quantile(column, level, weights=weights, method="inverted_cdf")
            for column, level in zip(errors.T, levels, strict=True)
        ]
        return cls(np.array(shifts), float(minutes.min()))

    def minutes(self, estimates: Floats) -> Floats:
        """The three estimates in minutes, in rising order."""
        low, middle, high = np.expm1(estimates + self.shifts).clip(self.shortest).T
        return np.column_stack([np.minimum(low, middle), middle, np.maximum(high, middle)])


def as_outputs(ranges: Floats) -> Outputs:
    low, minutes, high = ranges.round(2).T
    return {"minutes": minutes, "low": low, "high": high}

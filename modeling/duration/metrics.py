"""The duration metrics, as statistics that `modeling.scores` can resample."""

import math

import numpy as np
import pandas as pd

from modeling.arrays import Floats
from modeling.scores import Mean, Rate, Statistic, ratio

HEADLINE = ("mae", "rmse", "coverage")
LOWER_IS_BETTER = frozenset({"mae", "rmse", "mape", "width"})


def statistics(predictions: pd.DataFrame) -> dict[str, Statistic]:
    """Every metric of a frame with `actual`, `minutes` and perhaps `low` and `high`.

    `mape` is a share, like `coverage`, and leaves out incidents that lasted no time at all.
    """
    actual = predictions["actual"].to_numpy(dtype=float)
    errors = np.abs(predictions["minutes"].to_numpy(dtype=float) - actual)
    squared = Mean(errors**2)
    lasted = actual > 0
    relative = np.divide(errors, actual, out=np.zeros(len(actual)), where=lasted)
    found: dict[str, Statistic] = {
        "mae": Mean(errors),
        "rmse": lambda weights: math.sqrt(squared(weights)),
        "mape": lambda weights: ratio(weights @ relative, weights @ lasted),
        "r2": lambda weights: 1 - ratio(squared(weights), _variance(actual, weights)),
    }
    if "low" in predictions:
        low, high = predictions[["low", "high"]].to_numpy(dtype=float).T
        found["coverage"] = Rate((low <= actual) & (actual <= high))
        found["width"] = Mean(high - low)
    return found


def _variance(values: Floats, weights: Floats) -> float:
    # Measured from a value that was drawn, so that equal values give exactly zero.
    values = values - values[weights.argmax()]
    return Mean((values - Mean(values)(weights)) ** 2)(weights)

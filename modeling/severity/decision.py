"""Choosing a class from probabilities. The rule leaves the probabilities as they are."""

import numpy as np

from featurestore.errors import RoadriskError
from modeling.arrays import Floats, Ints
from modeling.settings import Settings
from modeling.severity.metrics import macro_f1

_POWERS = np.linspace(0, 1.2, 25)


class Rule:
    """The class with the highest weighted probability.

    With a `threshold`, the most severe class is chosen exactly when its probability reaches it.
    """

    def __init__(self, weights: Floats, threshold: float | None = None) -> None:
        self.weights, self.threshold = weights, threshold

    def decide(self, probabilities: Floats) -> Ints:
        weighted = probabilities * self.weights
        if self.threshold is not None:
            weighted[:, -1] = np.where(probabilities[:, -1] >= self.threshold, np.inf, -np.inf)
        return np.asarray(weighted.argmax(axis=1))


def cost_rule(costs: tuple[float, ...], classes: tuple[str, ...]) -> Rule:
    """The least expected cost. Calibrated probabilities leave nothing to choose."""
    if len(costs) != len(classes):
        raise RoadriskError(
            f"--costs gives {len(costs)} values. Give one for each of {', '.join(classes)}."
        )
    return Rule(np.array(costs))


def choose_rule(probabilities: Floats, codes: Ints, settings: Settings) -> Rule:
    """The rule for Macro-F1 or a target recall, from probabilities of validation rows."""
    weights = _macro_f1_weights(probabilities, codes)
    severe = probabilities[codes == probabilities.shape[1] - 1, -1]
    if settings.recall is None or not len(severe):
        return Rule(weights)
    # A new severe incident outranks the k-th lowest of n with a chance of 1 - k / (n + 1).
    rank = int((1 - settings.recall) * (len(severe) + 1))
    return Rule(weights, float(np.sort(severe)[max(rank - 1, 0)]))


def _macro_f1_weights(probabilities: Floats, codes: Ints) -> Floats:
    size = probabilities.shape[1]
    counts = np.bincount(codes, minlength=size)
    candidates = [np.where(counts, counts.clip(1) ** -power, 0.0) for power in _POWERS]

    def score(weights: Floats) -> float:
        cells = codes * size + Rule(weights).decide(probabilities)
        return macro_f1(np.bincount(cells, minlength=size**2).reshape(size, size).astype(float))

    return max(candidates, key=score)

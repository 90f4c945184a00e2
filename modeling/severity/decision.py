"""Choosing a class from probabilities. The rule leaves the probabilities as they are."""

from dataclasses import dataclass, replace

import numpy as np

from featurestore.errors import RoadriskError
from modeling.arrays import Floats, Ints

_STEPS = 30
_MOST_ROWS = 200_000


@dataclass(frozen=True)
class Rule:
    """The class for which `weight * probability - price` is highest.

    With a `threshold`, the most severe class is chosen exactly when its probability reaches it.
    """

    weights: Floats
    prices: Floats
    threshold: float | None = None

    def decide(self, probabilities: Floats) -> Ints:
        gains = probabilities * self.weights - self.prices
        if self.threshold is not None:
            gains[:, -1] = np.where(probabilities[:, -1] >= self.threshold, np.inf, -np.inf)
        return np.asarray(gains.argmax(axis=1))


def likeliest(size: int) -> Rule:
    return Rule(np.ones(size), np.zeros(size))


def least_cost(costs: tuple[float, ...], classes: tuple[str, ...]) -> Rule:
    """`costs` are those of missing each class."""
    if len(costs) != len(classes):
        raise RoadriskError(
            f"--costs gives {len(costs)} values. Give one for each of {', '.join(classes)}."
        )
    return Rule(np.array(costs), np.zeros(len(costs)))


def best_macro_f1(probabilities: Floats) -> Rule:
    """The rule with the highest expected Macro-F1, given calibrated validation probabilities.

    A class's F1 is 2 hits / (actual + predicted), so predicting it once more gains
    (2 p - F1) / (actual + predicted). This iterates to a rule that agrees with its own F1s.
    Expected hits are much steadier than counted ones when a class is rare.
    """
    probabilities = probabilities[:: 1 + len(probabilities) // _MOST_ROWS]
    size, actual = probabilities.shape[1], probabilities.sum(axis=0)
    rule, f1, totals = likeliest(size), np.zeros(size), np.maximum(2 * actual, 1)
    for step in range(_STEPS):
        rule = Rule(2 / totals, np.where(actual > 0, f1 / totals, np.inf))
        chosen = rule.decide(probabilities)
        hits = np.bincount(chosen, probabilities[np.arange(len(chosen)), chosen], size)
        counted = np.maximum(actual + np.bincount(chosen, minlength=size), 1)
        # Ever smaller steps, or the rule swings between two answers.
        pace = 1 / np.sqrt(step + 2)
        f1, totals = f1 + pace * (2 * hits / counted - f1), totals + pace * (counted - totals)
    return rule


def with_recall(rule: Rule, recall: float, probabilities: Floats, codes: Ints) -> Rule:
    """The rule, made to catch a share of the most severe class among validation rows."""
    severe = np.sort(probabilities[codes == probabilities.shape[1] - 1, -1])
    if not len(severe):
        raise RoadriskError(
            "--recall needs incidents of the most severe class to learn from, and there are none. "
            "Join it to the class below with --merge, or leave out --recall."
        )
    # A new severe incident outranks the k-th lowest of n with a chance of 1 - k / (n + 1).
    rank = int((1 - recall) * (len(severe) + 1))
    return replace(rule, threshold=float(severe[max(rank - 1, 0)]))

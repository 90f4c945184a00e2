"""The severity metrics, as statistics that `modeling.scores` can resample."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from modeling.arrays import Floats, Ints, Mask
from modeling.scores import Mean, Rate, Statistic, ratio

HEADLINE = ("severe_ap", "macro_f1", "log_loss")
LOWER_IS_BETTER = frozenset({"log_loss", "brier", "severe_brier"})


def statistics(predictions: pd.DataFrame, classes: Sequence[str]) -> dict[str, Statistic]:
    """Every metric of a frame with `actual`, `predicted` and `p_<class>`.

    "Severe" is the last class, against the rest. Macro averages are over the classes that occur.
    """
    codes = pd.Index(classes)
    actual = codes.get_indexer(pd.Index(predictions["actual"]))
    predicted = codes.get_indexer(pd.Index(predictions["predicted"]))
    probabilities = predictions[[f"p_{name}" for name in classes]].to_numpy(dtype=float)
    truth = actual[:, None] == np.arange(len(classes))
    errors = (probabilities - truth) ** 2
    rankings = [_Ranking(*column) for column in zip(truth.T, probabilities.T, strict=True)]
    occurring = [ranking for ranking, rows in zip(rankings, truth.T, strict=True) if rows.any()]
    confusion = _Confusion(actual, predicted, len(classes))
    severe, flagged = truth[:, -1], predicted == len(classes) - 1
    return {
        "severe_ap": rankings[-1].average_precision,
        "macro_f1": confusion.macro_f1,
        "log_loss": Mean(-np.log(probabilities[truth].clip(1e-15))),
        "severe_recall": Rate(flagged, among=severe),
        "severe_precision": Rate(severe, among=flagged),
        "specificity": Rate(~flagged, among=~severe),
        "accuracy": Rate(actual == predicted),
        "balanced_accuracy": confusion.macro_recall,
        "macro_precision": confusion.macro_precision,
        "macro_ap": lambda weights: (
            sum(ranking.average_precision(weights) for ranking in occurring) / len(occurring)
        ),
        "severe_roc_auc": rankings[-1].roc_auc,
        "kappa": confusion.kappa,
        "severe_brier": Mean(errors[:, -1]),
        # Halved, so that with two classes it is the usual binary score.
        "brier": Mean(errors.sum(axis=1) / 2),
    }


def macro_f1(confusion: Floats) -> float:
    """From counts with a row for each actual class and a column for each predicted one."""
    actual = confusion.sum(axis=1)
    return _macro(2 * confusion.diagonal(), actual + confusion.sum(axis=0), actual)


def _macro(parts: Floats, wholes: Floats, actual: Floats) -> float:
    occurs = actual > 0
    return ratio((parts / wholes.clip(1e-12))[occurs].sum(), occurs.sum())


class _Confusion:
    def __init__(self, actual: Ints, predicted: Ints, size: int) -> None:
        self._cells, self._size = actual * size + predicted, size

    def _counts(self, weights: Floats) -> Floats:
        counts = np.bincount(self._cells, weights, self._size**2)
        return np.asarray(counts, dtype=float).reshape(self._size, self._size)

    def macro_f1(self, weights: Floats) -> float:
        return macro_f1(self._counts(weights))

    def macro_recall(self, weights: Floats) -> float:
        counts = self._counts(weights)
        return _macro(counts.diagonal(), counts.sum(axis=1), counts.sum(axis=1))

    def macro_precision(self, weights: Floats) -> float:
        counts = self._counts(weights)
        return _macro(counts.diagonal(), counts.sum(axis=0), counts.sum(axis=1))

    def kappa(self, weights: Floats) -> float:
        counts = self._counts(weights)
        by_chance = counts.sum(axis=0) @ counts.sum(axis=1) / counts.sum()
        return ratio(counts.trace() - by_chance, counts.sum() - by_chance)


class _Ranking:
    """Rows in falling order of score. Rows with equal scores enter together."""

    def __init__(self, positive: Mask, scores: Floats) -> None:
        self._order = np.argsort(-scores, kind="stable")
        self._positives = self._order[positive[self._order]]
        falling, own = -scores[self._order], -scores[self._positives]
        # For each positive: how many rows score higher, how many at least as high, and how
        # many positives at least as high.
        self._above = np.searchsorted(falling, own, "left")
        self._through = np.searchsorted(falling, own, "right")
        self._positives_through = np.searchsorted(own, own, "right")

    def average_precision(self, weights: Floats) -> float:
        hits = weights[self._positives]
        if hits.sum() == weights.sum():
            return math.nan
        found = np.cumsum(hits)[self._positives_through - 1]
        flagged = np.cumsum(weights[self._order])[self._through - 1]
        return ratio(hits @ (found / flagged.clip(1e-12)), hits.sum())

    def roc_auc(self, weights: Floats) -> float:
        hits = weights[self._positives]
        ranked = np.append(0.0, np.cumsum(weights[self._order]))
        below = ranked[-1] - (ranked[self._above] + ranked[self._through]) / 2
        positives = hits.sum()
        return ratio(hits @ below - positives**2 / 2, positives * (ranked[-1] - positives))

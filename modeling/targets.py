"""What differs between predicting severity and predicting duration."""

from dataclasses import replace
from typing import Protocol

import numpy as np
import pandas as pd

from featurestore.fields import Layout
from modeling.arrays import Ints
from modeling.duration import metrics as duration_metrics
from modeling.predictor import Predictor
from modeling.scores import Statistic
from modeling.settings import Settings
from modeling.severity import metrics

DURATION_STRATA = 5


class Goal(Protocol):
    column: str
    """The frame's column that holds the outcome."""

    directions: tuple[str, str]
    """What a negative and a positive contribution do to a prediction."""

    headline: tuple[str, ...]
    """The metrics on which a model is compared with its rivals."""

    def strata(self, frame: pd.DataFrame, layout: Layout) -> Ints:
        """Each row's outcome as a small number that rises with it."""
        ...

    def fit(self, frame: pd.DataFrame, layout: Layout, settings: Settings) -> Predictor: ...

    def statistics(self, predictions: pd.DataFrame, layout: Layout) -> dict[str, Statistic]: ...


class Severity:
    column = "label"
    directions = ("lowers risk", "raises risk")
    headline: tuple[str, ...] = metrics.HEADLINE

    def strata(self, frame: pd.DataFrame, layout: Layout) -> Ints:
        return pd.Index(layout.classes).get_indexer(pd.Index(frame["label"]))

    def fit(self, frame: pd.DataFrame, layout: Layout, settings: Settings) -> Predictor:
        from modeling.severity.fitting import fit_severity

        return fit_severity(frame, self.strata(frame, layout), layout, settings)

    def statistics(self, predictions: pd.DataFrame, layout: Layout) -> dict[str, Statistic]:
        return metrics.statistics(predictions, layout.classes)


class Duration:
    column = "duration"
    directions = ("shortens it", "lengthens it")
    headline: tuple[str, ...] = duration_metrics.HEADLINE

    def strata(self, frame: pd.DataFrame, layout: Layout) -> Ints:
        minutes = frame["duration"].to_numpy()
        edges = np.quantile(minutes, np.linspace(0, 1, DURATION_STRATA + 1)[1:-1])
        return np.searchsorted(edges, minutes) + np.searchsorted(edges, minutes, "right")

    def fit(self, frame: pd.DataFrame, layout: Layout, settings: Settings) -> Predictor:
        from modeling.duration.fitting import fit_duration

        return fit_duration(frame, layout, settings)

    def statistics(self, predictions: pd.DataFrame, layout: Layout) -> dict[str, Statistic]:
        return duration_metrics.statistics(predictions)


def goal_of(settings: Settings) -> Goal:
    return Duration() if settings.target == "duration" else Severity()


def as_binary(frame: pd.DataFrame, layout: Layout) -> tuple[pd.DataFrame, Layout]:
    """The least severe class against all the others, which become one named "b_or_c"."""
    lowest, *others = layout.classes
    merged = "_or_".join(others)
    labels = frame["label"].mask(frame["label"].isin(others), merged)
    return frame.assign(label=labels), replace(layout, classes=(lowest, merged))

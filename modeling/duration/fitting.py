"""A duration model: any regressor that gives a range, in the form that training expects."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from featurestore.fields import Layout
from modeling.arrays import Floats
from modeling.duration.calibration import HIGH, LOW
from modeling.duration.default import DurationRegressor
from modeling.duration.published import build_regressor
from modeling.predictor import Explanation, Outputs
from modeling.settings import Settings
from modeling.sources import SOURCES, only_sources


class RangeRegressor(Protocol):
    def predict_range(self, X: pd.DataFrame) -> Floats: ...

    def explain(self, X: pd.DataFrame) -> Explanation: ...


@dataclass(frozen=True)
class DurationModel:
    regressor: RangeRegressor
    usual: Floats
    """The range of all the training durations, which needs no model."""

    notes_: tuple[str, ...] = ()

    def outputs(self, frame: pd.DataFrame) -> Outputs:
        return _outputs(self.regressor.predict_range(frame))

    def explain(self, frame: pd.DataFrame) -> Explanation:
        return self.regressor.explain(frame)

    def rivals(self, frame: pd.DataFrame) -> dict[str, Outputs]:
        return {"the median duration": _outputs(np.tile(self.usual, (len(frame), 1)))}


def fit_duration(frame: pd.DataFrame, layout: Layout, settings: Settings) -> DurationModel:
    layout = only_sources(layout, settings.sources or SOURCES)
    minutes = frame["duration"].to_numpy(dtype=float)
    usual = np.quantile(minutes, [LOW, 0.5, HIGH])
    if settings.is_published:
        published = build_regressor(layout, settings).fit(frame, minutes)
        return DurationModel(published, usual, published.notes_)
    default = DurationRegressor(layout, settings.dictionary, settings.seed)
    return DurationModel(default.fit(frame, minutes), usual)


def _outputs(ranges: Floats) -> Outputs:
    low, minutes, high = ranges.round(2).T
    return {"minutes": minutes, "low": low, "high": high}

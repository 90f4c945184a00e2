"""A duration model: the default or the published regressor, in the form that training expects."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from featurestore.fields import Layout
from modeling.arrays import Floats
from modeling.duration.calibration import LEVELS, as_outputs
from modeling.duration.default import DurationRegressor
from modeling.duration.fallbacks import WithFallbacks
from modeling.duration.importance import at_most
from modeling.duration.published import PublishedRegressor, build_regressor, sampling_notes
from modeling.predictor import Explanation, Outputs
from modeling.settings import Settings
from modeling.sources import SOURCES, only_sources

MOST_ROWS = 200_000
"""Of more, the default model learns from a sample, which bounds its time and memory."""


@dataclass(frozen=True)
class DurationModel:
    regressor: WithFallbacks | PublishedRegressor
    usual: Floats
    """The range of all the training durations, which needs no model."""

    notes_: tuple[str, ...] = ()

    def outputs(self, frame: pd.DataFrame) -> Outputs:
        return as_outputs(self.regressor.predict_range(frame))

    def explain(self, frame: pd.DataFrame) -> Explanation:
        return self.regressor.explain(frame)

    def shap_values(self, frame: pd.DataFrame) -> Explanation:
        if isinstance(self.regressor, WithFallbacks):
            return self.regressor.explain(frame, exact=True)
        return self.explain(frame)

    def rivals(self, frame: pd.DataFrame) -> dict[str, Outputs]:
        return {"the median duration": as_outputs(np.tile(self.usual, (len(frame), 1)))}


def fit_duration(frame: pd.DataFrame, layout: Layout, settings: Settings) -> DurationModel:
    layout = only_sources(layout, settings.sources or SOURCES)
    usual = np.quantile(frame["duration"], LEVELS)
    if settings.is_published:
        published = build_regressor(layout, settings).fit(frame, frame["duration"].to_numpy())
        return DurationModel(published, usual, published.notes_)
    rows = frame.iloc[at_most(MOST_ROWS, len(frame), settings.seed)]
    default = WithFallbacks(DurationRegressor(layout, settings.dictionary, seed=settings.seed))
    default.fit(rows, rows["duration"].to_numpy())
    return DurationModel(default, usual, sampling_notes(MOST_ROWS, len(frame)))

"""Simpler models for reports that lack a source which the training rows nearly always had.

A blank field can mean "no second vehicle". A model that has learned this would read a narrative
that comes with no fields at all as a lone vehicle, and be both wrong and sure.
"""

from collections.abc import Iterator
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin, clone

from featurestore.fields import CLOCK_FIELDS, Layout
from modeling.arrays import Floats, Ints, Mask
from modeling.duration.calibration import as_outputs
from modeling.duration.default import DurationRegressor
from modeling.duration.importance import at_most
from modeling.predictor import Explanation
from modeling.sources import SOURCES, has_source, only_sources, sources_of

MIXES = (("structured", "text"), ("answers", "text"), ("structured",), ("text",))
"""What a report can be left with. Answers come from the text, so they never outlast it."""

FAMILIAR_SHARE = 0.1
MOST_ROWS, CHECKED_ROWS = 25_000, 5000
"""Small, because there can be four fallbacks."""


class WithFallbacks(RegressorMixin, BaseEstimator):
    """`regressor`, and a copy on fewer sources for each mix that is rare in training."""

    def __init__(self, regressor: DurationRegressor) -> None:
        self.regressor = regressor

    def fit(self, X: pd.DataFrame, y: Floats) -> Self:
        layout, minutes = self.regressor.layout, np.asarray(y, dtype=float)
        self.models_ = [clone(self.regressor).fit(X, minutes)]
        self.model_of_mix_ = np.zeros(2 ** len(SOURCES), dtype=np.intp)
        mixes, rows = _mixes(X, layout), at_most(MOST_ROWS, len(X), self.regressor.seed)
        for sources in MIXES:
            mix = sum(1 << SOURCES.index(source) for source in sources)
            if set(sources) < set(sources_of(layout)) and np.mean(mixes == mix) < FAMILIAR_SHARE:
                simpler = clone(self.regressor).set_params(
                    layout=only_sources(layout, sources), checked_rows=CHECKED_ROWS
                )
                self.model_of_mix_[mix] = len(self.models_)
                self.models_.append(simpler.fit(X.iloc[rows], minutes[rows]))
        return self

    def predict(self, X: pd.DataFrame) -> Floats:
        return self.predict_range(X)[:, 1]

    def predict_range(self, X: pd.DataFrame) -> Floats:
        ranges = np.empty((len(X), 3))
        for model, rows, part in self._routed(X):
            ranges[rows] = model.predict_range(part)
        return ranges

    def explain(self, X: pd.DataFrame, exact: bool = False) -> Explanation:
        names = self.models_[0].inputs_
        values, ranges = np.zeros((len(X), len(names))), np.empty((len(X), 3))
        words: list[list[str]] = [[]] * len(X)
        for model, rows, part in self._routed(X):
            ranges[rows], why = model.predict_explain(part, exact)
            values[np.ix_(rows, [names.index(name) for name in why.names])] = why.values
            for row, strongest in zip(rows, why.words, strict=False):
                words[row] = list(strongest)
        return Explanation(names, values, words, as_outputs(ranges))

    def _routed(
        self, frame: pd.DataFrame
    ) -> Iterator[tuple[DurationRegressor, Ints, pd.DataFrame]]:
        chosen = self.model_of_mix_[_mixes(frame, self.regressor.layout)]
        for place in np.unique(chosen):
            rows = np.flatnonzero(chosen == place)
            yield self.models_[place], rows, frame if len(rows) == len(frame) else frame.iloc[rows]


def _mixes(frame: pd.DataFrame, layout: Layout) -> Ints:
    """For each row, a bit for each of the layout's sources that it has."""
    mixes = np.zeros(len(frame), dtype=np.intp)
    for source in sources_of(layout):
        has = _has_fields(frame, layout) if source == "structured" else has_source(frame, source)
        mixes[has] += 1 << SOURCES.index(source)
    return mixes


def _has_fields(frame: pd.DataFrame, layout: Layout) -> Mask:
    """The store works out the clock's fields, so a report has them even if it came with none."""
    names = [field.name for field in layout.structured if field.name not in CLOCK_FIELDS]
    filled = np.full(len(frame), not names)
    for name in names:
        filled |= pd.notna(frame[name].array)
        if filled.all():
            break
    return filled

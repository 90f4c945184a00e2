"""The core study's structured (A) features."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from featurestore.fields import Field, Kind
from modeling.arrays import Floats
from modeling.encoding import numbers
from modeling.methods.options import Encoding
from modeling.methods.sharing import shared
from modeling.methods.spatial import NOISE, SpatialClusters
from modeling.methods.tabular import Derived, TabularFeatures

SATURDAY = 5
SLOT_ENDS = (6, 18)
SLOTS = ("0-6", "6-18", "18-24")
ONEHOT_CLUSTERS = 30
"""A country has hundreds. Those after the largest share one column."""


class StructuredFeatures(TabularFeatures):
    """The fields, a time slot from `hour`, a weekend flag from `weekday`, and a DBSCAN cluster.

    `coordinates` names the latitude and longitude fields. Each derived column needs its field.
    """

    def __init__(
        self,
        fields: Sequence[Field] = (),
        coordinates: tuple[str, str] | None = None,
        encoding: Encoding = "label",
    ) -> None:
        self.fields = fields
        self.coordinates = coordinates
        self.encoding = encoding

    def fit_transform(self, X: pd.DataFrame, y: object = None) -> Floats:
        if self.coordinates:
            self.clusters_ = shared(_cluster, _points(X, self.coordinates))
        return super().fit_transform(X)

    def _derive(self, frame: pd.DataFrame) -> list[Derived]:
        quantities = {field.name for field in self.fields if field.kind == Kind.NUMBER}
        derived = []
        if "hour" in quantities:
            hours = numbers(frame, "hour")
            slots = np.array(SLOTS, dtype=object)[np.digitize(hours, SLOT_ENDS)]
            slots[np.isnan(hours)] = None
            derived.append(Derived(Field("(time slot)", Kind.CHOICE, SLOTS), "hour", slots))
        if "weekday" in quantities:
            days = numbers(frame, "weekday")
            weekend = np.where(np.isnan(days), np.nan, days >= SATURDAY)
            derived.append(Derived(Field("(weekend)", Kind.FLAG), "weekday", weekend))
        if self.coordinates:
            clusters = self.clusters_.transform(_points(frame, self.coordinates))[:, 0]
            last = self.clusters_.clusters_.max(initial=NOISE)
            last = min(last, ONEHOT_CLUSTERS) if self.encoding == "onehot" else last
            field = Field("(cluster)", Kind.CHOICE, tuple(map(str, range(NOISE, last + 1))))
            names = clusters.clip(max=last).astype(int).astype(str)
            derived.append(Derived(field, self.coordinates[0], names))
        return derived


def _points(frame: pd.DataFrame, coordinates: tuple[str, str]) -> Floats:
    return np.column_stack([numbers(frame, name) for name in coordinates])


def _cluster(points: Floats) -> SpatialClusters:
    return SpatialClusters().fit(points)

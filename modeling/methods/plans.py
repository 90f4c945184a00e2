"""What a study asks an ablation to run: tables whose rows are options of `train`."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Plan:
    title: str
    metrics: tuple[str, ...]
    """The scores to show. The first is the one that the Friedman test ranks by."""

    rows: Mapping[str, Mapping[str, object]]
    """Each row's name, and the fields of `Settings` that it sets. The default model is added."""

    shared: Mapping[str, object] = field(default_factory=dict)
    """Fields that every row sets, the default model's included."""

    notes: tuple[str, ...] = ()

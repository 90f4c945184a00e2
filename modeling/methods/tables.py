"""An ablation's tables of methods, as planned and as scored on the same held-out rows."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from modeling.scores import Score
from modeling.settings import Target
from modeling.splits import Drop

Study = Literal["core", "fuzzy", "imbalance", "duration"]

DEFAULT = "roadrisk default"
"""The name of the row that every other row is paired with."""


@dataclass(frozen=True)
class Plan:
    """A table that a study asks for, whose rows are options of `train`."""

    title: str
    metrics: tuple[str, ...]
    """The scores to show. The first is the one that the Friedman test ranks by."""

    rows: Mapping[str, Mapping[str, object]]
    """Each row's name, and the fields of `Settings` that it sets. The default model is added."""

    shared: Mapping[str, object] = field(default_factory=dict)
    """Fields that every row sets, the default model's included."""

    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Row:
    name: str
    options: str
    """The options of `roadrisk train` that fit this row's model."""

    scores: dict[str, Score]
    differences: dict[str, Score]
    """This row minus the default model, paired, for the first three metrics of the table."""

    seconds: float
    """Processor time to fit and predict. A step that rows share counts for the first."""


@dataclass(frozen=True)
class Friedman:
    """Whether the rows' ranks differ by more than chance, over separate sets of held-out rows."""

    metric: str
    blocks: int
    statistic: float
    p_value: float
    ranks: dict[str, float]
    """Each row's mean rank, where 1 is the best."""

    def __str__(self) -> str:
        return (
            f"Friedman test on {self.metric} over {self.blocks} blocks of held-out rows: "
            f"chi-square {self.statistic:.1f}, p = {self.p_value:.2g}"
        )


@dataclass(frozen=True)
class Table:
    title: str
    metrics: tuple[str, ...]
    """The scores to show, the main one first. A row lacks any that is undefined."""

    rows: tuple[Row, ...]
    """In the study's order, with the default model last."""

    classes: tuple[str, ...] = ()
    """The classes that these rows tell apart. Empty for durations."""

    skipped: dict[str, str] = field(default_factory=dict)
    """The study's rows that could not be run here, and why."""

    friedman: Friedman | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Ablation:
    study: Study
    target: Target
    split_description: str
    rows: int
    scored_rows: int
    ledger: tuple[Drop, ...]
    left_out: dict[str, str]
    """Columns that screening removed, and why."""

    tables: tuple[Table, ...]
    notes: tuple[str, ...] = ()

    def summary(self) -> dict[str, Any]:
        """Everything, as plain JSON values."""
        return asdict(self, dict_factory=lambda pairs: {k: _listed(v) for k, v in pairs})


def _listed(value: object) -> object:
    return list(value) if isinstance(value, tuple) else value

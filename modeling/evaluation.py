"""The record of how well a model did on rows that it had not learned from."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any, Literal

import pandas as pd

from modeling.scores import Score
from modeling.settings import Target
from modeling.splits import Drop


@dataclass(frozen=True)
class Comparison:
    """A simpler model beside ours, on the held-out rows that both could use."""

    name: str
    rows: int
    scores: dict[str, Score]
    gains: dict[str, Score]
    """Our model's score minus this one's, paired."""


@dataclass(frozen=True)
class Importance:
    name: str
    source: str
    value: float
    """The mean absolute SHAP value over held-out rows."""


@dataclass(frozen=True)
class Evaluation:
    target: Target
    classes: tuple[str, ...]
    split: Literal["time", "folds", "new"]
    """`new` is a stored model on later outcomes."""

    split_description: str
    test_from: datetime | None
    rows: int
    """How many had a usable outcome. The stored model learned from all of them."""

    ledger: tuple[Drop, ...]
    inputs: dict[str, tuple[str, ...]]
    """Every input of the stored model, by source."""

    left_out: dict[str, str]
    """Columns that screening removed, and why."""

    predictions: pd.DataFrame
    """`incident_id`, `actual` and the model's outputs for each held-out row, under the index
    that the row has in the frame that was given."""

    scores: dict[str, Score]
    comparisons: tuple[Comparison, ...]
    importance: tuple[Importance, ...]
    """The most important first."""

    notes: tuple[str, ...]
    rule: str | None
    """How the predicted class was chosen. None for durations."""

    def summary(self) -> dict[str, Any]:
        """Everything but the predictions, as plain JSON values."""
        return {
            "target": self.target,
            "classes": list(self.classes),
            "split": self.split,
            "split_description": self.split_description,
            "test_from": self.test_from and self.test_from.isoformat(),
            "rows": self.rows,
            "scored_rows": len(self.predictions),
            "ledger": [asdict(drop) | {"columns": list(drop.columns)} for drop in self.ledger],
            "inputs": {source: list(names) for source, names in self.inputs.items()},
            "left_out": self.left_out,
            "scores": {name: asdict(score) for name, score in self.scores.items()},
            "comparisons": [asdict(comparison) for comparison in self.comparisons],
            "importance": [asdict(importance) for importance in self.importance],
            "notes": list(self.notes),
            "rule": self.rule,
        }

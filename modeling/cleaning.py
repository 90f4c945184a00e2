"""Choosing the rows that can be learned from or scored, with a ledger of what is dropped."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from featurestore.errors import RoadriskError
from featurestore.fields import Kind, Layout
from modeling.settings import Settings
from modeling.splits import Drop
from modeling.targets import as_binary, goal_of


@dataclass(frozen=True)
class Cleaned:
    rows: pd.DataFrame
    layout: Layout
    ledger: tuple[Drop, ...]


def clean(frame: pd.DataFrame, layout: Layout, settings: Settings) -> Cleaned:
    """The rows with a usable outcome. No step here looks at more than one row."""
    if settings.target == "severity" and not layout.classes:
        raise RoadriskError(
            "These incidents have no severity label. Load them with --label and --classes."
        )
    if not frame.index.is_unique:  # Predictions are matched to their rows by index.
        frame = frame.reset_index(drop=True)
    outcome = frame[goal_of(settings).column]
    usable = outcome.notna()
    ledger = [Drop(f"no {outcome.name}", int((~usable).sum()))]
    if settings.target == "duration":
        impossible = usable & ~(np.isfinite(outcome) & (outcome > 0))
        ledger.append(Drop("a duration that is not above zero", int(impossible.sum())))
        usable &= ~impossible
        layout = replace(layout, classes=())
    elif strangers := sorted(set(outcome[usable].unique()) - set(layout.classes)):
        raise RoadriskError(
            f"The label {strangers[0]!r} is not among the model's classes "
            f"({', '.join(layout.classes)}). Load the incidents with --merge or --unlabelled."
        )
    if not usable.any():
        option = "--label" if settings.target == "severity" else "--duration or --end"
        raise RoadriskError(
            f"None of these {len(frame):,} incidents has a usable {outcome.name}. "
            f"Load a file that gives it, naming the column with {option}."
        )

    rows = frame[usable]
    numbers = (field.name for field in layout.structured if field.kind is Kind.NUMBER)
    blanked = tuple(name for name in numbers if np.isinf(rows[name]).any())
    rows = rows.assign(**{name: rows[name].mask(np.isinf(rows[name])) for name in blanked})
    ledger.append(Drop("impossible values, now missing", columns=blanked))
    if settings.framing == "binary":
        rows, layout = as_binary(rows, layout)
    return Cleaned(rows, layout, tuple(drop for drop in ledger if drop.rows or drop.columns))


def without_seen_answers(frame: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """A reader answers better on texts that it learned from, so a model would overrate it."""
    seen = frame["seen"].astype(bool)
    if not seen.any():
        return frame
    blanks = {field.name: frame[field.name].mask(seen) for field in layout.answers}
    return frame.assign(answered=frame["answered"] & ~seen, **blanks)

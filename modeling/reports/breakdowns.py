"""A measure by hour and by each of the reader's choices, and the incidents that top a ranking."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from featurestore.fields import Kind, Layout
from modeling.reports import charts

MOST_BARS = 12
FEWEST_IN_A_BAR = 5
LONGEST_NARRATIVE = 3000


@dataclass(frozen=True)
class Bar:
    name: str
    length: float
    """From 0 to 1."""

    label: str


@dataclass(frozen=True)
class Breakdowns:
    measure: str
    hours: charts.Chart | None
    choices: dict[str, list[Bar]]


@dataclass(frozen=True)
class Case:
    incident_id: str
    verdict: str
    tags: list[str]
    text: str
    keywords: list[str]


def break_down(
    frame: pd.DataFrame,
    layout: Layout,
    values: pd.Series,
    measure: str,
    how: Literal["share", "mean", "median"],
) -> Breakdowns:
    """`values` has the index of those rows of the frame that count."""
    statistic = "mean" if how == "share" else how
    by_hour = values.groupby(frame["hour"]).agg(statistic) if "hour" in frame else pd.Series()
    choices = {}
    for field in layout.answers:
        if field.kind in (Kind.CHOICE, Kind.CHOICES):
            items = frame.loc[values.index, field.name].explode().dropna()
            grouped = values.loc[items.index].groupby(items.to_numpy())
            found = pd.DataFrame({"value": grouped.agg(statistic), "rows": grouped.size()})
            found = found[found["rows"] >= FEWEST_IN_A_BAR].nlargest(MOST_BARS, "rows")
            if len(found):
                choices[field.name] = _bars(found, shares=how == "share")
    hours = charts.by_hour(by_hour, measure, shares=how == "share") if len(by_hour) else None
    return Breakdowns(measure, hours, choices)


def _bars(found: pd.DataFrame, *, shares: bool) -> list[Bar]:
    longest = found["value"].max() or 1
    return [
        Bar(
            str(name),
            value / longest,
            f"{value:.0%} ({round(value * rows):,} of {rows:,})"
            if shares
            else f"{value:.3g} ({rows:,} incidents)",
        )
        for name, value, rows in found.sort_values("value", ascending=False).itertuples()
    ]


def cases(frame: pd.DataFrame, layout: Layout, verdicts: pd.Series) -> list[Case]:
    """The rows that `verdicts` is indexed by, in its order."""

    def items(row: pd.Series, *kinds: Kind) -> list[str]:
        values = (row[field.name] for field in layout.answers if field.kind in kinds)
        return [
            item
            for value in values
            for item in (value if isinstance(value, list) else [value])
            if isinstance(item, str)
        ]

    return [
        Case(
            row["incident_id"],
            verdict,
            items(row, Kind.CHOICE, Kind.CHOICES),
            shortened(row["text"]) if isinstance(row["text"], str) else "",
            items(row, Kind.QUOTES),
        )
        for (_, row), verdict in zip(frame.loc[verdicts.index].iterrows(), verdicts, strict=True)
    ]


def shortened(text: str) -> str:
    return text if len(text) <= LONGEST_NARRATIVE else f"{text[:LONGEST_NARRATIVE]} […]"

"""A row for each incident: the report known at its decision time, and its latest outcome."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import pandas as pd
import pyarrow as pa
from sqlalchemy import ColumnElement, FromClause, case, false, func, literal

from featurestore.datasets import Dataset
from featurestore.dialect import Time, among, plus_seconds
from featurestore.errors import RoadriskError
from featurestore.extractors import StoredExtractor
from featurestore.features import Features
from featurestore.fields import CLOCK_FIELDS, Field, Kind, Layout
from featurestore.frames import to_frame
from featurestore.roles import column_key
from featurestore.store import Store
from featurestore.tables import reports, valid_at

LATEST = "all"

_SECONDS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}
_SECONDS |= {"mins": 60, "secs": 1, "hrs": 3600}


@dataclass(frozen=True)
class Timing:
    horizon: str | None = None
    """None for the first report, `all` for the latest, or a time span such as `30m`."""

    as_of: datetime | None = None
    """The cut-off. Nothing that became known later is used."""


def horizon_seconds(horizon: str) -> int:
    match = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([a-z]+)", horizon.strip().lower())
    for unit, seconds in _SECONDS.items():
        if match and unit.startswith(match[2]) and float(match[1]) * seconds < 3e9:
            return round(float(match[1]) * seconds)
    raise RoadriskError(
        f"--horizon cannot be {horizon!r}. Give a span with its unit, such as 30m, 6h or 14d, "
        f"or {LATEST} for each incident's latest report."
    )


def read_rows(
    store: Store,
    dataset: Dataset,
    extractor: StoredExtractor | None = None,
    timing: Timing = Timing(),
    ids: Collection[str] | None = None,
) -> tuple[pd.DataFrame, Layout]:
    features = Features.of(dataset, extractor)
    rows = pa.concat_tables(stream_rows(store, dataset, features, timing, ids))
    return to_frame(rows), layout_of(dataset, features, informative_clocks(rows))


def stream_rows(
    store: Store,
    dataset: Dataset,
    features: Features,
    timing: Timing,
    ids: Collection[str] | None = None,
) -> Iterator[pa.Table]:
    """In the order of their ids, with the columns that `Layout` lists."""
    first, outcome = reports.alias("first_report"), reports.alias("outcome")
    cut_off = timing.as_of and literal(timing.as_of, Time)
    source: FromClause = first.join(outcome, _same(first, outcome) & valid_at(outcome, cut_off))
    report = outcome if timing.horizon == LATEST else first
    if timing.horizon not in (None, LATEST):
        start = func.coalesce(first.c.occurred_until, first.c.known_at)
        time = plus_seconds(start, horizon_seconds(str(timing.horizon)))
        if cut_off is not None:
            time = case((time < cut_off, time), else_=cut_off)
        report = reports.alias("chosen")
        source = source.join(report, _same(first, report) & valid_at(report, time))

    columns = [
        report.c.id.label("report_id"),
        report.c.incident_id,
        report.c.masked.label("text"),
        func.coalesce(outcome.c.group_id, report.c.group_id).label("group"),
        *report.c["occurred_at", "known_at", *CLOCK_FIELDS],
        *_outcomes(outcome, cut_off),
    ]
    if not features.extractor:
        columns += [false().label("answered"), false().label("seen")]
    query = (
        features.select(source, report, *columns)
        .where(first.c.dataset_id == dataset.id, first.c.ordinal == 1)
        .order_by(first.c.incident_id)
    )
    if ids is not None:
        query = query.where(among(first.c.incident_id, ids))
    return map(features.unpack, store.stream(query))


def informative_clocks(rows: pa.Table) -> set[str]:
    """Which of the fields that the store derives say anything about these rows."""
    found = {name for name in ("hour", "weekday") if rows[name].null_count < len(rows)}
    return found | {"report_count" for count in rows["report_count"].unique() if count.as_py() > 1}


def layout_of(dataset: Dataset, features: Features, clocks: set[str]) -> Layout:
    roles, names = dataset.roles, source_names(dataset, features)
    by_key = {column_key(source): name for name, source in names.items()}
    lat, lon = (by_key.get(column_key(column or "")) for column in (roles.lat, roles.lon))
    return Layout(
        structured=(
            *features.inputs.values(),
            *(Field(name, Kind.NUMBER) for name in CLOCK_FIELDS if name in clocks),
        ),
        answers=features.answers,
        classes=roles.classes or (),
        has_text=bool(roles.text),
        coordinates=(lat, lon) if roles.lat and lat and lon else None,
        requested=tuple(by_key[k] for k in map(column_key, roles.features or ()) if k in by_key),
    )


def source_names(dataset: Dataset, features: Features) -> dict[str, str]:
    """The column of the user's file behind each input."""
    stored = dataset.keyed_fields()
    return {field.name: stored[key].name for key, field in features.inputs.items()}


def _same(one: FromClause, other: FromClause) -> ColumnElement[bool]:
    return (one.c.dataset_id == other.c.dataset_id) & (one.c.incident_id == other.c.incident_id)


def _outcomes(outcome: FromClause, cut_off: Any) -> list[ColumnElement[Any]]:
    labelled, over = outcome.c.label != "", outcome.c.duration.is_not(None)
    ended = over if cut_off is None else outcome.c.duration_known_at <= cut_off
    return [
        case((known, outcome.c[name])).label(name)
        for known, what in ((labelled, "label"), (ended, "duration"))
        for name in (what, f"{what}_known_at")
    ]

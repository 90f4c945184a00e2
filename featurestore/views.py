"""The views, which are the store's documented interface. None shows raw text or a raw reply."""

from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Integer,
    Text,
    cast,
    false,
    func,
    literal,
    select,
    union_all,
)

from featurestore.answers import Joined, join_answers
from featurestore.datasets import Dataset, all_datasets
from featurestore.dialect import (
    backend,
    json_flag,
    json_items,
    json_number,
    json_text,
    shown_time,
)
from featurestore.dialect.backend import Query
from featurestore.extractors import StoredExtractor, all_extractors
from featurestore.fields import Field, Kind
from featurestore.names import sql_name
from featurestore.queue.views import VIEWS
from featurestore.tables import datasets, reports, valid_at

# Both databases refuse a view not much wider than this.
MAX_COLUMNS = 1500

_REPORTS = reports.join(datasets, datasets.c.id == reports.c.dataset_id)
_LIVE = reports.c.ordinal.is_not(None)
_LATEST = valid_at(reports, None)
_IDENTITY = (
    datasets.c.name.label("dataset"),
    reports.c.incident_id,
    shown_time(reports.c.known_at).label("known_at"),
)
_RANGE = (reports.c.ordinal, shown_time(reports.c.known_until).label("known_until"))


def rebuild_views(db: Connection) -> None:
    recorded_at = shown_time(reports.c.recorded_at).label("recorded_at")
    views = {
        "incidents": _reports().where(_LATEST),
        "revisions": _reports().add_columns(*_RANGE, recorded_at).where(_LIVE),
        **VIEWS,
    }
    for name, query in views.items():
        backend(db).replace_view(db, name, query)
    for dataset in all_datasets(db):
        create_dataset_view(db, dataset)
    for extractor in all_extractors(db):
        create_extractor_views(db, extractor)


def dataset_view_names(db: Connection) -> dict[str, str]:
    names: dict[str, str] = {}
    for name in db.scalars(select(datasets.c.name).order_by(datasets.c.id)):
        names[name] = sql_name(f"incidents_{name}", names.values())
    return names


def create_dataset_view(db: Connection, dataset: Dataset) -> None:
    query = _reports().where(_LATEST, reports.c.dataset_id == dataset.id)
    columns: dict[str, ColumnElement[Any]] = dict(query.selected_columns.items())
    for key, field in dataset.keyed_fields().items():
        if field.kind is not Kind.TEXT and len(columns) < MAX_COLUMNS:
            name = sql_name(field.name, columns)
            columns[name] = _typed(reports.c.fields, key, field).label(name)
    name = dataset_view_names(db)[dataset.name]
    backend(db).replace_view(db, name, query.with_only_columns(*columns.values()))


def create_extractor_views(db: Connection, extractor: StoredExtractor) -> None:
    joined = join_answers(_REPORTS, reports, extractor)
    features = (
        select(
            *_IDENTITY,
            cast(literal(extractor.definition.version), Text).label("extractor_version"),
            joined.answered_by.label("answered_by"),
            joined.is_crash.label("is_crash"),
            *(_typed(joined.fields, f.name, f).label(f.name) for f in extractor.definition.fields),
        )
        .select_from(joined.source)
        .where(joined.is_crash.is_not(None))
    )
    views = {
        "features": features.where(_LATEST),
        "history": features.add_columns(*_RANGE).where(_LIVE),
        "lists": _list_items(db, joined, extractor.definition.fields),
    }
    for prefix, query in views.items():
        backend(db).replace_view(db, f"{prefix}_{extractor.name}", query)


def _reports() -> Query:
    return select(
        *_IDENTITY,
        shown_time(reports.c.occurred_at).label("occurred_at"),
        reports.c.hour,
        reports.c.weekday,
        reports.c.report_count,
        reports.c.group_id,
        func.nullif(reports.c.label, "").label("label"),
        reports.c.duration,
        reports.c.masked.label("text"),
    ).select_from(_REPORTS)


def _typed(document: ColumnElement[Any], key: str, field: Field) -> ColumnElement[Any]:
    match field.kind:
        case Kind.NUMBER:
            return json_number(document, key)
        case Kind.SCORE:
            return cast(json_text(document, key), Integer)
        case Kind.FLAG:
            return json_flag(document, key)
        case _:
            return json_text(document, key)


def _list_items(db: Connection, joined: Joined, fields: tuple[Field, ...]) -> Any:
    def rows(field: str, value: ColumnElement[Any]) -> Query:
        named = cast(literal(field), Text).label("field"), cast(value, Text).label("value")
        return select(*_IDENTITY, *named).select_from(joined.source).where(_LATEST)

    lists = [
        rows(field.name, json_items(db, joined.fields, field.name).c.value)
        for field in fields
        if field.kind in (Kind.CHOICES, Kind.QUOTES)
    ]
    return union_all(*lists) if lists else rows("", literal("")).where(false())

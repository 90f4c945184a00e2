"""The reads behind the server and its pages. Only `ranking_rows` and `matching` scan a dataset."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import pyarrow as pa
from sqlalchemy import Text, bindparam, cast, func, select

from featurestore.answers import join_answers, key_of
from featurestore.datasets import Dataset, all_datasets
from featurestore.errors import NotFoundError
from featurestore.extractors import StoredExtractor, all_extractors
from featurestore.fields import Kind
from featurestore.frames import with_answers
from featurestore.inventory import ModelEntry, list_models
from featurestore.queue.tables import work
from featurestore.store import Store
from featurestore.tables import datasets, latest_of, models, reports, snapshots


@dataclass(frozen=True)
class Contents:
    """What the store holds, without the counts that make an `Inventory` slow on a large one."""

    datasets: list[Dataset]
    extractors: list[StoredExtractor]
    models: list[ModelEntry]


@dataclass(frozen=True)
class Report:
    id: int
    incident_id: str
    ordinal: int
    occurred_at: datetime | None
    occurred_until: datetime | None
    known_at: datetime
    recorded_at: datetime
    label: str | None
    duration: float | None
    fields: dict[str, str]
    """By the keys of `Dataset.keyed_fields`."""

    withheld: bool
    masked: str | None
    audit: str | None
    text: str | None


@dataclass(frozen=True)
class Response:
    """What became of a report with one extractor. `is_crash` is None if it has no answer."""

    is_crash: bool | None
    values: dict[str, Any] | None
    answered_by: str
    cause: str | None
    """Why not: a failure's cause, empty while it is queued, or None if nobody has asked."""


_SAMPLE = 200
_REPORTS = select(*reports.c[*Report.__dataclass_fields__])
_MODEL_STAMPS = (
    select(
        models.c.id,
        cast(models.c.summary, Text),
        func.length(models.c.artifact),
        cast(datasets.c.roles, Text),
        cast(datasets.c.fields, Text),
    )
    .select_from(models.join(snapshots).join(datasets))
    .where(models.c.name == bindparam("name"))
    .order_by(models.c.version.desc())
    .limit(1)
)
_VERSION_STAMP = _MODEL_STAMPS.where(cast(models.c.version, Text) == bindparam("version"))


def ping(store: Store) -> None:
    with store.read() as db:
        db.execute(select(datasets.c.id).limit(1))


def contents(store: Store) -> Contents:
    with store.read() as db:
        named = all_datasets(db), all_extractors(db)
    return Contents(*named, list_models(store))


def model_stamps(store: Store, references: Sequence[str]) -> list[tuple[Any, ...]]:
    """Each changes when its model is trained again or rebuilt, or its dataset is read otherwise.

    A stamp starts with the model's id, and is empty if there is no such model.
    """
    stamps = []
    with store.read() as db:
        for name, _, version in (reference.partition("@") for reference in references):
            query = _VERSION_STAMP if version else _MODEL_STAMPS
            stamps.append(
                tuple(db.execute(query, {"name": name, "version": version}).first() or ())
            )
    return stamps


def likeliest_extractor(
    store: Store, dataset: Dataset, extractors: Sequence[StoredExtractor]
) -> StoredExtractor | None:
    """The one that has answered most of a few of the dataset's reports, and the newest of those."""
    few = select(reports).where(latest_of(dataset.id)).limit(_SAMPLE).subquery()

    def answered(extractor: StoredExtractor) -> tuple[int, int]:
        joined = join_answers(few, few, extractor)
        count = select(func.count(joined.is_crash)).select_from(joined.source)
        return db.execute(count).scalar_one(), extractor.id

    with store.read() as db:
        return max(extractors, key=answered, default=None)


def ranking_rows(store: Store, dataset: Dataset, extractor: StoredExtractor | None) -> pa.Table:
    """`report_id`, `occurred_at` and `label` of each latest report, and its answer less quotes."""
    query = select(reports.c.id.label("report_id"), reports.c.occurred_at, reports.c.label)
    query = query.where(latest_of(dataset.id))
    if extractor is None:
        return pa.concat_tables(store.stream(query)).combine_chunks()
    joined = join_answers(reports, reports, extractor)
    query = query.add_columns(cast(joined.fields, Text).label("answer")).select_from(joined.source)
    fields = [field for field in extractor.definition.fields if field.kind is not Kind.QUOTES]
    return with_answers(store.stream(query), fields).combine_chunks()


def matching(
    store: Store, dataset: Dataset, words: str, report_ids: Sequence[int] | None = None
) -> list[int]:
    """The latest reports, of these or of all, whose masked narrative holds the words."""
    scope = latest_of(dataset.id) if report_ids is None else reports.c.id.in_(report_ids)
    # SQLite's LIKE ignores case by itself, at several times the speed of lower().
    holds = reports.c.masked.icontains if store.is_postgres else reports.c.masked.contains
    with store.read() as db:
        return list(db.scalars(select(reports.c.id).where(scope, holds(words, autoescape=True))))


def find_reports(store: Store, dataset: Dataset, report_ids: Sequence[int]) -> list[Report]:
    """In the order given, less any that have been erased."""
    query = _REPORTS.add_columns(reports.c.dataset_id).where(reports.c.id.in_(report_ids))
    with store.read() as db:
        # SQLite may give an erased report's id to another.
        found = {r.id: Report(*r[:-1]) for r in db.execute(query) if r.dataset_id == dataset.id}
    return [found[each] for each in report_ids if each in found]


def revisions(store: Store, dataset: Dataset, incident_id: str) -> list[Report]:
    """Oldest first, without those that a correction has replaced."""
    query = _REPORTS.where(
        reports.c.dataset_id == dataset.id,
        reports.c.incident_id == incident_id,
        reports.c.ordinal.is_not(None),
    )
    with store.read() as db:
        found = [Report(*row) for row in db.execute(query.order_by(reports.c.ordinal))]
    if not found:
        raise NotFoundError(f"{dataset.name} has no incident {incident_id}. Check the id.")
    return found


def responses(
    store: Store, extractor: StoredExtractor, report_ids: Sequence[int]
) -> dict[int, Response]:
    joined = join_answers(reports, reports, extractor)
    reader = extractor.asked
    cause = select(work.c.cause).where(
        work.c.extractor_id == reader.id, work.c.key == key_of(reports, reader.definition.reads)
    )
    query = (
        select(reports.c.id, joined.is_crash, joined.fields, joined.answered_by)
        .add_columns(cause.scalar_subquery())
        .select_from(joined.source)
        .where(reports.c.id.in_(report_ids))
    )
    with store.read() as db:
        return {report_id: Response(*rest) for report_id, *rest in db.execute(query)}

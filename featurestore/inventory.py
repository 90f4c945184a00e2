"""What a store holds."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import case, func, select

from featurestore.extractors import all_extractors
from featurestore.store import Store
from featurestore.tables import answers, datasets, models, reports, snapshots
from featurestore.views import dataset_view_names


@dataclass(frozen=True)
class DatasetEntry:
    name: str
    incidents: int
    reports: int
    view: str


@dataclass(frozen=True)
class ExtractorEntry:
    name: str
    kind: str
    model: str | None
    version: str
    answers: int


@dataclass(frozen=True)
class SnapshotEntry:
    name: str
    dataset: str
    rows: int
    content_hash: str


@dataclass(frozen=True)
class ModelEntry:
    name: str
    version: int
    target: str
    snapshot: str
    created_at: datetime


@dataclass(frozen=True)
class Inventory:
    datasets: list[DatasetEntry]
    extractors: list[ExtractorEntry]
    snapshots: list[SnapshotEntry]
    models: list[ModelEntry]


def inventory(store: Store) -> Inventory:
    return Inventory(
        list_datasets(store), list_extractors(store), list_snapshots(store), list_models(store)
    )


def list_datasets(store: Store) -> list[DatasetEntry]:
    firsts = func.count(case((reports.c.ordinal == 1, 1)))
    query = (
        select(datasets.c.name, firsts, func.count(reports.c.ordinal))
        .outerjoin(reports, reports.c.dataset_id == datasets.c.id)
        .group_by(datasets.c.name)
        .order_by(datasets.c.name)
    )
    with store.read() as db:
        rows = db.execute(query).all()
        views = dataset_view_names(db)
    return [DatasetEntry(name, first, every, views[name]) for name, first, every in rows]


def list_extractors(store: Store) -> list[ExtractorEntry]:
    counted = select(answers.c.extractor_id, func.count()).group_by(answers.c.extractor_id)
    with store.read() as db:
        counts = dict(db.execute(counted).all())
        return [
            ExtractorEntry(
                each.name,
                each.definition.kind,
                each.definition.settings.get("model"),
                each.definition.version,
                counts.get(each.id, 0),
            )
            for each in all_extractors(db)
        ]


def list_snapshots(store: Store) -> list[SnapshotEntry]:
    query = (
        select(snapshots.c.name, datasets.c.name, snapshots.c.counts, snapshots.c.content_hash)
        .join_from(snapshots, datasets)
        .order_by(snapshots.c.id)
    )
    with store.read() as db:
        return [
            SnapshotEntry(name, dataset, counts["rows"], content_hash)
            for name, dataset, counts, content_hash in db.execute(query)
        ]


def list_models(store: Store) -> list[ModelEntry]:
    query = (
        select(models.c.name, models.c.version, models.c.target)
        .add_columns(snapshots.c.name, models.c.created_at)
        .join_from(models, snapshots)
        .order_by(models.c.id)
    )
    with store.read() as db:
        return [ModelEntry(*row) for row in db.execute(query)]

"""Facts about each incident's latest report, for setting extractors side by side."""

from sqlalchemy import ColumnElement, select

from featurestore.answers import key_of
from featurestore.datasets import Dataset
from featurestore.dialect import json_text
from featurestore.errors import RoadriskError
from featurestore.extractors import StoredExtractor
from featurestore.fields import Kind
from featurestore.queue.tables import PENDING, work
from featurestore.roles import column_key
from featurestore.store import Store
from featurestore.tables import reports, valid_at


def latest_texts(store: Store, dataset: Dataset, limit: int | None = None) -> dict[str, str]:
    """Masked narratives by incident id, in the order of their hashes, which is a random one."""
    return _by_incident(store, dataset, reports.c.masked, limit=limit)


def latest_failures(store: Store, dataset: Dataset, extractor: StoredExtractor) -> dict[str, str]:
    """Why the extractor has no answer, by incident id. For a triage, that is its teacher's say."""
    reader = extractor.readers[1] if extractor.readers else extractor
    cause = select(work.c.cause).where(
        work.c.extractor_id == reader.id,
        work.c.key == key_of(reports, reader.definition.reads),
        work.c.cause != PENDING,
    )
    return _by_incident(store, dataset, cause.scalar_subquery())


def latest_codes(store: Store, dataset: Dataset, column: str) -> dict[str, str]:
    """The label, or any column that is no free text, by incident id. Ignored ones count too."""
    columns: dict[str, ColumnElement[str]] = {
        field.name: json_text(reports.c.fields, key)
        for key, field in dataset.keyed_fields().items()
        if field.kind is not Kind.TEXT
    }
    if dataset.roles.label:
        columns[dataset.roles.label] = reports.c.label
    for name, value in columns.items():
        if column_key(name) == column_key(column):
            return _by_incident(store, dataset, value)
    listed = ", ".join(columns) or "none"
    raise RoadriskError(f"{dataset.name} has no coded column named {column}. It has: {listed}.")


def _by_incident(
    store: Store, dataset: Dataset, value: ColumnElement[str], limit: int | None = None
) -> dict[str, str]:
    query = (
        select(reports.c.incident_id, value)
        .where(reports.c.dataset_id == dataset.id, valid_at(reports, None), value != "")
        .order_by(reports.c.masked_key, reports.c.incident_id)
        .limit(limit)
    )
    with store.read() as db:
        return dict(db.execute(query).all())

"""Facts about each incident's latest report, for setting extractors side by side."""

from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, select

from featurestore.answers import is_answered, key_of
from featurestore.datasets import Dataset
from featurestore.dialect import among, json_text
from featurestore.errors import RoadriskError
from featurestore.extractors import StoredExtractor
from featurestore.fields import Kind
from featurestore.queue.selection import rank
from featurestore.queue.tables import PENDING, work
from featurestore.roles import column_key
from featurestore.store import Store
from featurestore.tables import latest_of, reports

Ids = Collection[str] | None


def given_to_all(
    store: Store,
    dataset: Dataset,
    extractors: Sequence[StoredExtractor],
    seed: int = 0,
    limit: int | None = None,
) -> list[str]:
    """The incidents with a narrative that each extractor has answered or failed, shuffled."""
    query = select(reports.c.incident_id).where(
        latest_of(dataset.id), reports.c.masked_key.is_not(None)
    )
    for each in extractors:
        answered = is_answered(key_of(reports, each.definition.reads), each)
        query = query.where(answered | _cause(each).is_not(None))
    order = rank(reports.c.masked_key, seed), reports.c.incident_id
    with store.read() as db:
        return list(db.scalars(query.order_by(*order).limit(limit)).all())


def latest_texts(store: Store, dataset: Dataset, ids: Ids) -> dict[str, str]:
    """Masked narratives by incident id."""
    return _by_incident(store, dataset, reports.c.masked, ids)


def latest_failures(
    store: Store, dataset: Dataset, extractor: StoredExtractor, ids: Ids
) -> dict[str, str]:
    """Why the extractor has no answer, by incident id."""
    return _by_incident(store, dataset, _cause(extractor), ids)


def latest_codes(store: Store, dataset: Dataset, column: str, ids: Ids = None) -> dict[str, str]:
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
            return _by_incident(store, dataset, value, ids)
    listed = ", ".join(columns) or "none"
    raise RoadriskError(f"{dataset.name} has no coded column named {column}. It has: {listed}.")


def _cause(extractor: StoredExtractor) -> ColumnElement[str]:
    reader = extractor.asked
    cause = select(work.c.cause).where(
        work.c.extractor_id == reader.id,
        work.c.key == key_of(reports, reader.definition.reads),
        work.c.cause != PENDING,
    )
    return cause.scalar_subquery()


def _by_incident(
    store: Store, dataset: Dataset, value: ColumnElement[str], ids: Ids
) -> dict[str, str]:
    query = select(reports.c.incident_id, value).where(latest_of(dataset.id), value != "")
    if ids is not None:
        query = query.where(among(reports.c.incident_id, ids))
    with store.read() as db:
        return dict(db.execute(query).all())

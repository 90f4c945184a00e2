"""The reports that imported answers belong to."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import select

from featurestore.answers import key_of, text_of
from featurestore.datasets import Dataset
from featurestore.dialect import among
from featurestore.extractors import Reads
from featurestore.store import Store
from featurestore.tables import reports


class Target(NamedTuple):
    key: str | None
    """None if the report has no narrative."""

    text: str | None
    revision: float | None


def find_targets(
    store: Store, dataset: Dataset, ids: Iterable[str], reads: Reads
) -> dict[str, list[Target]]:
    """These incidents' reports, from the first to the latest."""
    columns = key_of(reports, reads), text_of(reports, reads), reports.c.revision
    query = (
        select(reports.c.incident_id, *columns)
        .where(reports.c.dataset_id == dataset.id, among(reports.c.incident_id, ids))
        .where(reports.c.ordinal.is_not(None))
        .order_by(reports.c.incident_id, reports.c.ordinal)
    )
    targets = defaultdict(list)
    with store.read() as db:
        for incident_id, key, text, revision in db.execute(query).all():
            targets[incident_id].append(Target(key, text, revision))
    return dict(targets)

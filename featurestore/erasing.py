"""Removing incidents from everywhere in the store, for good."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
from sqlalchemy import Connection, Table, delete, or_, select, update

from featurestore import tables
from featurestore.datasets import Dataset
from featurestore.dialect import among, backend
from featurestore.errors import NotFoundError
from featurestore.keys import incident_hash
from featurestore.queue.erasure import forget
from featurestore.queue.tables import TABLES_WITH_TEXT
from featurestore.snapshots import snapshot_by
from featurestore.snapshotting import remove_incidents
from featurestore.store import Store
from featurestore.tables import answers, erased, models, reports, retired_keys, snapshots

SHARE = 50_000
"""Incidents are removed this many at a time, or a tenth of them, to spare memory."""

_REWRITTEN = (reports, retired_keys, answers, tables.snapshot_parts, models, *TABLES_WITH_TEXT)


@dataclass(frozen=True)
class Erasure:
    incidents: int
    reports: int
    answers: int
    snapshots: list[str]
    """Rewritten without the incidents."""

    models: list[str]
    """They learned from the incidents, and still reflect them until they are rebuilt."""

    purged: bool
    """False if another connection keeps deleted rows in the database's files for now."""


def erase_incidents(store: Store, dataset: Dataset, ids: list[str] | None) -> Erasure:
    """None means every incident of the dataset."""
    with store.write() as db:
        store.backend.lock(db, f"dataset {dataset.name}")
        stored = select(reports.c.incident_id).where(reports.c.dataset_id == dataset.id)
        if ids is not None:
            stored = stored.where(among(reports.c.incident_id, ids))
        found = db.scalars(stored.distinct().order_by("incident_id")).all()
        _check_known(db, dataset, set(ids or ()).difference(found))
        # Each share reads every report once, so there are never more than about ten.
        size, counts = max(SHARE, len(found) // 10), Counter[str]()
        for start in range(0, len(found), size):
            counts.update(_remove(db, dataset, found[start : start + size]))
        names = _rewrite_snapshots(db, dataset, ids)
    with store.outages():
        purged = store.backend.purge(store.engine, _REWRITTEN)
    return Erasure(len(found), counts["reports"], counts["answers"], *names, purged)


def _remove(db: Connection, dataset: Dataset, ids: Sequence[str]) -> Counter[str]:
    def deleted(table: Table, *keys: str) -> list[tuple[str | None, ...]]:
        theirs = (table.c.dataset_id == dataset.id) & among(table.c.incident_id, ids)
        return list(map(tuple, db.execute(delete(table).where(theirs).returning(*table.c[keys]))))

    gone = deleted(reports, "masked_key", "audit_key", "report_key")
    keys = {key for row in gone + deleted(retired_keys, "key") for key in row if key}
    hashes = sorted(map(incident_hash, ids))
    marks = pa.table({"dataset_id": [dataset.id] * len(hashes), "incident_hash": hashes})
    backend(db).append(db, erased, [marks])
    return Counter(reports=len(gone), answers=_forget_texts(db, keys))


def _check_known(db: Connection, dataset: Dataset, absent: set[str]) -> None:
    """Erasing twice is fine. A mistyped id must not pass for a success."""
    by_hash = {incident_hash(each): each for each in absent}
    before = select(erased.c.incident_hash).where(
        erased.c.dataset_id == dataset.id, among(erased.c.incident_hash, by_hash)
    )
    if unknown := sorted(by_hash[each] for each in by_hash.keys() - set(db.scalars(before))):
        raise NotFoundError(
            f"{dataset.name} has no incident {unknown[0]}. Nothing was erased. "
            "The view `incidents` lists the ids."
        )


def _forget_texts(db: Connection, keys: set[str]) -> int:
    """An answer stays if another incident has the very same text."""
    pair = reports.c["masked_key", "audit_key"]
    shared = select(*pair).distinct().where(or_(*(among(c, keys, indexed=False) for c in pair)))
    keys = keys.difference(*db.execute(shared))
    forget(db, keys)
    every_extractor = answers.c.extractor_id.in_(select(tables.extractors.c.id))
    return db.execute(delete(answers).where(every_extractor, among(answers.c.key, keys))).rowcount


def _rewrite_snapshots(
    db: Connection, dataset: Dataset, ids: list[str] | None
) -> tuple[list[str], list[str]]:
    taken = select(snapshots.c.id).where(snapshots.c.dataset_id == dataset.id).order_by("id")
    affected = [
        snapshot
        for snapshot_id in db.scalars(taken).all()
        if (snapshot := snapshot_by(db, snapshot_id)) and remove_incidents(db, snapshot, ids)
    ]
    cleared = db.execute(
        update(models)
        .where(models.c.snapshot_id.in_([snapshot.id for snapshot in affected]))
        .values(report=None)
        .returning(models.c.name, models.c.version)
    )
    return [each.name for each in affected], [
        f"{name}@{v}" for name, v in sorted(map(tuple, cleared))
    ]

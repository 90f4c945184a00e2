"""Taking a snapshot, and taking an erased incident out of one."""

import hashlib
from collections import Counter
from dataclasses import replace
from importlib import metadata

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv
from sqlalchemy import Connection, insert, update

from featurestore.arrow import without_zones
from featurestore.datasets import Dataset
from featurestore.errors import RoadriskError
from featurestore.export import flattened
from featurestore.extractors import StoredExtractor
from featurestore.features import Features
from featurestore.names import check_name
from featurestore.snapshots import (
    SNAPSHOT,
    Counts,
    Lineage,
    Snapshot,
    as_part,
    read_parts,
    snapshot_by,
)
from featurestore.store import Store
from featurestore.tables import now, snapshot_parts, snapshots
from featurestore.training_rows import (
    Timing,
    informative_clocks,
    layout_of,
    source_names,
    stream_rows,
)


class _Tally:
    """The hash and counts of a snapshot's rows, however they are cut into parts."""

    def __init__(self) -> None:
        self.hash = hashlib.sha256()
        self.counts: Counter[str] = Counter()
        self.clocks: set[str] = set()

    def add(self, rows: pa.Table) -> None:
        text = pa.BufferOutputStream()
        options = csv.WriteOptions(include_header=not self.counts["rows"] and bool(len(rows)))
        csv.write_csv(without_zones(flattened(rows.drop_columns("report_id"))), text, options)
        self.hash.update(text.getvalue())
        self.clocks |= informative_clocks(rows)

        def true(name: str) -> int:
            return int(pc.sum(rows[name], min_count=0).as_py())

        self.counts.update(
            rows=len(rows),
            labelled=len(rows) - rows["label"].null_count,
            with_duration=len(rows) - rows["duration"].null_count,
            with_text=len(rows) - rows["text"].null_count,
            answered=true("answered"),
            unanswered=len(rows) - true("answered"),
            seen=true("seen"),
        )
        if "is_crash" in rows.column_names:
            self.counts.update(
                not_crash=len(rows) - rows["is_crash"].null_count - true("is_crash"),
                answers_withheld=true("is_crash") - true("answered"),
            )


def take_snapshot(
    store: Store,
    name: str | None,
    dataset: Dataset,
    extractor: StoredExtractor | None,
    timing: Timing,
) -> Snapshot:
    """With no name, it is named after its content. Taking the same one again changes nothing."""
    check_name("snapshot", name or dataset.name)
    features, tally = Features.of(dataset, extractor), _Tally()
    with store.write() as db:
        store.backend.lock(db, f"dataset {dataset.name}")
        store.backend.lock(db, "snapshots")
        blank = {"name": "", "content_hash": "", "layout": {}, "lineage": {}, "counts": {}}
        created = insert(snapshots).values(dataset_id=dataset.id, **blank)
        new_id = db.execute(created.returning(snapshots.c.id)).scalar_one()
        for number, rows in enumerate(stream_rows(store, dataset, features, timing)):
            tally.add(rows)
            part = {"snapshot_id": new_id, "number": number, "content": as_part(rows)}
            db.execute(insert(snapshot_parts), part)
        if not tally.counts["rows"]:
            raise RoadriskError(_why_empty(dataset, timing))

        lineage, layout = (
            _lineage(dataset, features, timing),
            layout_of(dataset, features, tally.clocks),
        )
        content_hash = tally.hash.hexdigest()
        identity = repr((content_hash, layout, lineage.extractor_id, timing, lineage.mask))
        name = name or f"{dataset.name[:80]}_{hashlib.sha256(identity.encode()).hexdigest()[:8]}"
        new = Snapshot(new_id, name, content_hash, Counts(**tally.counts), lineage, layout, now())
        if old := snapshot_by(db, name):
            _check_same(old, new)
            db.rollback()
            return old
        _save(db, new)
    return new


def remove_incidents(db: Connection, snapshot: Snapshot, ids: list[str] | None) -> bool:
    """Rewrite a snapshot without these incidents, or without any. False if it held none."""
    listed = pa.array(ids or (), pa.string())

    def others(rows: pa.Table) -> pa.Table:
        return rows.filter(pc.invert(pc.is_in(rows["incident_id"], listed))) if ids else rows[:0]

    only_ids = read_parts(db, snapshot.id, ["incident_id"])
    if all(len(others(rows)) == len(rows) for _, rows in only_ids):
        return False
    tally = _Tally()
    for number, rows in read_parts(db, snapshot.id):
        kept = others(rows)
        tally.add(kept)
        if len(kept) < len(rows):
            db.execute(
                update(snapshot_parts)
                .where(
                    snapshot_parts.c.snapshot_id == snapshot.id, snapshot_parts.c.number == number
                )
                .values(content=as_part(kept))
            )
    _save(db, replace(snapshot, content_hash=tally.hash.hexdigest(), counts=Counts(**tally.counts)))
    return True


def _save(db: Connection, snapshot: Snapshot) -> None:
    row = SNAPSHOT.dump_python(snapshot, mode="json", exclude={"id", "created_at"})
    db.execute(
        update(snapshots)
        .where(snapshots.c.id == snapshot.id)
        .values(**row, created_at=snapshot.created_at)
    )


def _check_same(old: Snapshot, new: Snapshot) -> None:
    before, after = (
        (s.content_hash, s.layout, s.lineage.dataset, s.lineage.extractor_id, s.lineage.horizon)
        for s in (old, new)
    )
    if before != after:
        raise RoadriskError(
            f"The snapshot {old.name} exists with other contents, and a snapshot never changes. "
            "Choose another --name."
        )


def _why_empty(dataset: Dataset, timing: Timing) -> str:
    limits = [f"by {timing.as_of:%Y-%m-%d %H:%M} UTC"] if timing.as_of else []
    limits += [f"within {timing.horizon} of its incident"] if timing.horizon else []
    if limits:
        return f"No report in {dataset.name} was known {' and '.join(limits)}. Allow more time."
    return f"The dataset {dataset.name} holds no incidents. Load some first."


def _lineage(dataset: Dataset, features: Features, timing: Timing) -> Lineage:
    extractor, roles = features.extractor, dataset.roles
    return Lineage(
        dataset=dataset.name,
        horizon=timing.horizon,
        as_of=timing.as_of,
        extractor=extractor.name if extractor else None,
        extractor_id=extractor.id if extractor else None,
        extractor_version=extractor.definition.version if extractor else None,
        extractor_kind=extractor.definition.kind if extractor else None,
        extractor_model=extractor.definition.settings.get("model") if extractor else None,
        masker_version=dataset.masker_version,
        mask=roles.mask or (),
        any_language=bool(roles.any_language),
        timezone=roles.timezone or "UTC",
        columns=source_names(dataset, features),
        roadrisk_version=metadata.version("roadrisk"),
    )

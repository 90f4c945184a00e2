"""Snapshots: named training tables that only `erase` can change. Their rows are Parquet parts."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

import pandas as pd
import pyarrow as pa
from pyarrow import parquet
from pydantic import TypeAdapter
from sqlalchemy import Connection, select

from featurestore.fields import Layout
from featurestore.frames import to_frame
from featurestore.names import check_is_name, not_found
from featurestore.store import Store
from featurestore.tables import snapshot_parts, snapshots


@dataclass(frozen=True)
class Lineage:
    dataset: str
    horizon: str | None
    as_of: datetime | None
    extractor: str | None
    extractor_id: int | None
    extractor_version: str | None
    extractor_kind: str | None
    extractor_model: str | None
    masker_version: str
    mask: tuple[str, ...]
    any_language: bool
    timezone: str
    columns: dict[str, str]
    """The column of the user's file behind each input."""

    roadrisk_version: str


@dataclass(frozen=True)
class Counts:
    rows: int = 0
    labelled: int = 0
    with_duration: int = 0
    with_text: int = 0
    answered: int = 0
    unanswered: int = 0
    """Rows with no usable answer, the next two included."""

    not_crash: int = 0
    answers_withheld: int = 0
    """Imported answers to narratives that state an outcome."""

    seen: int = 0
    """Answered by a student that had learned from the narrative."""


@dataclass(frozen=True)
class Snapshot:
    id: int
    name: str
    content_hash: str
    counts: Counts
    lineage: Lineage
    layout: Layout
    created_at: datetime


SNAPSHOT = TypeAdapter(Snapshot)


def get_snapshot(store: Store, name_or_id: str | int) -> Snapshot:
    with store.read() as db:
        if snapshot := snapshot_by(db, name_or_id):
            return snapshot
        raise not_found(db, "snapshot", name_or_id, snapshots.c.name, "roadrisk snapshot")


def snapshot_by(db: Connection, name_or_id: str | int) -> Snapshot | None:
    check_is_name("snapshot", name_or_id)
    column = snapshots.c.name if isinstance(name_or_id, str) else snapshots.c.id
    row = db.execute(select(snapshots).where(column == name_or_id)).mappings().first()
    return SNAPSHOT.validate_python(dict(row)) if row else None


def read_snapshot(store: Store, snapshot: Snapshot) -> pd.DataFrame:
    """Its rows, with the columns that `Layout` lists."""
    with store.read() as db:
        return to_frame(pa.concat_tables(part for _, part in read_parts(db, snapshot.id)))


def exported_parts(store: Store, snapshot: Snapshot) -> Iterator[pa.Table]:
    """Ids, times, text, outcomes and features, without the store's own bookkeeping."""
    layout = snapshot.layout
    names = ["incident_id", "occurred_at", "known_at", "group", "text", "label"]
    names += ["duration"] if snapshot.counts.with_duration else []
    names += [field.name for field in layout.structured + layout.answers]
    names += ["answered_by"] if snapshot.lineage.extractor_kind == "triage" else []
    with store.read() as db:
        yield from (part for _, part in read_parts(db, snapshot.id, names))


def read_parts(
    db: Connection, snapshot_id: int, columns: list[str] | None = None
) -> Iterator[tuple[int, pa.Table]]:
    parts = snapshot_parts.c
    numbers = select(parts.number).where(parts.snapshot_id == snapshot_id).order_by(parts.number)
    for number in db.scalars(numbers).all():
        content = db.scalar(numbers.with_only_columns(parts.content).where(parts.number == number))
        yield number, parquet.ParquetFile(pa.BufferReader(content)).read(columns, use_threads=False)


def as_part(rows: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    # Statistics would repeat some narratives outside their column.
    parquet.write_table(rows, sink, compression="zstd", write_statistics=False)
    return bytes(sink.getvalue())

"""The stored tables. Users' columns and answers are JSON, so neither ever needs a migration."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Double,
    ForeignKey,
    FromClause,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    and_,
)

from featurestore.dialect import Id, Json, JsonText, Key, Time

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_pk",
        "uq": "%(table_name)s_%(column_0_N_name)s_uq",
        "ix": "%(table_name)s_%(column_0_N_name)s_ix",
        "fk": "%(table_name)s_%(column_0_name)s_fk",
    }
)


def now() -> datetime:
    return datetime.now(UTC)


datasets = Table(
    "datasets",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("roles", JsonText, nullable=False),
    Column("fields", JsonText, nullable=False),
    Column("masker_version", Text, nullable=False),
    Column("created_at", Time, nullable=False, default=now),
)

reports = Table(
    "reports",
    metadata,
    Column("id", Id, primary_key=True),
    # Not a foreign key: checking it would take a third of a large load's time.
    Column("dataset_id", Integer, nullable=False),
    Column("incident_id", Key, nullable=False),
    Column("known_at", Time, nullable=False),
    Column("recorded_at", Time, nullable=False),
    # Worked out from the incident's whole history, and again whenever that grows.
    # A report that a correction has replaced has no ordinal.
    Column("ordinal", Integer),
    Column("known_until", Time),
    Column("report_count", Integer),
    Column("label", Text),
    Column("label_known_at", Time),
    Column("duration", Double),
    Column("duration_known_at", Time),
    # As loaded, and never changed.
    Column("digest", Key, nullable=False),
    Column("reported_at", Time),
    Column("revision", Double),
    Column("occurred_at", Time),
    Column("occurred_until", Time),
    Column("hour", Integer),
    Column("weekday", Integer),
    Column("group_id", Text),
    Column("given_label", Text),
    Column("given_duration", Double),
    Column("report_key", Key),
    # From the dataset's current masker. Answers are found by these keys, or by report_key.
    Column("masked_key", Key),
    Column("audit_key", Key),
    Column("withheld", Boolean, nullable=False),
    # The long values come last, where SQLite need not read past them.
    Column("fields", JsonText, nullable=False),
    Column("masked", Text),
    Column("audit", Text),
    Column("text", Text),
    Index(None, "dataset_id", "incident_id"),
)


def valid_at(report: FromClause, time: Any) -> ColumnElement[bool]:
    """Whether this is its incident's latest report at that time. None means now and ever."""
    live, current = report.c.ordinal.is_not(None), report.c.known_until.is_(None)
    if time is None:
        return live & current
    return and_(live, report.c.known_at <= time, current | (report.c.known_until > time))


def latest_of(dataset_id: int) -> ColumnElement[bool]:
    return (reports.c.dataset_id == dataset_id) & valid_at(reports, None)


# The keys that an incident's texts had under earlier masking, so that `erase` finds their answers.
retired_keys = Table(
    "retired_keys",
    metadata,
    Column("dataset_id", ForeignKey("datasets.id"), primary_key=True),
    Column("incident_id", Key, primary_key=True),
    Column("key", Key, primary_key=True),
)

erased = Table(
    "erased",
    metadata,
    Column("dataset_id", ForeignKey("datasets.id"), primary_key=True),
    Column("incident_hash", Key, primary_key=True),
)

extractors = Table(
    "extractors",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("version", Text, nullable=False, unique=True),
    Column("kind", Text, nullable=False),
    Column("reads", Text, nullable=False),
    Column("settings", JsonText, nullable=False),
    Column("fields", JsonText, nullable=False),
    Column("routing", JsonText),
    Column("api_base", Text),
    Column("reply_mode", Text),
    Column("created_at", Time, nullable=False, default=now),
    Column("weights", LargeBinary),
)

extractor_names = Table(
    "extractor_names",
    metadata,
    Column("name", Text, primary_key=True),
    Column("extractor_id", ForeignKey("extractors.id"), nullable=False),
    Column("named_at", Time, nullable=False, default=now),
)

answers = Table(
    "answers",
    metadata,
    Column("extractor_id", ForeignKey("extractors.id"), primary_key=True),
    Column("key", Key, primary_key=True),
    Column("is_crash", Boolean, nullable=False),
    Column("seen", Boolean, nullable=False),
    Column("recorded_at", Time, nullable=False),
    Column("fields", Json, nullable=False),
    sqlite_with_rowid=False,
)

snapshots = Table(
    "snapshots",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("dataset_id", ForeignKey("datasets.id"), nullable=False),
    Column("content_hash", Text, nullable=False),
    Column("layout", JsonText, nullable=False),
    Column("lineage", JsonText, nullable=False),
    Column("counts", JsonText, nullable=False),
    Column("created_at", Time, nullable=False, default=now),
)

# A snapshot's rows, as Parquet.
snapshot_parts = Table(
    "snapshot_parts",
    metadata,
    Column("snapshot_id", ForeignKey("snapshots.id"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

models = Table(
    "models",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("version", Integer, nullable=False),
    Column("snapshot_id", ForeignKey("snapshots.id"), nullable=False),
    Column("target", Text, nullable=False),
    Column("settings", JsonText, nullable=False),
    Column("summary", JsonText, nullable=False),
    Column("created_at", Time, nullable=False, default=now),
    Column("report", Text),
    Column("artifact", LargeBinary, nullable=False),
    UniqueConstraint("name", "version"),
)

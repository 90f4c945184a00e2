"""The queue's tables. Times that are compared are seconds on the database's own clock."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
)

from featurestore.dialect import Id, JsonText, Key, Time
from featurestore.tables import metadata, now

PENDING = ""
"""The cause of a text that has not failed. Unlike NULL, it can lead an index scan."""

UNAVAILABLE = "unavailable"
"""The one cause that says nothing about the text, so any later batch asks again."""

batches = Table(
    "batches",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("extractor_id", ForeignKey("extractors.id"), nullable=False),
    Column("extractor", Text, nullable=False),  # As it was asked for, which may be a triage.
    Column("dataset_id", ForeignKey("datasets.id")),
    Column("masker_version", Text),
    Column("on_workers", Boolean, nullable=False),
    Column("limits", JsonText, nullable=False),
    Column("purse", Text, index=True),
    Column("state", Text, nullable=False, index=True),
    Column("pause", Text),
    Column("warning", Text),
    Column("created_at", Time, nullable=False, default=now),
    # Texts: answered before it began, left to ask then, and given up by `cancel`.
    Column("reused", Integer, nullable=False, default=0),
    Column("total", Integer, nullable=False, default=0),
    Column("dropped", Integer, nullable=False, default=0),
    Column("no_crash", Integer, nullable=False, default=0),
    # Reports that had nothing to send.
    Column("blank", Integer, nullable=False, default=0),
    Column("withheld", Integer, nullable=False, default=0),
    # Running totals of its calls, so that neither a budget nor a status has to add them up.
    Column("calls", BigInteger, nullable=False, default=0),
    Column("failed_calls", BigInteger, nullable=False, default=0),
    Column("input_tokens", BigInteger, nullable=False, default=0),
    Column("output_tokens", BigInteger, nullable=False, default=0),
    Column("seconds", Double, nullable=False, default=0),
    Column("spent", Double, nullable=False, default=0),
)

# A text that an extractor has yet to answer, however many batches want it. Its answer deletes it.
work = Table(
    "work",
    metadata,
    Column("id", Id, primary_key=True),
    Column("extractor_id", Integer, nullable=False),
    Column("key", Key, nullable=False),
    Column("lease_id", Key),
    Column("crashes", Integer, nullable=False, server_default="0"),
    Column("cause", Key, nullable=False, server_default=PENDING),
    Column("failed_at", Time),
    Column("detail", Text),
    Column("reply", Text),
    Column("text", Text, nullable=False),
    UniqueConstraint("extractor_id", "key"),
    # A late result must not land on another text that was given the same id.
    sqlite_autoincrement=True,
)
Index(
    "work_leased_ix",
    work.c.lease_id,
    postgresql_where=work.c.lease_id.is_not(None),
    sqlite_where=work.c.lease_id.is_not(None),
)

# No foreign keys: their locks would stop the workers while a large batch is being enqueued.
batch_work = Table(
    "batch_work",
    metadata,
    Column("work_id", Id, primary_key=True),
    Column("batch_id", Integer, primary_key=True),
    Column("cause", Key, nullable=False, server_default=PENDING),
    # How often it has been sent to the back of the queue.
    Column("turn", Integer, nullable=False, server_default="0"),
    # Texts of one incident never share a request, and one with NULL here shares none at all.
    Column("incident_id", Key),
    Index(None, "batch_id", "cause", "turn", "work_id"),
    sqlite_with_rowid=False,
)

# One process's hold on some of a batch's work, and on some of its budget.
leases = Table(
    "leases",
    metadata,
    Column("id", Key, primary_key=True),
    Column("batch_id", Integer, nullable=False),
    Column("until", Double, nullable=False),
    Column("reserved", Double, nullable=False, default=0),
)

calls = Table(
    "calls",
    metadata,
    Column("id", Id, primary_key=True),
    Column("batch_id", Integer, nullable=False),
    Column("recorded_at", Time, nullable=False),
    Column("status", Text, nullable=False),
    Column("texts", Integer, nullable=False),
    Column("input_tokens", Integer, nullable=False),
    Column("output_tokens", Integer, nullable=False),
    Column("cost", Double),
    Column("latency", Double),
    Column("settings", JsonText),
    # The answer keys of its texts, with spaces between them.
    Column("text_keys", Text),
    Column("reply", Text),
)

# When the last request to a model at an address was due, from any process. A batch's lead
# has a row here too, with only `held_until`.
limits = Table(
    "limits",
    metadata,
    Column("provider", Text, primary_key=True),
    Column("requests_at", Double, nullable=False, default=0),
    Column("tokens_at", Double, nullable=False, default=0),
    Column("held_until", Double, nullable=False, default=0),
)

workers = Table(
    "workers",
    metadata,
    Column("name", Text, primary_key=True),
    Column("until", Double, nullable=False),
)

TABLES_WITH_TEXT = (work, batch_work, batches, calls)
"""What `erase` has to purge."""

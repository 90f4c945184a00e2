"""The first format. A migration keeps its own types, so that later code cannot change it."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0001"
down_revision = None

Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
Key = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
Json = sa.JSON().with_variant(JSONB(), "postgresql")
JsonText = sa.JSON()
Time = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "batch_work",
        sa.Column("work_id", Id, nullable=False),
        sa.Column("batch_id", sa.Integer(), nullable=False),
        sa.Column("cause", Key, server_default="", nullable=False),
        sa.Column("turn", sa.Integer(), server_default="0", nullable=False),
        sa.Column("incident_id", Key),
        sa.PrimaryKeyConstraint("work_id", "batch_id", name="batch_work_pk"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "batch_work_batch_id_cause_turn_work_id_ix",
        "batch_work",
        ["batch_id", "cause", "turn", "work_id"],
        unique=False,
    )
    op.create_table(
        "calls",
        sa.Column("id", Id, nullable=False),
        sa.Column("batch_id", sa.Integer(), nullable=False),
        sa.Column("recorded_at", Time, nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("texts", sa.Integer(), nullable=False),
        sa.Column("input_tokens", sa.Integer(), nullable=False),
        sa.Column("output_tokens", sa.Integer(), nullable=False),
        sa.Column("cost", sa.Double()),
        sa.Column("latency", sa.Double()),
        sa.Column("settings", JsonText),
        sa.Column("text_keys", sa.Text()),
        sa.Column("reply", sa.Text()),
        sa.PrimaryKeyConstraint("id", name="calls_pk"),
    )
    op.create_table(
        "datasets",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("roles", JsonText, nullable=False),
        sa.Column("fields", JsonText, nullable=False),
        sa.Column("masker_version", sa.Text(), nullable=False),
        sa.Column("created_at", Time, nullable=False),
        sa.PrimaryKeyConstraint("id", name="datasets_pk"),
        sa.UniqueConstraint("name", name="datasets_name_uq"),
    )
    op.create_table(
        "extractors",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("reads", sa.Text(), nullable=False),
        sa.Column("settings", JsonText, nullable=False),
        sa.Column("fields", JsonText, nullable=False),
        sa.Column("routing", JsonText),
        sa.Column("api_base", sa.Text()),
        sa.Column("reply_mode", sa.Text()),
        sa.Column("created_at", Time, nullable=False),
        sa.Column("weights", sa.LargeBinary()),
        sa.PrimaryKeyConstraint("id", name="extractors_pk"),
        sa.UniqueConstraint("version", name="extractors_version_uq"),
    )
    op.create_table(
        "leases",
        sa.Column("id", Key, nullable=False),
        sa.Column("batch_id", sa.Integer(), nullable=False),
        sa.Column("until", sa.Double(), nullable=False),
        sa.Column("reserved", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="leases_pk"),
    )
    op.create_table(
        "limits",
        sa.Column("provider", sa.Text(), nullable=False),
        sa.Column("requests_at", sa.Double(), nullable=False),
        sa.Column("tokens_at", sa.Double(), nullable=False),
        sa.Column("held_until", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("provider", name="limits_pk"),
    )
    op.create_table(
        "reports",
        sa.Column("id", Id, nullable=False),
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("incident_id", Key, nullable=False),
        sa.Column("known_at", Time, nullable=False),
        sa.Column("recorded_at", Time, nullable=False),
        sa.Column("ordinal", sa.Integer()),
        sa.Column("known_until", Time),
        sa.Column("report_count", sa.Integer()),
        sa.Column("label", sa.Text()),
        sa.Column("label_known_at", Time),
        sa.Column("duration", sa.Double()),
        sa.Column("duration_known_at", Time),
        sa.Column("digest", Key, nullable=False),
        sa.Column("reported_at", Time),
        sa.Column("revision", sa.Double()),
        sa.Column("occurred_at", Time),
        sa.Column("occurred_until", Time),
        sa.Column("hour", sa.Integer()),
        sa.Column("weekday", sa.Integer()),
        sa.Column("group_id", sa.Text()),
        sa.Column("given_label", sa.Text()),
        sa.Column("given_duration", sa.Double()),
        sa.Column("report_key", Key),
        sa.Column("masked_key", Key),
        sa.Column("audit_key", Key),
        sa.Column("withheld", sa.Boolean(), nullable=False),
        sa.Column("fields", JsonText, nullable=False),
        sa.Column("masked", sa.Text()),
        sa.Column("audit", sa.Text()),
        sa.Column("text", sa.Text()),
        sa.PrimaryKeyConstraint("id", name="reports_pk"),
    )
    op.create_index(
        "reports_dataset_id_incident_id_ix", "reports", ["dataset_id", "incident_id"], unique=False
    )
    op.create_table(
        "work",
        sa.Column("id", Id, nullable=False),
        sa.Column("extractor_id", sa.Integer(), nullable=False),
        sa.Column("key", Key, nullable=False),
        sa.Column("lease_id", Key),
        sa.Column("crashes", sa.Integer(), server_default="0", nullable=False),
        sa.Column("cause", Key, server_default="", nullable=False),
        sa.Column("failed_at", Time),
        sa.Column("detail", sa.Text()),
        sa.Column("reply", sa.Text()),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="work_pk"),
        sa.UniqueConstraint("extractor_id", "key", name="work_extractor_id_key_uq"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "work_leased_ix",
        "work",
        ["lease_id"],
        unique=False,
        postgresql_where=sa.text("lease_id IS NOT NULL"),
        sqlite_where=sa.text("lease_id IS NOT NULL"),
    )
    op.create_table(
        "workers",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("until", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="workers_pk"),
    )
    op.create_table(
        "answers",
        sa.Column("extractor_id", sa.Integer(), nullable=False),
        sa.Column("key", Key, nullable=False),
        sa.Column("is_crash", sa.Boolean(), nullable=False),
        sa.Column("seen", sa.Boolean(), nullable=False),
        sa.Column("recorded_at", Time, nullable=False),
        sa.Column("fields", Json, nullable=False),
        sa.ForeignKeyConstraint(
            ["extractor_id"], ["extractors.id"], name="answers_extractor_id_fk"
        ),
        sa.PrimaryKeyConstraint("extractor_id", "key", name="answers_pk"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "batches",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("extractor_id", sa.Integer(), nullable=False),
        sa.Column("extractor", sa.Text(), nullable=False),
        sa.Column("dataset_id", sa.Integer()),
        sa.Column("masker_version", sa.Text()),
        sa.Column("on_workers", sa.Boolean(), nullable=False),
        sa.Column("limits", JsonText, nullable=False),
        sa.Column("purse", sa.Text()),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("pause", sa.Text()),
        sa.Column("warning", sa.Text()),
        sa.Column("created_at", Time, nullable=False),
        sa.Column("reused", sa.Integer(), nullable=False),
        sa.Column("total", sa.Integer(), nullable=False),
        sa.Column("dropped", sa.Integer(), nullable=False),
        sa.Column("no_crash", sa.Integer(), nullable=False),
        sa.Column("blank", sa.Integer(), nullable=False),
        sa.Column("withheld", sa.Integer(), nullable=False),
        sa.Column("calls", sa.BigInteger(), nullable=False),
        sa.Column("failed_calls", sa.BigInteger(), nullable=False),
        sa.Column("input_tokens", sa.BigInteger(), nullable=False),
        sa.Column("output_tokens", sa.BigInteger(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("spent", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["datasets.id"], name="batches_dataset_id_fk"),
        sa.ForeignKeyConstraint(
            ["extractor_id"], ["extractors.id"], name="batches_extractor_id_fk"
        ),
        sa.PrimaryKeyConstraint("id", name="batches_pk"),
    )
    op.create_index("batches_purse_ix", "batches", ["purse"], unique=False)
    op.create_index("batches_state_ix", "batches", ["state"], unique=False)
    op.create_table(
        "erased",
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("incident_hash", Key, nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["datasets.id"], name="erased_dataset_id_fk"),
        sa.PrimaryKeyConstraint("dataset_id", "incident_hash", name="erased_pk"),
    )
    op.create_table(
        "extractor_names",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("extractor_id", sa.Integer(), nullable=False),
        sa.Column("named_at", Time, nullable=False),
        sa.ForeignKeyConstraint(
            ["extractor_id"], ["extractors.id"], name="extractor_names_extractor_id_fk"
        ),
        sa.PrimaryKeyConstraint("name", name="extractor_names_pk"),
    )
    op.create_table(
        "retired_keys",
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("incident_id", Key, nullable=False),
        sa.Column("key", Key, nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["datasets.id"], name="retired_keys_dataset_id_fk"),
        sa.PrimaryKeyConstraint("dataset_id", "incident_id", "key", name="retired_keys_pk"),
    )
    op.create_table(
        "snapshots",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("content_hash", sa.Text(), nullable=False),
        sa.Column("layout", JsonText, nullable=False),
        sa.Column("lineage", JsonText, nullable=False),
        sa.Column("counts", JsonText, nullable=False),
        sa.Column("created_at", Time, nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["datasets.id"], name="snapshots_dataset_id_fk"),
        sa.PrimaryKeyConstraint("id", name="snapshots_pk"),
        sa.UniqueConstraint("name", name="snapshots_name_uq"),
    )
    op.create_table(
        "models",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("snapshot_id", sa.Integer(), nullable=False),
        sa.Column("target", sa.Text(), nullable=False),
        sa.Column("settings", JsonText, nullable=False),
        sa.Column("summary", JsonText, nullable=False),
        sa.Column("created_at", Time, nullable=False),
        sa.Column("report", sa.Text()),
        sa.Column("artifact", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["snapshot_id"], ["snapshots.id"], name="models_snapshot_id_fk"),
        sa.PrimaryKeyConstraint("id", name="models_pk"),
        sa.UniqueConstraint("name", "version", name="models_name_version_uq"),
    )
    op.create_table(
        "snapshot_parts",
        sa.Column("snapshot_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["snapshot_id"], ["snapshots.id"], name="snapshot_parts_snapshot_id_fk"
        ),
        sa.PrimaryKeyConstraint("snapshot_id", "number", name="snapshot_parts_pk"),
    )

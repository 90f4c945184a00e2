"""Trained models, each with its snapshot, settings, scores and report."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import func, insert, select, update

from featurestore.names import check_is_name, check_name, not_found
from featurestore.store import Store
from featurestore.tables import models


@dataclass(frozen=True)
class StoredModel:
    id: int
    name: str
    version: int
    snapshot_id: int
    target: str
    settings: dict[str, Any]
    summary: dict[str, Any]
    created_at: datetime


_RECORD = models.c[*StoredModel.__dataclass_fields__]


def save_model(
    store: Store,
    name: str,
    snapshot_id: int,
    *,
    target: str,
    settings: dict[str, Any],
    summary: dict[str, Any],
    artifact: bytes,
) -> StoredModel:
    """A name that is taken gets a further version, so that no model is ever lost."""
    check_name("model", name)
    with store.write() as db:
        store.backend.lock(db, "models")
        latest = db.scalar(select(func.max(models.c.version)).where(models.c.name == name))
        created = insert(models).values(
            name=name,
            version=(latest or 0) + 1,
            snapshot_id=snapshot_id,
            target=target,
            settings=settings,
            summary=summary,
            artifact=artifact,
        )
        return StoredModel(*db.execute(created.returning(*_RECORD)).one())


def get_model(store: Store, reference: str) -> StoredModel:
    """`NAME` is the latest version, and `NAME@2` the second."""
    check_is_name("model", reference)
    name, _, version = reference.partition("@")
    query = select(*_RECORD).where(models.c.name == name).order_by(models.c.version.desc())
    with store.read() as db:
        for row in db.execute(query).all():
            if version in ("", str(row.version)):
                return StoredModel(*row)
        raise not_found(db, "model", reference, models.c.name, "roadrisk train")


def read_artifact(store: Store, model: StoredModel) -> bytes:
    with store.read() as db:
        return bytes(
            db.execute(select(models.c.artifact).where(models.c.id == model.id)).scalar_one()
        )


def read_report(store: Store, model: StoredModel) -> str | None:
    """None after `erase` has removed an incident that the report might quote."""
    with store.read() as db:
        report: str | None = db.scalar(select(models.c.report).where(models.c.id == model.id))
    return report


def update_model(store: Store, model: StoredModel, **changes: object) -> None:
    with store.write() as db:
        db.execute(update(models).where(models.c.id == model.id).values(changes))

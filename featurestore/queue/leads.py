"""The lead of a batch: a hold on every worker but the one that took it."""

from sqlalchemy import Connection, delete, select, update

from featurestore.dialect import epoch, insert_new
from featurestore.queue.leases import LEASE_SECONDS
from featurestore.queue.tables import limits


def is_held(db: Connection, batch_id: int) -> bool | None:
    """None if it is there to be taken, and False once it has been closed or its holder has died."""
    its_row = limits.c.provider == _name(batch_id)
    return db.scalar(select(limits.c.held_until > epoch()).where(its_row))


def take(db: Connection, batch_id: int) -> bool:
    """False if another process was first."""
    new = insert_new(db, limits).values(
        provider=_name(batch_id), held_until=epoch() + LEASE_SECONDS
    )
    return db.scalar(new.returning(limits.c.provider)) is not None


def renew(db: Connection, batch_id: int) -> None:
    _hold(db, batch_id, LEASE_SECONDS)


def close(db: Connection, batch_id: int) -> None:
    _hold(db, batch_id, -1)


def pass_on(db: Connection, batch_id: int) -> None:
    db.execute(delete(limits).where(limits.c.provider == _name(batch_id)))


def _hold(db: Connection, batch_id: int, seconds: float) -> None:
    its_row = limits.c.provider == _name(batch_id)
    db.execute(update(limits).where(its_row).values(held_until=epoch() + seconds))


def _name(batch_id: int) -> str:
    return f"lead of batch {batch_id}"

"""Leases: which process is working on which texts, and what happens when it dies."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import uuid4

from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from featurestore.dialect import epoch
from featurestore.dialect.lists import among_ids
from featurestore.queue.batches import Batch, next_work
from featurestore.queue.results import CRASHED, CallRecord, Fault, save_calls, save_failures
from featurestore.queue.tables import PENDING, batch_work, leases, work

LEASE_SECONDS = 10.0


class Item(NamedTuple):
    id: int
    key: str
    text: str
    crashes: int
    turn: int
    incident_id: str | None


@dataclass(frozen=True)
class Lease:
    batch_id: int
    id: str = field(default_factory=lambda: uuid4().hex)


def renew(db: Connection, lease: Lease) -> bool:
    """False if it had to be taken out anew, and so holds no work."""
    until = epoch() + LEASE_SECONDS
    if db.execute(update(leases).where(leases.c.id == lease.id).values(until=until)).rowcount:
        return True
    db.execute(insert(leases).values(id=lease.id, batch_id=lease.batch_id, until=until))
    return False


def offer(db: Connection, batch: Batch, count: int) -> list[Item]:
    """The next work that nobody holds. No other process sees it until the transaction ends."""
    columns = work.c.key, work.c.text, work.c.crashes, batch_work.c.turn, batch_work.c.incident_id
    query = next_work(batch.id, batch.extractor_id).add_columns(*columns)
    query = query.where(work.c.lease_id.is_(None)).limit(count)
    return [*map(Item._make, db.execute(query.with_for_update(of=work, skip_locked=True)).all())]


def take(db: Connection, lease: Lease, items: Sequence[Item]) -> None:
    if items:
        taken = among_ids(db, work.c.id, [item.id for item in items])
        db.execute(update(work).where(taken).values(lease_id=lease.id))


def release(db: Connection, lease: Lease, keep: Collection[int] = ()) -> None:
    _release(db, (work.c.lease_id == lease.id) & ~among_ids(db, work.c.id, keep))


def end(db: Connection, lease: Lease) -> None:
    db.execute(delete(leases).where(leases.c.id == lease.id))
    release(db, lease)


def reclaim(db: Connection, most_crashes: int) -> None:
    """Free what dead processes held, and fail each text that has now been in too many crashes."""
    expired = select(leases).where(leases.c.until < epoch()).with_for_update(skip_locked=True)
    for lease in db.execute(expired).all():
        db.execute(delete(leases).where(leases.c.id == lease.id))
        held = work.c.lease_id == lease.id
        db.execute(update(work).where(held).values(crashes=work.c.crashes + 1))
        blamed = db.scalars(select(work.c.id).where(held, work.c.crashes >= most_crashes))
        fault = Fault(CRASHED, f"The process that was reading it died {most_crashes} times.")
        save_failures(db, dict.fromkeys(blamed, fault))
        _release(db, held)
        if lease.reserved:
            # Its calls in flight may have been billed, so the budget counts their worst case.
            save_calls(db, lease.batch_id, [CallRecord("lost", cost=lease.reserved)])


def _release(db: Connection, held: ColumnElement[bool]) -> None:
    wanted = select(batch_work.c.work_id).where(batch_work.c.work_id == work.c.id).exists()
    db.execute(delete(work).where(held, work.c.cause == PENDING, ~wanted))  # It was cancelled.
    db.execute(update(work).where(held).values(lease_id=None))

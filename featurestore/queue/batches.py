"""Batches: pausing, resuming, cancelling and finishing them."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Any

from pydantic import BeforeValidator, Field
from sqlalchemy import ColumnElement, Connection, delete, select, update

from featurestore.dialect import backend
from featurestore.dialect.backend import Query
from featurestore.errors import NotFoundError
from featurestore.options import Options, Positive
from featurestore.queue.tables import PENDING, batch_work, batches, work
from featurestore.store import Store
from featurestore.tables import answers, datasets

Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]


def _two_prices(value: Any) -> Any:
    if isinstance(value, str) and value.count(",") != 1:
        raise ValueError("give two prices in dollars a million tokens, such as 0.15,0.60")
    return value.split(",") if isinstance(value, str) else value


class Limits(Options):
    """What a batch may spend and how fast, over all the processes that work on it."""

    max_cost: Dollars | None = None
    purse: str | None = Field(None, repr=False)
    """Batches that name the same purse share one `max_cost`."""

    price: Annotated[tuple[Dollars, Dollars] | None, BeforeValidator(_two_prices)] = None
    """For a million input tokens and a million output tokens."""

    rpm: Positive | None = None
    tpm: Positive | None = None
    timeout: Positive = 300


class State(StrEnum):
    RUNNING = "running"
    PAUSED = "paused"
    CANCELLED = "cancelled"
    DONE = "done"


@dataclass(frozen=True)
class Batch:
    id: int
    extractor_id: int
    dataset: str | None
    on_workers: bool
    limits: Limits
    state: State
    spent: float
    reached_provider: bool
    masking_changed: bool
    """Its copies of the texts may hold something that is now masked."""


def get_batch(db: Connection, batch_id: int) -> Batch:
    query = select(batches, datasets.c.name, datasets.c.masker_version.label("masker_now"))
    query = query.outerjoin_from(batches, datasets).where(batches.c.id == batch_id)
    row = db.execute(query).first() if 0 < batch_id < 2**31 else None
    if row is None:
        raise NotFoundError(f"There is no batch {batch_id}. `roadrisk status` lists them.")
    return Batch(
        row.id,
        row.extractor_id,
        row.name,
        row.on_workers,
        Limits(**row.limits),
        State(row.state),
        row.spent,
        reached_provider=row.calls > row.failed_calls,
        masking_changed=row.masker_version != row.masker_now,
    )


def waiting_for_workers(db: Connection) -> list[int]:
    query = select(batches.c.id).where(batches.c.state == State.RUNNING, batches.c.on_workers)
    return list(db.scalars(query.order_by(batches.c.id)))


def last_price(store: Store, extractor_id: int) -> tuple[float, float] | None:
    query = select(batches.c.limits).where(batches.c.extractor_id == extractor_id)
    with store.read() as db:
        limits = db.scalar(query.order_by(batches.c.id.desc()).limit(1))
    return Limits(**limits).price if limits else None


def pause_batch(db: Connection, batch_id: int, why: str) -> None:
    change_batch(db, batch_id, batches.c.state == State.RUNNING, state=State.PAUSED, pause=why)


def resume_batch(store: Store, batch: Batch, limits: Limits) -> None:
    """Let it run again, with its failures pending once more."""
    with store.write() as db:
        lock_work(db, batch.extractor_id)
        reopen(db, batch.id, batch_work.c.cause != PENDING)
        running = {"state": State.RUNNING, "pause": None, "warning": None}
        change_batch(db, batch.id, limits=limits.model_dump(), **running)
        finish_batch(db, batch.id, batch.extractor_id)


def cancel_batch(store: Store, batch: Batch) -> None:
    """Give up what is pending, except for other batches. Answers and failures stay."""
    with store.write() as db:  # By itself, so that spending stops however long the rest takes.
        change_batch(db, batch.id, batches.c.state != State.DONE, state=State.CANCELLED, pause=None)
    pending = _pending(batch.id)
    other = batch_work.alias()
    shared = select(other).where(other.c.work_id == work.c.id, other.c.batch_id != batch.id)
    with store.write() as db:
        lock_work(db, batch.extractor_id)
        # Leased work stays until it is released, so that an answer on its way is still saved.
        db.execute(
            delete(work).where(
                work.c.id.in_(select(batch_work.c.work_id).where(pending)),
                work.c.lease_id.is_(None),
                ~shared.exists(),
            )
        )
        dropped = db.execute(delete(batch_work).where(pending)).rowcount
        change_batch(db, batch.id, dropped=batches.c.dropped + dropped)


def finish_batch(db: Connection, batch_id: int, extractor_id: int) -> None:
    """Mark it done if nothing is pending."""
    pending = _pending(batch_id)
    if db.scalar(next_work(batch_id, extractor_id).limit(1)):
        return
    # What is left was answered or failed for another batch just as this one was being created.
    ids = select(batch_work.c.work_id).where(pending)
    db.execute(delete(work).where(work.c.id.in_(ids), _is_answered(extractor_id)))
    its_work = select(work.c.cause).where(work.c.id == batch_work.c.work_id)
    db.execute(delete(batch_work).where(pending, ~its_work.exists()))
    db.execute(update(batch_work).where(pending).values(cause=its_work.scalar_subquery()))
    change_batch(db, batch_id, batches.c.state == State.RUNNING, ~ids.exists(), state=State.DONE)


def next_work(batch_id: int, extractor_id: int) -> Query:
    """The ids of the work that a batch is waiting for, in the order to do it."""
    return (
        select(work.c.id)
        .join_from(batch_work, work, work.c.id == batch_work.c.work_id)
        .where(_pending(batch_id), work.c.cause == PENDING, ~_is_answered(extractor_id))
        .order_by(batch_work.c.turn, batch_work.c.work_id)
    )


def _is_answered(extractor_id: int) -> ColumnElement[bool]:
    same = (answers.c.extractor_id == extractor_id) & (answers.c.key == work.c.key)
    # Not EXISTS. Postgres takes a new extractor to have no answers, and would go through them all
    # for each text.
    return select(answers.c.key).where(same).scalar_subquery().is_not(None)


def _pending(batch_id: int) -> ColumnElement[bool]:
    return (batch_work.c.batch_id == batch_id) & (batch_work.c.cause == PENDING)


def reopen(db: Connection, batch_id: int, which: ColumnElement[bool]) -> None:
    members = (batch_work.c.batch_id == batch_id) & which
    failed = work.c.id.in_(select(batch_work.c.work_id).where(members)) & (work.c.cause != PENDING)
    fresh = {"cause": PENDING, "crashes": 0, "failed_at": None, "detail": None, "reply": None}
    db.execute(update(work).where(failed).values(fresh))
    db.execute(update(batch_work).where(members).values(cause=PENDING, turn=0))


def lock_work(db: Connection, extractor_id: int) -> None:
    """Or one batch could delete work just as another joins it. Workers never take this lock."""
    backend(db).lock(db, f"work {extractor_id}")


def change_batch(
    db: Connection, batch_id: int, *when: ColumnElement[bool], **values: object
) -> None:
    db.execute(update(batches).where(batches.c.id == batch_id, *when).values(values))

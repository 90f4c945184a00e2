"""Looking at batches, and resuming or stopping them."""

import logging
from dataclasses import dataclass
from typing import Any, overload

from featurestore.errors import RoadriskError
from featurestore.extractors import get_extractor
from featurestore.inventory import Inventory, inventory
from featurestore.queue.batches import Batch, Limits, State, cancel_batch, get_batch, resume_batch
from featurestore.queue.figures import (
    BatchStatus,
    batch_status,
    failure_examples,
    list_batches,
    total_spent,
    unanswered_examples,
)
from featurestore.queue.workers import count_workers
from featurestore.store import Db, Store, connect

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Overview(Inventory):
    store: str
    batches: list[BatchStatus]
    workers: int
    spent: float


@dataclass(frozen=True)
class BatchReport(BatchStatus):
    examples: dict[str, str]
    """What went wrong with one text of each cause."""


@overload
def status(batch: None = None, *, db: Db = None) -> Overview: ...
@overload
def status(batch: int, *, db: Db = None) -> BatchReport: ...
def status(batch: int | None = None, *, db: Db = None) -> Overview | BatchReport:
    """One batch, or the latest batches with all that the store holds."""
    store = connect(db)
    if batch is not None:
        found = batch_status(store, batch)
        return BatchReport(**vars(found), examples=failure_examples(store, found))
    with store.read() as connection:
        workers = count_workers(connection)
    return Overview(
        **vars(inventory(store)),
        store=store.name,
        batches=list_batches(store),
        workers=workers,
        spent=total_spent(store),
    )


def retry(batch: int, *, db: Db = None, wait: bool = False, **limits: Any) -> BatchStatus:
    """Resume a batch where it ran before, and ask again for its failures.

    Limits that are given replace the batch's own. `max_cost` is its total, not a further sum.
    """
    from extractor.runner import MASKING_CHANGED
    from roadrisk.following import run_here, wait_for_workers
    from roadrisk.planning import plan, with_price

    store = connect(db)
    found, before = _batch(store, batch), batch_status(store, batch)
    if found.state is State.CANCELLED:
        raise RoadriskError(f"Batch {batch} was cancelled. Extract again to read what it left.")
    if found.masking_changed:
        raise RoadriskError(MASKING_CHANGED)
    reader, to_ask = get_extractor(store, found.extractor_id), before.pending + before.failed
    given = Limits.parse(**found.limits.model_dump() | limits)
    given = with_price(store, reader, given, to_ask)
    log.info(plan(reader, to_ask, unanswered_examples(store, batch), given).summary())
    resume_batch(store, found, given)
    if not found.on_workers:
        return run_here(store, batch)
    return wait_for_workers(store, batch) if wait else batch_status(store, batch)


def cancel(batch: int, *, db: Db = None) -> BatchStatus:
    """Stop a batch. Its answers stay, and so do those of the calls still in flight."""
    store = connect(db)
    cancel_batch(store, _batch(store, batch))
    return batch_status(store, batch)


def _batch(store: Store, batch_id: int) -> Batch:
    with store.read() as db:
        return get_batch(db, batch_id)

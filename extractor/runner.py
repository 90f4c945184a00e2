"""Working through a batch, in a command's own process and in a worker alike.

A few times a second, one transaction renews the lease, saves what has finished, claims more
work and grants requests their budget. It runs on the event loop and blocks it for some
milliseconds: a thread would wait far longer than that for the interpreter lock.
"""

import asyncio
import logging
import math
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic

from extractor.allowance import Allowance
from extractor.backlog import AT_ONCE
from extractor.lane import lane_to
from extractor.lead import Lead
from extractor.readers import open_reader, provider_of
from extractor.reading import Reader
from extractor.reads import Reads
from extractor.watch import Watch
from featurestore.answers import tell_planner
from featurestore.errors import RoadriskError, StoreUnavailableError
from featurestore.extractors import StoredExtractor, get_extractor, update_extractor
from featurestore.queue import Transaction, leases
from featurestore.queue.allowances import lock_purse
from featurestore.queue.batches import (
    Batch,
    State,
    change_batch,
    finish_batch,
    get_batch,
    pause_batch,
    waiting_for_workers,
)
from featurestore.queue.leases import Lease
from featurestore.queue.results import Results, save_results
from featurestore.store import Store

log = logging.getLogger(__name__)

LONGEST_TICK = 0.4
SHORTEST_TICK = 0.04
GRACE = 25.0
"""Seconds that calls in flight get to finish once their batch or worker has been stopped."""

MASKING_CHANGED = (
    "The dataset's masking has changed since this batch was made. Cancel it and extract again, "
    "which keeps every answer whose text is the same."
)


@dataclass
class Stop:
    """Any thread may set it."""

    deadline: float = math.inf

    def within(self, seconds: float) -> None:
        self.deadline = min(self.deadline, monotonic() + seconds)

    def __bool__(self) -> bool:
        return self.deadline < math.inf


async def work_through(store: Store, lease: Lease, stop: Stop) -> None:
    """Until the lease's batch is done, paused or cancelled, or `stop` is set."""
    with store.read() as db:
        batch = get_batch(db, lease.batch_id)
    extractor = get_extractor(store, batch.extractor_id)
    modes: list[str] = []
    try:
        # In a thread, because importing LiteLLM would hold up other batches for seconds.
        reader = await asyncio.to_thread(open_reader, store, extractor, batch.limits, modes.append)
    except StoreUnavailableError:
        raise
    except RoadriskError as error:
        with store.write() as db:
            _pause(db, batch, error)
            leases.end(db, lease)
        return
    work = _Run(store, lease, batch, extractor, reader, modes)
    try:
        await work.run(stop)
    finally:
        await reader.close()
    if not stop:
        await asyncio.to_thread(tell_planner, store, work.answered)


async def work_through_all(store: Store, stop: Stop) -> None:
    """Every batch that is waiting for workers, side by side, until there is none."""
    running: dict[int, asyncio.Task[None]] = {}
    while True:
        for batch_id in [batch_id for batch_id, task in running.items() if task.done()]:
            if error := running.pop(batch_id).exception():
                log.error("Batch %s will be taken up again.", batch_id, exc_info=error)
        with suppress(StoreUnavailableError), store.read() as db:
            for batch_id in waiting_for_workers(db):
                if batch_id not in running and not stop:
                    work = work_through(store, Lease(batch_id), stop)
                    running[batch_id] = asyncio.create_task(work)
        if not running:
            return
        await asyncio.sleep(LONGEST_TICK)


class _Run:
    def __init__(
        self,
        store: Store,
        lease: Lease,
        batch: Batch,
        extractor: StoredExtractor,
        reader: Reader,
        new_reply_modes: list[str],
    ) -> None:
        self._store, self._lease, self._batch = store, lease, batch
        self.answered = 0
        self._new_reply_modes = new_reply_modes
        self._woken = asyncio.Event()
        lane = lane_to(provider_of(extractor))
        self._allowance = Allowance(lease, lane, batch.limits, self._woken.set)
        self._watch = Watch(extractor.definition.fields, batch.reached_provider)
        self._reads = Reads(reader, lane, self._allowance, self._watch, self._woken.set)
        self._lead = Lead(batch.id, lane.rate)
        self._warning: str | None = None
        self._store_lost = self._winding_down = self._standing_by = False
        self._ticked_at = self._reclaim_at = monotonic()

    async def run(self, stop: Stop) -> None:
        reads = self._reads
        try:
            while not stop:
                reads.may_start = self._tick() and not self._standing_by
                reads.may_send = not (self._standing_by or self._watch.pause)
                if self._batch.state is not State.RUNNING:
                    break
                reads.start_more()
                await self._next_tick()
            reads.may_start = reads.may_send = False
            self._winding_down = True
            until = monotonic() + GRACE
            while reads.calls_in_flight and monotonic() < min(until, stop.deadline):
                self._tick()
                await self._next_tick()
            if not reads.idle:
                await asyncio.sleep(SHORTEST_TICK)  # For the last replies to reach `results`.
        finally:
            await reads.cancel()
            reads.backlog.close()
        while not self._tick(last=True) and monotonic() < stop.deadline:
            await asyncio.sleep(LONGEST_TICK)

    async def _next_tick(self) -> None:
        await asyncio.sleep(SHORTEST_TICK)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._woken.wait(), LONGEST_TICK - SHORTEST_TICK)
        self._woken.clear()

    def _tick(self, *, last: bool = False) -> bool:
        """False if the store is away. What has finished then waits in memory."""
        try:
            if self._new_reply_modes:
                mode = self._new_reply_modes[-1]
                update_extractor(self._store, self._batch.extractor_id, reply_mode=mode)
                self._new_reply_modes.clear()
            self._exchange(last)
        except StoreUnavailableError as error:
            if not self._store_lost:
                log.warning("%s Batch %s is waiting for it.", error, self._batch.id)
            self._store_lost = True
        else:
            self._store_lost = False
        return not self._store_lost

    def _exchange(self, last: bool) -> None:
        reads, backlog = self._reads, self._reads.backlog
        saved = reads.results.ids()
        with self._store.write() as db:
            lock_purse(db, self._batch)
            if self._batch.on_workers:
                self._standing_by = self._lead.is_anothers(db, leaving=self._winding_down)
            # A commit that broke off may have claimed work that this process never heard of.
            if not leases.renew(db, self._lease) or self._store_lost or self._standing_by:
                backlog.forget_waiting()
                leases.release(db, self._lease, keep=backlog.started())
            save_results(db, self._batch, reads.results)
            backlog.forget(saved)
            self._report(db)
            stopping = self._winding_down or self._standing_by or self._watch.pause
            claimed = [] if stopping else self._claim(db, len(saved))
            batch = get_batch(db, self._batch.id)
            granted = self._allowance.decide(db, batch.limits)
            if batch.masking_changed:
                pause_batch(db, batch.id, MASKING_CHANGED)
                batch = get_batch(db, batch.id)
            if last:
                leases.end(db, self._lease)
        self.answered += len(reads.results.answers)
        self._batch, self._warning, reads.results = batch, self._watch.warning, Results()
        backlog.add(claimed)
        self._allowance.grant(granted)

    def _report(self, db: Transaction) -> None:
        if self._watch.warning != self._warning:
            change_batch(db, self._batch.id, warning=self._watch.warning)
        # Not while it winds down, which would undo a `retry` that came meanwhile.
        if self._watch.pause and not self._winding_down:
            _pause(db, self._batch, self._watch.pause)

    def _claim(self, db: Transaction, just_done: int) -> list[leases.Item]:
        backlog, now = self._reads.backlog, monotonic()
        if now - self._ticked_at > leases.LEASE_SECONDS / 2:
            # Whatever kept this process from the store may have kept the others from renewing.
            self._reclaim_at = now + leases.LEASE_SECONDS
        elif now >= self._reclaim_at:
            leases.reclaim(db, most_crashes=len(AT_ONCE))
            self._reclaim_at = now + 1
        self._ticked_at = now
        if not (wanted := backlog.wanted(just_done, self._reads.lane.window.size)):
            return []
        offered = leases.offer(db, self._batch, wanted)
        chosen = list(backlog.choose(offered, wanted))
        leases.take(db, self._lease, chosen)
        if not offered and not backlog:
            finish_batch(db, self._batch.id, self._batch.extractor_id)
        return chosen


def _pause(db: Transaction, batch: Batch, why: RoadriskError) -> None:
    pause_batch(db, batch.id, f"{why} Then resume with `roadrisk retry {batch.id}`.")

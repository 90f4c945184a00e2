"""Watching a batch to its end, whether it runs here or on the workers."""

import logging
import time
from collections import deque
from collections.abc import Callable
from datetime import timedelta

from extractor.jobs import start_batch
from featurestore.errors import StoreUnavailableError
from featurestore.queue.figures import BatchStatus, batch_status
from featurestore.store import Store
from featurestore.wording import dollars
from roadrisk.progress import progress_bar

log = logging.getLogger(__name__)

POLL_SECONDS = 0.5
STORE_PATIENCE = 600.0
INTERRUPT_GRACE = 2.0


def run_here(store: Store, batch_id: int) -> BatchStatus:
    if (status := batch_status(store, batch_id)).finished:
        return status
    job = start_batch(store, batch_id)
    try:
        return _follow(store, batch_id, lambda seconds, _: job.wait(seconds))
    except BaseException:
        job.stop.within(INTERRUPT_GRACE)
        job.wait()
        log.info("Batch %s has stopped. Repeat the command to go on from there.", batch_id)
        raise


def wait_for_workers(store: Store, batch_id: int) -> BatchStatus:
    def ended(seconds: float, status: BatchStatus | None) -> bool:
        if status and not status.finished:
            time.sleep(seconds)
        return bool(status and status.finished)

    try:
        return _follow(store, batch_id, ended)
    except KeyboardInterrupt:
        log.info("The workers go on with it. `roadrisk cancel %s` stops them.", batch_id)
        raise


def _follow(
    store: Store, batch_id: int, ended: Callable[[float, BatchStatus | None], bool]
) -> BatchStatus:
    status, pause = None, POLL_SECONDS
    told: set[str | None] = {None}
    history: deque[tuple[float, int]] = deque(maxlen=60)
    with progress_bar() as show:
        while True:
            over = ended(pause, status)
            asked_at = time.monotonic()
            status = _patiently(store, batch_id)
            # Counting a million pending texts takes a while, and must not slow the work.
            pause = min(max(POLL_SECONDS, 30 * (time.monotonic() - asked_at)), 10)
            for note in (status.warning, status.next_step() if status.state == "waiting" else None):
                if note not in told:
                    told.add(note)
                    log.warning(note)
            if over:
                return status
            history.append((asked_at, status.pending))
            show(_describe(status, history), status.total - status.pending, status.total)


def _patiently(store: Store, batch_id: int) -> BatchStatus:
    give_up_at = time.monotonic() + STORE_PATIENCE
    while time.monotonic() < give_up_at:
        try:
            return batch_status(store, batch_id)
        except StoreUnavailableError:
            time.sleep(POLL_SECONDS)
    return batch_status(store, batch_id)


def _describe(status: BatchStatus, history: deque[tuple[float, int]]) -> str:
    (then, pending_then), (now, pending) = history[0], history[-1]
    parts = [status.extractor]
    if pending < pending_then:
        rate = (pending_then - pending) / (now - then)
        parts += [
            f"{rate:,.{1 if rate < 100 else 0}f}/s",
            f"{timedelta(seconds=round(pending / rate))} left",
        ]
    if status.limits.price:
        parts.append(dollars(status.usage.spent))
    if status.failed:
        parts.append(f"{status.failed:,} failed")
    return ", ".join(parts)

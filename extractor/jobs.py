"""Running batches on the process's one event loop, which has a thread of its own.

LiteLLM's clients belong to the loop that made them, and callers may be inside another: a
notebook's, or an HTTP server's.
"""

import asyncio
import gc
import logging
import os
import sys
import threading
from collections.abc import Coroutine
from concurrent.futures import Future, wait
from functools import cache

from extractor.runner import Stop, work_through, work_through_all
from featurestore.queue.leases import Lease, renew
from featurestore.store import Store

if sys.platform == "win32":
    from asyncio import new_event_loop
else:
    from uvloop import new_event_loop

log = logging.getLogger(__name__)

_starting = threading.Lock()


class Job:
    def __init__(self, work: Coroutine[None, None, None], stop: Stop) -> None:
        self.stop = stop
        with _starting:
            self._future = asyncio.run_coroutine_threadsafe(work, _loop(os.getpid()))

    def wait(self, seconds: float | None = None) -> bool:
        """Whether it has ended. If it ended in an error, that is raised."""
        if not wait([self._future], seconds).done:
            return False
        self._future.result()
        return True

    def detach(self) -> None:
        """Nobody will wait for it, so an error goes to the log."""
        self._future.add_done_callback(_log_error)


def start_batch(store: Store, batch_id: int) -> Job:
    lease, stop = Lease(batch_id), Stop()
    with store.write() as db:
        renew(db, lease)  # So that its status is `running` from now on.
    return Job(work_through(store, lease, stop), stop)


def start_all_batches(store: Store) -> Job:
    stop = Stop()
    return Job(work_through_all(store, stop), stop)


def _log_error(future: Future[None]) -> None:
    if error := future.exception():
        log.error("A batch has stopped. `roadrisk retry` resumes it.", exc_info=error)


@cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    """One for each process, because a thread does not survive a fork."""
    # A call makes thousands of short-lived objects, and looking for cycles among them as often
    # as Python does by default takes a fifth of its CPU.
    gc.set_threshold(50_000, 10, 10)
    loop = new_event_loop()
    threading.Thread(target=loop.run_forever, name="extraction", daemon=True).start()
    return loop

"""Timeouts that leave out the time that a request spends in a server's queue."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import takewhile


class Deadlines:
    """A server with few slots may start on a request only when it has answered an earlier one,
    so each such answer starts the clock again. Answers to later requests do not."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._running: dict[asyncio.Timeout, None] = {}  # In the order sent.

    @asynccontextmanager
    async def one(self) -> AsyncIterator[None]:
        clock = asyncio.get_running_loop().time
        sent_at = clock()
        async with asyncio.timeout(self._seconds) as own:
            self._running[own] = None
            try:
                yield
                # A quick answer kept nothing waiting for long, and there are hundreds a second.
                if clock() - sent_at > self._seconds / 10:
                    self._restart_after(own, clock())
            finally:
                del self._running[own]

    def _restart_after(self, answered: asyncio.Timeout, now: float) -> None:
        for later in takewhile(lambda other: other is not answered, reversed(self._running)):
            if not later.expired():
                later.reschedule(now + self._seconds)

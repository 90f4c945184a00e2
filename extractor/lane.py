"""The way to one model at one address, which a process's batches take in turn."""

import asyncio
from time import monotonic
from weakref import WeakValueDictionary

from extractor.pacing import Rate, Window
from extractor.reading import Call, Status


class Lane:
    def __init__(self, provider: str) -> None:
        self.provider = provider
        self.window = Window()
        self.rate = Rate()
        self._places_taken = 0
        self._in_flight = 0
        # As of the last request. Replies that come together must not make the window look unused.
        self._in_use = 0
        self._turn = asyncio.Lock()  # First come, first served.
        self._freed = asyncio.Event()

    async def enter(self) -> float:
        """Wait for a place in the window and for the learned rate. Gives the time of entry."""
        async with self._turn:
            while self._places_taken >= self.window.size:
                self._freed.clear()
                await self._freed.wait()
            while (delay := self.rate.delay(monotonic())) > 0.001:
                await asyncio.sleep(delay)
            self.rate.send(now := monotonic())
            self._places_taken += 1
            return now

    async def wait_out_hold(self) -> None:
        """A Retry-After may have come while a request waited for something else."""
        while (delay := self.rate.held_until - monotonic()) > 0.001:
            await asyncio.sleep(delay)

    def depart(self) -> None:
        self._in_flight += 1
        self._in_use = self._in_flight

    def leave(self, entered_at: float, call: Call | None) -> None:
        """Give the place back, and learn from the call, if one was made."""
        if call is not None:
            now = monotonic()
            if call.status is Status.OK:
                self.window.answered(call.latency, self._in_use)
            elif call.status is Status.RATE_LIMITED:
                self.rate.refused(entered_at, now, call.retry_after)
            elif call.status is Status.TIMED_OUT:
                self.window.timed_out(entered_at, now)
            elif call.retry_after:
                self.rate.hold(now + call.retry_after)
            self._in_flight -= 1
        self._places_taken -= 1
        self._freed.set()


_lanes: WeakValueDictionary[str, Lane] = WeakValueDictionary()


def lane_to(provider: str) -> Lane:
    return _lanes.setdefault(provider, Lane(provider))

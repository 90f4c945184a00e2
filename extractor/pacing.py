"""How many requests to keep in flight and how fast to send them, learned from the replies.

Both classes are told the time and never wait, so they can be run against a simulated provider.
"""

import math
from bisect import bisect_left, bisect_right, insort
from statistics import median

FIRST_WINDOW = 4
# Requests in flight are most of a worker's memory, and past this many its CPU is the limit.
WIDEST_WINDOW = 512
JITTER = 0.05
"""Seconds of delay that a busy event loop explains."""

LONGEST_GUESSED_HOLD = 8.0
QUIET = 30
"""So many requests in a row that were accepted mean that the rate had settled."""

STRETCH = 5
"""The fewest accepted requests from which a rate is worked out."""

ONE_PROCESS = 100
"""Requests a second that one process sends with ease."""

UNHINDERED = 500
"""At a limit, creeping up meets a refusal in fewer requests than this."""


class Window:
    """The number of requests in flight. It widens until replies slow down, which means that
    the requests are queueing, at the provider or in this process."""

    def __init__(self) -> None:
        self._size = float(FIRST_WINDOW)
        self._step = 1.0  # Added for each quick reply, so 1 doubles the window in a round.
        self._usual = math.inf  # The latency when nothing queues.
        self._latest = 0.0
        self._latencies: list[float] = []
        self._halved_at = -math.inf

    @property
    def size(self) -> int:
        return int(self._size)

    def answered(self, latency: float, in_flight: int) -> None:
        self._latencies.append(latency)
        quick = 1.5 * (self._usual if self._latest else self._latencies[0]) + JITTER
        if max(latency, self._latest) < quick and 2 * in_flight > self._size:
            self._size = min(self._size + self._step, WIDEST_WINDOW)
        if len(self._latencies) >= in_flight + FIRST_WINDOW:
            self._end_round()

    def timed_out(self, sent_at: float, now: float) -> None:
        if sent_at >= self._halved_at:
            self._size, self._step, self._halved_at = max(1, self._size / 2), 0.25, now

    def _end_round(self) -> None:
        # Whole rounds are compared, because one reply's latency depends mostly on its length.
        self._latest, self._latencies = median(self._latencies), []
        self._usual = min(self._usual, self._latest)
        if self._latest < 2.5 * self._usual + JITTER:
            return
        if self._size <= FIRST_WINDOW:
            self._usual = self._latest  # Narrowing did not help: the provider itself got slower.
        else:
            self._size, self._step = max(FIRST_WINDOW, 0.75 * self._size), 0.25


class Rate:
    """Requests a second, under a limit that the provider states only by refusing.

    At each refusal the provider's allowance is used up, so what it accepted between two
    refusals measures the limit, whether it keeps a token bucket or counts in windows. Sending
    resumes just below that and creeps up, ever faster, in case the limit has risen.
    """

    def __init__(self) -> None:
        self.per_second = math.inf
        self.held_until = 0.0
        self._next_at = 0.0
        self._sent: list[float] = []
        self._refused: list[float] = []  # When each was sent.
        self._wave = False  # Refusals have come since the last request went out.
        self._slowed_at = -math.inf
        self._quiet = 0  # Requests since the last refusal.
        self._in_a_row = 0  # Waves with nothing accepted between them.
        self._stretch_from: float | None = None
        self._long_hold = False
        self._lows = 0  # Measurements in a row under half of the best.
        self._testing = False
        self._best = 0.0  # The highest limit measured since the rate last settled, or 0.

    @property
    def is_low(self) -> bool:
        """The provider's limit is what holds this process back, so more would not help."""
        return self._wave or (self.per_second < ONE_PROCESS and self._quiet < UNHINDERED)

    def expect_more(self) -> None:
        """Others have stopped sending, so look for the limit as quickly as at first."""
        self._best = 0.0

    def delay(self, now: float) -> float:
        """Seconds until the next request may go."""
        return max(0.0, self._next_at - now, self.held_until - now)

    def hold(self, until: float) -> None:
        self.held_until = max(self.held_until, until)

    def send(self, now: float) -> None:
        if self._wave:
            self._slow_down(now)
            self._wave, self._quiet, self._slowed_at = False, 0, now
        elif self.per_second < 2 * self._accepted(now - 1, now) + 2:
            self.per_second *= 1 + self._growth()
        self._quiet += 1
        self._next_at = max(self._next_at, now - JITTER, self.held_until) + 1 / self.per_second
        self._sent.append(now)
        if self._sent[0] < now - 600:
            for times in (self._sent, self._refused):
                del times[: bisect_left(times, now - 300)]

    def refused(self, sent_at: float, now: float, retry_after: float | None) -> None:
        # Retry-After counts whole seconds, so 1 only means "not now": the refused request waits
        # for it, and the rest slow down. Anything longer stops them all.
        if retry_after and retry_after > 1:
            self._long_hold = True
            self.hold(now + retry_after)
        if not self._wave and sent_at >= self._slowed_at:
            between = self._accepted(self._refused[-1] if self._refused else 0, sent_at) - 1
            self._in_a_row = 0 if between > 0 else min(self._in_a_row + 1, 12)
            self._wave = True
            # A short wait lets the rest of the wave come in, and a longer one outlasts a window.
            longest = LONGEST_GUESSED_HOLD if retry_after is None else 1
            guess = min(JITTER / 2 * 2**self._in_a_row, longest)
            self._long_hold |= guess > 2
            self.hold(now + guess)
        insort(self._refused, sent_at)

    def _accepted(self, after: float, until: float) -> int:
        sent, refused = (
            bisect_right(times, until) - bisect_right(times, after)
            for times in (self._sent, self._refused)
        )
        return sent - refused

    def _growth(self) -> float:
        if not self._best:
            return min(0.1, 1 / self.per_second)
        # A probe ends in a refusal, so it must be rare in requests as well as in seconds.
        span = max(60, 2 * self.per_second)
        return (0.04 + 0.12 * min(self._quiet / span, 2.5) ** 3) / span

    def _slow_down(self, now: float) -> None:
        start, end = self._stretch_from, self._refused[-1]
        if start is None:
            self.per_second = max(FIRST_WINDOW, 0.8 * self._accepted(end - 1, end))
        elif self._accepted(start, end) >= STRETCH:
            self._adopt(self._measure(start, end))
        else:
            self.per_second *= 1 if self._testing or self._in_a_row else 0.93
            return
        self._stretch_from, self._long_hold = now if self._testing else end, False

    def _measure(self, start: float, end: float) -> float:
        limit = self._accepted(start, end) / (end - start)
        if self._long_hold:
            # Such a limit is counted over as much as a minute, and less of it proves nothing.
            span = min(65, end - self._sent[0])
            return max(limit, self._accepted(end - span, end) / span)
        if self._quiet > (QUIET if self._best else STRETCH) and not self._testing:
            # The average of a long stretch lags behind a rate that was rising.
            span = max(1, 10 / self.per_second)
            return max(limit, 0.9 * self._accepted(end - span, end) / span)
        return limit

    def _adopt(self, limit: float) -> None:
        # Refused again and again far below a rate that was accepted: either the limit has
        # fallen, or these refusals have nothing to do with the rate, and slowing down would
        # never end. Sending faster tells which, and goes on for as long as more gets through.
        if self._testing:
            self._testing, self._best = limit > 1.2 * self._best, limit
        elif self._quiet > QUIET or self._long_hold:
            self._best = limit
        self._best = max(self._best, limit)
        self._lows = self._lows + 1 if limit < self._best / 2 else 0
        self._testing |= self._lows > 2
        self.per_second = 3 * self._best if self._testing else max(0.97 * limit, self._best / 2)

"""Workers pacing themselves against a provider, in simulated time."""

import heapq
import itertools
import math
import random
from collections import deque
from dataclasses import dataclass, field

from extractor.pacing import Rate, Window

CPU_PER_CALL = 0.003

# A limiter is called with a request's time. It gives 0 to accept it, or the seconds to wait.


def bucket(rate, burst):
    tokens, last = burst, 0.0

    def wait(now):
        nonlocal tokens, last
        tokens, last = min(burst, tokens + (now - last) * rate), now
        if tokens < 1:
            return (1 - tokens) / rate
        tokens -= 1
        return 0

    return wait


def fixed_window(rate, seconds):
    counts = {}

    def wait(now):
        window = now // seconds
        counts[window] = counts.get(window, 0) + 1
        return 0 if counts[window] <= rate * seconds else (window + 1) * seconds - now

    return wait


def sliding_window(rate, seconds):
    accepted = deque()

    def wait(now):
        while accepted and accepted[0] <= now - seconds:
            accepted.popleft()
        if len(accepted) >= rate * seconds:
            return accepted[0] + seconds - now
        accepted.append(now)
        return 0

    return wait


@dataclass
class Worker:
    window: Window = field(default_factory=Window)
    rate: Rate = field(default_factory=Rate)
    in_flight: int = 0
    asleep: bool = False
    busy_until: float = 0.0


@dataclass
class Simulation:
    limiter: object = lambda now: 0
    workers: int = 1
    latency: float = 0.2
    slots: int = 10_000
    retry_after: bool = True

    def run(self, seconds):
        self.accepted, self.refused, self.latencies = [], [], []
        self._random, self._order = random.Random(0), itertools.count()
        self._events, self._free_at = [], [0.0] * self.slots
        for index in range(self.workers):
            self._at(0.137 * index, self._send, Worker())
        while (event := heapq.heappop(self._events))[0] < seconds:
            now, _, action, arguments = event
            action(now, *arguments)
        return self

    @property
    def refused_share(self):
        return len(self.refused) / (len(self.accepted) + len(self.refused))

    def _at(self, time, action, *arguments):
        heapq.heappush(self._events, (time, next(self._order), action, arguments))

    def _wake(self, now, worker):
        worker.asleep = False
        self._send(now, worker)

    def _send(self, now, worker):
        while worker.in_flight < worker.window.size and not worker.asleep:
            if (delay := max(worker.rate.delay(now), worker.busy_until - now)) > 0:
                worker.asleep = True
                self._at(now + delay + 0.001, self._wake, worker)
            else:
                worker.in_flight += 1
                worker.busy_until = now + CPU_PER_CALL
                worker.rate.send(now)
                self._at(now + self._random.uniform(0.005, 0.01), self._arrive, worker, now)

    def _arrive(self, now, worker, sent):
        if wait := self.limiter(now):
            self.refused.append(now)
            retry_after = math.ceil(wait) if self.retry_after else None
            self._at(now + 0.02, self._refuse, worker, sent, retry_after)
        else:
            self.accepted.append(now)
            done = max(now, self._free_at[0]) + self.latency * self._random.uniform(0.6, 1.4)
            heapq.heapreplace(self._free_at, done)
            self._at(done, self._answer, worker, sent)

    def _refuse(self, now, worker, sent, retry_after):
        worker.rate.refused(sent, now, retry_after)
        worker.in_flight -= 1
        self._send(now, worker)

    def _answer(self, now, worker, sent):
        self.latencies.append(now - sent)
        worker.window.answered(now - sent, worker.in_flight)
        worker.in_flight -= 1
        self._send(now, worker)

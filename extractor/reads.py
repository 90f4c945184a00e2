"""The reads that a process has under way for one batch. Nothing here touches the store."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic

from extractor.allowance import Allowance, Ticket
from extractor.backlog import Backlog
from extractor.lane import Lane
from extractor.reading import Call, Cause, Failure, PauseError, Reader, Reading, Request, Status
from extractor.watch import Watch
from featurestore.answers import Answer
from featurestore.queue.leases import Item
from featurestore.queue.results import CRASHED, CallRecord, Fault, Results

TURNS = 3
"""How often a text is taken up before the provider's passing faults count as its failure."""

# Reads that wait in the lane. So few that another batch's request is never far from the front.
_QUEUED = 2


class _StoppedError(Exception):
    """This process has stopped sending, so what is left of a read goes back to the queue."""


class Reads:
    def __init__(
        self,
        reader: Reader,
        lane: Lane,
        allowance: Allowance,
        watch: Watch,
        wake: Callable[[], None],
    ) -> None:
        self.reader, self.lane, self.allowance, self.watch = reader, lane, allowance, watch
        self.backlog = Backlog(reader.pack)
        self.results = Results()
        self.calls_in_flight = 0
        self.may_start = False
        self.may_send = True
        self._wake = wake
        self._tasks: set[asyncio.Task[None]] = set()
        self._queued: set[_Gate] = set()

    @property
    def idle(self) -> bool:
        return not self._tasks

    def start_more(self) -> None:
        # Those beyond the window are backing off, so a failing provider meets few texts.
        most = 2 * self.lane.window.size + _QUEUED
        while self.may_start and len(self._queued) < _QUEUED and len(self._tasks) < most:
            if self.watch.pause or monotonic() < self.watch.rest_until:
                break
            if not (items := self.backlog.next_pack()):
                break
            self._start(items)

    async def cancel(self) -> None:
        self.may_start = False
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def saw_call(self, call: Call) -> None:
        self.calls_in_flight -= 1
        self.watch.saw_call(call, monotonic())
        if call.status is Status.RATE_LIMITED:
            self._wake()  # The other processes should hear of it soon.

    def dequeue(self, gate: "_Gate") -> None:
        self._queued.discard(gate)
        self.start_more()
        if self.may_start and self.backlog.runs_low:
            self._wake()

    def _start(self, items: list[Item]) -> None:
        gate = _Gate(self, items)
        self._queued.add(gate)
        task = asyncio.create_task(self._read(items, gate))
        self._tasks.add(task)
        task.add_done_callback(lambda _: self._ended(task, gate))

    def _ended(self, task: asyncio.Task[None], gate: "_Gate") -> None:
        self._tasks.discard(task)
        self.dequeue(gate)
        if self.idle or self.watch.pause:
            self._wake()

    async def _read(self, items: list[Item], gate: "_Gate") -> None:
        unread = dict(enumerate(items))
        try:
            async for index, result in self.reader.read([item.text for item in items], gate):
                self._keep(unread.pop(index), result)
        except PauseError as pause:
            self.watch.pause = pause
            self.may_send = False
        except _StoppedError:
            self.backlog.put_back(unread.values())
        except Exception as error:
            # Only its type is kept: a library's message may hold a key.
            detail = f"Reading it raised {type(error).__name__}."
            if len(items) == 1:
                self.results.failures[items[0].id] = Fault(CRASHED, detail)
            else:
                for item in unread.values():
                    await self._read([item], _Gate(self, [item]))

    def _keep(self, item: Item, result: Reading | Failure) -> None:
        self.watch.saw_result(result, item.turn == 0, monotonic())
        if isinstance(result, Reading):
            answer = Answer(item.key, result.values, result.is_crash, result.seen)
            self.results.answers[item.id] = answer
        elif result.cause is Cause.UNAVAILABLE and item.turn + 1 < TURNS:
            self.results.put_back.append(item.id)
        else:
            self.results.failures[item.id] = Fault(result.cause, result.detail, result.reply)


@dataclass(eq=False)
class _Gate:
    """One read's way out."""

    reads: Reads
    items: list[Item]

    async def admit(self, request: Request) -> "_Permit":
        reads = self.reads
        permit = _Permit(self, Ticket(request), await reads.lane.enter())
        try:
            reads.dequeue(self)
            await reads.allowance.wait_for(permit.ticket)
            await reads.lane.wait_out_hold()
            if not reads.may_send:
                raise _StoppedError
        except BaseException:
            permit.hand_back(None)
            raise
        reads.lane.depart()
        reads.calls_in_flight += 1
        return permit


@dataclass(slots=True)
class _Permit:
    gate: _Gate
    ticket: Ticket
    entered_at: float

    def settle(self, call: Call) -> None:
        reads = self.gate.reads
        self.hand_back(call)
        reads.saw_call(call)
        items = (self.gate.items[index] for index in self.ticket.request.indexes)
        reads.results.calls.append(
            CallRecord(
                call.status,
                {item.id: item.key for item in items},
                call.input_tokens,
                call.output_tokens,
                call.cost,
                call.latency,
                call.settings,
                call.reply,
            )
        )

    def hand_back(self, call: Call | None) -> None:
        self.gate.reads.lane.leave(self.entered_at, call)
        self.gate.reads.allowance.hand_back(self.ticket, call)

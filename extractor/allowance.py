"""A batch's `--max-cost`, `--rpm` and `--tpm`, for which each request needs the store's leave."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic

from extractor.lane import Lane
from extractor.reading import Call, Request, Status
from featurestore.queue import Transaction, allowances
from featurestore.queue.batches import Limits, pause_batch
from featurestore.queue.leases import Lease
from featurestore.wording import dollars


@dataclass(eq=False)
class Ticket:
    request: Request
    delay: asyncio.Future[float] = field(default_factory=asyncio.Future)


class Allowance:
    """Requests wait here, and are granted together in the runner's next transaction."""

    def __init__(self, lease: Lease, lane: Lane, limits: Limits, wake: Callable[[], None]) -> None:
        self._lease, self._lane, self._limits, self._wake = lease, lane, limits, wake
        self._waiting: dict[Ticket, None] = {}
        self._granted: set[Ticket] = set()
        self._overrun = 0

    async def wait_for(self, ticket: Ticket) -> None:
        if self._limits.max_cost is not None or self._limits.rpm or self._limits.tpm:
            self._waiting[ticket] = None
            self._wake()
            await asyncio.sleep(await ticket.delay)

    def hand_back(self, ticket: Ticket, call: Call | None) -> None:
        self._waiting.pop(ticket, None)
        self._granted.discard(ticket)
        if call and call.status is Status.OK:
            self._overrun += call.input_tokens + call.output_tokens - ticket.request.tokens

    def decide(self, db: Transaction, limits: Limits) -> dict[Ticket, float]:
        """Call it once finished calls are saved, and pass the result to `grant` after commit."""
        self._limits = limits
        rate, provider = self._lane.rate, self._lane.provider
        held = rate.held_until - monotonic()
        # A shorter hold is over before any other process would hear of it.
        if heard := allowances.share_hold(db, provider, held if held > 1 else 0):
            rate.hold(monotonic() + heard)
        tickets = [ticket for ticket in self._waiting if not ticket.delay.done()]
        if limits.max_cost is not None and tickets:
            tickets = self._affordable(db, tickets, limits.max_cost)
        delays = [0.0] * len(tickets)
        if tickets and (limits.rpm or limits.tpm):
            tokens = [ticket.request.tokens for ticket in tickets]
            delays = allowances.book(db, provider, limits, tokens, self._overrun)
            self._overrun = 0
        decided = dict(zip(tickets, delays, strict=False))
        if limits.max_cost is not None:
            allowances.reserve(db, self._lease, sum(map(_worst, [*self._granted, *decided])))
        return decided

    def grant(self, decided: dict[Ticket, float]) -> None:
        for ticket, delay in decided.items():
            del self._waiting[ticket]
            self._granted.add(ticket)
            ticket.delay.set_result(delay)

    def _affordable(self, db: Transaction, tickets: list[Ticket], budget: float) -> list[Ticket]:
        purse = allowances.look_in_purse(db, self._lease, budget, self._limits.purse)
        left, affordable = purse.left - sum(map(_worst, self._granted)), []
        for ticket in tickets:
            if _worst(ticket) <= left:
                left -= _worst(ticket)
                affordable.append(ticket)
        if not (affordable or self._granted or purse.shared):
            pause_batch(
                db,
                self._lease.batch_id,
                f"Another call could cost {dollars(min(map(_worst, tickets)))} and so pass "
                f"--max-cost {dollars(budget)}. To go on, give a higher total: "
                f"`roadrisk retry {self._lease.batch_id} --max-cost DOLLARS`.",
            )
        return affordable


def _worst(ticket: Ticket) -> float:
    return ticket.request.worst_cost or 0.0

"""Budgets, rate limits and Retry-After, as they hold across processes."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, func, select, update

from featurestore.dialect import backend, epoch, insert_new
from featurestore.queue.batches import Batch, Limits
from featurestore.queue.leases import Lease
from featurestore.queue.tables import batches, leases, limits

BOOKING_SECONDS = 0.6
"""How far ahead a request may be given its time. A stopped process wastes no more than this."""

# A little over a minute, because requests do not reach a provider as evenly as they leave.
_MINUTE = 60.6


@dataclass(frozen=True)
class Purse:
    """What is left of a budget for one process's calls."""

    left: float
    shared: bool
    """Other processes have calls in flight, and will probably leave more than they reserved."""


def lock_purse(db: Connection, batch: Batch) -> None:
    """Nobody else can reserve from its budget until the transaction ends. Take it first."""
    if batch.limits.max_cost is not None:
        backend(db).lock(db, f"purse {batch.limits.purse or batch.id}")


def look_in_purse(db: Connection, lease: Lease, max_cost: float, purse: str | None) -> Purse:
    sharing = batches.c.purse == purse if purse else batches.c.id == lease.batch_id
    spent = select(func.sum(batches.c.spent)).where(sharing)
    reserved = select(func.coalesce(func.sum(leases.c.reserved), 0)).where(
        leases.c.batch_id.in_(select(batches.c.id).where(sharing)), leases.c.id != lease.id
    )
    # One statement, because a dead process's reserve can turn into spending at any moment.
    gone, held = db.execute(select(spent.scalar_subquery(), reserved.scalar_subquery())).one()
    return Purse(max_cost - gone - held, shared=held > 0)


def reserve(db: Connection, lease: Lease, dollars: float) -> None:
    """Set the worst case of all the lease's calls in flight."""
    db.execute(update(leases).where(leases.c.id == lease.id).values(reserved=dollars))


def share_hold(db: Connection, provider: str, seconds: float) -> float:
    """Tell the others that nothing may be sent for so long, and hear for how long they know."""
    its_row = limits.c.provider == provider
    known = db.scalar(select(limits.c.held_until - epoch()).where(its_row))
    if known is None:
        db.execute(insert_new(db, limits).values(provider=provider))
    if seconds > max(known or 0, 0) + 0.1:
        db.execute(update(limits).where(its_row).values(held_until=epoch() + seconds))
    return max(known or 0, 0)


def book(
    db: Connection, provider: str, pace: Limits, tokens: Sequence[int], overrun: int
) -> list[float]:
    """Seconds until each of these requests may go, for as many of them as may go soon.

    They are spaced evenly, which keeps within a limit however the provider counts its minute.
    `overrun` is how many more tokens earlier requests took than they had booked.
    """
    its_row = limits.c.provider == provider
    row = db.execute(select(limits).where(its_row).with_for_update()).one()
    now: float = db.execute(select(epoch())).scalar_one()
    per_request = _MINUTE / pace.rpm if pace.rpm else 0
    requests_at = row.requests_at
    tokens_at = row.tokens_at + (overrun * _MINUTE / pace.tpm if pace.tpm else 0)
    delays = []
    for count in tokens:
        # A minute holds one more request than it holds gaps, so room is left for that one.
        gap = _MINUTE * count / max(pace.tpm - count, count) if pace.tpm else 0
        at = max(now, row.held_until, requests_at + per_request, tokens_at + gap)
        if at > now + BOOKING_SECONDS:
            break
        requests_at = tokens_at = at
        delays.append(at - now)
    db.execute(update(limits).where(its_row).values(requests_at=requests_at, tokens_at=tokens_at))
    return delays

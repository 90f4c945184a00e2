"""Saving what came of the work: answers, failures and the calls that they took."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from featurestore.answers import Answer, save_answers
from featurestore.dialect.lists import among_ids
from featurestore.queue.batches import Batch, change_batch
from featurestore.queue.tables import batch_work, batches, calls, work
from featurestore.tables import now

CRASHED = "crashed"


@dataclass(frozen=True, slots=True)
class Fault:
    cause: str
    detail: str
    reply: str | None = None


@dataclass(frozen=True, slots=True)
class CallRecord:
    status: str
    texts: Mapping[int, str] = field(default_factory=dict)
    """The key of each text that it held, by the id of its work."""

    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    latency: float | None = None
    settings: Mapping[str, Any] | None = None
    reply: str | None = None


@dataclass
class Results:
    """What is waiting to be saved, by the id of its work."""

    answers: dict[int, Answer] = field(default_factory=dict)
    failures: dict[int, Fault] = field(default_factory=dict)
    put_back: list[int] = field(default_factory=list)
    calls: list[CallRecord] = field(default_factory=list)

    def ids(self) -> set[int]:
        return {*self.answers, *self.failures, *self.put_back}


def save_results(db: Connection, batch: Batch, results: Results) -> None:
    ids = results.ids().union(*(call.texts for call in results.calls))
    if not ids:
        return
    # Work that is gone was answered elsewhere or erased, and nothing about it may be stored.
    locked = select(work.c.id).where(among_ids(db, work.c.id, ids)).order_by(work.c.id)
    there = set(db.scalars(locked.with_for_update()).all())
    if answered := there & results.answers.keys():
        save_answers(db, batch.extractor_id, (results.answers[id] for id in answered))
        db.execute(delete(work).where(among_ids(db, work.c.id, answered)))
        db.execute(delete(batch_work).where(among_ids(db, batch_work.c.work_id, answered)))
    save_failures(db, results.failures)
    if results.put_back:
        db.execute(
            update(work).where(among_ids(db, work.c.id, results.put_back)).values(lease_id=None)
        )
        members = update(batch_work).where(among_ids(db, batch_work.c.work_id, results.put_back))
        db.execute(members.values(turn=batch_work.c.turn + 1))
    made = [c if there.issuperset(c.texts) else replace(c, reply=None) for c in results.calls]
    save_calls(db, batch.id, made)
    if no_crash := sum(not results.answers[id].is_crash for id in answered):
        change_batch(db, batch.id, no_crash=batches.c.no_crash + no_crash)


def save_failures(db: Connection, failures: Mapping[int, Fault]) -> None:
    alike = defaultdict(list)  # A student may decline thousands in the same words.
    for id, fault in failures.items():
        alike[fault].append(id)
    for fault, ids in alike.items():
        words = {"detail": _storable(fault.detail), "reply": _storable(fault.reply)}
        failed = update(work).where(among_ids(db, work.c.id, ids))
        db.execute(failed.values(cause=fault.cause, lease_id=None, failed_at=now(), **words))
        members = update(batch_work).where(among_ids(db, batch_work.c.work_id, ids))
        db.execute(members.values(cause=fault.cause))


def save_calls(db: Connection, batch_id: int, made: Sequence[CallRecord]) -> None:
    if not made:
        return
    shared = {"batch_id": batch_id, "recorded_at": now()}
    rows = [
        {
            **shared,
            "status": call.status,
            "texts": len(call.texts),
            "input_tokens": call.input_tokens,
            "output_tokens": call.output_tokens,
            "cost": call.cost,
            "latency": call.latency,
            "settings": call.settings and dict(call.settings),
            "text_keys": None if call.reply is None else " ".join(call.texts.values()),
            "reply": _storable(call.reply),
        }
        for call in made
    ]
    db.execute(insert(calls), rows)
    good = [call for call in made if call.status == "ok"]
    added = {
        "calls": len(made),
        "failed_calls": len(made) - len(good),
        "input_tokens": sum(call.input_tokens for call in made),
        "output_tokens": sum(call.output_tokens for call in made),
        "seconds": sum(call.latency or 0 for call in good),
        "spent": sum(call.cost or 0 for call in made),
    }
    totals = {name: batches.c[name] + amount for name, amount in added.items()}
    change_batch(db, batch_id, **totals)


def _storable(text: str | None) -> str | None:
    """Postgres refuses NUL, and both stores refuse half a surrogate pair."""
    return text and text.replace("\0", "\\0").encode(errors="backslashreplace").decode()

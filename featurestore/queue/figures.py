"""How batches and extractors are doing."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Table, func, select

from featurestore.dialect import epoch
from featurestore.queue.batches import Limits, State, get_batch
from featurestore.queue.selection import EXAMPLES
from featurestore.queue.tables import PENDING, batch_work, batches, leases, work
from featurestore.queue.views import EXTRACTOR_NAME
from featurestore.queue.workers import count_workers
from featurestore.store import Store
from featurestore.tables import answers, datasets, extractors
from featurestore.wording import counted, dollars

DECLINED = "declined"


@dataclass(frozen=True)
class Usage:
    calls: int
    failed_calls: int
    input_tokens: int
    output_tokens: int
    seconds: float
    """The latencies of the calls that succeeded, added up."""

    spent: float
    """Dollars. Calls to a model without a price add nothing."""

    @property
    def latency(self) -> float | None:
        good = self.calls - self.failed_calls
        return self.seconds / good if good else None


@dataclass(frozen=True)
class BatchStatus:
    """Its texts are `reused + total`, and `total` is `answered + pending + failed + dropped`."""

    id: int
    dataset: str | None
    extractor: str
    state: str
    """A `State`, or for one that should be running: `waiting` for a worker to take it, or
    `stopped` if the command that ran it has ended."""

    on_workers: bool
    created_at: datetime
    reused: int
    total: int
    answered: int
    pending: int
    failed: int
    dropped: int
    no_crash: int
    """Answers that say that their text describes no crash."""

    blank: int
    withheld: int
    """Reports left unread because masking does not cover their language."""

    failures: dict[str, int]
    usage: Usage
    limits: Limits
    pause: str | None
    warning: str | None
    workers: int
    """How many are listening, for any batch."""

    @property
    def finished(self) -> bool:
        return self.state in (State.DONE, State.PAUSED, State.CANCELLED)

    @property
    def undone(self) -> bool:
        """Declining or withholding some texts is by design. Reading none of them is not."""
        declined = self.failures.get(DECLINED, 0)
        none_read = (declined or self.withheld) and not (self.answered or self.reused)
        return bool(self.pending or self.dropped or self.failed > declined or none_read)

    def summary(self) -> str:
        counts = {"answered": self.answered, "answered before": self.reused}
        counts |= {"found to describe no crash": self.no_crash, "pending": self.pending}
        counts |= {"cancelled": self.dropped, "blank": self.blank, "withheld": self.withheld}
        parts = [f"{n:,} {what}" for what, n in counts.items() if n or what == "answered"]
        if self.failures:
            causes = ", ".join(f"{cause} {n:,}" for cause, n in self.failures.items())
            parts.append(f"{self.failed:,} without an answer ({causes})")
        cost = dollars(self.usage.spent) if self.limits.price else "an unknown cost"
        calls = f" {counted(self.usage.calls, 'call')}, for {cost}." if self.usage.calls else ""
        head = f"Batch {self.id} ({self.extractor}) is {self.state}: {', '.join(parts)}.{calls}"
        return "\n".join(filter(None, [head, self.pause, self.next_step()]))

    def next_step(self) -> str | None:
        retry = f"`roadrisk retry {self.id}`"
        if self.state == "waiting" and not self.workers:
            return "No worker is listening. Start one with `roadrisk worker`."
        if self.state == "stopped":
            return f"Repeat its command, or resume it with {retry}."
        if self.state == State.DONE and self.failed > self.failures.get(DECLINED, 0):
            return f"`roadrisk status {self.id}` shows why, and {retry} asks for those again."
        return None


@dataclass(frozen=True)
class ExtractorFigures:
    """Over all of a version's batches."""

    extractor_id: int
    extractor: str
    answers: int
    pending: int
    failures: dict[str, int]
    usage: Usage
    priced: bool


def batch_status(store: Store, batch_id: int) -> BatchStatus:
    with store.read() as db:
        get_batch(db, batch_id)
        row = db.execute(_BATCHES.where(batches.c.id == batch_id)).one()
        return _status(db, row, count_workers(db))


def list_batches(store: Store, latest: int = 20) -> list[BatchStatus]:
    """The latest batches and any older ones that the workers have yet to finish, newest first."""
    recent = select(batches.c.id).order_by(batches.c.id.desc()).limit(latest).correlate(None)
    unfinished = batches.c.on_workers & batches.c.state.in_([State.RUNNING, State.PAUSED])
    query = _BATCHES.where(batches.c.id.in_(recent) | unfinished).order_by(batches.c.id.desc())
    with store.read() as db:
        listening = count_workers(db)
        return [_status(db, row, listening) for row in db.execute(query).all()]


def failure_examples(store: Store, batch: BatchStatus) -> dict[str, str]:
    """What went wrong with one text of each cause."""
    details = select(work.c.detail).join_from(batch_work, work, work.c.id == batch_work.c.work_id)
    details = details.where(batch_work.c.batch_id == batch.id).limit(1)
    with store.read() as db:
        return {
            cause: db.scalar(details.where(batch_work.c.cause == cause)) or ""
            for cause in batch.failures
        }


def unanswered_examples(store: Store, batch_id: int) -> list[str]:
    texts = select(work.c.text).join_from(batch_work, work, work.c.id == batch_work.c.work_id)
    with store.read() as db:
        return list(db.scalars(texts.where(batch_work.c.batch_id == batch_id).limit(EXAMPLES)))


def total_spent(store: Store) -> float:
    with store.read() as db:
        return db.scalar(select(func.sum(batches.c.spent))) or 0.0


def extractor_figures(store: Store, extractor_id: int | None = None) -> list[ExtractorFigures]:
    query = select(extractors.c.id, EXTRACTOR_NAME).order_by(extractors.c.id)
    if extractor_id is not None:
        query = query.where(extractors.c.id == extractor_id)
    with store.read() as db:
        return [_figures(db, *row) for row in db.execute(query).all()]


_ACTIVE = select(leases).where(leases.c.batch_id == batches.c.id, leases.c.until > epoch())
_BATCHES = select(
    batches, datasets.c.name.label("dataset"), _ACTIVE.exists().label("active")
).outerjoin_from(batches, datasets)
_USAGE = [each.name for each in fields(Usage)]


def _status(db: Connection, row: Row[*tuple[Any, ...]], workers: int) -> BatchStatus:
    failures = _count_causes(db, batch_work, batch_work.c.batch_id == row.id)
    pending, state = failures.pop(PENDING, 0), row.state
    failed = sum(failures.values())
    if state != State.CANCELLED and not pending:
        state = State.DONE  # Another batch may have done its work.
    elif state == State.RUNNING and not row.active:
        state = "waiting" if row.on_workers else "stopped"
    return BatchStatus(
        id=row.id,
        dataset=row.dataset,
        extractor=row.extractor,
        state=str(state),
        on_workers=row.on_workers,
        created_at=row.created_at,
        reused=row.reused,
        total=row.total,
        answered=row.total - pending - failed - row.dropped,
        pending=pending,
        failed=failed,
        dropped=row.dropped,
        no_crash=row.no_crash,
        blank=row.blank,
        withheld=row.withheld,
        failures=failures,
        usage=Usage(*(getattr(row, name) for name in _USAGE)),
        limits=Limits(**row.limits),
        pause=row.pause if state == State.PAUSED else None,
        warning=row.warning,
        workers=workers,
    )


def _figures(db: Connection, extractor_id: int, name: str) -> ExtractorFigures:
    failures = _count_causes(db, work, work.c.extractor_id == extractor_id)
    sums = select(*(func.sum(batches.c[name]) for name in _USAGE))
    *counts, seconds, spent = db.execute(sums.where(batches.c.extractor_id == extractor_id)).one()
    calls, failed, tokens_in, tokens_out = (int(count or 0) for count in counts)
    usage = Usage(calls, failed, tokens_in, tokens_out, seconds or 0.0, spent or 0.0)
    stored = select(func.count()).where(answers.c.extractor_id == extractor_id)
    paid_for = select(batches.c.limits).where(
        batches.c.extractor_id == extractor_id, batches.c.calls > batches.c.failed_calls
    )
    return ExtractorFigures(
        extractor_id,
        name,
        answers=db.execute(stored).scalar_one(),
        pending=failures.pop(PENDING, 0),
        failures=failures,
        usage=usage,
        priced=all(limits["price"] for limits in db.scalars(paid_for).all()),
    )


def _count_causes(db: Connection, table: Table, which: ColumnElement[bool]) -> dict[str, int]:
    counts = select(table.c.cause, func.count()).where(which).group_by(table.c.cause)
    return dict(sorted(db.execute(counts).all(), key=lambda row: -row[1]))

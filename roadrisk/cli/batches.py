"""`status`, `retry` and `cancel`."""

from dataclasses import astuple, fields
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from featurestore.wording import counted, dollars, time_taken
from roadrisk.cli.command import Output, command, given
from roadrisk.cli.extract import LimitFlags, Wait

if TYPE_CHECKING:
    from roadrisk.batches import BatchReport, Overview

_BATCH = Argument(metavar="BATCH", help="A batch's id.")


@command
def status(batch: Annotated[int | None, _BATCH] = None) -> Output:
    """Show batches, failures and spending, and what the store holds."""
    from roadrisk import batches

    if batch is None:
        overview = batches.status()
        return Output(overview, _overview(overview))
    report = batches.status(batch)
    return Output(report, _report(report))


@command
def retry(batch: Annotated[int, _BATCH], limits: LimitFlags, wait: Wait = False) -> Output:
    """Resume a paused or stopped batch, and ask again for its failures."""
    from roadrisk import batches

    after = batches.retry(batch, wait=wait, **given(limits))
    return Output(after, after.summary(), after.finished and after.undone)


@command
def cancel(batch: Annotated[int, _BATCH]) -> Output:
    """Stop a batch. The answers that it has stay."""
    from roadrisk import batches

    after = batches.cancel(batch)
    return Output(after, after.summary())


def _report(report: "BatchReport") -> str:
    from roadrisk.cli.display import table

    parts, usage = [report.summary(), report.warning], report.usage
    if usage.latency is not None:
        parts.append(
            f"{counted(usage.failed_calls, 'call')} failed. Those that succeeded took "
            f"{time_taken(usage.latency)} on average, with {usage.input_tokens:,} tokens in and "
            f"{usage.output_tokens:,} out."
        )
    if report.failures:
        rows = ((cause, n, report.examples[cause][:200]) for cause, n in report.failures.items())
        parts.append("\n" + table(["cause", "texts", "example"], rows))
    return "\n".join(filter(None, parts))


def _brief(value: object) -> object:
    return f"{value:%Y-%m-%d %H:%M} UTC" if isinstance(value, datetime) else value


def _overview(overview: "Overview") -> str:
    from roadrisk.cli.display import table

    workers = f"Workers listening: {overview.workers}. " if "://" in overview.store else ""
    parts = [f"Store: {overview.store}\n{workers}Spent in all: {dollars(overview.spent)}."]
    for title in ("datasets", "extractors", "snapshots", "models"):
        entries: list[Any] = getattr(overview, title)
        if entries:
            header = [title[:-1], *(field.name for field in fields(entries[0])[1:])]
            parts.append(table(header, ([*map(_brief, astuple(each))] for each in entries)))
    if overview.batches:
        header = ["batch", "dataset", "extractor", "state", "answered", "pending", "failed"]
        rows = (
            [
                *(b.id, b.dataset, b.extractor, b.state, b.answered, b.pending),
                ", ".join(f"{cause} {count}" for cause, count in b.failures.items()) or 0,
                b.usage.calls,
                dollars(b.usage.spent) if b.limits.price else None,
            ]
            for b in overview.batches
        )
        parts.append(table([*header, "calls", "spent"], rows))
    parts += [
        f"Batch {batch.id}: {note}"
        for batch in overview.batches
        if not batch.finished or batch.pause
        for note in filter(None, [batch.pause, batch.warning, batch.next_step()])
    ]
    return "\n\n".join(parts)

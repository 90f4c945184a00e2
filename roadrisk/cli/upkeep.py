"""`migrate` and `erase`."""

from typing import Annotated

from typer import Option

from featurestore.wording import counted
from roadrisk.cli.command import Output, command


@command
def migrate() -> Output:
    """Create the store, or upgrade it to this release's format."""
    from roadrisk import upkeep

    done = upkeep.migrate()
    change = "was already at" if done.before == done.after else "is now at"
    return Output(done, f"{done.store} {change} format {done.after}.")


@command
def erase(
    dataset: str,
    id: Annotated[list[str] | None, Option(help="An incident to erase. Repeatable.")] = None,
    all: Annotated[bool, Option("--all", help="Erase every incident of the dataset.")] = False,
) -> Output:
    """Remove incidents from the whole store, for good. Later loads skip them."""
    from roadrisk import upkeep

    done = upkeep.erase(dataset, id or (), all=all)
    lines = [
        f"Erased {counted(done.incidents, 'incident')}: {counted(done.reports, 'report')}, "
        f"{counted(done.answers, 'answer')}."
    ]
    if done.snapshots:
        lines.append(f"Snapshots rewritten without them: {', '.join(done.snapshots)}.")
    if done.models:
        lines.append(
            f"Models that learned from them: {', '.join(done.models)}. Their stored reports are "
            "gone; run `roadrisk rebuild MODEL` to refit each without them."
        )
    if not done.purged:
        lines.append(
            "Another connection is still reading, so the deleted rows remain in the database's "
            "files. Close it, and run this command again."
        )
    return Output(done, "\n".join(lines), undone=not done.purged)

"""`predict` and `evaluate`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from featurestore.wording import counted
from roadrisk.cli.command import Output, command, given
from roadrisk.cli.extract import LimitFlags
from roadrisk.cli.loading import FileFlags
from roadrisk.cli.results import scored_text
from roadrisk.cli.training import Out

log = logging.getLogger(__name__)


@command
def predict(
    model: str,
    reading: FileFlags,
    limits: LimitFlags,
    source: Annotated[
        str | None, Argument(metavar="[DATASET|FILE]", help="A file adds no incidents.")
    ] = None,
    text: Annotated[str | None, Option(help="One narrative to score.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="A .csv or .parquet file.")] = None,
) -> Output:
    """Score incidents with a stored model, and give the main reasons for each."""
    from roadrisk import predicting
    from roadrisk.cli.display import table

    rows = predicting.predict(model, source, text=text, out=out, **given(reading), **given(limits))
    if unread := int(rows["unread"].sum()) if "unread" in rows else 0:
        log.info("Scored %s without an answer from the reader.", counted(unread, "narrative"))
    if out:
        facts = {"rows": len(rows), "unread": unread, "out": out}
        return Output(
            facts, f"Wrote {counted(len(rows), 'prediction')} to {out}.", undone=unread > 0
        )
    shown = table(list(rows), rows.round(3).itertuples(index=False))
    return Output(rows, shown, undone=unread > 0)


@command
def evaluate(
    model: str,
    dataset: str,
    limits: LimitFlags,
    start: Annotated[
        str | None, Option("--from", metavar="DATE", help="Only incidents from then on.")
    ] = None,
    out: Out = None,
) -> Output:
    """Check a stored model against outcomes that it did not learn from."""
    from roadrisk import evaluating

    scored = evaluating.evaluate(model, dataset, start=start, out=out, **given(limits))
    return Output(scored.summary(), scored_text(scored))

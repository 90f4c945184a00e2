"""`roadrisk mask`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from featurestore.wording import counted
from roadrisk.cli.command import Output, command


@command
def mask(
    file: Annotated[Path, Argument(help="Any file that `load` reads.")],
    text: Annotated[str, Option(metavar="COLUMN", help="The narrative's column.")],
    out: Annotated[Path, Option(help="Where to write the result, as .csv or .parquet.")],
    mask: Annotated[
        list[str] | None,
        Option(metavar="PATTERN", help="A regular expression to remove as well. Repeatable."),
    ] = None,
    any_language: Annotated[
        bool,
        Option("--any-language", help="Keep text in languages whose outcomes masking cannot find."),
    ] = False,
    sheet: Annotated[str | None, Option(help="The sheet of a workbook.")] = None,
) -> Output:
    """Write a file's narratives as a model would read them. Nothing is stored or sent."""
    from roadrisk.masking import write_masked

    tally = write_masked(file, text, out, mask or (), any_language, sheet)
    summary = (
        f"Wrote {counted(tally.rows, 'row')} to {out}: {tally.stated_outcome:,} stated an outcome, "
        f"{tally.empty:,} with no text left, {tally.withheld:,} withheld."
    )
    if tally.withheld:
        summary += (
            "\nWithheld text is not English or Chinese. --any-language keeps it, outcomes and all."
        )
    return Output(asdict(tally) | {"out": str(out)}, summary)

"""`roadrisk mask`."""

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
    from roadrisk import masking

    rows = masking.mask(
        file, text, out=out, mask=mask or (), any_language=any_language, sheet=sheet
    )
    stated, withheld = int(rows["stated_outcome"].sum()), int(rows["withheld"].sum())
    empty = int(rows["masked"].isna().sum()) - withheld
    summary = (
        f"Wrote {counted(len(rows), 'row')} to {out}: {stated:,} stated an outcome, "
        f"{empty:,} with no text left, {withheld:,} withheld."
    )
    if withheld:
        summary += (
            "\nWithheld text is not English or Chinese. --any-language keeps it, outcomes and all."
        )
    facts = {"rows": len(rows), "stated_outcome": stated, "empty": empty, "withheld": withheld}
    return Output(facts | {"out": str(out)}, summary)

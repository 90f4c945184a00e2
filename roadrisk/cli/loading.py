"""`roadrisk load`, and the options that say how to read a file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from roadrisk.cli.command import Output, command, given

_ONE, _MANY = "COLUMN", "COLUMN,..."


@dataclass(frozen=True)
class FileFlags:
    day_first: Annotated[
        bool | None, Option("--day-first/--month-first", help="How to read 01/02/2024.")
    ] = None
    decimal_comma: Annotated[
        bool | None, Option("--decimal-comma/--decimal-point", help="How to read 1,234.")
    ] = None
    sheet: Annotated[str | None, Option(metavar="NAME", help="The workbook's sheet.")] = None
    roles_file: Annotated[
        Path | None, Option("--roles", metavar="FILE", help="A YAML file of load's options.")
    ] = None


@dataclass(frozen=True)
class RoleFlags(FileFlags):
    """The keywords of `roadrisk.load`."""

    id: Annotated[str | None, Option(metavar=_MANY, help="What identifies an incident.")] = None
    text: Annotated[str | None, Option(metavar=_ONE, help="The narrative.")] = None
    time: Annotated[
        str | None, Option(metavar=_MANY, help="When it happened, whole or in parts.")
    ] = None
    reported: Annotated[
        str | None, Option(metavar=_ONE, help="When the row's report became known.")
    ] = None
    revision: Annotated[str | None, Option(metavar=_ONE, help="The report's version number.")] = (
        None
    )
    group: Annotated[
        str | None, Option(metavar=_ONE, help="Rows that share this never straddle a split.")
    ] = None
    label: Annotated[str | None, Option(metavar=_ONE, help="The severity.")] = None
    classes: Annotated[
        str | None, Option(metavar="LOW,...,HIGH", help="The labels, from the least severe up.")
    ] = None
    merge: Annotated[
        list[str] | None,
        Option(metavar="VALUE=CLASS", help="Count a label as one of the classes. Repeatable."),
    ] = None
    unlabelled: Annotated[
        str | None, Option(metavar="VALUE,...", help="Labels that mean unknown.")
    ] = None
    duration: Annotated[
        str | None, Option(metavar=_ONE, help="How long the incident lasted, in minutes.")
    ] = None
    end: Annotated[
        str | None, Option(metavar=_MANY, help="When it ended, in place of --duration.")
    ] = None
    lat: Annotated[str | None, Option(metavar=_ONE, help="The latitude.")] = None
    lon: Annotated[str | None, Option(metavar=_ONE, help="The longitude.")] = None
    features: Annotated[
        str | None, Option(metavar=_MANY, help="The only columns that models may use.")
    ] = None
    ignore: Annotated[
        str | None, Option(metavar=_MANY, help="Columns to store, but keep from models.")
    ] = None
    categories: Annotated[
        str | None, Option(metavar=_MANY, help="Columns whose numbers are codes.")
    ] = None
    missing: Annotated[
        str | None,
        Option(metavar="[COLUMN=]VALUE,...", help="Codes that mean unknown, such as -1."),
    ] = None
    timezone: Annotated[
        str | None, Option(metavar="ZONE", help="The local zone, such as Europe/London.")
    ] = None
    each_row: Annotated[
        bool | None, Option("--each-row", help="With no id, make each distinct row an incident.")
    ] = None
    mask: Annotated[
        list[str] | None,
        Option(metavar="PATTERN", help="Also remove this from narratives. Repeatable."),
    ] = None
    any_language: Annotated[
        bool | None,
        Option(
            "--any-language/--covered-languages",
            help="Whether models may read narratives in languages that masking does not cover.",
        ),
    ] = None
    changes: Annotated[
        str | None,
        Option(metavar="update|correction", help="Is a changed row news, or a mended error?"),
    ] = None


@command
def load(
    file: Annotated[Path, Argument(help="CSV, TSV, xlsx, JSON Lines or Parquet, packed or not.")],
    dataset: Annotated[str, Option(metavar="NAME", help="The dataset to create or add to.")],
    roles: RoleFlags,
) -> Output:
    """Load a file of crashes. The dataset remembers the options, so later files need none."""
    from roadrisk import loading

    loaded = loading.load(file, dataset, **given(roles))
    return Output(loaded, loaded.summary(), undone=loaded.rejected > 0)

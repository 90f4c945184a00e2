"""`sql`, `join` and `snapshot`."""

import csv
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from featurestore.wording import counted
from roadrisk.cli.command import Output, command

Extractor = Annotated[str | None, Option(metavar="NAME", help="Add this extractor's answers.")]
Horizon = Annotated[
    str | None,
    Option(
        metavar="SPAN",
        help="Use the latest report within this long of the incident (30m, 6h, 14d, or all), "
        "and not the first.",
    ),
]


@command
def sql(
    query: Annotated[str, Argument(help="One SELECT over the views.")],
    format: Literal["table", "csv", "json"] = "table",
    json: Annotated[bool, Option("--json", help="The same as --format json.")] = False,
) -> None:
    """Query the store, read-only."""
    from featurestore.querying import plain_value, run_query
    from featurestore.store import connect
    from roadrisk.cli.display import printable, table

    with run_query(connect(), query) as (names, found):
        rows = (list(map(plain_value, row)) for row in found)
        if json or format == "json":
            _write_json(names, rows)
        elif format == "csv":
            _write_csv(names, rows)
        else:
            print(printable(table(names, rows)))


def _write_json(names: list[str], rows: Iterable[Sequence[object]]) -> None:
    from featurestore.names import unused
    from roadrisk.cli.display import to_json

    keys: list[str] = []
    for name in names:
        keys.append(unused(name, keys))
    opening = "["
    for row in rows:
        sys.stdout.write(opening + to_json(dict(zip(keys, row, strict=True))))
        opening = ",\n"
    print("[]" if opening == "[" else "]")


def _write_csv(names: list[str], rows: Iterable[Sequence[object]]) -> None:
    from featurestore.spreadsheets import inert

    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(inert, names))
    writer.writerows(map(inert, row) for row in rows)


@command
def snapshot(
    dataset: str,
    name: Annotated[str, Option(metavar="S", help="What to call it.")],
    extractor: Extractor = None,
    horizon: Horizon = None,
    as_of: Annotated[
        str | None, Option(metavar="TIME", help="Use nothing that became known after this.")
    ] = None,
    out: Annotated[Path | None, Option(help="Also write it to a .csv or .parquet file.")] = None,
) -> Output:
    """Freeze a point-in-time training table."""
    from roadrisk import snapshots

    taken = snapshots.snapshot(
        dataset, name, extractor=extractor, horizon=horizon, as_of=as_of, out=out
    )
    return Output(taken, snapshots.describe_snapshot(taken) + (f"\nWrote {out}." if out else ""))


@command
def join(
    dataset: str,
    file: Annotated[Path, Argument(help="Your own rows, each with an incident and a time.")],
    out: Annotated[Path, Option(help="A .csv or .parquet file.")],
    id: Annotated[str, Option(metavar="COLUMN")] = "incident_id",
    time: Annotated[str, Option(metavar="COLUMN", help="In ISO 8601.")] = "time",
    extractor: Extractor = None,
    text: Annotated[bool, Option("--text", help="Add the masked narrative.")] = False,
) -> Output:
    """Add to each row of a file the features that were known at its time."""
    from featurestore.export import check_destination, write_table
    from roadrisk import querying

    check_destination(out)
    rows = querying.join(dataset, file, id=id, time=time, extractor=extractor, text=text)
    write_table(rows, out)
    unknown = int(rows["report_count"].isna().sum())
    told = f"Wrote {counted(len(rows), 'row')} to {out}, {unknown:,} with no report known yet."
    return Output({"rows": len(rows), "unknown": unknown, "out": out}, told)

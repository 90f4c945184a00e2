"""Opens anything that holds a table. The format is told from the content, never the name."""

import contextlib
import csv
import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError

from featurestore.errors import RoadriskError
from featurestore.intake.delimited import open_delimited
from featurestore.intake.frames import open_frame, open_parquet, open_record
from featurestore.intake.json_records import open_json_array, open_json_lines
from featurestore.intake.layout import with_header
from featurestore.intake.source import Batch, Source
from featurestore.intake.unpacking import Scratch, as_utf8, first_bytes, unpacked
from featurestore.intake.workbook import open_workbook

Readable = str | os.PathLike[str] | pd.DataFrame | Mapping[str, object]
"""A file's path, a DataFrame or one record."""

_DAMAGE = (
    CalamineError,
    EOFError,
    NotImplementedError,
    OSError,
    UnicodeError,
    csv.Error,
    pa.ArrowException,
    zipfile.BadZipFile,
    zlib.error,
)
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def open_source(
    table: Readable, sheet: str | None = None, usual_sheet: str | None = None
) -> Source:
    name = os.fspath(table) if isinstance(table, str | os.PathLike) else "the data"
    scratch = Scratch()
    with _damage_explained(name):
        if isinstance(table, pd.DataFrame):
            source = open_frame(table)
        elif isinstance(table, Mapping):
            source = open_record(table)
        elif isinstance(table, str | os.PathLike):
            source = _open_file(Path(table).expanduser(), scratch, sheet, usual_sheet)
        else:
            raise RoadriskError(f"Give a path or a pandas DataFrame, not a {type(table).__name__}.")

    def batches() -> Iterator[Batch]:
        with _damage_explained(name):
            yield from source.batches()

    return replace(source, batches=batches, scratch=scratch)


def read_table(table: Readable, sheet: str | None = None) -> pd.DataFrame:
    """Every row, in order, as strings that are missing where blank."""
    source = open_source(table, sheet)
    schema = pa.schema((name, pa.string()) for name in source.columns)
    parts = []
    for batch in source.batches():
        source.refuse_broken(batch)
        parts.append(pa.record_batch(batch.cells, schema))
    frame: pd.DataFrame = pa.Table.from_batches(parts, schema).to_pandas()
    return frame


def _open_file(given: Path, scratch: Scratch, sheet: str | None, usual_sheet: str | None) -> Source:
    name = given.name
    if not given.exists():
        raise RoadriskError(f"There is no file {given}. Check the path.")
    if given.is_dir():
        raise RoadriskError(f"{given} is a folder. Give one file at a time.")
    path = unpacked(given, name, scratch)
    start = first_bytes(path)
    if start.startswith(b"PAR1"):
        return open_parquet(path, name)
    if start.startswith(_WORKBOOK):
        return with_header(open_workbook(path, name, sheet, usual_sheet))
    path = as_utf8(path, name, scratch)
    lines = first_bytes(path).decode("utf-8-sig", "ignore").splitlines()
    opening = "".join("".join(x.split()) for x in lines if not x.startswith(("//", "```")))
    if opening.startswith('{"'):
        return open_json_lines(path, name, scratch)
    if opening.startswith(("[{", "[]")):
        return open_json_array(path, name, scratch)
    return with_header(open_delimited(path, name, scratch))


@contextlib.contextmanager
def _damage_explained(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise RoadriskError(
            f"Cannot read {name}: {str(error).rstrip('.')}. Check that it is whole and readable, "
            "or save it again as CSV, xlsx, JSON Lines or Parquet."
        ) from None

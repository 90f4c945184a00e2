"""Tables as files that other programs open."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

import orjson
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

from featurestore.errors import RoadriskError
from featurestore.spreadsheets import FORMULA, NUMBER

if TYPE_CHECKING:
    import pandas as pd


def check_destination(path: str | Path) -> Path:
    """For callers to fail before their work, and not after it."""
    path = Path(path)
    if path.suffix.lower() not in (".csv", ".parquet") or path.is_dir():
        raise RoadriskError(f"Cannot write {path}. Name a file that ends in .csv or .parquet.")
    return path


def write_table(frame: "pd.DataFrame", path: str | Path) -> None:
    write_pieces([pa.Table.from_pandas(frame, preserve_index=False)], path)


def write_pieces(pieces: Iterable[pa.Table], path: str | Path) -> None:
    """Write one or more tables with the same columns as one CSV or Parquet file."""
    path, pieces = check_destination(path), iter(pieces)
    with _whole_or_not_at_all(path) as file:
        if path.suffix.lower() == ".csv":
            file.write(b"\xef\xbb\xbf")  # Excel reads UTF-8 only after this mark.
            pieces = map(_for_spreadsheets, pieces)
        first = next(pieces)
        writer = csv.CSVWriter if path.suffix.lower() == ".csv" else parquet.ParquetWriter
        with writer(file, first.schema) as out:
            out.write_table(first)
            for piece in pieces:
                out.write_table(piece)


def flattened(table: pa.Table) -> pa.Table:
    """With lists as JSON text."""
    return pa.table(
        [_as_json(column) if pa.types.is_list(column.type) else column for column in table.columns],
        table.column_names,
    )


@contextmanager
def _whole_or_not_at_all(path: Path) -> Iterator[IO[bytes]]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        partial = Path(folder, path.name)
        with partial.open("wb") as file:
            yield file
        partial.replace(path)


def _as_json(lists: pa.ChunkedArray) -> pa.Array:
    # Decoded at once, since each of orjson's results holds kilobytes however short it is.
    values = [None if each is None else orjson.dumps(each).decode() for each in lists.to_pylist()]
    return pa.array(values, pa.string())


def _for_spreadsheets(table: pa.Table) -> pa.Table:
    names = _inert(pa.array(table.column_names, pa.string())).to_pylist()
    return pa.table(list(map(_inert, flattened(table).columns)), names)


def _inert(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type) or pa.types.is_large_string(column.type):
        column = column.cast(pa.string())
    if not pa.types.is_string(column.type):
        return column
    runs = pc.and_not(
        pc.match_substring_regex(column, FORMULA), pc.match_substring_regex(column, NUMBER)
    )
    return pc.if_else(runs, pc.binary_join_element_wise("'", column, ""), column)

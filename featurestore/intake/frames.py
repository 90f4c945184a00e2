"""Tables that come typed: Parquet files, DataFrames and single records."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from featurestore.errors import RoadriskError
from featurestore.intake import limits
from featurestore.intake.cells import cell_text, from_arrow, from_values
from featurestore.intake.layout import name_columns
from featurestore.intake.source import Batch, Source


def open_record(record: Mapping[Any, object]) -> Source:
    names = tuple(name_columns(list(map(str, record))).values())
    row = pa.array(map(cell_text, record.values()), pa.string())
    batch = Batch(np.ones(1, np.int64), {column: row[n : n + 1] for n, column in enumerate(names)})
    return Source("the record", names, lambda: iter([batch]), is_record=True)


def open_frame(frame: pd.DataFrame) -> Source:
    if any(name is not None and name not in frame for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    names = tuple(name_columns(list(map(str, frame.columns))).values())
    columns = [column for _, column in frame.items()]
    dates = [
        pd.api.types.is_datetime64_dtype(column) and _all_midnight(pa.array(column))
        for column in columns
    ]

    def batches() -> Iterator[Batch]:
        for start in range(0, len(frame), limits.BATCH_ROWS):
            end = min(start + limits.BATCH_ROWS, len(frame))
            cells = {
                name: _from_series(column.iloc[start:end], is_date)
                for name, column, is_date in zip(names, columns, dates, strict=True)
            }
            yield Batch(np.arange(start, end) + 1, cells)

    return Source("the DataFrame", names, batches)


def _from_series(column: "pd.Series[Any]", is_date: bool) -> pa.Array:
    if column.dtype.kind in "biufM" or isinstance(column.dtype, pd.StringDtype):
        values = pa.array(column)
        is_chunked = isinstance(values, pa.ChunkedArray)
        return _from_column(values.combine_chunks() if is_chunked else values, is_date)
    return from_values(column.tolist())


def open_parquet(path: Path, name: str) -> Source:
    def read(columns: list[str] | None = None) -> Iterator[pa.RecordBatch]:
        with pa.parquet.ParquetFile(path, buffer_size=limits.MEGABYTE, pre_buffer=False) as file:
            yield from file.iter_batches(limits.BATCH_ROWS, columns=columns, use_threads=False)

    if (rows := pa.parquet.read_metadata(path).num_rows) > limits.PARQUET_ROWS:
        raise RoadriskError(
            f"{name} has {rows:,} rows, and the limit is {limits.PARQUET_ROWS:,}. Split it."
        )
    # pandas saves an unnamed index under such a name.
    fields = [f for f in pa.parquet.read_schema(path) if not f.name.startswith("__index_level_")]
    names = tuple(name_columns([field.name for field in fields]).values())
    dates = [
        pa.types.is_timestamp(field.type)
        and field.type.tz is None
        and all(_all_midnight(block[0]) for block in read([field.name]))
        for field in fields
    ]

    def batches() -> Iterator[Batch]:
        line = 1
        for block in read([field.name for field in fields]):
            cells = dict(zip(names, map(_from_column, block.columns, dates), strict=True))
            yield Batch(np.arange(line, line + len(block)), cells)
            line += len(block)

    return Source(name, names, batches)


def _from_column(values: pa.Array, is_date: bool) -> pa.Array:
    return from_arrow(values.cast(pa.date32()) if is_date else values)


def _all_midnight(values: pa.Array) -> bool:
    """Whether timestamps are really dates, for which pandas has no type of their own."""
    return bool(pc.floor_temporal(values, unit="day").equals(values))

"""Query results and stored JSON as Arrow columns."""

from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json
from sqlalchemy import Boolean, Double, Integer

from featurestore.dialect import Time
from featurestore.dialect.backend import Query

TIME = pa.timestamp("us", "UTC")

_TYPES = ((Time, TIME), (Boolean, pa.bool_()), (Integer, pa.int64()), (Double, pa.float64()))


def schema_of(query: Query) -> pa.Schema:
    return pa.schema(
        (name, next((to for sql, to in _TYPES if isinstance(column.type, sql)), pa.string()))
        for name, column in query.selected_columns.items()
    )


def from_rows(rows: Sequence[Sequence[Any]], schema: pa.Schema) -> pa.Table:
    """Takes SQLite's forms too: times as text, and flags as numbers."""
    if not rows:
        return schema.empty_table()
    columns = []
    for values, field in zip(zip(*rows, strict=True), schema, strict=True):
        column = pa.array(values)
        if field.type == TIME and column.type == pa.string():
            column = column.cast(pa.timestamp("us"))
        columns.append(column.cast(field.type))
    return pa.table(columns, schema=schema)


def without_zones(table: pa.Table) -> pa.Table:
    """With times as bare UTC, which Arrow writes as text thirty times as fast."""
    bare = (f.with_type(pa.timestamp("us")) if f.type == TIME else f for f in table.schema)
    return table.cast(pa.schema(bare))


def unpack(documents: pa.ChunkedArray, types: Mapping[str, pa.DataType]) -> pa.Table:
    """A column for each wanted key of some JSON objects. A missing object gives nulls."""
    schema = pa.schema(types.items())
    if not len(documents) or not types:
        return schema.empty_table()
    filled = documents.fill_null("{}").combine_chunks()
    lines = pc.binary_join(pa.ListArray.from_arrays([0, len(filled)], filled), "\n")[0].as_buffer()
    return pyarrow.json.read_json(
        pa.BufferReader(lines),
        pyarrow.json.ReadOptions(block_size=lines.size + 1, use_threads=False),
        pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore"),
    )

"""Stored reports and answers as typed columns, in the layout that models use."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from featurestore.arrow import unpack
from featurestore.datasets import Dataset
from featurestore.fields import CLOCK_FIELDS, Field, Kind
from featurestore.intake import NUMBER
from featurestore.names import unused

RESERVED = (
    *("report_id", "incident_id", "text", "group", "occurred_at", "known_at", "answered", "seen"),
    *("answered_by", "is_crash", "label", "label_known_at", "duration", "duration_known_at"),
    *CLOCK_FIELDS,
)

_LIST = pa.list_(pa.string())
_STORED = {Kind.SCORE: pa.float64(), Kind.FLAG: pa.bool_(), Kind.CHOICES: _LIST, Kind.QUOTES: _LIST}


def column_type(field: Field) -> pa.DataType:
    if field.kind in (Kind.NUMBER, Kind.SCORE, Kind.FLAG):
        return pa.float64()
    return _STORED.get(field.kind, pa.string())


def answer_columns(
    documents: pa.ChunkedArray, fields: Sequence[Field]
) -> dict[str, pa.ChunkedArray]:
    stored = unpack(documents, {f.name: _STORED.get(f.kind, pa.string()) for f in fields})
    return {field.name: stored[field.name].cast(column_type(field)) for field in fields}


def with_answers(pieces: Iterable[pa.Table], fields: Sequence[Field]) -> pa.Table:
    """A query's pieces as one table, with these fields in place of the JSON in `answer`."""

    def unpacked(piece: pa.Table) -> pa.Table:
        columns = dict(zip(piece.column_names, piece.columns, strict=True))
        answers = answer_columns(columns.pop("answer"), fields)
        return pa.table(columns | answers)

    return pa.concat_tables(map(unpacked, pieces))


def field_columns(
    documents: pa.ChunkedArray, fields: dict[str, Field]
) -> dict[str, pa.ChunkedArray]:
    """`fields` is keyed as the documents are."""
    stored = unpack(documents, dict.fromkeys(fields, pa.string()))
    return {field.name: typed(stored[key], field) for key, field in fields.items()}


def typed(values: pa.ChunkedArray, field: Field) -> pa.ChunkedArray:
    """A column of numbers may hold a stray word, which counts as missing."""
    if field.kind is not Kind.NUMBER:
        return values
    # Looking for a character that no number has is five times quicker than matching each.
    if not pc.max(pc.binary_length(pc.ascii_ltrim(values, "-.0123456789"))).as_py():
        with suppress(pa.ArrowInvalid):
            return values.cast(pa.float64())
    return pc.if_else(pc.match_substring_regex(values, NUMBER), values, None).cast(pa.float64())


def input_fields(dataset: Dataset, answers: Iterable[Field] = ()) -> dict[str, Field]:
    """The dataset's model inputs by their stored keys, renamed where a frame has that name."""
    inputs = set(dataset.roles.inputs(dataset.fields))
    reserved = {*RESERVED, *(field.name for field in answers)}
    taken = reserved | {field.name for field in dataset.fields}
    return {
        key: Field(unused(f"{field.name}_column", taken), field.kind)
        if field.name in reserved
        else field
        for key, field in dataset.keyed_fields().items()
        if field in inputs
    }


def to_frame(table: pa.Table) -> pd.DataFrame:
    """Lists stay Python lists, where Arrow's own conversion would make arrays of them."""
    lists = [field.name for field in table.schema if pa.types.is_list(field.type)]
    frame: pd.DataFrame = table.drop_columns(lists).to_pandas(split_blocks=True, use_threads=False)
    for name in lists:
        values = pd.Series(table[name].to_pylist(), index=frame.index, dtype=object)
        frame.insert(table.column_names.index(name), name, values)
    return frame

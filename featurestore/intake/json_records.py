"""JSON Lines, or one JSON array of objects, from a UTF-8 file."""

import itertools
import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pydantic_core import from_json

from featurestore.errors import RoadriskError
from featurestore.intake import limits
from featurestore.intake.cells import from_values
from featurestore.intake.layout import name_columns
from featurestore.intake.source import Batch, Rejection, Source, check_width
from featurestore.intake.unpacking import Scratch

_BATCH_RECORDS = 10_000  # As Python objects, records take several times their size on disk.


def open_json_lines(path: Path, name: str, scratch: Scratch) -> Source:
    def records() -> Iterator[tuple[int, Any]]:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(iter(lambda: file.readline(limits.ROW_BYTES), ""), 1):
                if len(line) == limits.ROW_BYTES:
                    raise RoadriskError(
                        f"Line {number:,} of {name} is longer than the limit of "
                        f"{limits.ROW_BYTES // limits.MEGABYTE} MB. Write one record a line."
                    )
                if not line.isspace() and not line.startswith(("//", "```")):
                    yield number, _parse(line.rstrip())

    return _source(name, records(), "line", scratch)


def open_json_array(path: Path, name: str, scratch: Scratch) -> Source:
    if path.stat().st_size > limits.JSON_ARRAY_BYTES:
        raise RoadriskError(
            f"{name} is a JSON array of over {limits.JSON_ARRAY_BYTES // limits.MEGABYTE} MB. "
            "Save it as JSON Lines, one record a line."
        )
    items = _parse(path.read_text("utf-8-sig"))
    if isinstance(items, ValueError):
        raise RoadriskError(f"{name} is not valid JSON: {items}. Mend it, or export it again.")
    return _source(name, enumerate(items, 1), "record", scratch)


def _parse(text: str) -> Any:
    try:
        return from_json(text, cache_strings="keys")  # It takes the NaN that Python writes.
    except ValueError as error:
        return error


def _fault(record: object) -> str:
    cause = f": {str(record).replace('line 1 ', '')}" if isinstance(record, ValueError) else ""
    return f"is not a JSON object{cause}"


def _source(name: str, records: Iterator[tuple[int, Any]], unit: str, scratch: Scratch) -> Source:
    """The columns are known only after the last record, so the batches wait on disk."""
    keys: dict[str, None] = {}

    def pickled(block: dict[int, Any]) -> bytes:
        rows = {line: record for line, record in block.items() if isinstance(record, dict)}
        keys.update(dict.fromkeys(itertools.chain(*rows.values())))
        check_width(name, len(keys))
        cells = {key: from_values([record.get(key) for record in rows.values()]) for key in keys}
        broken = tuple(Rejection(n, _fault(block[n])) for n in block if n not in rows)
        return pickle.dumps((np.array(list(rows), np.int64), cells, broken))

    blocks = iter(lambda: dict(itertools.islice(records, _BATCH_RECORDS)), {})
    path = scratch.write("records", map(pickled, blocks))
    if not keys:
        raise RoadriskError(f"{name} holds no JSON records. Write one object a line.")
    names = dict(zip(keys, name_columns(list(keys)).values(), strict=True))

    def batches() -> Iterator[Batch]:
        with path.open("rb") as file:
            while file.peek(1):
                lines, cells, broken = pickle.load(file)
                blank = pa.nulls(len(lines), pa.string())
                yield Batch(lines, {names[key]: cells.get(key, blank) for key in keys}, broken)

    return Source(name, tuple(names.values()), batches, unit)

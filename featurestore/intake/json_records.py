"""JSON Lines, or one JSON array of objects, from a UTF-8 file."""

import itertools
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from featurestore.errors import RoadriskError
from featurestore.intake import limits
from featurestore.intake.cells import from_values
from featurestore.intake.layout import name_columns
from featurestore.intake.source import Batch, Rejection, Source, check_width

_Records = Callable[[], Iterator[tuple[int, Any]]]
_BATCH_RECORDS = 20_000  # As Python objects, records take several times their size on disk.


def open_json_lines(path: Path, name: str) -> Source:
    def records() -> Iterator[tuple[int, Any]]:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(iter(lambda: file.readline(limits.ROW_BYTES), ""), 1):
                if len(line) == limits.ROW_BYTES:
                    raise RoadriskError(
                        f"Line {number:,} of {name} is longer than the limit of "
                        f"{limits.ROW_BYTES // limits.MEGABYTE} MB. Write one record a line."
                    )
                if not line.isspace() and not line.startswith(("//", "```")):
                    yield number, _parse(line)

    return _source(name, records, "line")


def open_json_array(path: Path, name: str) -> Source:
    if path.stat().st_size > limits.JSON_ARRAY_BYTES:
        raise RoadriskError(
            f"{name} is a JSON array of over {limits.JSON_ARRAY_BYTES // limits.MEGABYTE} MB. "
            "Save it as JSON Lines, one record a line."
        )
    items = _parse(path.read_text("utf-8-sig"))
    if isinstance(items, Exception):
        raise RoadriskError(f"{name} is not valid JSON: {items}. Mend it, or export it again.")
    return _source(name, lambda: enumerate(items, 1), "record")


def _parse(text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        pass
    try:
        return json.loads(text)  # Python writes NaN and Infinity, which strict JSON lacks.
    except (ValueError, RecursionError) as error:
        return error


def _source(name: str, records: _Records, unit: str) -> Source:
    keys: dict[str, Any] = {}
    for _, record in records():
        if isinstance(record, dict):
            keys |= record
            check_width(name, len(keys))
    if not keys:
        raise RoadriskError(f"{name} holds no JSON records. Write one object a line.")
    names = dict(zip(keys, name_columns(list(keys)).values(), strict=True))

    def batches() -> Iterator[Batch]:
        remaining = records()
        while block := list(itertools.islice(remaining, _BATCH_RECORDS)):
            rows = {line: record for line, record in block if isinstance(record, dict)}
            cells = {
                name: from_values([record.get(key) for record in rows.values()])
                for key, name in names.items()
            }
            broken = (Rejection(n, "is not a JSON object") for n, _ in block if n not in rows)
            yield Batch(np.array(list(rows), np.int64), cells, tuple(broken))

    return Source(name, tuple(names.values()), batches, unit)

"""Results as text for a terminal, or as JSON."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

import orjson
from rich.cells import cell_len

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Replace the control characters with which a narrative could drive the terminal."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns. Nothing is cut or wrapped, so the output can be piped."""
    lines = [[_cell(value) for value in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(
        "  ".join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)
        ).rstrip()
        for line in lines
    )


def _cell(value: object) -> str:
    return "" if value is None else " ".join(str(value).split())


def to_json(facts: object) -> str:
    """Dataclasses, pydantic models, DataFrames (as records), paths and times."""
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    return orjson.dumps(facts, default=_plain, option=options).decode()


def _plain(value: Any) -> object:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if hasattr(value, "columns"):
        return value.astype(object).where(value.notna(), None).to_dict("records")
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "isoformat"):
        return value.isoformat()
    return float(value) if isinstance(value, Decimal) else str(value)

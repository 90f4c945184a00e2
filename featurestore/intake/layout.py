"""Finds the table among what people put around it: titles, units, totals and blank rows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featurestore.intake.cells import tidy
from featurestore.intake.source import Batch, Rejection
from featurestore.roles import column_key

SAMPLE_ROWS = 1_000

Row = Sequence[str | None]

_VALUE = re.compile(r"[-+]?\d[\d.,:/ TZ+-]*|.{150,}", re.DOTALL)
_UNIT = re.compile(
    r"[(\[]?([-%°$€£¥]|deg\w*|k?m|mi|ft|mph|kph|km/?h|m/s|kg|s|sec\w*|min\w*|h|hours?|分[鐘钟]|公里)[)\]]?",
    re.IGNORECASE,
)
_TOTAL = r"(?i)^((grand |sub)?totals?|sum|[合總总小][計计]):?$"


def find_header(rows: Sequence[Row]) -> int:
    """The position of the row that names the columns."""
    filled = [sum(cell is not None for cell in row) for row in rows]
    widest = max(filled)
    # Titles and group names fill few cells. A header may leave some unnamed, but not half.
    wide = [n for n in range(filled.index(widest) + 1) if 2 * filled[n] > widest]
    return max((n for n in wide if is_header(rows[n])), key=filled.__getitem__, default=wide[0])


def is_header(row: Row) -> bool:
    names = [cell for cell in row if cell]
    return not any(_VALUE.fullmatch(name) or (name.endswith(".") and " " in name) for name in names)


def name_columns(header: Row, below: Sequence[Row] = ()) -> dict[int, str]:
    """A distinct name for each position that has a heading or, in the rows `below`, a value."""
    used = {n for row in (header, *below) for n, cell in enumerate(row) if cell is not None}
    names: dict[int, str] = {}
    taken: set[str] = set()
    for position in sorted(used):
        heading = tidy(header[position] or "") if position < len(header) else None
        name = base = " ".join((heading or "").split()) or f"column {position + 1}"
        count = 1
        while column_key(name) in taken:
            count += 1
            name = f"{base} ({count})"
        taken.add(column_key(name))
        names[position] = name
    return names


def data_rows(batches: Iterable[Batch]) -> Iterator[Batch]:
    """The batches without blank rows, a row of units, totals or repeats of the header."""
    at_top = True
    for batch in batches:
        if len(batch.cells) > 1:
            batch = batch.without(batch.blank_rows())
        if len(batch.cells) > 1 and len(batch):
            batch, at_top = _without_layout(batch, at_top), False
        yield batch


def _without_layout(batch: Batch, at_top: bool) -> Batch:
    name, first = next(iter(batch.cells.items()))
    suspect = pc.or_(pc.match_substring_regex(first, _TOTAL), pc.equal(first, pa.scalar(name)))
    rows = {*pc.indices_nonzero(suspect).to_pylist(), *([0] if at_top else [])}
    causes = {row: cause for row in sorted(rows) if (cause := _layout_in(batch, row, at_top))}
    dropped = np.zeros(len(batch), bool)
    dropped[list(causes)] = True
    skipped = tuple(Rejection(int(batch.lines[row]), cause) for row, cause in causes.items())
    return replace(batch.without(dropped), skipped=skipped)


def _layout_in(batch: Batch, row: int, at_top: bool) -> str | None:
    cells = {name: cell for name, values in batch.cells.items() if (cell := values[row].as_py())}
    first, *rest = cells.values()
    if rest and all(column_key(cell) == column_key(name) for name, cell in cells.items()):
        return "repeats the header"
    if re.match(_TOTAL, first) and all(map(_VALUE.fullmatch, rest)):
        return "holds totals"
    if at_top and row == 0 and all(map(_UNIT.fullmatch, cells.values())):
        return "holds units"
    return None

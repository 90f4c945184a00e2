"""Finds the table among what people put around it: titles, units, totals and blank rows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featurestore.errors import RoadriskError
from featurestore.intake.cells import tidy
from featurestore.intake.source import Batch, Rejection, Source
from featurestore.roles import column_key

SAMPLE_ROWS = 1_000

Row = Sequence[str | None]

_VALUE = re.compile(r"[-+]?\d[\d.,:/ TZ+-]*|.{150,}", re.DOTALL)
_UNIT = re.compile(
    r"[(\[]?([-%°$€£¥]|deg\w*|k?m|mi|ft|mph|kph|km/?h|m/s|kg|s|sec\w*|min\w*|h|hours?|分[鐘钟]|公里)[)\]]?",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r" (\w{4,30}|V\d)\.$")
_TOTAL = re.compile(r"((grand )?totals?|sum|[合總总][計计]):?", re.IGNORECASE)


def find_header(rows: Sequence[Row]) -> int:
    """The position of the row that names the columns."""
    filled = [sum(cell is not None for cell in row) for row in rows]
    widest = max(filled)
    # Titles and group names fill few cells. A header may leave some unnamed, but not half.
    wide = [n for n in range(filled.index(widest) + 1) if 2 * filled[n] > widest]
    return max((n for n in wide if is_header(rows[n])), key=filled.__getitem__, default=wide[0])


def is_header(row: Row) -> bool:
    return not any(_is_data(cell) for cell in row if cell)


def with_header(source: Source) -> Source:
    """Refuses a table that has none, whose first row would be lost as the columns' names."""
    if 2 * sum(map(_is_data, source.columns)) > len(source.columns):
        raise RoadriskError(
            f"{source.name} starts with data ({source.columns[0][:40]}), not with the names of "
            "its columns. Add a header row."
        )
    return source


def _is_data(cell: str) -> bool:
    return bool(_VALUE.fullmatch(cell) or _SENTENCE_END.search(cell))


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
    repeats = pc.indices_nonzero(pc.equal(first, pa.scalar(name))).to_pylist()
    causes = {row: "repeats the header" for row in repeats if _is_header_again(batch, row)}
    if at_top and all(map(_UNIT.fullmatch, _filled(batch, 0).values())):
        causes[0] = "holds units"
    word, *figures = _filled(batch, len(batch) - 1).values()
    # Where other rows say Total too, it is a value, such as a degree of damage.
    is_total = _TOTAL.fullmatch(word) and pc.equal(first, word).true_count <= 1
    if is_total and all(map(_VALUE.fullmatch, figures)):
        causes[len(batch) - 1] = "holds totals"
    skipped = tuple(Rejection(int(batch.lines[row]), cause) for row, cause in causes.items())
    return replace(batch.without(np.isin(np.arange(len(batch)), list(causes))), skipped=skipped)


def _filled(batch: Batch, row: int) -> dict[str, str]:
    return {name: cell for name, values in batch.cells.items() if (cell := values[row].as_py())}


def _is_header_again(batch: Batch, row: int) -> bool:
    cells = _filled(batch, row)
    return len(cells) > 1 and all(column_key(cell) == column_key(n) for n, cell in cells.items())

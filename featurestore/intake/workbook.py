"""Excel workbooks."""

import itertools
import logging
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

import numpy as np
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from featurestore.errors import RoadriskError
from featurestore.intake import layout, limits
from featurestore.intake.cells import cell_text, from_values
from featurestore.intake.source import Batch, Source
from featurestore.roles import column_key

log = logging.getLogger(__name__)

_FILLED_CELL = re.compile(rb"""c\s[^>]*?r=["']([A-Z]+)(\d+)["'][^>/]*>""")
_BATCH_CELLS = 1_000_000


@dataclass(frozen=True)
class _Table:
    sheet: CalamineSheet
    header: int
    names: dict[int, str]
    timed: frozenset[int]
    """The columns in which a bare date is a time that happens to be midnight."""

    def batches(self) -> Iterator[Batch]:
        rows = itertools.islice(self.sheet.iter_rows(empty_as_none=True), self.header + 1, None)
        size = min(limits.BATCH_ROWS, _BATCH_CELLS // self.sheet.width)
        line = self.header + 2
        while block := list(itertools.islice(rows, size)):
            columns = list(zip(*block, strict=True))
            for n in self.timed:
                columns[n] = tuple(f"{v} 00:00:00" if type(v) is date else v for v in columns[n])
            cells = {name: from_values(columns[n]) for n, name in self.names.items()}
            yield Batch(np.arange(line, line + len(block)), cells)
            line += len(block)


def open_workbook(path: Path, name: str, sheet: str | None, usual_sheet: str | None) -> Source:
    """`sheet` must be there. `usual_sheet` is taken if it is."""
    if zipfile.is_zipfile(path):
        _check_extent(path, name)
    with path.open("rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
    titles = {column_key(title): title for title in workbook.sheet_names}
    if sheet and column_key(sheet) not in titles:
        raise RoadriskError(
            f"{name} has no sheet {sheet}. Pass --sheet with one of: {', '.join(titles.values())}."
        )
    chosen = titles.get(column_key(sheet or usual_sheet or ""))
    visible = [
        entry.name
        for entry in workbook.sheets_metadata
        if entry.typ == SheetTypeEnum.WorkSheet and entry.visible == SheetVisibleEnum.Visible
    ]
    sheets = (
        workbook.get_sheet_by_name(title, load_merged_cells=False)
        for title in ([chosen] if chosen else visible)
    )
    table = _main_table(list(filter(None, map(_find_table, sheets))), name)
    return Source(name, tuple(table.names.values()), lambda: layout.data_rows(table.batches()))


def _find_table(sheet: CalamineSheet) -> _Table | None:
    if sheet.start is None:
        return None
    sample = list(itertools.islice(sheet.iter_rows(), sheet.start[0] + layout.SAMPLE_ROWS))
    rows = [[cell_text(value) for value in row] for row in sample]
    if not any(map(any, rows)):
        return None
    top = layout.find_header(rows)
    # A cell holds midnight and a date alike. More of them than chance gives lack a time of day.
    types = [Counter(map(type, column)) for column in zip(*sample, strict=True)]
    timed = frozenset(n for n, seen in enumerate(types) if seen[datetime] > 20 * seen[date])
    return _Table(sheet, top, layout.name_columns(rows[top], rows[top + 1 :]), timed)


def _main_table(tables: list[_Table], name: str) -> _Table:
    """The largest, since the other sheets are as a rule notes and code lists."""
    if not tables:
        raise RoadriskError(f"{name} is empty. Export it again, or name a sheet with --sheet.")
    main = max(tables, key=lambda table: table.sheet.height * table.sheet.width)
    keys = set(map(column_key, main.names.values()))
    alike = [
        table.sheet.name
        for table in tables
        if 2 * len(keys.intersection(map(column_key, table.names.values()))) > len(keys)
    ]
    if len(alike) > 1:
        raise RoadriskError(
            f"The sheets {', '.join(alike)} of {name} have like columns. "
            "Pass --sheet to say which to read, and load each in turn if you want them all."
        )
    if len(tables) > 1:
        log.info(
            "Reading the sheet %s, the largest in %s. --sheet picks another.", main.sheet.name, name
        )
    return main


def _check_extent(path: Path, name: str) -> None:
    """calamine allocates the whole rectangle around a sheet's cells, and aborts if it cannot."""
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            columns, rows, rest = 0, 0, b""
            with archive.open(member) as part:
                while block := part.read(limits.MEGABYTE):
                    if cells := _FILLED_CELL.findall(rest + block):
                        letters, numbers = zip(*cells, strict=True)
                        columns = max(columns, *map(_column_number, set(letters)))
                        rows = max(rows, *map(int, set(numbers)))
                    rest = block[-200:]
                    if columns * rows > limits.WORKBOOK_CELLS:
                        raise RoadriskError(
                            f"A sheet of {name} spans {rows:,} rows and {columns:,} columns, and "
                            f"the limit is {limits.WORKBOOK_CELLS:,} cells. Clear any stray "
                            "cells, or save the table as CSV."
                        )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))

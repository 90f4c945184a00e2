"""Works out from a delimited file's first lines how it is written, and where its table starts."""

import csv
import io
import itertools
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from featurestore.errors import RoadriskError
from featurestore.intake import layout, limits
from featurestore.intake.source import check_width

NOT_A_ROW = re.compile(r"#\s|```|sep=.\s*$|[\s,;|\x1a]*$")
"""Comments, code fences, Excel's hint of the separator, and lines with nothing in them."""

_SEPARATORS = ",;\t|"
_ONE_COLUMN = "\x1f"
_SAMPLE_CHARACTERS = 500_000

csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.ROW_BYTES))


@dataclass(frozen=True)
class Dialect:
    separator: str
    width: int
    names: dict[int, str]
    header_lines: int
    header_bytes: int
    """Both count everything up to the end of the header."""
    padded_quotes: bool
    """A space comes between a separator and a quotation mark."""


def find_dialect(path: Path, name: str) -> Dialect:
    with path.open(encoding="utf-8", newline="") as file:
        text = file.read(_SAMPLE_CHARACTERS) + file.readline(limits.ROW_BYTES)
    lines = list(itertools.islice(io.StringIO(text, newline=""), layout.SAMPLE_ROWS))
    if any(len(line) >= limits.ROW_BYTES for line in lines):
        raise row_too_long(name)
    separator = _find_separator(lines[:200])
    if not (found := _split(lines, separator)):
        raise RoadriskError(f"{name} is empty. Export it again.")
    rows = list(found.values())
    check_width(name, len(rows[0]))
    # Rows are cut to size first, or a stray separator would make one the fullest.
    most = max(_usual_width(rows), len(rows[0]))
    top = layout.find_header([row[:most] for row in rows])
    header, below, end = rows[top], rows[top + 1 :], list(found)[top]
    width = _width(header, below)
    return Dialect(
        separator,
        width,
        layout.name_columns(header, [row for row in below if len(row) == width]),
        header_lines=end,
        header_bytes=len("".join(lines[:end]).encode()),
        padded_quotes=any(
            cell.startswith(' "') for row in csv.reader(lines, delimiter=separator) for cell in row
        ),
    )


def row_too_long(name: str) -> RoadriskError:
    return RoadriskError(
        f"A row of {name} is longer than the limit of {limits.ROW_BYTES // limits.MEGABYTE} MB. "
        "Shorten or remove it."
    )


def _split(lines: list[str], separator: str) -> dict[int, layout.Row]:
    """The rows that hold something, by the line on which each ends."""
    lines = [line.lstrip("\ufeff") for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows: dict[int, layout.Row] = {}
    start = 0
    for cells in reader:
        row = [cell.strip(" \t\r\n\0") or None for cell in cells]
        filled = len(row) - row.count(None)
        if filled > 1 or (filled and not NOT_A_ROW.match(lines[start])):
            rows[reader.line_num] = row
        start = reader.line_num
    return rows


def _find_separator(lines: list[str]) -> str:
    """The one that gives a header, and most rows, the same number of cells."""
    best, found = (0.0, 0), _ONE_COLUMN
    for separator in _SEPARATORS:
        rows = list(_split(lines, separator).values())
        if not (divided := [row for row in rows if len(row) > 1]):
            continue
        width = _usual_width(divided)
        score = sum(len(row) == width for row in rows) / len(rows), width
        # Under a lone heading, the commas may only be those in its sentences.
        body = rows[rows.index(divided[0]) :]
        titled = layout.is_header(divided[0]) and 1 < len(body) < 2 * len(divided)
        if (len(rows[0]) > 1 or titled) and score > best:
            best, found = score, separator
    return found


def _usual_width(rows: list[layout.Row]) -> int:
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width))


def _width(header: layout.Row, below: list[layout.Row]) -> int:
    """The header's, unless only it or only the rows end with a spare separator."""
    usual = _usual_width(below or [header])
    shared = min(usual, len(header))
    spare = not any(
        any(row[shared:]) for row in (header, *below) if len(row) in (usual, len(header))
    )
    return usual if spare else len(header)

"""CSV, TSV and their like, from a UTF-8 file."""

import csv
import io
import itertools
import re
from collections import Counter, deque
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from featurestore.errors import RoadriskError
from featurestore.intake import layout, limits
from featurestore.intake.cells import text_bytes, tidy, tidy_array
from featurestore.intake.source import Batch, Rejection, Source, check_width

_SEPARATORS = ",;\t|"
_ONE_COLUMN = "\x1f"
_SAMPLE_CHARACTERS = 500_000
_NOT_A_ROW = re.compile(r"\s*$|#\s|```|sep=.\s*$|\x1a|[,;\t|\s]+$")
_LINE_END = r"\r\n?|\n"

csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.ROW_BYTES))


def open_delimited(path: Path, name: str) -> Source:
    file = _DelimitedFile(path, name)
    return Source(
        name,
        tuple(file.names.values()),
        lambda: layout.data_rows(file.batches()),
        unit="line",
        semicolons=file.separator == ";",
    )


class _DelimitedFile:
    def __init__(self, path: Path, name: str) -> None:
        self.path, self.name = path, name
        lines = self._first_lines()
        self.separator = _find_separator(lines)
        rows, ends = _split(lines, self.separator)
        if not rows:
            raise RoadriskError(f"{name} is empty. Export it again.")
        check_width(name, len(rows[0]))
        top = layout.find_header(_regular(rows))
        header, below = rows[top], rows[top + 1 :]
        # Some programs end each row, but not the header, with a separator.
        usual = _usual_width(below) if below else len(header)
        spare = all(not any(row[len(header) :]) for row in below if len(row) == usual)
        named = max(n for n, cell in enumerate(header, 1) if cell)
        self.width = usual if spare and usual >= named else len(header)
        self.names = layout.name_columns(header, [row for row in below if len(row) == self.width])
        self.header_end = ends[top]
        self.offset = sum(len(line.encode()) for line in lines[: self.header_end])
        self.quotes_checked = False

    def _first_lines(self) -> list[str]:
        with self.path.open(encoding="utf-8", newline="") as file:
            text = file.read(_SAMPLE_CHARACTERS) + file.readline(limits.ROW_BYTES)
        lines = list(itertools.islice(io.StringIO(text, newline=""), layout.SAMPLE_ROWS))
        if max(map(len, lines), default=0) >= limits.ROW_BYTES:
            raise self._too_long()
        return lines

    def batches(self) -> Iterator[Batch]:
        ragged: deque[pa.csv.InvalidRow] = deque()
        line, rows_read = self.header_end + 1, 0
        for table in self._tables(ragged):
            columns = [column.combine_chunks() for column in table.columns]
            spans = self._line_spans(columns)
            misfits: list[pa.csv.InvalidRow] = []
            while ragged and ragged[0].number <= rows_read + len(spans) + len(misfits) + 1:
                misfits.append(ragged.popleft())
            at = np.array([row.number - rows_read - 1 for row in misfits], np.int64)
            lengths = [1 + len(re.findall(_LINE_END, row.text)) for row in misfits]
            spans = np.insert(spans, at - np.arange(len(at)), lengths)
            starts = line + np.cumsum(spans) - spans
            line, rows_read = line + int(spans.sum()), rows_read + len(spans)
            broken = tuple(
                Rejection(int(start), self._misfit(row, length))
                for start, row, length in zip(starts[at], misfits, lengths, strict=True)
                if not _NOT_A_ROW.match(row.text)
            )
            cells = {name: tidy_array(columns[n]) for n, name in self.names.items()}
            yield Batch(np.delete(starts, at), cells, broken)

    def _tables(self, ragged: "deque[pa.csv.InvalidRow]") -> Iterator[pa.Table]:
        """The rows that have the right number of cells. The others are put in `ragged`."""

        def set_aside(row: pa.csv.InvalidRow) -> str:
            ragged.append(row)
            return "skip"

        schema = pa.schema((str(n), pa.string()) for n in range(self.width))
        size = self.path.stat().st_size - self.offset
        blocks: list[pa.RecordBatch] = []
        try:
            for block in (
                size
                and pa.csv.open_csv(
                    pa.OSFile(bytes(self.path)).get_stream(self.offset, size),
                    # Only a single thread can say which row was set aside.
                    pa.csv.ReadOptions(
                        use_threads=False, block_size=limits.ROW_BYTES, column_names=schema.names
                    ),
                    pa.csv.ParseOptions(
                        delimiter=self.separator,
                        newlines_in_values=True,
                        ignore_empty_lines=False,
                        invalid_row_handler=set_aside,
                    ),
                    pa.csv.ConvertOptions(column_types=schema, check_utf8=False),
                )
            ) or ():
                blocks.append(block)
                table = pa.Table.from_batches(blocks)
                if len(table) >= limits.BATCH_ROWS or table.nbytes >= limits.BATCH_BYTES:
                    yield table
                    blocks = []
        except pa.ArrowInvalid as error:
            if "straddl" not in str(error):
                raise
            self._check_quotes()
            raise self._too_long() from None
        yield pa.Table.from_batches(blocks, schema)

    def _line_spans(self, columns: list[pa.Array]) -> NDArray[np.int64]:
        """How many lines each row takes: more than one where a quoted cell has line breaks."""
        spans = np.ones(len(columns[0]), np.int64)
        for values in columns:
            data = text_bytes(values)
            if b"\n" in data or b"\r" in data:
                breaks = pc.count_substring_regex(values, _LINE_END)
                spans += breaks.to_numpy()
                separators = pc.count_substring(values.filter(breaks.cast("bool")), self.separator)
                if pc.max(separators).as_py() >= self.width - 1:
                    self._check_quotes()
        return spans

    def _check_quotes(self) -> None:
        """Arrow lets an unclosed quote swallow the rows after it, where this reader objects."""
        if self.quotes_checked:
            return
        with self.path.open(encoding="utf-8", newline="") as file:
            lines = iter(lambda: file.readline(limits.ROW_BYTES), "")
            reader = csv.reader(lines, delimiter=self.separator, strict=True)
            while True:
                start = reader.line_num + 1
                try:
                    next(reader)
                except StopIteration:
                    break
                except csv.Error:
                    if reader.line_num > start:
                        raise RoadriskError(
                            f"A quotation mark in line {start:,} of {self.name} is not closed, so "
                            "the rows after it cannot be told apart. Close or remove it."
                        ) from None
        self.quotes_checked = True

    def _misfit(self, row: pa.csv.InvalidRow, length: int) -> str:
        cause = f"has {row.actual_columns} cells where the table has {self.width}"
        if length > 1:
            self._check_quotes()
        if row.actual_columns > self.width:
            return f"{cause}; put quotation marks around any cell that holds {self.separator!r}"
        return cause

    def _too_long(self) -> RoadriskError:
        return RoadriskError(
            f"A row of {self.name} is longer than the limit of "
            f"{limits.ROW_BYTES // limits.MEGABYTE} MB. Shorten or remove it."
        )


def _split(lines: list[str], separator: str) -> tuple[list[layout.Row], list[int]]:
    """The rows that hold something, and the line on which each ends."""
    rows: list[layout.Row] = []
    ends: list[int] = []
    reader = csv.reader((line.lstrip("\ufeff") for line in lines), delimiter=separator)
    start = 0
    for cells in reader:
        row = [tidy(cell) for cell in cells]
        if any(row) and not (
            sum(map(bool, row)) == 1 and _NOT_A_ROW.match(lines[start].lstrip("\ufeff"))
        ):
            rows.append(row)
            ends.append(reader.line_num)
        start = reader.line_num
    return rows, ends


def _usual_width(rows: list[layout.Row]) -> int:
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width))


def _regular(rows: list[layout.Row]) -> list[layout.Row]:
    """The rows cut to the usual width, so that a stray separator makes no row the fullest."""
    width = max(_usual_width(rows), len(rows[0]))
    return [row[:width] for row in rows]


def _find_separator(lines: list[str]) -> str:
    """The one that gives a header, and most rows, the same number of cells."""
    best, found = (0.0, 0), _ONE_COLUMN
    for separator in _SEPARATORS:
        rows, _ = _split(lines[:200], separator)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            continue
        width, count = widths.most_common(1)[0]
        first = next(row for row in rows if len(row) > 1)
        # Under a lone heading, the commas may only be those in its sentences.
        is_table = len(rows[0]) > 1 or (layout.is_header(first) and len(first) >= width - 1)
        if is_table and (count / len(rows), width) > best:
            best, found = (count / len(rows), width), separator
    return found

"""CSV, TSV and their like, from a UTF-8 file."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from featurestore.errors import RoadriskError
from featurestore.intake import layout, limits
from featurestore.intake.cells import text_bytes, tidy_array
from featurestore.intake.dialect import NOT_A_ROW, Dialect, find_dialect, row_too_long
from featurestore.intake.source import Batch, Rejection, Source
from featurestore.intake.unpacking import Scratch

_LINE_END = r"\r\n?|\n"


def open_delimited(path: Path, name: str, scratch: Scratch) -> Source:
    file = _DelimitedFile(path, name, find_dialect(path, name))
    if file.dialect.padded_quotes:
        path = scratch.write("unpadded", file.unpadded())
        file = _DelimitedFile(path, name, find_dialect(path, name))
    return Source(
        name,
        tuple(file.dialect.names.values()),
        lambda: layout.data_rows(file.batches()),
        unit="line",
        semicolons=file.separator == ";",
    )


class _DelimitedFile:
    def __init__(self, path: Path, name: str, dialect: Dialect) -> None:
        self.path, self.name, self.dialect = path, name, dialect
        self.separator, self.width = dialect.separator, dialect.width
        self.quotes_checked = False

    def _lines(self) -> Iterator[str]:
        with self.path.open(encoding="utf-8-sig", newline="") as file:
            yield from iter(lambda: file.readline(limits.ROW_BYTES), "")

    def unpadded(self) -> Iterator[bytes]:
        """The same lines with no space after a separator, where Arrow would miss a quote."""
        self._check_quotes()
        for row in csv.reader(self._lines(), delimiter=self.separator, skipinitialspace=True):
            csv.writer(line := io.StringIO(), delimiter=self.separator).writerow(row)
            yield line.getvalue().encode()

    def batches(self) -> Iterator[Batch]:
        ragged: deque[pa.csv.InvalidRow] = deque()
        line, rows_read = self.dialect.header_lines + 1, 0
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
                if not NOT_A_ROW.match(row.text)
            )
            cells = {name: tidy_array(columns[n]) for n, name in self.dialect.names.items()}
            yield Batch(np.delete(starts, at), cells, broken)

    def _tables(self, ragged: "deque[pa.csv.InvalidRow]") -> Iterator[pa.Table]:
        """The rows that have the right number of cells. The others are put in `ragged`."""
        schema = pa.schema((str(n), pa.string()) for n in range(self.width))
        blocks: list[pa.RecordBatch] = []
        try:
            for block in self._blocks(schema, ragged):
                blocks.append(block)
                table = pa.Table.from_batches(blocks)
                rows = len(table) + len(ragged)
                if rows >= limits.BATCH_ROWS or table.nbytes >= limits.BATCH_BYTES:
                    yield table
                    blocks = []
        except pa.ArrowInvalid as error:
            if "straddl" not in str(error):
                raise
            self._check_quotes()
            raise row_too_long(self.name) from None
        yield pa.Table.from_batches(blocks, schema)

    def _blocks(
        self, schema: pa.Schema, ragged: "deque[pa.csv.InvalidRow]"
    ) -> Iterator[pa.RecordBatch]:
        def set_aside(row: pa.csv.InvalidRow) -> str:
            ragged.append(row)
            return "skip"

        file = pa.OSFile(bytes(self.path))
        start, end = self.dialect.header_bytes, file.size()
        while end > start:  # Line ends at the very end are no rows.
            tail = file.read_at(min(end - start, 4096), max(start, end - 4096))
            end -= len(tail) - len(tail.rstrip(b"\r\n"))
            if tail.strip(b"\r\n"):
                break
        else:
            return
        yield from pa.csv.open_csv(
            file.get_stream(start, end - start),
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
        reader = csv.reader(
            self._lines(), delimiter=self.separator, strict=True, skipinitialspace=True
        )
        while True:
            start = reader.line_num + 1
            try:
                next(reader)
            except StopIteration:
                break
            except csv.Error:
                if reader.line_num > start:
                    raise RoadriskError(
                        f"A quotation mark in line {start:,} of {self.name} is not closed, so the "
                        "rows after it cannot be told apart. Close or remove it."
                    ) from None
        self.quotes_checked = True

    def _misfit(self, row: pa.csv.InvalidRow, length: int) -> str:
        cause = f"has {row.actual_columns} cells where the table has {self.width}"
        if length > 1:
            self._check_quotes()
        if row.actual_columns > self.width:
            return f"{cause}; put quotation marks around any cell that holds {self.separator!r}"
        return cause

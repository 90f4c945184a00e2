"""A file's rows, sorted on disk by incident, so that each piece holds whole incidents."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import IO

import pyarrow as pa

BLOCK_ROWS = 200
PIECE_ROWS = 10_000

_ORDER = [("incident_id", "ascending"), ("line", "ascending")]


class Spill:
    """A merge sort. It takes every table at once, and later holds about a block of each."""

    def __init__(self, tables: Iterable[pa.Table], file: IO[bytes]) -> None:
        self.rows = 0
        self._file = file
        self._blocks: list[tuple[str, int, int]] = []
        """Each one's first id, and its place and size in the file."""
        for table in tables:
            self._schema = table.schema
            self.rows += len(table)
            for block in table.sort_by(_ORDER).to_batches(BLOCK_ROWS):
                first = block["incident_id"][0].as_py()
                self._blocks.append((first, file.tell(), file.write(block.serialize())))

    def pieces(self) -> Iterator[pa.Table]:
        """In the order of their ids, in which indexes grow and snapshots read most cheaply."""
        held: list[pa.RecordBatch] = []
        enough = PIECE_ROWS
        for first, offset, size in sorted(self._blocks):
            if sum(map(len, held)) >= enough:
                rows = pa.Table.from_batches(held).sort_by(_ORDER)
                # No block that is still to come holds an id before this one's first.
                whole = bisect_left(rows["incident_id"], first, key=lambda each: each.as_py())
                if whole:
                    yield rows[:whole]
                held, enough = rows[whole:].to_batches(), PIECE_ROWS + 2 * (len(rows) - whole)
            self._file.seek(offset)
            held.append(pa.ipc.read_record_batch(self._file.read(size), self._schema))
        yield pa.Table.from_batches(held).sort_by(_ORDER)

"""A file's rows, regrouped on disk so that each piece holds whole incidents."""

import zlib
from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

BUCKETS = 256
PIECE_ROWS = 20_000


def buckets_of(ids: pa.ChunkedArray) -> NDArray[np.uint16]:
    """A load stores incidents in the order of their buckets."""
    hashes = map(zlib.crc32, ids.fill_null("").cast(pa.binary()).to_pylist())
    return (np.fromiter(hashes, np.uint32, len(ids)) % BUCKETS).astype(np.uint16)


class Spill:
    """Takes every table at once. Memory then depends on a 256th of the rows, not on all."""

    def __init__(self, tables: Iterable[pa.Table], file: IO[bytes]) -> None:
        self.rows = 0
        self._file = file
        self._buckets: list[list[tuple[int, int]]] = [[] for _ in range(BUCKETS)]
        for table in tables:
            self._schema = table.schema
            self._write(table)

    def _write(self, table: pa.Table) -> None:
        buckets = buckets_of(table["incident_id"])
        table, start = table.take(np.argsort(buckets, kind="stable")), 0
        for bucket, size in enumerate(np.bincount(buckets).tolist()):
            for batch in table.slice(start, size).to_batches() if size else ():
                self._buckets[bucket].append(
                    (self._file.tell(), self._file.write(batch.serialize()))
                )
            start += size
        self.rows += start

    def pieces(self) -> Iterator[pa.Table]:
        """Each sorted by incident, then by line."""
        batches: list[pa.RecordBatch] = []
        for number, bucket in enumerate(self._buckets, 1):
            for offset, size in bucket:
                self._file.seek(offset)
                batches.append(pa.ipc.read_record_batch(self._file.read(size), self._schema))
            if batches and (number == BUCKETS or sum(map(len, batches)) >= PIECE_ROWS):
                piece, batches = pa.Table.from_batches(batches).combine_chunks(), []
                yield piece.sort_by([("incident_id", "ascending"), ("line", "ascending")])

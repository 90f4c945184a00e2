"""A batch while it is being read: its cells parsed one distinct value at a time, and its faults."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from featurestore.intake.source import Batch

T = TypeVar("T")


class BadValueError(ValueError):
    """Its message ends the sentence "The value ...", as in "is not a date"."""


class Rows:
    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.faults: dict[int, str] = {}
        """The first thing wrong with each bad row, by its position."""

    def __len__(self) -> int:
        return len(self.batch)

    def __getitem__(self, column: str) -> pa.Array:
        return self.batch.cells[column]

    def reject(self, bad: NDArray[np.bool_], cause: str) -> None:
        for row in np.flatnonzero(bad).tolist():
            self.faults.setdefault(row, cause)

    def reject_long(self, values: pa.Array, most: int, column: str) -> None:
        if values.nbytes > most and (pc.max(pc.binary_length(values)).as_py() or 0) > most:
            long = pc.greater(pc.utf8_length(values), most).fill_null(False)
            cause = f"has over {most:,} characters in {column}"
            self.reject(long.to_numpy(zero_copy_only=False), cause)

    def parse(
        self, values: pa.Array, parser: Callable[[str], T], blank: T, column: str
    ) -> tuple[list[T], NDArray[np.int32]]:
        """The distinct results, and which of them each row has. A bad value gives `blank`."""
        encoded = values.dictionary_encode(null_encoding="encode")
        distinct, which = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
        results: list[T] = []
        causes: dict[int, str] = {}
        for position, text in enumerate(distinct):
            try:
                results.append(blank if text is None else parser(text))
            except BadValueError as error:
                results.append(blank)
                causes[position] = f"has {column} {shortened(text)!r}, which {error}"
        if causes:
            for row in np.flatnonzero(np.isin(which, list(causes))).tolist():
                self.faults.setdefault(row, causes[which[row]])
        return results, which

    def convert(
        self, column: str, parser: Callable[[str], object], kind: pa.DataType | None = None
    ) -> pa.Array:
        results, which = self.parse(self[column], parser, None, column)
        return pa.array(results, kind or pa.string()).take(which)


def shortened(text: str) -> str:
    return text if len(text) <= 40 else text[:37] + "..."

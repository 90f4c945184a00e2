"""A table of strings, streamed in batches. Every format is read into this one shape."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from featurestore.errors import RoadriskError
from featurestore.intake import limits


@dataclass(frozen=True, order=True)
class Rejection:
    line: int
    cause: str


@dataclass(frozen=True)
class Batch:
    """Rows with the line on which each starts. Cells are tidy, and null where blank."""

    lines: NDArray[np.int64]
    cells: dict[str, pa.Array]
    broken: tuple[Rejection, ...] = ()
    """Lines among these that could not be split into the table's columns."""
    skipped: tuple[Rejection, ...] = ()
    """Lines that belong to the table's layout and not to its data, such as totals."""

    def __len__(self) -> int:
        return len(self.lines)

    def without(self, dropped: NDArray[np.bool_]) -> "Batch":
        if not dropped.any():
            return self
        kept = pa.array(~dropped)
        cells = {name: values.filter(kept) for name, values in self.cells.items()}
        return replace(self, lines=self.lines[~dropped], cells=cells)

    def blank_rows(self) -> NDArray[np.bool_]:
        blank = np.ones(len(self), bool)
        for values in self.cells.values():
            blank &= is_null(values)
            if not blank.any():
                break
        return blank


@dataclass
class Source:
    name: str
    columns: tuple[str, ...]
    batches: Callable[[], Iterator[Batch]]
    """Each call starts again at the top."""
    unit: str = "row"
    """What `Batch.lines` counts."""
    semicolons: bool = False
    """Semicolons separate the cells, so a decimal comma is as likely as a point."""
    is_record: bool = False
    """One report given as a mapping, which may leave out any column."""
    scratch: object = field(default=None, repr=False)
    """Keeps an unpacked copy on disk for as long as it may be read."""

    def __post_init__(self) -> None:
        check_width(self.name, len(self.columns))

    @cached_property
    def head(self) -> Batch:
        """The first rows, from which roles are proposed."""
        nothing = Batch(np.empty(0, np.int64), dict.fromkeys(self.columns, pa.array([], "string")))
        return next(filter(len, self.batches()), nothing)

    def place(self, line: int) -> str:
        return f"{self.unit} {line:,} of {self.name}"

    def refuse_broken(self, batch: Batch) -> None:
        """For readers that promise every row, and so cannot leave one out."""
        if batch.broken:
            first = batch.broken[0]
            raise RoadriskError(f"Mend {self.place(first.line)}: it {first.cause}.")


def is_null(values: pa.Array) -> NDArray[np.bool_]:
    nulls: NDArray[np.bool_] = values.is_null().to_numpy(zero_copy_only=False)
    return nulls


def check_width(name: str, columns: int) -> None:
    if columns > limits.COLUMNS:
        raise RoadriskError(
            f"{name} has {columns:,} columns, and the limit is {limits.COLUMNS:,}. "
            "Save it with only the columns that you need."
        )

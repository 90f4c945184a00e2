"""Settles what one cell cannot: whether 01/02 is in February, and whether 1,234 is large.

The file is searched for proof only when such a cell turns up, and then from top to bottom.
"""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

import pyarrow.compute as pc

from featurestore.errors import RoadriskError
from featurestore.intake.calendars import day_first_in
from featurestore.intake.numbers import EITHER_MARK, WITH_COMMA, WITH_POINT
from featurestore.intake.source import Batch, Source
from featurestore.intake.times import TimeColumns

_CHOOSE_ORDER = "Pass --day-first or --month-first."


class DateOrder:
    def __init__(
        self, source: Source, times: Iterable[TimeColumns], given: bool | None, usual: bool | None
    ) -> None:
        self.source, self.times, self.usual = source, list(times), usual
        self.settled = given

    def day_first(self, example: str) -> bool:
        if self.settled is None:
            self.settled = self._settle(example)
        return self.settled

    def _settle(self, example: str) -> bool:
        proofs = self._proofs()
        if len(proofs) == 2:
            raise RoadriskError(
                f"The dates in {self.source.name} run both ways: {proofs[True]} has the day first "
                f"and {proofs[False]} the month. {_CHOOSE_ORDER} Rows that do not fit are then "
                "rejected."
            )
        if self.usual is None and not proofs:
            raise RoadriskError(
                f"Every date in {self.source.name}, such as {example}, could have the day or the "
                f"month first. {_CHOOSE_ORDER}"
            )
        if self.usual is not None and (other := proofs.get(not self.usual)):
            raise RoadriskError(
                f"This dataset's dates have had the {'day' if self.usual else 'month'} first, "
                f"which {other} of {self.source.name} cannot have. {_CHOOSE_ORDER}"
            )
        return bool(self.usual) or True in proofs

    def _proofs(self) -> dict[bool, str]:
        proofs: dict[bool, str] = {}
        for batch in self.source.batches():
            for columns in self.times:
                dates, _ = columns.split(batch.cells)
                for text in dates.drop_null().unique().to_pylist():
                    if (order := day_first_in(text)) is not None and order not in proofs:
                        line = batch.lines[dates.index(text).as_py()]
                        proofs[order] = f"{text} in {self.source.unit} {line:,}"
        return proofs


class DecimalMarks:
    """A column's own numbers decide, then the rest of the file's."""

    def __init__(self, source: Source, given: bool | None, usual: bool | None) -> None:
        self.source, self.given, self.usual = source, given, usual
        self._settled: dict[str, bool] = {}

    def is_comma(self, column: str, example: str) -> bool:
        if column not in self._settled:
            self._settled[column] = self._settle(column, example)
        return self._settled[column]

    def _settle(self, column: str, example: str) -> bool:
        own = _marks(self.source.head, column)
        if not own and self.given is None:
            own = self._whole_file[column]
        # Coordinates are often pasted with points into a file that has commas.
        if own and (self.given is None or len(own) == 1):
            return own[True] > own[False]
        if self.given is not None:
            return self.given
        others = sum(self._whole_file.values(), Counter[bool]())
        if len(others) == 1:
            return True in others
        if not self.source.semicolons and others[True] <= others[False] / 100:
            return False
        if self.usual is not None:
            return self.usual
        raise RoadriskError(
            f"In {self.source.name}, {column} has numbers such as {example}, whose mark could set "
            "off decimals or thousands. Pass --decimal-comma or --decimal-point."
        )

    @cached_property
    def _whole_file(self) -> dict[str, Counter[bool]]:
        found = {column: Counter[bool]() for column in self.source.columns}
        for batch in self.source.batches():
            for column, counts in found.items():
                counts += _marks(batch, column)
        return found


def _marks(batch: Batch, column: str) -> Counter[bool]:
    """How many of a column's numbers can only have a decimal comma (True), or only a point."""
    values = batch.cells[column]
    values = values.filter(pc.less(pc.binary_length(values), 25)).unique()
    values = values.filter(pc.invert(pc.match_substring_regex(values, EITHER_MARK)))
    commas, points = (pc.match_substring_regex(values, p) for p in (WITH_COMMA, WITH_POINT))
    return +Counter({True: commas.true_count, False: points.true_count})

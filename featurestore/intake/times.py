"""Reads a time from one column or several, and places it in UTC and on the local clock."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from featurestore.errors import RoadriskError
from featurestore.intake.calendars import DAY, HOUR, NO_OFFSET, Period, read_clock, read_date
from featurestore.intake.cells import NO_VALUE
from featurestore.intake.rows import Rows
from featurestore.roles import name_words

TIMESTAMP = pa.timestamp("us", "UTC")

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

_PART_NAMES = {
    "year": {"year", "yr", "yyyy", "年", "年度", "年份"},
    "month": {"month", "mon", "mo", "月", "月份"},
    "day": {"day", "dd", "日"},
    "hour": {"hour", "hr", "hh", "時", "时", "小時", "小时"},
    "minute": {"minute", "min", "分"},
    "second": {"second", "sec", "ss", "秒"},
}
_ISO_WITHOUT_COLON = r"^([0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{1,2})\.?([0-9]{2})"
_DATE_AND_CLOCK = (
    r"(?is)^(?P<date>.*?)(?:(?-i:T)|[ ,]{0,3})"
    r"(?P<clock>(?:(?:上午|下午|晚上|凌晨) ?)?[0-9０-９]{1,2}(?:[:：時时點点]|h[0-9]| ?[ap]m$).*)?$"
)
_HOUR = r"^([01]?[0-9]|2[0-4])$"
_GROUPED_YEAR = r"^([12])[,. ]([0-9]{3})$"
_UNKNOWN = NO_VALUE | {"unknown", "unk", "none", "?", "不詳", "不详"}
_ABSENT = Period(0, -1)


@dataclass(frozen=True)
class Times:
    """A period for each row, in microseconds, as it was written."""

    start: Ints
    length: Ints
    offset: Ints
    dated: Flags
    has_day: Flags
    clock: Ints
    """From midnight, or negative where no time of day was given."""
    zone: str | None

    @property
    def instant(self) -> Ints:
        """The start in UTC if an offset was written, and else as written."""
        return self.start - np.where(self.offset == NO_OFFSET, 0, self.offset)

    def first(self) -> pa.Array:
        return pa.array(self.utc(self.start), TIMESTAMP, mask=~self.dated)

    def last(self) -> pa.Array:
        end = self.utc(self.start + self.length) - (self.length > 0)
        return pa.array(end, TIMESTAMP, mask=~self.dated)

    def hour_and_weekday(self) -> tuple[pa.Array, pa.Array]:
        shift = np.zeros_like(self.start)
        if self.zone and (aware := self.offset != NO_OFFSET).any():
            local = pc.local_timestamp(pa.array(self.instant, pa.timestamp("us", self.zone)))
            shift = np.where(aware, local.cast(pa.int64()).to_numpy() - self.start, 0)
        hour = (self.clock + shift) // HOUR % 24
        weekday = ((self.start + shift) // DAY + 3) % 7  # 1970 began on a Thursday.
        return (
            pa.array(hour.astype(np.int8), mask=self.clock < 0),
            pa.array(weekday.astype(np.int8), mask=~self.has_day),
        )

    def utc(self, written: Ints) -> Ints:
        local = written
        if self.zone:
            naive = pa.array(written, pa.timestamp("us"))
            placed = pc.assume_timezone(
                naive, self.zone, ambiguous="earliest", nonexistent="latest"
            )
            local = placed.cast(pa.int64()).to_numpy()
        return np.where(self.offset == NO_OFFSET, local, written - self.offset)


def part_named(column: str) -> str | None:
    """Which part of a time a column such as `crash_year` or `Time` holds, going by its name."""
    words = name_words(column)
    if "week" in words:
        return None
    if "date" in words or "日期" in column:
        return "date"
    if "time" in words or re.search("時間|时间|時刻|时刻", column):
        return "clock"
    return next((part for part, names in _PART_NAMES.items() if names.intersection(words)), None)


def _parts_of(columns: Sequence[str], needs_date: bool) -> Sequence[str]:
    """What each column holds: by name if the names settle it, and else by position."""
    named = [part for column in columns if (part := part_named(column))]
    if len(columns) == 1:
        return ["date"]
    if len(set(named)) == len(columns) and (not needs_date or {"date", "year"} & set(named)):
        return named
    if len(columns) > 2:
        return list(_PART_NAMES)[: len(columns)]
    first, second = map(part_named, columns)
    if second == "date" and first != "date":
        return ["clock", "date"]
    return ["date", "hour" if second == "hour" else "clock"]


class TimeColumns:
    """The columns that together give one time: a stamp, a date and a clock, or its parts."""

    def __init__(self, role: str, columns: Sequence[str]) -> None:
        if len(columns) > len(_PART_NAMES):
            raise RoadriskError(f"--{role} takes at most six columns, from the year to the second.")
        self.name = ", ".join(columns)
        self.is_end = role == "end"
        self.columns = dict(zip(_parts_of(columns, not self.is_end), columns, strict=True))

    def split(self, cells: dict[str, pa.Array]) -> tuple[pa.Array, pa.Array]:
        """The text of each row's date, and of its time of day."""
        given = {part: cells[column] for part, column in self.columns.items()}
        dates = clocks = pa.nulls(len(next(iter(given.values()))), pa.string())
        if "date" in given:
            dates, clocks = _split_stamps(given["date"])
        elif "year" in given:
            given["year"] = pc.replace_substring_regex(given["year"], _GROUPED_YEAR, r"\1\2")
            dates = _joined(given, ("year", "month", "day"), "-")
        if "hour" in given:
            clocks = _as_hours(_joined(given, ("hour", "minute", "second"), ":"))
        elif "clock" in given:
            # A spreadsheet may put a day of its own, or the same one again, before the time.
            clocks = pc.coalesce(_split_stamps(given["clock"])[1], given["clock"])
            if pc.all(pc.match_substring_regex(clocks, _HOUR)).as_py():
                clocks = _as_hours(clocks)
        elif self.is_end:  # 1845 is a quarter to seven here, and no year.
            bare = pc.match_substring_regex(dates, r"^[0-9]{1,4}$").fill_null(False)
            dates, clocks = pc.if_else(bare, None, dates), pc.if_else(bare, dates, clocks)
        return dates, clocks

    def read(self, rows: Rows, day_first: Callable[[str], bool], zone: str | None) -> Times:
        dates, clocks = self.split(rows.batch.cells)
        start, length, offset = self._parse(rows, dates, partial(read_date, day_first=day_first))
        clock, clock_length, clock_offset = self._parse(rows, clocks, read_clock)
        dated, has_clock = length >= 0, clock_length >= 0
        # A time of day narrows a day, but says nothing about where in a month it fell.
        timed = has_clock & (length == DAY)
        stamped = dated & (length < DAY)
        return Times(
            start=np.where(timed, start + clock, start),
            length=np.where(timed, clock_length, length),
            offset=np.where(timed, clock_offset, offset),
            dated=dated,
            has_day=dated & (length <= DAY),
            clock=np.where(stamped, start % DAY, np.where(has_clock, clock, -1)),
            zone=zone,
        )

    def _parse(self, rows: Rows, texts: pa.Array, reader: Callable[[str], Period]) -> Ints:
        def parse(text: str) -> Period:
            return _ABSENT if not text or text.lower() in _UNKNOWN else reader(text)

        periods, which = rows.parse(texts, parse, _ABSENT, self.name)
        return np.array(periods, np.int64).reshape(-1, 3)[which].T


def _split_stamps(stamps: pa.Array) -> tuple[pa.Array, pa.Array]:
    stamps = pc.replace_substring_regex(stamps, _ISO_WITHOUT_COLON, r"\1:\2")
    dates, clocks = pc.extract_regex(stamps, _DATE_AND_CLOCK).flatten()
    return dates, pc.if_else(pc.equal(clocks, ""), None, clocks)


def _as_hours(clocks: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(clocks, _HOUR, r"\1h")


def _joined(given: dict[str, pa.Array], parts: Sequence[str], separator: str) -> pa.Array:
    """In each row, the parts up to the first that is missing."""
    first = pc.replace_substring_regex(given[parts[0]], r"\.0+$", "")
    if len(parts) == 1 or parts[1] not in given:
        return first
    rest = _joined(given, parts[1:], separator)
    return pc.coalesce(pc.binary_join_element_wise(first, rest, separator), first)

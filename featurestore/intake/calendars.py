"""Dates and clock times as people write them. Each keeps the precision that it was given."""

import calendar
import re
import unicodedata
from collections.abc import Callable
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from featurestore.intake.rows import BadValueError

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
NO_OFFSET = 2**62


class Period(NamedTuple):
    """In microseconds: a date from 1970, a clock time from midnight. An instant has no length."""

    start: int
    length: int
    offset: int = NO_OFFSET


_EPOCH = date(1970, 1, 1)
_SPREADSHEET_EPOCH = 25_569  # The serial number of that day.
_REPUBLIC = 1911  # Taiwan counts its years from this one.
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {name[:n]: m for m, name in enumerate(_MONTH_NAMES.split(), 1) for n in (3, 4, 9)}
_FILLER = re.compile(r"(mon|tue|wed|thu|fri|sat|sun)[a-z]*|st|nd|rd|th|of|at|t")
_COMPACT = re.compile(r"((?:19|2\d)\d\d|1\d\d)(\d\d)(\d\d)|(\d{4})(\d\d)")
_COMPACT_TIME = re.compile(r"((?:19|2\d)\d{6})[t ]?(\d{4}(?:\d\d)?z?)")
_YEAR_LAST = re.compile(
    r"(?:[a-z]+,? )?(\d\d?)(?:[./ ] ?(\d\d?)[./ ] ?(\d\d|\d{4})|-(\d\d?)-(\d{4})),?"
)
_CLOCK = re.compile(
    r"(?P<half>上午|下午|晚上|凌晨)? ?(?P<hour>\d\d?)"
    r"(?:[:.h時时點点]? ?(?P<minute>\d\d|(?<=[:時时點点])\d)分?"
    r"(?:[:.]?(?P<second>\d\d(?:[.,]\d+)?|(?<=[:分])\d)秒?)?|[h時时點点])?"
    r" ?(?P<meridiem>[ap]\.?m\.?)?"
    r" ?(?P<zone>[a-z]{1,4})? ?(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?"
)
_NOT_A_DATE = "is not a date; write it like 2024-01-31"
_NOT_A_TIME = "is not a time of day; write it like 18:45, or list it in --missing"


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def day_first_in(text: str) -> bool | None:
    """What a date such as 31/01/2024 proves about the order of its parts, if anything."""
    if not (parts := _year_last(_plain(text))):
        return None
    first, second = int(parts[0]), int(parts[1])
    return first > 12 if min(first, second) <= 12 < max(first, second) <= 31 else None


def _year_last(text: str) -> list[str]:
    match = _YEAR_LAST.fullmatch(text)
    return [part for part in match.groups() if part] if match else []


def read_date(text: str, day_first: Callable[[str], bool]) -> Period:
    """`day_first` is asked only about dates that start with a day and a month, in figures."""
    plain = _plain(text)
    if re.fullmatch(r"\d{5}(\.\d+)?", plain):
        return _from_serial(float(plain))
    if re.fullmatch(r"\d{9}|1\d{9}(\.\d+)?|1\d{12}", plain):
        seconds = float(plain) / (1000 if len(plain.partition(".")[0]) == 13 else 1)
        return Period(round(seconds * 1000) * 1000, 0, 0)
    if match := _COMPACT_TIME.fullmatch(plain):
        clock = read_clock(match[2])
        return clock._replace(start=read_date(match[1], day_first).start + clock.start)
    if parts := _year_last(plain):
        first, second, year = parts
        swapped = int(first) != int(second) and day_first(text)
        return _period(year, second, first) if swapped else _period(year, first, second)
    return _period(*_year_month_day(plain.removesuffix(".0")))


def _from_serial(days: float) -> Period:
    if not 20_000 < days < 80_000:
        raise BadValueError(_NOT_A_DATE)
    start = round((days - _SPREADSHEET_EPOCH) * (DAY // SECOND)) * SECOND
    return Period(start, DAY if days.is_integer() else 0)


def _year_month_day(text: str) -> list[str]:
    if match := _COMPACT.fullmatch(text):
        return [part for part in match.groups() if part]
    numbers = re.findall(r"\d+", text)
    words = [word for word in re.findall("[a-z]+", text) if not _FILLER.fullmatch(word)]
    year_first = bool(numbers) and len(numbers[0]) > 2
    if len(words) == 1 and words[0] in _MONTHS and 1 <= len(numbers) <= 2:
        year, *day = numbers if year_first else reversed(numbers)
        return [year, str(_MONTHS[words[0]]), *day]
    if not words and year_first and len(numbers) <= 3 and (numbers[1:] or len(numbers[0]) == 4):
        return numbers
    if not words and len(numbers) == 2 and len(numbers[1]) == 4:
        return numbers[::-1]
    raise BadValueError(_NOT_A_DATE)


def _period(year: str, month: str = "", day: str = "") -> Period:
    if max(len(year), len(month), len(day)) > 4 or len(year) < 2:
        raise BadValueError(_NOT_A_DATE)
    number = int(year)
    number += {2: 2000 if number < 69 else 1900, 3: _REPUBLIC, 4: 0}[len(year)]
    try:
        first = date(number, int(month or 1), int(day or 1))
    except ValueError:
        raise BadValueError("is no day of the calendar") from None
    if not 1901 <= number <= 2200:
        raise BadValueError("is not between the years 1901 and 2200")
    days = calendar.monthrange(number, first.month)[1] if month else 365 + calendar.isleap(number)
    return Period((first - _EPOCH) // timedelta(microseconds=1), DAY if day else days * DAY)


@lru_cache(maxsize=100_000)
def read_clock(text: str) -> Period:
    """A time of day. Bare digits are hours and minutes: 45 is 00:45, and 7h the hour from 07:00."""
    plain = _plain(text)
    if re.fullmatch(r"0\.\d{3,}", plain):  # A spreadsheet's fraction of a day.
        return Period(round(float(plain) * (DAY // SECOND)) * SECOND, 0)
    if re.fullmatch(r"\d{1,4}(\.0)?", plain):
        plain = plain.removesuffix(".0").zfill(4)
    if not (match := _CLOCK.fullmatch(plain)):
        raise BadValueError(_NOT_A_TIME)
    hour, minute = int(match["hour"]), int(match["minute"] or 0)
    second = float((match["second"] or "0").replace(",", "."))
    if half := match["meridiem"] or match["half"]:
        hour = hour % 12 + 12 * (half[0] in "p下晚") if hour <= 12 else hour
    start = hour * HOUR + minute * MINUTE + round(second * SECOND)
    if start > DAY or minute > 59 or second > 60:
        raise BadValueError(_NOT_A_TIME)
    return Period(start, 0 if match["minute"] else HOUR, _offset(match))


def _offset(match: re.Match[str]) -> int:
    """A name such as CST stands for several zones, so such a time is taken as local."""
    if not match["sign"]:
        return 0 if match["zone"] in ("z", "utc", "gmt") else NO_OFFSET
    if int(match["hours"]) > 14:
        raise BadValueError(_NOT_A_TIME)
    size = int(match["hours"]) * HOUR + int(match["minutes"] or 0) * MINUTE
    return -size if match["sign"] == "-" else size

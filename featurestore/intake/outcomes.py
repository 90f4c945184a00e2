"""Reads the label and the duration."""

import re
from collections import Counter
from collections.abc import Callable

import numpy as np
import pyarrow as pa

from featurestore.errors import RoadriskError
from featurestore.intake.calendars import DAY, MINUTE
from featurestore.intake.cells import NO_VALUE
from featurestore.intake.numbers import narrowed, read_number
from featurestore.intake.rows import BadValueError, Rows, shortened
from featurestore.intake.source import Source
from featurestore.intake.times import Times
from featurestore.roles import Roles, name_words

_MINUTES_IN = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds", "秒"), 1 / 60),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes", "分", "分鐘", "分钟"), 1),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours", "小時", "小时"), 60),
}
_TEN_YEARS = 10 * 365 * 24 * 60
_AMOUNT = re.compile(r"([\d.,]+) ?([^\W\d]+)\.? ?")
_ELAPSED = re.compile(r"(?:(\d+) days?,? )?(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")


def label_key(value: str) -> str:
    """Two spellings are one label if they differ only in case, spacing or a full stop."""
    plain = narrowed(value)
    return read_number(plain, lambda _: False) or " ".join(plain.casefold().split()).rstrip(".。")


def count_labels(source: Source, column: str) -> Counter[str]:
    """Every label in the file, under the first spelling met."""
    spellings: dict[str, str] = {}
    counts = Counter[str]()
    for batch in source.batches():
        values, times = batch.cells[column].drop_null().value_counts().flatten()
        for value, count in zip(values.to_pylist(), times.to_pylist(), strict=True):
            if value.lower() not in NO_VALUE:
                counts[spellings.setdefault(label_key(value), value)] += count
        if len(counts) > 1_000:
            break
    return counts


def list_labels(counts: Counter[str]) -> str:
    listed = [f"{shortened(value)} ({count:,})" for value, count in counts.most_common(20)]
    return ", ".join(listed) + (" and more" if len(counts) > len(listed) else "")


class Labels:
    def __init__(self, source: Source, column: str, roles: Roles) -> None:
        self.source, self.column, self.classes = source, column, roles.classes or ()
        self.counts = Counter[str]()
        named = {label_key(name): name for name in self.classes}
        self.meanings = named | dict.fromkeys(map(label_key, roles.unlabelled or ()), "")
        for value, name in (roles.merge or {}).items():
            if label_key(name) not in named:
                raise RoadriskError(
                    f"--merge turns {value} into {name}, which is not one of --classes "
                    f"{','.join(self.classes)}."
                )
            self.meanings[label_key(value)] = named[label_key(name)]

    def read(self, rows: Rows) -> pa.Array:
        return rows.convert(self.column, self._meaning)

    def tally(self, labels: pa.ChunkedArray) -> None:
        values, counts = labels.fill_null("").value_counts().flatten()
        self.counts.update(dict(zip(values.to_pylist(), counts.to_pylist(), strict=True)))

    def summary(self) -> str:
        listed = ", ".join(f"{self.counts[name]:,} {name}" for name in self.classes)
        return f"Rows by {self.column}: {listed}, and {self.counts['']:,} with no label."

    def _meaning(self, value: str) -> str | None:
        meaning = self.meanings.get(label_key(value))
        if meaning is None and value.lower() not in NO_VALUE:
            raise self._unknown(value)
        return meaning

    def _unknown(self, value: str) -> RoadriskError:
        counts = count_labels(self.source, self.column)
        unknown = Counter({v: n for v, n in counts.items() if label_key(v) not in self.meanings})
        line = next(
            batch.lines[row]
            for batch in self.source.batches()
            if (row := batch.cells[self.column].index(value).as_py()) >= 0
        )
        example = shortened(value)
        return RoadriskError(
            f"{self.column} holds values that are not among the classes {','.join(self.classes)}: "
            f"{list_labels(unknown)}, first in {self.source.place(line)}. Add each to --classes, "
            f'fold it into a class with --merge "{example}={self.classes[0]}", or keep its rows '
            f'without a label with --unlabelled "{example}".'
        )


def read_minutes(text: str, column: str, decimal_comma: Callable[[str], bool]) -> float | None:
    """A bare number is in the unit that the column's name gives, and else in minutes."""
    plain = narrowed(text).lower()
    if plain in NO_VALUE:
        return None
    if (number := read_number(plain, decimal_comma)) is not None:
        units = (_MINUTES_IN[word] for word in name_words(column) if word in _MINUTES_IN)
        minutes = float(number) * next(units, 1)
    else:
        minutes = _spelt_out(plain, decimal_comma)
    if not 0 <= minutes <= _TEN_YEARS:
        raise BadValueError("is no possible duration; if it means unknown, list it in --missing")
    return round(minutes, 6)


def _spelt_out(text: str, decimal_comma: Callable[[str], bool]) -> float:
    if match := _ELAPSED.fullmatch(text):
        days, hours, minutes, seconds = (float(part or 0) for part in match.groups())
        return (days * 24 + hours) * 60 + minutes + seconds / 60
    total, position = 0.0, 0
    while position < len(text):
        part = _AMOUNT.match(text, position)
        if not (part and part[2] in _MINUTES_IN and (n := read_number(part[1], decimal_comma))):
            raise BadValueError("is not a duration; write it like 45, 45 min or 0:45")
        total, position = total + float(n) * _MINUTES_IN[part[2]], part.end()
    return total


def minutes_between(start: Times, end: Times, rows: Rows) -> pa.Array:
    """An end with no date is the next time after the start that the clock shows it."""
    elapsed = np.where(
        end.dated, end.utc(end.start) - start.utc(start.start), (end.clock - start.clock) % DAY
    )
    exact = (start.length == 0) & np.where(end.dated, end.length == 0, end.clock >= 0)
    rows.reject(exact & (elapsed < 0), "ends before it starts")
    return pa.array(np.round(elapsed / MINUTE, 6), mask=~exact)

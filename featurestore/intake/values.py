"""Reads the columns that have no role as fields, and learns what kind each is."""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from featurestore.fields import Field, Kind
from featurestore.intake.cells import NO_VALUE
from featurestore.intake.numbers import NUMBER, is_plain, narrowed, read_number
from featurestore.intake.rows import Rows, shortened
from featurestore.roles import OUTCOMES, Roles, column_key

log = logging.getLogger(__name__)

_is_number = re.compile(NUMBER).match
_stamp = re.compile(r"(?:(\d{4}-\d\d-\d\d)[T ])?(\d\d:\d\d)(?::00(?:\.0+)?)?").fullmatch
_with_unit = re.compile(r"([-+]?[\d.,]+) ?([a-zA-Z/%]+)").fullmatch
_DISTINCT_KEPT = 200
_ENOUGH_TO_CHANGE = 50
_FIELDS_ON_REQUEST = ("id", "time", "reported", "revision", "group")


def field_value(text: str, column: str, decimal_comma: Callable[[str], bool]) -> str | None:
    """One spelling for each value, whichever program wrote it."""
    text = narrowed(text)
    if (lower := text.lower()) in NO_VALUE:
        return None
    if lower in ("true", "false"):
        return lower
    if (match := _with_unit(lower)) and re.search(rf"[\W_]{match[2]}\W?$", column.lower()):
        text = match[1]  # "30 mph" under speed_mph
    if (number := read_number(text.strip("$€£¥ "), decimal_comma)) is not None:
        return number
    if match := _stamp(text):
        return " ".join(filter(None, match.groups()))
    return text


@dataclass
class FieldColumn:
    column: str
    decimal_comma: Callable[[str], bool]
    name: str
    before: Kind | None
    """The kind that earlier files gave it."""
    filled: int = 0
    numbers: int = 0
    distinct_numbers: int = 0
    padded: int = 0
    characters: int = 0
    spaces: int = 0
    others: set[str] = field(default_factory=set)
    """The first distinct values that are not numbers."""

    def read(self, rows: Rows, *, numbers_only: bool = False) -> pa.Array:
        encoded = rows[self.column].dictionary_encode()
        distinct = [
            pointed  # Most numbers need at most their comma changed.
            if is_plain(pointed := text.replace(",", "."))
            else field_value(text, self.column, self.decimal_comma)
            for text in encoded.dictionary.to_pylist()
        ]
        if numbers_only:
            distinct = [value if _is_number(value or "") else None for value in distinct]
        return pa.array(distinct, pa.string()).take(encoded.indices)

    def tally(self, values: pa.Array) -> None:
        distinct, counts = values.drop_null().value_counts().flatten()
        is_number = pc.match_substring_regex(distinct, NUMBER)
        is_other = pc.invert(is_number)
        others, times = distinct.filter(is_other), counts.filter(is_other)
        self.filled += _total(counts)
        self.numbers += _total(counts.filter(is_number))
        self.distinct_numbers = max(self.distinct_numbers, is_number.true_count)
        self.padded += pc.match_substring_regex(distinct, "^0[0-9]+$").true_count
        # Bytes, since a Chinese character says about as much as three letters.
        self.characters += _total(pc.multiply(pc.binary_length(others), times))
        self.spaces += _total(pc.multiply(pc.count_substring(others, " "), times))
        if len(self.others) < _DISTINCT_KEPT:
            self.others.update(others[:_DISTINCT_KEPT].to_pylist())

    def settle(self, is_category: bool) -> Field:
        """The field, once every value is tallied. A few odd values leave a number a number."""
        odd = self.filled - self.numbers
        kind = Kind.CATEGORY if is_category else self._kind(odd)
        if kind is Kind.NUMBER and odd:
            log.info(
                "%s is a number in all but %s rows, such as %r, where models will see it as "
                "missing. If it holds codes, pass --categories.",
                *(self.name, f"{odd:,}", shortened(min(self.others))),
            )
        return Field(self.name, kind)

    def _kind(self, odd: int) -> Kind:
        before = self.before
        # Models rely on a known kind, so it changes only if it was judged on too little.
        if before is Kind.TEXT or (before and odd < _ENOUGH_TO_CHANGE):
            return before
        if before is Kind.NUMBER and self.numbers:
            return before
        few = odd <= max(1, self.filled / 10) or self.distinct_numbers > 50
        if not (before or self.padded) and (not odd or (few and odd < self.numbers)):
            return Kind.NUMBER
        return Kind.TEXT if self._is_free_text(odd) else Kind.CATEGORY

    def _is_free_text(self, odd: int) -> bool:
        if not odd or 2 * odd < self.filled:
            return False
        length, words = self.characters / odd, 1 + self.spaces / odd
        if len(self.others) >= _DISTINCT_KEPT:
            return length >= 30 or words >= 3
        return 2 * len(self.others) > odd and (length >= 40 or words >= 6)


class OtherColumns:
    def __init__(
        self,
        columns: Sequence[str],
        roles: Roles,
        remembered: Roles,
        known: tuple[Field, ...],
        is_comma: Callable[[str, str], bool],
    ) -> None:
        self._known, self._categories = known, set(roles.column_keys("categories"))
        taken = {c for role in _FIELDS_ON_REQUEST for c in roles.columns(role)}
        taken.difference_update(roles.columns("features"))
        taken.update(roles.columns("text"), *map(roles.outcome_columns, OUTCOMES))
        # A column that is no longer declared a category is judged afresh.
        freed = set(remembered.column_keys("categories")) - self._categories
        names = {column_key(field.name): field.name for field in known}
        kinds = {f.name: f.kind for f in known if column_key(f.name) not in freed}
        self._columns = [
            FieldColumn(column, partial(is_comma, column), name, kinds.get(name))
            for column in columns
            if column not in taken and (name := names.get(column_key(column), column))
        ]

    def read(self, rows: Rows) -> dict[str, pa.Array]:
        return {column.name: column.read(rows) for column in self._columns}

    def read_known(self, rows: Rows) -> dict[str, pa.Array]:
        """Exactly the dataset's fields, as a model expects them."""
        read = {
            c.name: c.read(rows, numbers_only=c.before is Kind.NUMBER)
            for c in self._columns
            if c.before
        }
        blank = pa.nulls(len(rows), pa.string())
        return {field.name: read.get(field.name, blank) for field in self._known}

    def tally(self, fields: pa.Table) -> None:
        for column in self._columns:
            column.tally(fields[column.name].combine_chunks())

    def fields(self) -> tuple[Field, ...]:
        """The known fields and then the new ones, once every chunk is tallied."""
        fields = {field.name: field for field in self._known}
        for name in fields:
            if column_key(name) in self._categories:
                fields[name] = Field(name, Kind.CATEGORY)
        for column in self._columns:
            fields[column.name] = column.settle(column_key(column.name) in self._categories)
        return tuple(fields.values())


def _total(counts: pa.Array) -> int:
    return int(pc.sum(counts, min_count=0).as_py())

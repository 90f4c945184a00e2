"""Reads one column as a field, and learns what kind it is."""

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from featurestore.fields import Field, Kind
from featurestore.intake.cells import NO_VALUE
from featurestore.intake.numbers import NUMBER, PLAIN, narrowed, read_number
from featurestore.intake.rows import Rows, shortened

log = logging.getLogger(__name__)

_is_number = re.compile(NUMBER).match
_stamp = re.compile(r"(?:(\d{4}-\d\d-\d\d)[T ])?(\d\d:\d\d)(?::00(?:\.0+)?)?").fullmatch
_with_unit = re.compile(r"([-+]?[\d.,]+) ?([a-zA-Z/%]+)").fullmatch
_DISTINCT_KEPT = 200
_ENOUGH_TO_CHANGE = 50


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

    def _value(self, text: str) -> str | None:
        return field_value(text, self.column, self.decimal_comma)

    def read(self, rows: Rows) -> pa.Array:
        encoded = rows[self.column].dictionary_encode()
        # Most numbers need at most their comma changed, which Arrow does in bulk.
        pointed = pc.replace_substring(encoded.dictionary, ",", ".")
        odd = pc.invert(pc.match_substring_regex(pointed, PLAIN))
        rewritten = map(self._value, encoded.dictionary.filter(odd).to_pylist())
        distinct = pc.replace_with_mask(pointed, odd, pa.array(rewritten, pa.string()))
        return distinct.take(encoded.indices)

    def read_for_model(self, rows: Rows) -> pa.Array:
        """As `read`, but a model that expects a number gets one or nothing."""
        wants_number = self.before is Kind.NUMBER

        def value(text: str) -> str | None:
            result = self._value(text)
            return None if result is None or (wants_number and not _is_number(result)) else result

        return rows.convert(self.column, value)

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


def _total(counts: pa.Array) -> int:
    return int(pc.sum(counts, min_count=0).as_py())

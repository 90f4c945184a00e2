"""Values of any type as tidy strings, so that a cell reads the same in every format."""

import contextlib
import json
import re
import unicodedata
from collections.abc import Sequence
from datetime import timedelta
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

NO_VALUE = frozenset(
    {"n/a", "na", "nan", "nat", "null", "<na>", "\\n", "inf", "-inf", "infinity", "-infinity"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "-", "—"}
)
"""How people, R, pandas, databases and spreadsheets write a missing value, in lower case."""

_TIDIED = {"\r\n": "\n", "\r": "\n", "\0": "", "\ufeff": "", "\xa0": " ", "\u202f": " "}
# A typed 1.234 is written 1.2340, so that nothing later can take its point for a thousands mark.
_LOOKS_GROUPED = r"^(-?[1-9][0-9]{0,2}\.[0-9]{3})$"
_looks_grouped = re.compile(_LOOKS_GROUPED).match
_EXACT_WHOLE = 2**53
_NULL = pa.scalar(None, pa.string())


def tidy(text: str) -> str | None:
    """One form of line ends, spaces and accents, with no padding. Blank is None."""
    for untidy, tidied in _TIDIED.items():
        text = text.replace(untidy, tidied)
    return unicodedata.normalize("NFC", text).strip() or None


def tidy_array(values: pa.Array) -> pa.Array:
    data = text_bytes(values)
    if data.isascii() and b"\0" not in data and b"\r" not in data:
        values = pc.utf8_trim_whitespace(values)
        filled = pc.binary_length(values).cast(pa.bool_())
        return values if filled.false_count == 0 else pc.if_else(filled, values, _NULL)
    encoded = values.dictionary_encode()
    distinct = pa.array(map(tidy, encoded.dictionary.to_pylist()), pa.string())
    return distinct.take(encoded.indices)


def text_bytes(values: pa.Array) -> bytes:
    """All of an array's text at once, which is far quicker to search than cell by cell."""
    if len(values) == 0:
        return b""
    _, offsets, data = values.buffers()
    start, end = np.frombuffer(offsets, np.int32)[[values.offset, values.offset + len(values)]]
    return bytes(memoryview(data)[start:end])


def cell_text(value: object) -> str | None:
    if isinstance(value, str):
        return tidy(value)
    if isinstance(value, np.ndarray | list | tuple | dict):
        items = value.tolist() if isinstance(value, np.ndarray) else value
        return tidy(json.dumps(items, ensure_ascii=False, default=str))
    match value:
        case None:
            return None
        case bool() | np.bool_():
            return "true" if value else "false"
        case float() | np.floating() | Decimal():
            return _float_text(value)
        case timedelta():
            minutes, seconds = divmod(abs(round(value.total_seconds())), 60)
            return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case bytes():
            return tidy(value.decode(errors="replace"))
    text = str(value)
    return None if text in ("NaT", "<NA>") else tidy(text)


def _float_text(value: float | np.floating | Decimal) -> str | None:
    if value != value:
        return None
    if abs(float(value)) < _EXACT_WHOLE and value == int(value):
        return str(int(value))
    text = str(value)
    return text + "0" if _looks_grouped(text) else text


def from_values(values: Sequence[object]) -> pa.Array:
    """A column of Python objects, of one type or many."""
    types = set(map(type, values)) - {type(None)}
    if len(types) == 1 and types <= {str, float, bool, int}:
        with contextlib.suppress(OverflowError):  # Whole numbers beyond 64 bits.
            return from_arrow(pa.array(values))
    return pa.array(map(cell_text, values), pa.string())


def from_arrow(values: pa.Array) -> pa.Array:
    """A typed column, as `cell_text` would write it, without a Python call for each cell."""
    kind = values.type
    if pa.types.is_dictionary(kind):
        return from_arrow(values.dictionary).take(values.indices)
    if kind in (pa.string(), pa.large_string(), pa.string_view()):
        return tidy_array(values.cast(pa.string()))
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind) or pa.types.is_date(kind):
        return values.cast(pa.string())
    if kind == pa.float64():
        return _from_floats(values)
    if pa.types.is_timestamp(kind):
        return _from_timestamps(values)
    if kind == pa.float32():
        return _from_floats(values.cast(pa.string()).cast(pa.float64()))  # So 0.1 stays 0.1.
    return pa.array(map(cell_text, values.to_pylist()), pa.string())


def _from_floats(values: pa.Array) -> pa.Array:
    numbers = values.to_numpy(zero_copy_only=False)
    whole = (np.abs(numbers) < _EXACT_WHOLE) & (numbers == np.rint(numbers))
    texts = pa.array(np.where(whole, numbers, 0).astype(np.int64), mask=~whole).cast(pa.string())
    if whole.all():
        return texts
    fractions = pa.array(numbers, mask=whole | np.isnan(numbers)).cast(pa.string())
    return pc.coalesce(texts, pc.replace_substring_regex(fractions, _LOOKS_GROUPED, r"\10"))


def _from_timestamps(values: pa.Array) -> pa.Array:
    zone = values.type.tz
    values = values.cast(pa.timestamp("us", zone), safe=False)
    seconds = values.cast(pa.timestamp("s", zone), safe=False)
    return (seconds if seconds.cast(values.type).equals(values) else values).cast(pa.string())

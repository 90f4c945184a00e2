"""Which incident, revision and group a row belongs to."""

import re
from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featurestore.intake import limits
from featurestore.intake.cells import NO_VALUE, text_bytes
from featurestore.intake.numbers import narrowed, read_number
from featurestore.intake.rows import BadValueError, Rows
from featurestore.intake.source import is_null
from featurestore.intake.times import Times
from featurestore.intake.values import field_value
from featurestore.roles import column_key

_ROUNDED = r"^[0-9][.,][0-9]{1,5}E\+[1-9][0-9]$"


def read_ids(rows: Rows, columns: Sequence[str]) -> pa.Array:
    """Ids are text, so 007 is not 7. Several columns are joined by |."""
    parts = [_id_part(rows, column) for column in columns]
    ids = parts[0]
    if len(parts) > 1:
        escaped = [pc.replace_substring_regex(part, r"[\\|]", r"\\\0") for part in parts]
        ids = pc.binary_join_element_wise(*escaped, "|")
    name = ", ".join(columns)
    if ids.null_count:
        rows.reject(is_null(ids), f"has a blank id ({name})")
    rows.reject_long(ids, limits.ID_CHARACTERS, name)
    return ids


def _id_part(rows: Rows, column: str) -> pa.Array:
    values = rows[column]
    data = text_bytes(values)
    if b"E+" in data:
        rounded = pc.match_substring_regex(values, _ROUNDED).fill_null(False)
        cause = f"has a {column} that a spreadsheet rounded; format the column as text"
        rows.reject(rounded.to_numpy(zero_copy_only=False), cause)
    if b".0" in data:  # pandas writes 7.0 for 7 once a column has a blank.
        return pc.replace_substring_regex(values, r"^(-?[0-9]+)\.0$", r"\1")
    return values


def read_codes(rows: Rows, column: str) -> pa.Array:
    """Values that are only ever compared. N/A is missing, so it joins no rows in a group."""
    return rows.convert(column, lambda text: field_value(text, column, lambda _: False))


def read_revision(text: str) -> float | None:
    if text.lower() in NO_VALUE:
        return None
    digits = re.sub(r"(?i)^(v|r|rev|ver|version|revision)\.? ?", "", narrowed(text))
    if (number := read_number(digits, lambda _: False)) is None:
        raise BadValueError("is not a number")
    return float(number)


def derived_ids(text: pa.Array, time: Times | None, fields: dict[str, pa.Array]) -> pa.Array:
    """A hash of the time and text, so that a label filled in later makes no new incident."""
    # The dot keeps these apart from fields of the same name.
    contents = {".text": text}
    if time:
        contents[".time"] = pa.array(time.instant, mask=~time.dated)
        contents[".clock"] = pa.array(time.clock, mask=time.has_day | (time.clock < 0))
    if (bare := is_null(text) & ~(time.dated if time else np.False_)).any():
        contents |= {name: pc.if_else(bare, values, None) for name, values in fields.items()}
    return _hashes(contents)


def whole_row_ids(rows: Rows) -> pa.Array:
    """A hash of every cell, whatever its role, so that changing a role makes no new incident."""
    return _hashes({column: read_codes(rows, column) for column in rows.batch.cells})


def _hashes(contents: dict[str, pa.Array]) -> pa.Array:
    """Stored ids depend on this form. Neither the columns' order nor an empty one alters it."""
    cells = [
        pc.binary_join_element_wise(
            f"{column_key(name)}\x1f", contents[name].cast(pa.string()), "\x1e", ""
        )
        for name in sorted(contents, key=column_key)
    ]
    rows = pc.binary_join_element_wise(*cells, "", null_handling="replace").view(pa.binary())
    # The letter stops a spreadsheet from reading 12e345 as a number.
    ids = ["r" + blake2b(row, digest_size=10).hexdigest() for row in rows.to_pylist()]
    return pa.array(ids, pa.string())

"""Blanks the codes, such as -1 or 99, that the user has declared to mean unknown."""

from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa

from featurestore.intake.outcomes import label_key
from featurestore.intake.rows import Rows
from featurestore.intake.source import Batch, Source
from featurestore.roles import Roles, column_key

# A code with no column is meant for fields. In these columns -1 or 99 may be a true value.
_SPARED = ("id", "text", "time", "reported", "revision", "label", "end", "lat", "lon")


def without_missing_codes(source: Source, roles: Roles) -> Source:
    if not roles.missing:
        return source
    spared = {column for role in _SPARED for column in roles.columns(role)}
    codes = {
        column: {
            label_key(value)
            for name, value in roles.missing_codes()
            if (column_key(name) == column_key(column) if name else column not in spared)
        }
        for column in source.columns
    }

    def batches() -> Iterator[Batch]:
        for batch in source.batches():
            cells = {c: _blanked(batch, c, codes[c]) for c in source.columns if codes[c]}
            yield replace(batch, cells=batch.cells | cells)

    return replace(source, batches=batches)


def _blanked(batch: Batch, column: str, codes: set[str]) -> pa.Array:
    return Rows(batch).convert(column, lambda value: None if label_key(value) in codes else value)

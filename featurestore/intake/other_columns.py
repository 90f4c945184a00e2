"""The columns that have no role, which become a dataset's fields."""

from functools import partial

import pyarrow as pa

from featurestore.fields import Field, Kind
from featurestore.intake.conventions import DecimalMarks
from featurestore.intake.rows import Rows
from featurestore.intake.source import Source
from featurestore.intake.values import FieldColumn
from featurestore.roles import OUTCOMES, Roles, column_key

_FIELDS_ON_REQUEST = ("id", "time", "reported", "revision", "group")


class OtherColumns:
    def __init__(
        self,
        source: Source,
        roles: Roles,
        remembered: Roles,
        known: tuple[Field, ...],
        marks: DecimalMarks,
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
            FieldColumn(column, partial(marks.is_comma, column), name, kinds.get(name))
            for column in source.columns
            if column not in taken and (name := names.get(column_key(column), column))
        ]

    def read(self, rows: Rows) -> dict[str, pa.Array]:
        return {column.name: column.read(rows) for column in self._columns}

    def read_known(self, rows: Rows) -> dict[str, pa.Array]:
        """Exactly the dataset's fields, as a model expects them."""
        read = {c.name: c.read_for_model(rows) for c in self._columns if c.before}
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

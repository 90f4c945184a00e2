"""Reads a table through the intake, whole, as plain Python values."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from featurestore.intake import Intake, open_intake
from featurestore.roles import Roles


@dataclass
class Read:
    intake: Intake
    reports: dict
    fields: dict
    chunks: int

    def __getitem__(self, column):
        return self.reports[column]

    def times(self, column="occurred_at"):
        return [time and time.replace(tzinfo=None).isoformat(" ") for time in self[column]]

    @property
    def kinds(self):
        return {field.name: field.kind for field in self.intake.fields}

    @property
    def rejected(self):
        return {row.line: row.cause for row in self.intake.rejected.first}

    @property
    def content(self):
        """Everything but where in the file each row stood."""
        return {**self.reports, "line": None}, self.fields, self.kinds


def read(source, after=None, scoring=False, **roles):
    """`after` is an earlier Read of the same dataset."""
    earlier = (after.intake.roles, after.intake.fields) if after else ()
    intake = open_intake(source, Roles.parse(**roles), *earlier, scoring=scoring)
    chunks = list(intake.chunks())
    reports = pa.concat_tables(chunk.reports for chunk in chunks)
    fields = pa.concat_tables(chunk.fields for chunk in chunks)
    return Read(intake, reports.to_pydict(), fields.to_pydict(), len(chunks))


def write(text, name="crashes.csv", encoding="utf-8"):
    path = Path(name)
    path.write_bytes(text.encode(encoding))
    return path


def read_text(text, /, after=None, **roles):
    return read(write(text), after, **roles)

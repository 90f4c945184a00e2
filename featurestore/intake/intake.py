"""Turns the rows of a source into reports and their fields, chunk by chunk."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from featurestore.errors import RoadriskError
from featurestore.fields import Field
from featurestore.intake import limits
from featurestore.intake.conventions import DateOrder, DecimalMarks
from featurestore.intake.formats import Readable, open_source
from featurestore.intake.identity import (
    derived_ids,
    read_codes,
    read_ids,
    read_revision,
    whole_row_ids,
)
from featurestore.intake.missing import without_missing_codes
from featurestore.intake.outcomes import Labels, minutes_between, read_minutes
from featurestore.intake.rows import Rows
from featurestore.intake.settling import settle_for_loading, settle_for_scoring
from featurestore.intake.source import Batch, Rejection, Source
from featurestore.intake.times import TIMESTAMP, TimeColumns, Times
from featurestore.intake.values import OtherColumns
from featurestore.roles import Roles

log = logging.getLogger(__name__)

REPORTS = pa.schema(
    {
        "line": pa.int64(),
        "incident_id": pa.string(),
        "text": pa.string(),
        "occurred_at": TIMESTAMP,
        "occurred_until": TIMESTAMP,
        "hour": pa.int8(),
        "weekday": pa.int8(),
        "reported_at": TIMESTAMP,
        "revision": pa.float64(),
        "group": pa.string(),
        "label": pa.string(),
        "duration": pa.float64(),
    }
)
_REJECTIONS_KEPT = 20


@dataclass(frozen=True)
class Chunk:
    reports: pa.Table
    """In the schema REPORTS, null where the dataset has no such role or the cell is blank.

    A time given by day or month runs from `occurred_at` to `occurred_until`, and `reported_at` is
    the last moment of its period. `hour` and `weekday` are local. An empty `label` was declared
    to be no class. `duration` is in minutes.
    """
    fields: pa.Table
    """A string column for each field, in which equal values are spelt alike."""


@dataclass(frozen=True)
class Rejected:
    count: int = 0
    first: tuple[Rejection, ...] = ()

    def plus(self, *more: Rejection) -> "Rejected":
        first = sorted([*self.first, *more])[:_REJECTIONS_KEPT]
        return Rejected(self.count + len(more), tuple(first))


def open_intake(
    table: Readable,
    given: Roles,
    remembered: Roles | None = None,
    known: tuple[Field, ...] = (),
    *,
    scoring: bool = False,
) -> "Intake":
    """`remembered` and `known` are the roles and fields that the dataset has so far.

    For `scoring`, every row is kept, with a bad value missing, and only known fields are read.
    """
    source = open_source(table, given.sheet, remembered.sheet if remembered else None)
    settle = settle_for_scoring if scoring else settle_for_loading
    roles = settle(source, given, remembered, known)
    return Intake(source, roles, given, remembered or Roles(), known, scoring)


class Intake:
    """`roles`, `fields` and `rejected` are complete once the chunks are used up."""

    def __init__(
        self,
        source: Source,
        roles: Roles,
        given: Roles,
        remembered: Roles,
        known: tuple[Field, ...],
        scoring: bool,
    ) -> None:
        self.roles, self.fields, self.rejected = roles, known, Rejected()
        self.before = remembered, known
        self.name, self.unit = source.name, source.unit
        self._source = source = without_missing_codes(source, roles)
        self._scoring = scoring
        self._numbered = scoring and bool(remembered.id) and not roles.id
        self._times = {
            role: TimeColumns(role, self._time_columns(role))
            for role in ("time", "reported", "end")
            if self._has(role)
        }
        self._order = DateOrder(source, self._times.values(), given.day_first, remembered.day_first)
        self._marks = DecimalMarks(source, given.decimal_comma, remembered.decimal_comma)
        self._labels = (
            Labels(source, roles.label, roles) if roles.label and self._has("label") else None
        )
        self._others = OtherColumns(source.columns, roles, remembered, known, self._marks.is_comma)
        self._kept, self._in_utc = 0, False

    def chunks(self) -> Iterator[Chunk]:
        for batch in self._source.batches():
            for line in batch.skipped[:3]:
                log.info("Skipped %s, which %s.", self._source.place(line.line), line.cause)
            chunk = self._read_to_score(batch) if self._scoring else self._read_to_load(batch)
            self._kept += len(chunk.reports)
            if len(chunk.reports):
                yield chunk
        if not self._kept:
            raise self._no_rows()
        if not self._scoring:
            self._finish()

    def _has(self, role: str) -> bool:
        columns = self.roles.columns(role)
        return bool(columns) and set(columns) <= set(self._source.columns)

    def _time_columns(self, role: str) -> tuple[str, ...]:
        own = self.roles.outcome_columns(role) if role == "end" else ()
        return own or self.roles.columns(role)

    def _read_to_load(self, batch: Batch) -> Chunk:
        rows = Rows(batch.without(batch.blank_rows()))
        chunk = self._chunk(rows, self._others.read(rows))
        self._note_faults(rows)
        if rows.faults:
            good = np.isin(np.arange(len(rows)), list(rows.faults), invert=True)
            chunk = Chunk(chunk.reports.filter(good), chunk.fields.filter(good))
        self._others.tally(chunk.fields)
        if self._labels:
            self._labels.tally(chunk.reports["label"])
        return chunk

    def _read_to_score(self, batch: Batch) -> Chunk:
        self._source.refuse_broken(batch)
        rows = Rows(batch)
        chunk = self._chunk(rows, self._others.read_known(rows))
        self._note_faults(rows)
        return chunk

    def _chunk(self, rows: Rows, fields: dict[str, pa.Array]) -> Chunk:
        reports = {"line": pa.array(rows.batch.lines)}
        times = {
            role: columns.read(rows, self._order.day_first, self.roles.timezone)
            for role, columns in self._times.items()
        }
        if self.roles.text:
            reports["text"] = rows[self.roles.text]
            rows.reject_long(reports["text"], limits.TEXT_CHARACTERS, self.roles.text)
        if occurred := times.get("time"):
            reports["occurred_at"], reports["occurred_until"] = occurred.first(), occurred.last()
            reports["hour"], reports["weekday"] = occurred.hour_and_weekday()
            self._in_utc |= bool((occurred.offset == 0).all() and len(rows))
        if "reported" in times:
            reports["reported_at"] = times["reported"].last()
        if self.roles.revision:
            reports["revision"] = rows.convert(self.roles.revision, read_revision, pa.float64())
        if self.roles.group and self._has("group"):
            reports["group"] = read_codes(rows, self.roles.group)
        reports |= self._outcomes(rows, times)
        reports["incident_id"] = self._ids(rows, reports, fields, occurred)
        columns = [
            reports[f.name] if f.name in reports else pa.nulls(len(rows), f.type) for f in REPORTS
        ]
        # A table with no columns gets its length only by dropping one.
        others = pa.table(fields) if fields else pa.table({"": reports["line"]}).select([])
        return Chunk(pa.Table.from_arrays(columns, schema=REPORTS), others)

    def _outcomes(self, rows: Rows, times: dict[str, Times]) -> dict[str, pa.Array]:
        outcomes = {"label": self._labels.read(rows)} if self._labels else {}
        if (column := self.roles.duration) and self._has("duration"):
            is_comma = partial(self._marks.is_comma, column)
            minutes = partial(read_minutes, column=column, decimal_comma=is_comma)
            outcomes["duration"] = rows.convert(column, minutes, pa.float64())
        elif "end" in times:
            outcomes["duration"] = minutes_between(times["time"], times["end"], rows)
        return outcomes

    def _ids(
        self,
        rows: Rows,
        reports: dict[str, pa.Array],
        fields: dict[str, pa.Array],
        occurred: Times | None,
    ) -> pa.Array:
        if self._numbered:
            return pa.array(np.arange(len(rows)) + 1 + self._kept).cast(pa.string())
        if self.roles.id:
            return read_ids(rows, self.roles.id)
        if self.roles.each_row:
            return whole_row_ids(rows)
        return derived_ids(reports.get("text", pa.nulls(len(rows), pa.string())), occurred, fields)

    def _note_faults(self, rows: Rows) -> None:
        lines = rows.batch.lines
        faults = [Rejection(int(lines[row]), cause) for row, cause in rows.faults.items()]
        self.rejected = self.rejected.plus(*faults, *rows.batch.broken)

    def _no_rows(self) -> RoadriskError:
        if not self.rejected.count:
            return RoadriskError(f"There are no rows in {self.name}. Check how it was made.")
        first = self.rejected.first[0]
        return RoadriskError(
            f"No row of {self.name} can be read: {self.unit} {first.line:,} {first.cause}. "
            "Check that the options name the right columns."
        )

    def _finish(self) -> None:
        self.fields = self._others.fields()
        if self._labels:
            log.info("%s", self._labels.summary())
        if self._in_utc and not self.roles.timezone:
            log.info(
                "The times are in UTC, so the hours are too. For local hours, pass --timezone."
            )
        if self._order.settled is not None:
            self.roles = self.roles.model_copy(update={"day_first": self._order.settled})

"""What a model may see of one report: the part that every point-in-time read shares."""

from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from sqlalchemy import ColumnElement, FromClause, Text, case, cast, func, select

from featurestore.answers import join_answers
from featurestore.datasets import Dataset
from featurestore.dialect.backend import Query
from featurestore.errors import RoadriskError
from featurestore.extractors import StoredExtractor
from featurestore.fields import CLOCK_FIELDS, Field
from featurestore.frames import answer_columns, field_columns, input_fields


@dataclass(frozen=True)
class Features:
    inputs: dict[str, Field]
    """By their keys in the stored fields."""

    extractor: StoredExtractor | None

    @classmethod
    def of(cls, dataset: Dataset, extractor: StoredExtractor | None) -> "Features":
        if extractor and any(
            each.definition.reads == "audit" for each in (extractor, *extractor.readers)
        ):
            raise RoadriskError(
                f"{extractor.name} reads narratives with their outcomes left in, so its answers "
                f"cannot be predictors. Query them in features_{extractor.name}, or use an "
                "extractor whose recipe does not keep outcomes."
            )
        return cls(
            input_fields(dataset, extractor.definition.fields if extractor else ()), extractor
        )

    @property
    def answers(self) -> tuple[Field, ...]:
        return self.extractor.definition.fields if self.extractor else ()

    def select(self, source: FromClause, report: FromClause, *others: ColumnElement[Any]) -> Query:
        """A query whose result `unpack` turns into features. `report` is a part of `source`."""
        columns = [*others, cast(report.c.fields, Text).label("fields")]
        if self.extractor:
            joined = join_answers(source, report, self.extractor)
            source, usable = joined.source, joined.is_crash
            if any(
                e.definition.reads == "report" for e in (self.extractor, *self.extractor.readers)
            ):
                # Whoever wrote an imported answer may have read the outcome in the narrative.
                usable = usable & report.c.audit_key.is_(None)
            columns += [
                joined.is_crash.label("is_crash"),
                func.coalesce(usable, False).label("answered"),
                func.coalesce(joined.seen, False).label("seen"),
                case((usable, joined.answered_by)).label("answered_by"),
                case((usable, cast(joined.fields, Text))).label("answer"),
            ]
        return select(*columns).select_from(source)

    def unpack(self, piece: pa.Table) -> pa.Table:
        # Copies, since any one of a piece's own columns would keep all its JSON in memory.
        columns = {
            name: pa.concat_arrays(piece[name].chunks)
            for name in piece.column_names
            if name not in ("fields", "answer")
        }
        for name in columns.keys() & CLOCK_FIELDS:
            columns[name] = columns[name].cast(pa.float64())
        columns |= field_columns(piece["fields"], self.inputs)
        if self.extractor:
            columns |= answer_columns(piece["answer"], self.answers)
        return pa.table(columns)

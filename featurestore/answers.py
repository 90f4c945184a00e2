"""Stored answers, and how a report finds its own."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sqlalchemy import (
    Boolean,
    ColumnElement,
    Connection,
    FromClause,
    Text,
    case,
    cast,
    func,
    literal,
    select,
    true,
)

from featurestore.datasets import Dataset
from featurestore.dialect import Json, Time, among, insert_new, json_number
from featurestore.dialect.lists import as_table
from featurestore.errors import StoreUnavailableError
from featurestore.extractors import Reads, StoredExtractor
from featurestore.store import Store
from featurestore.tables import answers, latest_of, now, reports

if TYPE_CHECKING:
    import pandas as pd

_MANY = 100


@dataclass(frozen=True, slots=True)
class Answer:
    key: str
    values: dict[str, Any]
    """Empty when the text describes no crash."""

    is_crash: bool = True
    seen: bool = False


@dataclass(frozen=True)
class Joined:
    """Reports with their answers. `is_crash` is null for a report that has none."""

    source: FromClause
    fields: ColumnElement[Any]
    is_crash: ColumnElement[bool]
    seen: ColumnElement[bool]
    answered_by: ColumnElement[str]


def save_answers(db: Connection, extractor_id: int, new: Iterable[Answer]) -> None:
    """The first answer for a key wins."""
    # In key order, so that two writers cannot deadlock.
    ordered = sorted(new, key=lambda answer: answer.key)
    given = as_table(
        db, ordered, {"key": Text(), "values": Json, "is_crash": Boolean(), "seen": Boolean()}
    )
    # Without a WHERE, SQLite cannot tell ON CONFLICT from the ON of a join.
    rows = select(literal(extractor_id), literal(now(), Time), given).where(true())
    names = ["extractor_id", "recorded_at", "key", "fields", "is_crash", "seen"]
    db.execute(insert_new(db, answers).from_select(names, rows))


def tell_planner(store: Store, added: int) -> None:
    """So that the next command's joins are planned for the answers that there are now."""
    if added >= _MANY:
        with suppress(StoreUnavailableError), store.write() as db:
            store.backend.analyze(db, answers)


def find_answers(
    store: Store, extractor: StoredExtractor, keys: Iterable[str]
) -> dict[str, Answer]:
    """The stored answers for these keys. A triage gives whichever reader's answer stands."""
    keys = list(keys)
    if routing := extractor.definition.routing:
        student, teacher = extractor.readers
        kept = {
            key: answer
            for key, answer in find_answers(store, student, keys).items()
            if answer.values.get(routing.field, routing.threshold) < routing.threshold
        }
        return kept | find_answers(store, teacher, (key for key in keys if key not in kept))
    query = select(answers.c.key, answers.c.fields, answers.c.is_crash, answers.c.seen).where(
        _made_by(answers, extractor), among(answers.c.key, keys)
    )
    with store.read() as db:
        return {row.key: Answer(*row) for row in db.execute(query)}


def _made_by(table: FromClause, extractor: StoredExtractor) -> ColumnElement[bool]:
    """The subquery hides the id. Postgres takes one that its sample lacks to have a single answer,
    and would go through them all for each key."""
    return table.c.extractor_id == select(literal(extractor.id)).scalar_subquery()


def key_of(report: FromClause, reads: Reads) -> ColumnElement[str]:
    if reads == "audit":
        return func.coalesce(report.c.audit_key, report.c.masked_key)
    return report.c.masked_key if reads == "masked" else report.c.report_key


def text_of(report: FromClause, reads: Reads) -> ColumnElement[str]:
    return func.coalesce(report.c.audit, report.c.masked) if reads == "audit" else report.c.masked


def join_answers(source: FromClause, report: FromClause, extractor: StoredExtractor) -> Joined:
    """Outer-join the answers of `report`, which is a part of `source`."""
    return _join(source, key_of(report, extractor.definition.reads), extractor)


def is_answered(key: ColumnElement[str], extractor: StoredExtractor) -> ColumnElement[bool]:
    """A look-up for each key. Postgres expects one row of a join that keeps the unanswered ones,
    and then plans what follows in quadratic time."""
    joined = _join(select(true()).subquery(), key, extractor)
    return select(joined.is_crash).select_from(joined.source).scalar_subquery().is_not(None)


def _join(source: FromClause, key: ColumnElement[str], extractor: StoredExtractor) -> Joined:
    if routing := extractor.definition.routing:
        student = _join(source, key, extractor.readers[0])
        teacher = _join(student.source, key, extractor.readers[1])
        stands = json_number(student.fields, routing.field) < routing.threshold
        columns = (
            case((stands, getattr(student, name)), else_=getattr(teacher, name))
            for name in ("fields", "is_crash", "seen", "answered_by")
        )
        return Joined(teacher.source, *columns)
    found = answers.alias()
    source = source.outerjoin(found, _made_by(found, extractor) & (found.c.key == key))
    name = cast(literal(extractor.name), Text)
    return Joined(source, found.c.fields, found.c.is_crash, found.c.seen, name)


def some_answered(store: Store, extractor: StoredExtractor, most: int) -> dict[str, str]:
    """The answers' keys by text, for the first distinct texts in the order of their hashes.

    Whoever wrote an imported answer may have read an outcome, so texts that state one are left out.
    """
    reads = extractor.definition.reads
    key, hashed = key_of(reports, reads), key_of(reports, "masked" if reads == "report" else reads)
    firsts = (
        select(func.min(reports.c.id).label("id"), func.min(key).label("key"))
        .where(reports.c.ordinal.is_not(None), hashed.is_not(None), is_answered(key, extractor))
        .where(reports.c.audit_key.is_(None) if reads == "report" else true())
        .group_by(hashed)
        .order_by(hashed)
        .limit(most)
        .subquery()
    )
    query = select(text_of(reports, reads), firsts.c.key).where(reports.c.id == firsts.c.id)
    with store.read() as db:
        return dict(db.execute(query).all())


def read_answers(
    store: Store, extractor: StoredExtractor, dataset: Dataset, ids: Collection[str]
) -> pd.DataFrame:
    """Those of these incidents' latest reports, by incident id: `text`, `is_crash`, `seen`,
    `answered_by` and a column for each field."""
    from featurestore.frames import to_frame, with_answers

    joined = join_answers(reports, reports, extractor)
    query = (
        select(
            reports.c.incident_id,
            text_of(reports, extractor.definition.reads).label("text"),
            joined.is_crash.label("is_crash"),
            joined.seen.label("seen"),
            joined.answered_by.label("answered_by"),
            cast(joined.fields, Text).label("answer"),
        )
        .select_from(joined.source)
        .where(latest_of(dataset.id), among(reports.c.incident_id, ids))
        .where(joined.is_crash.is_not(None))
        .order_by(reports.c.incident_id)
    )
    table = with_answers(store.stream(query), extractor.definition.fields)
    return to_frame(table).set_index("incident_id")

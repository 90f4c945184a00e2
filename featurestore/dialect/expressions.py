"""SQL expressions that each store spells in its own way."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

import orjson
from sqlalchemy import (
    Boolean,
    ColumnElement,
    Connection,
    Double,
    Insert,
    Table,
    TableValuedAlias,
    Text,
    cast,
    literal,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import Function, FunctionElement
from sqlalchemy.types import TypeEngine

from featurestore.dialect.types import Time


def _spelled(
    kind: TypeEngine[Any], *, on_sqlite: str, on_postgres: str
) -> type[FunctionElement[Any]]:
    """A function from two templates. Each must use its arguments once, in order."""

    class Spelled(FunctionElement[Any]):
        type = kind
        inherit_cache = True

    @compiles(Spelled)
    def _spell(element: Spelled, compiler: SQLCompiler, **options: Any) -> str:
        template = on_postgres if compiler.dialect.name == "postgresql" else on_sqlite
        return template.format(*(compiler.process(part, **options) for part in element.clauses))

    return Spelled


epoch = _spelled(
    Double(),
    on_sqlite="((julianday('now') - 2440587.5) * 86400.0)",
    on_postgres="date_part('epoch', clock_timestamp())",
)
"""The database's clock, in seconds."""

shown_time = _spelled(Time(), on_sqlite="replace({}, '.000000', '')", on_postgres="{}")
"""A time for a view, where it must equal the literal that a person would type."""

_json_text = _spelled(Text(), on_sqlite="json_extract({}, '$.' || {})", on_postgres="({} ->> {})")
_number = _spelled(
    Double(),
    on_sqlite="(SELECT CAST(v AS REAL) FROM (SELECT {} AS v) "
    "WHERE CAST(v AS REAL) = v AND v NOT GLOB '*[eE]*')",
    on_postgres="CAST(substring({} FROM '^-?[0-9]{{1,255}}(?:[.][0-9]{{1,255}})?$') AS float8)",
)
_among = _spelled(
    Boolean(),
    on_sqlite="({} IN (SELECT value FROM json_each({})))",
    on_postgres="({} = ANY (ARRAY(SELECT json_array_elements_text(CAST({} AS json)))))",
)
_among_hashed = _spelled(
    Boolean(),
    on_sqlite="({} IN (SELECT value FROM json_each({})))",
    on_postgres="({} IN (SELECT json_array_elements_text(CAST({} AS json))))",
)
_plus_seconds = _spelled(
    Time(),
    # SQLite's own arithmetic keeps only milliseconds, so the fraction is carried over as text.
    on_sqlite="(SELECT datetime(substr(t, 1, 19), s || ' seconds') || substr(t, 20) "
    "FROM (SELECT {} AS t, {} AS s))",
    on_postgres="({} + {} * interval '1 second')",
)


def json_text(document: ColumnElement[Any], key: str) -> ColumnElement[str]:
    """`key` is a plain identifier, here and below."""
    return _json_text(document, literal(key))


def json_number(document: ColumnElement[Any], key: str) -> ColumnElement[float]:
    """Null for a value that is no number."""
    return _number(json_text(document, key))


def json_flag(document: ColumnElement[Any], key: str) -> ColumnElement[bool]:
    return cast(json_text(document, key), Boolean)


def json_items(db: Connection, document: ColumnElement[Any], key: str) -> TableValuedAlias:
    """A row with a `value` for each item of a list in the document."""
    if db.dialect.name == "sqlite":
        items: Function[Any] = Function("json_each", json_text(document, key))
    else:
        as_json = cast(json_text(document, key), postgresql.JSONB)
        items = Function("jsonb_array_elements_text", as_json)
    return items.table_valued("value", joins_implicitly=True)


def among(
    column: ColumnElement[Any], values: Iterable[str], *, indexed: bool = True
) -> ColumnElement[bool]:
    """`IN` for any number of strings, which travel as one parameter.

    The form that makes Postgres use an index would, without one, try every value on every row.
    """
    spelled = _among if indexed else _among_hashed
    return spelled(column, literal(orjson.dumps(list(values)).decode())).as_comparison(1, 2)


def plus_seconds(time: ColumnElement[Any], seconds: int) -> ColumnElement[datetime]:
    return _plus_seconds(time, literal(seconds))


def insert_new(db: Connection, table: Table) -> Insert:
    """An insert that skips rows whose key is taken."""
    dialect = postgresql if db.dialect.name == "postgresql" else sqlite
    statement: Insert = dialect.insert(table).on_conflict_do_nothing()
    return statement

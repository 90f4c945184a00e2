"""The laptop store."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING, Any

import orjson
from sqlalchemy import (
    URL,
    Connection,
    Engine,
    FromClause,
    Table,
    create_engine,
    event,
    func,
    select,
    type_coerce,
)
from sqlalchemy.schema import CreateView

from featurestore.dialect.backend import Cursor, Query
from featurestore.dialect.types import Time
from featurestore.errors import RoadriskError

if TYPE_CHECKING:
    import pyarrow as pa

LOCK_WAIT_SECONDS = 120

_OUTAGES = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_READONLY,
}
_READING = {
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_RECURSIVE,
    sqlite3.SQLITE_SELECT,
}


class Sqlite:
    public_schema: str | None = None

    def engine(self, url: URL) -> Engine:
        engine = create_engine(
            url,
            hide_parameters=True,
            max_overflow=-1,
            connect_args={"timeout": LOCK_WAIT_SECONDS, "isolation_level": None},
        )
        event.listen(engine, "connect", _configure)
        event.listen(engine, "begin", _begin)
        return engine

    def is_outage(self, error: BaseException) -> bool:
        return getattr(error, "sqlite_errorcode", 0) & 0xFF in _OUTAGES

    def lock(self, db: Connection, name: str) -> None:
        """A writer already holds the whole file."""

    def prepare(self, db: Connection) -> None:
        """A file needs nothing."""

    def replace_view(self, db: Connection, name: str, query: Any) -> None:
        db.exec_driver_sql(f"DROP VIEW IF EXISTS {db.dialect.identifier_preparer.quote(name)}")
        db.execute(CreateView(query, name))

    def append(self, db: Connection, table: Table, parts: Iterable[pa.Table]) -> None:
        for part in parts:
            # The driver takes longer over a None than over a value.
            filled = [name for name in part.column_names if part[name].null_count < len(part)]
            names = ", ".join(map(db.dialect.identifier_preparer.quote, filled))
            db.connection.cursor().executemany(
                f"INSERT INTO {table.name} ({names}) VALUES ({', '.join('?' * len(filled))})",
                list(zip(*(_plain(part[name]) for name in filled), strict=True)),
            )

    def amend(self, db: Connection, table: Table, rows: pa.Table) -> None:
        changes = ", ".join(f"{name} = ?" for name in rows.column_names[:-1])
        values = list(zip(*map(_plain, rows.columns), strict=True))
        db.connection.cursor().executemany(
            f"UPDATE {table.name} SET {changes} WHERE id = ?", values
        )

    def analyze(self, db: Connection, table: Table) -> None:
        db.exec_driver_sql("PRAGMA analysis_limit = 1000")
        db.exec_driver_sql(f"ANALYZE {table.name}")

    def never_sample(self, db: Connection, table: Table, names: Sequence[str]) -> None:
        """SQLite's planner looks only at indexes."""

    def pairs(self, ids: pa.Array, times: pa.Array) -> FromClause:
        listed = orjson.dumps(list(zip(_plain(ids), _plain(times), strict=True))).decode()
        each = func.json_each(listed).table_valued("key", "value")
        rows = select(
            (each.c.key + 1).label("position"),
            func.json_extract(each.c.value, "$[0]").label("id"),
            type_coerce(func.json_extract(each.c.value, "$[1]"), Time).label("time"),
        )
        return rows.cte("pairs").prefix_with("MATERIALIZED")

    def stream(
        self, engine: Engine, queries: Sequence[Query], schema: pa.Schema
    ) -> Iterator[pa.Table]:
        from featurestore.arrow import from_rows

        with engine.connect() as db:
            for query in queries:
                with closing(db.execute(query)) as result:
                    # The driver's own rows: Arrow parses times far faster than SQLAlchemy does.
                    while rows := result.cursor.fetchmany(10_000):
                        yield from_rows(rows, schema)

    @contextmanager
    def read_only(self, engine: Engine, sql: str) -> Iterator[Cursor]:
        with closing(engine.raw_connection()) as pooled:
            connection: Any = pooled.driver_connection
            pooled.detach()
            # The first use of json_each declares it, which an authorizer sees as a write.
            connection.execute("SELECT 1 FROM json_each('[]'), json_tree('[]')")
            connection.set_authorizer(_only_reading)
            try:
                yield connection.execute(sql)
            except sqlite3.Error as error:
                refused = getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_AUTH
                raise RoadriskError("it is not a SELECT" if refused else str(error)) from None

    def purge(self, engine: Engine, tables: Sequence[Table]) -> bool:
        with closing(engine.raw_connection()) as connection:
            cursor = connection.cursor()
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            return not cursor.fetchall()[0][0]


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.executescript(
        "PRAGMA page_size = 16384; PRAGMA foreign_keys = ON;"
        "PRAGMA cache_size = -65536; PRAGMA journal_size_limit = 67108864;"
    )
    # Of two that switch a new file at once, one is refused without waiting. The other's holds.
    with suppress(sqlite3.OperationalError):
        connection.executescript("PRAGMA journal_mode = WAL")


def _begin(db: Connection) -> None:
    # A reader that later asks to write fails at once if another writer came between.
    db.exec_driver_sql("BEGIN IMMEDIATE" if db.get_execution_options().get("writes") else "BEGIN")


def _only_reading(action: int, *_: object) -> int:
    return sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY


def _plain(column: pa.Array) -> list[Any]:
    """Values as SQLite takes them, with times in the text form that SQLAlchemy gives them."""
    import pyarrow as pa

    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("us")).cast(pa.string())
    if pa.types.is_boolean(column.type):  # The driver looks for an adapter for each bool.
        column = column.cast(pa.int8())
    values: list[Any] = column.to_pylist()
    return values

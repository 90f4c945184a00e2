"""The team store. Tables live in a schema of their own, so that `public` can be granted whole."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain
from typing import TYPE_CHECKING, Any

import orjson
from sqlalchemy import (
    ARRAY,
    URL,
    Connection,
    Engine,
    FromClause,
    Table,
    Text,
    bindparam,
    column,
    create_engine,
    event,
    func,
    select,
)
from sqlalchemy.exc import DBAPIError, ProgrammingError
from sqlalchemy.schema import CreateView

from featurestore.dialect.backend import Cursor, Query
from featurestore.dialect.types import Time
from featurestore.errors import RoadriskError, StoreUnavailableError

if TYPE_CHECKING:
    import pyarrow as pa

SCHEMA = "roadrisk_store"

# Compiling a query to machine code costs more than any of ours gains from it.
_SESSION = (
    f"SET search_path = {SCHEMA}, public; SET TimeZone = UTC; SET DateStyle = ISO; SET jit = off"
)
_BULK = "SET work_mem = '128MB'"
# For a list of ids, the planner would read the whole table where the index is ten times quicker.
_LOOK_UPS = "SET enable_hashjoin = off; SET enable_mergejoin = off; SET enable_memoize = off"
# Without these, a server that vanishes leaves its clients waiting for hours.
_PATIENCE = {
    "connect_timeout": "10",
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "keepalives_count": "3",
    "tcp_user_timeout": "60000",
}


class Postgres:
    public_schema: str | None = "public"

    def engine(self, url: URL) -> Engine:
        url = url.set(drivername="postgresql+psycopg", query={**_PATIENCE, **url.query})
        engine = create_engine(
            url,
            hide_parameters=True,
            pool_pre_ping=True,
            max_overflow=20,
            # A prepared statement keeps the plan that it chose while a table was still empty.
            connect_args={"prepare_threshold": None, "client_encoding": "utf8"},
        )
        event.listen(engine, "connect", _configure, insert=True)
        return engine

    def is_outage(self, error: BaseException) -> bool:
        import psycopg

        return isinstance(
            error,
            psycopg.OperationalError
            | psycopg.InterfaceError
            | psycopg.errors.InsufficientPrivilege
            | psycopg.errors.ReadOnlySqlTransaction,
        )

    def lock(self, db: Connection, name: str) -> None:
        db.execute(select(func.pg_advisory_xact_lock(zlib.crc32(f"roadrisk {name}".encode()))))

    def prepare(self, db: Connection) -> None:
        db.exec_driver_sql(f"CREATE SCHEMA IF NOT EXISTS {SCHEMA}")

    def replace_view(self, db: Connection, name: str, query: Any) -> None:
        create = CreateView(query, name, schema="public", or_replace=True)
        try:
            with db.begin_nested():
                db.execute(create)  # Keeps grants and whatever users have built on the view.
                return
        except ProgrammingError:
            pass  # Its columns changed.
        try:
            quoted = db.dialect.identifier_preparer.quote(name)
            db.exec_driver_sql(f"DROP VIEW IF EXISTS public.{quoted}")
        except DBAPIError as error:
            raise RoadriskError(
                f"The view {name} needs other columns, but cannot be replaced: "
                f"{str(error.orig).partition('HINT')[0].strip()}. Drop what is in the way, "
                "repeat this command, and create it again."
            ) from None
        db.execute(create)

    def append(self, db: Connection, table: Table, parts: Iterable[pa.Table]) -> None:
        import pyarrow as pa
        from pyarrow import csv

        if (first := next(parts := iter(parts), None)) is None:
            return
        names = ", ".join(map(db.dialect.identifier_preparer.quote, first.column_names))
        cursor: Any = db.connection.cursor()
        with cursor, cursor.copy(f"COPY {table.name} ({names}) FROM STDIN (FORMAT csv)") as copy:
            for part in chain([first], parts):
                buffer = pa.BufferOutputStream()
                csv.write_csv(part, buffer, csv.WriteOptions(include_header=False))
                copy.write(memoryview(buffer.getvalue()))

    def amend(self, db: Connection, table: Table, rows: pa.Table) -> None:
        changes = ", ".join(f"{name} = new.{name}" for name in rows.column_names[:-1])
        db.exec_driver_sql(
            f"UPDATE {table.name} AS old SET {changes} "
            f"FROM json_populate_recordset(NULL::{table.name}, %s) AS new WHERE old.id = new.id",
            (orjson.dumps(rows.to_pylist()).decode(),),
        )

    def analyze(self, db: Connection, table: Table) -> None:
        # A small sample will do until the server takes its own.
        db.exec_driver_sql(f"SET LOCAL default_statistics_target = 10; ANALYZE {table.name}")

    def never_sample(self, db: Connection, table: Table, names: Sequence[str]) -> None:
        changes = ", ".join(f"ALTER {name} SET STATISTICS 0" for name in names)
        db.exec_driver_sql(f"ALTER TABLE {table.name} {changes}")

    def pairs(self, ids: pa.Array, times: pa.Array) -> FromClause:
        arrays = bindparam("ids", ids, ARRAY(Text)), bindparam("times", times, ARRAY(Time))
        columns = column("id", Text), column("time", Time)
        rows = func.unnest(*arrays).table_valued(*columns, with_ordinality="position")
        return rows.render_derived("pairs")

    def stream(
        self, engine: Engine, queries: Sequence[Query], schema: pa.Schema
    ) -> Iterator[pa.Table]:
        """Through ADBC, which fills Arrow arrays without making a Python object for each value."""
        import pyarrow as pa
        from adbc_driver_postgresql import dbapi
        from psycopg.conninfo import make_conninfo

        _, settings = engine.dialect.create_connect_args(engine.url)
        settings.pop("context")
        # Not the URL: libpq and SQLAlchemy read a + or a space in one differently.
        address = make_conninfo(**settings)
        try:
            with (
                dbapi.connect(address, autocommit=True) as db,
                db.cursor() as cursor,
            ):
                for query in queries:
                    sql, arrays = _for_adbc(engine, query)
                    cursor.executescript(f"{_SESSION}; {_BULK if arrays is None else _LOOK_UPS}")
                    cursor.execute(sql, arrays)
                    for batch in cursor.fetch_record_batch():
                        yield pa.table(batch.columns, names=schema.names).cast(schema)
        except (dbapi.OperationalError, OSError) as error:
            raise StoreUnavailableError(f"Postgres broke off a read: {error}") from None

    @contextmanager
    def read_only(self, engine: Engine, sql: str) -> Iterator[Cursor]:
        import psycopg

        with closing(engine.raw_connection()) as pooled:
            connection: Any = pooled.driver_connection
            pooled.detach()  # A query can change settings for the rest of its connection's life.
            connection.read_only = True
            try:
                # A server-side cursor takes exactly one query, so none can end the transaction.
                with connection.cursor("query") as cursor:
                    yield cursor.execute(sql)
            except psycopg.Error as error:
                raise RoadriskError(error.diag.message_primary or str(error)) from None

    def purge(self, engine: Engine, tables: Sequence[Table]) -> bool:
        older_readers = (
            "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() "
            "AND pid <> pg_backend_pid() AND backend_xmin IS NOT NULL "
            "AND xact_start < now() - interval '1 second' AND query NOT LIKE 'autovacuum%%'"
        )
        with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as db:
            held = db.exec_driver_sql(older_readers).scalar()
            names = ", ".join(table.name for table in tables)
            db.exec_driver_sql(f"VACUUM FULL ANALYZE {names}")
            db.exec_driver_sql("VACUUM FULL pg_statistic")  # The former samples of ids.
        return not held


def _for_adbc(engine: Engine, query: Query) -> tuple[str, pa.RecordBatch | None]:
    """ADBC streams only a query with no parameters, so psycopg quotes any but whole arrays."""
    import pyarrow as pa
    from psycopg import ClientCursor

    compiled = query.compile(engine)
    arrays = {name: value for name, value in compiled.params.items() if isinstance(value, pa.Array)}
    sql = str(compiled)
    for number, name in enumerate(arrays, 1):
        sql = sql.replace(f"%({name})s", f"${number}")
    with closing(engine.raw_connection()) as pooled:
        connection: Any = pooled.driver_connection
        sql = ClientCursor(connection).mogrify(sql, compiled.params)
    cells = {name: pa.ListArray.from_arrays([0, len(each)], each) for name, each in arrays.items()}
    return sql, pa.record_batch(cells) if cells else None


def _configure(connection: Any, _: object) -> None:
    connection.execute(_SESSION)
    connection.commit()

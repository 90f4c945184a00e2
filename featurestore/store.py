"""A connection to the store, and its transactions."""

from __future__ import annotations

import os
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from sqlalchemy import URL, Connection, Engine, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from featurestore.dialect import Backend, Postgres, Sqlite
from featurestore.dialect.backend import Query
from featurestore.errors import RoadriskError, StoreUnavailableError

if TYPE_CHECKING:
    import pyarrow as pa

Db: TypeAlias = "Store | str | Path | None"
"""A store, a Postgres URL or a SQLite file. None means `ROADRISK_DB`, or else ./roadrisk.db."""


class Store:
    """Threads may share one. A forked process must open its own."""

    def __init__(self, location: str | Path | None = None) -> None:
        url = _parse(str(location or os.environ.get("ROADRISK_DB") or "roadrisk.db"))
        self.is_postgres = url.drivername == "postgresql"
        self.backend: Backend = Postgres() if self.is_postgres else Sqlite()
        self.engine = self.backend.engine(url)
        self.name = str(url.set(query={}) if self.is_postgres else url.database)
        """Where it is, without any password."""
        weakref.finalize(self, _close, self.engine, os.getpid())

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction, committed unless the block raises."""
        with self.outages(), self.engine.connect() as db, db.execution_options(writes=True).begin():
            yield db

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self.outages(), self.engine.connect() as db:
            yield db

    def stream(self, *queries: Query) -> Iterator[pa.Table]:
        """Results of any size and the same columns, as one or more Arrow tables."""
        from featurestore.arrow import schema_of

        schema = schema_of(queries[0])
        with self.outages():
            pieces = self.backend.stream(self.engine, queries, schema)
            yield next(pieces, schema.empty_table())
            yield from pieces

    @contextmanager
    def outages(self) -> Iterator[None]:
        """Turn the drivers' errors for a lost, full or locked database into ours."""
        try:
            yield
        except Exception as error:
            cause = error.orig if isinstance(error, DBAPIError) and error.orig else error
            if not self.backend.is_outage(cause):
                raise
            check = (
                "that Postgres is running, and ROADRISK_DB's address, user and rights"
                if self.is_postgres
                else "that it is a roadrisk store in a writable folder, with no other command busy"
            )
            said = str(cause).strip().partition("\n")[0].rstrip(".")
            raise StoreUnavailableError(
                f"Cannot use the store {self.name}: {said}. Check {check}."
            ) from None

    def close(self) -> None:
        self.engine.dispose()


def connect(db: Db = None) -> Store:
    """Open a store, creating it if it is new."""
    if isinstance(db, Store):
        return db
    from featurestore.schema import ensure_current

    store = Store(db)
    ensure_current(store)
    return store


def _parse(location: str) -> URL:
    try:
        url = make_url(location) if "://" in location else URL.create("sqlite", database=location)
    except (ArgumentError, ValueError):
        url = URL.create("unreadable")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return URL.create("sqlite", database=str(Path(str(url.database)).expanduser().absolute()))
    raise RoadriskError(
        "ROADRISK_DB must be the path of a SQLite file, or a URL such as "
        "postgresql://USER:PASSWORD@HOST:5432/DATABASE."
    )


def _close(engine: Engine, owner: int) -> None:
    # Closing a parent's connections from a forked child would end them for the parent too.
    engine.dispose(close=os.getpid() == owner)

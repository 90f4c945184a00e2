"""What a kind of database has to provide."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Protocol

from sqlalchemy import URL, Connection, Engine, FromClause, Select, Table

if TYPE_CHECKING:
    import pyarrow as pa

Query = Select[*tuple[Any, ...]]


class Cursor(Protocol):
    @property
    def description(self) -> Sequence[Sequence[Any]] | None: ...

    def fetchmany(self, size: int, /) -> Sequence[Sequence[Any]]: ...


class Backend(Protocol):
    public_schema: str | None
    """Where the views and the format's version live."""

    def engine(self, url: URL) -> Engine: ...

    def is_outage(self, error: BaseException) -> bool:
        """Whether a driver's error comes from the state of the database and not from our SQL."""

    def lock(self, db: Connection, name: str) -> None:
        """Wait until no other writing transaction holds this name."""

    def prepare(self, db: Connection) -> None:
        """Make an empty database ready for the first migration."""

    def replace_view(self, db: Connection, name: str, query: Any) -> None: ...

    def append(self, db: Connection, table: Table, parts: Iterable[pa.Table]) -> None:
        """Insert many rows. JSON is text, and times are in UTC. Making `parts` may not use `db`."""

    def amend(self, db: Connection, table: Table, rows: pa.Table) -> None:
        """Set these columns in the rows that the last of them, `id`, names."""

    def analyze(self, db: Connection, table: Table) -> None:
        """Tell the planner that a table has grown."""

    def never_sample(self, db: Connection, table: Table, names: Sequence[str]) -> None:
        """Keep these columns' values out of the planner's statistics, which outlive their rows."""

    def pairs(self, ids: pa.Array, times: pa.Array) -> FromClause:
        """Rows of `position` (from 1), `id` and `time` to join with, needing no right to write."""

    def stream(
        self, engine: Engine, queries: Sequence[Query], schema: pa.Schema
    ) -> Iterator[pa.Table]:
        """Large results, one after another, in pieces."""

    def read_only(self, engine: Engine, sql: str) -> AbstractContextManager[Cursor]:
        """Run a user's query so that the database itself refuses any change."""

    def purge(self, engine: Engine, tables: Sequence[Table]) -> bool:
        """Remove deleted rows from the database's files. False if a reader still holds them."""

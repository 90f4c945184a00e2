"""A user's own SQL, read-only, with the same values from both stores."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from featurestore.errors import RoadriskError
from featurestore.store import Store

Rows = Iterator[Sequence[Any]]

_MISSING = re.compile(r"no such table|relation .* does not exist")
_NO_COLUMN = re.compile(r"no such column|column .* does not exist")


@contextmanager
def run_query(store: Store, sql: str) -> Iterator[tuple[list[str], Rows]]:
    """Yields the column names, and the rows as they arrive."""
    try:
        with (
            store.outages(),
            store.backend.read_only(store.engine, sql.strip().rstrip(";")) as cursor,
        ):
            if not cursor.description:
                raise RoadriskError("it is not a SELECT")
            batches = iter(lambda: cursor.fetchmany(5000) or None, None)
            names = [str(column[0]) for column in cursor.description]
            yield names, (row for batch in batches for row in batch)
    except RoadriskError as error:
        if type(error) is not RoadriskError:
            raise
        hint = "`roadrisk sql` runs one SELECT, and cannot change the store."
        if _MISSING.search(str(error)):
            hint = f"{store.name} has the views {', '.join(view_names(store))}."
        elif _NO_COLUMN.search(str(error)):
            hint = "`SELECT * FROM VIEW LIMIT 1` shows a view's columns."
        raise RoadriskError(f"The query failed: {str(error).rstrip('.')}. {hint}") from None


def view_names(store: Store) -> list[str]:
    from sqlalchemy import inspect

    with store.read() as db:
        return sorted(inspect(db).get_view_names(store.backend.public_schema))


def plain_value(value: object) -> object:
    """Postgres's times, decimals and arrays, in the forms that SQLite gives."""
    if isinstance(value, datetime):
        return str(value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value)
    if isinstance(value, Decimal):
        return int(value) if value.as_tuple().exponent == 0 else float(value)
    return value.hex() if isinstance(value, bytes) else value

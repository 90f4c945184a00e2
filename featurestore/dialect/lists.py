"""Many ids or rows as one parameter. A parameter for each costs more than the database's work."""

from collections.abc import Iterable, Mapping
from typing import Any

import orjson
from sqlalchemy import (
    ARRAY,
    BigInteger,
    ColumnElement,
    Connection,
    FromClause,
    any_,
    cast,
    column,
    func,
    literal,
    select,
)
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.types import TypeEngine


def among_ids(db: Connection, id: ColumnElement[int], ids: Iterable[int]) -> ColumnElement[bool]:
    listed = orjson.dumps(list(ids)).decode()
    if db.dialect.name == "sqlite":
        return id.in_(select(func.json_each(listed).table_valued("value").c.value))
    # The planner cannot count what a subquery gives, and so uses the index however many it is.
    each = select(func.unnest(cast(literal(f"{{{listed[1:-1]}}}"), ARRAY(BigInteger))))
    return id == any_(func.array(each.scalar_subquery()))


def as_table(
    db: Connection, records: list[Any], types: Mapping[str, TypeEngine[Any]]
) -> FromClause:
    """Dataclasses or dicts as rows, in their order, with the attributes in `types` as columns."""
    document = literal(orjson.dumps(records).decode())
    if db.dialect.name == "sqlite":
        record = func.json_each(document).table_valued("value").c.value
        return select(*(func.json_extract(record, f"$.{n}").label(n) for n in types)).subquery()
    columns = (column(name, kind) for name, kind in types.items())
    rows = func.jsonb_to_recordset(cast(document, JSONB)).table_valued(*columns)
    return rows.render_derived(with_types=True)

"""The names that users give to things, and their forms in SQL."""

import re
from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection, select

from featurestore.errors import NotFoundError, RoadriskError

_NAME = re.compile(r"\w[\w .+-]{0,99}")
_EXTRACTOR_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
# Postgres cuts an identifier at 63 bytes. This leaves room for a number that makes it unique.
_SQL_BYTES = 56


def check_name(what: str, name: str) -> None:
    if not _NAME.fullmatch(name):
        raise RoadriskError(
            f"{name!r} cannot name a {what}. Use up to 100 letters, digits, dots and dashes."
        )


def check_extractor_name(name: str) -> None:
    if not _EXTRACTOR_NAME.fullmatch(name):
        raise RoadriskError(
            f"{name!r} cannot name an extractor, because it becomes part of a SQL view's name. "
            "Use up to 40 lower-case letters, digits and underscores, starting with a letter."
        )


def sql_name(name: str, taken: Collection[str] = ()) -> str:
    """A form of the name that is not taken and can be typed without quotes, keywords aside."""
    plain = re.sub(r"\W+", "_", name.lower()).strip("_") or "column"
    plain = plain.encode()[:_SQL_BYTES].decode(errors="ignore")
    return unused("_" + plain if plain[0].isdigit() else plain, taken)


def unused(name: str, taken: Collection[str]) -> str:
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def check_is_name(what: str, given: object) -> None:
    """From Python it is easy to pass the thing itself, such as a DataFrame or a result."""
    if not isinstance(given, str | int):
        raise RoadriskError(f"Give the {what}'s name, not a {type(given).__name__}.")


def not_found(
    db: Connection, what: str, name: object, names: ColumnElement[str], maker: str
) -> NotFoundError:
    known = ", ".join(db.scalars(select(names).distinct().order_by(names).limit(30)))
    hint = f"The store has: {known}." if known else f"The store has none; `{maker}` makes one."
    return NotFoundError(f"There is no {what} named {name}. {hint}")

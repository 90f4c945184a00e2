"""Everything that differs between SQLite and Postgres."""

from sqlalchemy import Connection, Engine

from featurestore.dialect.backend import Backend
from featurestore.dialect.expressions import (
    among,
    epoch,
    insert_new,
    json_flag,
    json_items,
    json_number,
    json_text,
    plus_seconds,
    shown_time,
)
from featurestore.dialect.postgres import Postgres
from featurestore.dialect.sqlite import Sqlite
from featurestore.dialect.types import Id, Json, JsonText, Key, Time

__all__ = [
    "Backend",
    "Id",
    "Json",
    "JsonText",
    "Key",
    "Postgres",
    "Sqlite",
    "Time",
    "among",
    "backend",
    "epoch",
    "insert_new",
    "json_flag",
    "json_items",
    "json_number",
    "json_text",
    "plus_seconds",
    "shown_time",
]


def backend(db: Connection | Engine) -> Backend:
    return Postgres() if db.dialect.name == "postgresql" else Sqlite()

"""The store's format: its version, and upgrades to it."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from sqlalchemy import Connection, column, inspect, select, table

from featurestore.dialect import backend
from featurestore.errors import RoadriskError
from featurestore.store import Store
from featurestore.tables import metadata

VERSION_TABLE = "roadrisk_version"

# Columns that can hold an incident's own words, of which `erase` must find every copy.
_WORDS = ("text", "masked", "audit", "fields", "group_id", "reply", "detail", "pause", "warning")

_FOLDER = Path(str(import_module("featurestore.migrations").__file__)).parent
# Taken from file names, because importing Alembic would slow every command.
VERSIONS = sorted(path.name.partition("_")[0] for path in _FOLDER.glob("versions/[0-9]*.py"))


@dataclass(frozen=True)
class Upgrade:
    store: str
    before: str | None
    after: str


def ensure_current(store: Store) -> None:
    with store.read() as db:
        version = _version(db)
    if version == VERSIONS[-1]:
        return
    if version and store.is_postgres:
        raise RoadriskError(
            f"The store has format {version}, and this release needs {VERSIONS[-1]}. "
            "Back it up, stop its workers, and run `roadrisk migrate`."
        )
    upgrade(store)


def upgrade(store: Store) -> Upgrade:
    """Migrate and rebuild the views in one transaction, so a failure changes nothing."""
    from alembic import command
    from alembic.config import Config

    from featurestore.views import rebuild_views

    with store.write() as db:
        store.backend.lock(db, "migrate")
        before = _version(db)
        store.backend.prepare(db)
        config = Config(attributes={"connection": db})
        config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
        command.upgrade(config, "head")
        rebuild_views(db)
        for each in metadata.sorted_tables:
            if names := [name for name in _WORDS if name in each.c]:
                store.backend.never_sample(db, each, names)
    return Upgrade(store.name, before, VERSIONS[-1])


def _version(db: Connection) -> str | None:
    schema = backend(db).public_schema
    if not inspect(db).has_table(VERSION_TABLE, schema):
        return None
    version: str | None = db.scalar(
        select(column("version_num")).select_from(table(VERSION_TABLE, schema=schema))
    )
    if version and version not in VERSIONS:
        raise RoadriskError(
            f"This store has format {version}, from a newer release of roadrisk; this one reads "
            f"up to {VERSIONS[-1]}. Upgrade roadrisk. The store was not changed."
        )
    return version

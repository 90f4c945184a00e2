"""Extractor versions, and the names that point at them."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from sqlalchemy import Connection, insert, select, update

from featurestore.datasets import FIELDS
from featurestore.dialect import insert_new
from featurestore.errors import RoadriskError
from featurestore.fields import Field
from featurestore.names import check_extractor_name, check_is_name, not_found
from featurestore.store import Store
from featurestore.tables import extractor_names, extractors

Reads = Literal["masked", "audit", "report"]
"""What an answer belongs to: masked text, text that keeps its outcomes, or one report."""


@dataclass(frozen=True)
class Routing:
    """The student's answer stands if its `field` is below `threshold`, and else the teacher's."""

    student_id: int
    teacher_id: int
    field: str
    threshold: float


@dataclass(frozen=True)
class Definition:
    kind: Literal["llm", "student", "imported", "triage"]
    version: str
    settings: dict[str, Any]
    fields: tuple[Field, ...]
    reads: Reads = "masked"
    routing: Routing | None = None


@dataclass(frozen=True)
class StoredExtractor:
    id: int
    name: str
    definition: Definition
    api_base: str | None = None
    reply_mode: str | None = None
    readers: tuple["StoredExtractor", ...] = ()
    """A triage's student and teacher."""

    @property
    def asked(self) -> "StoredExtractor":
        """The one whose work is queued: a triage's teacher, or else this one."""
        return self.readers[1] if self.readers else self


def register(
    store: Store,
    name: str,
    definition: Definition,
    *,
    replace: bool = False,
    weights: bytes | None = None,
    api_base: str | None = None,
) -> StoredExtractor:
    """Point a name at a version. A version that is stored already keeps its address."""
    from featurestore.views import create_extractor_views

    check_extractor_name(name)
    with store.write() as db:
        store.backend.lock(db, "extractors")
        current = extractor_by(db, name)
        if current and current.definition.version == definition.version:
            return current
        if current and not replace:
            changes = "; ".join(_differences(current.definition.settings, definition.settings))
            raise RoadriskError(
                f"The extractor {name} exists with other settings ({changes or 'its version'}). "
                "Choose another name with --as, or repoint this one with --replace."
            )
        names = {name: _store_version(db, definition, weights, api_base)}
        if current:
            names[f"{name}_{current.definition.version[:8]}"] = current.id
        for each, extractor_id in names.items():
            db.execute(extractor_names.delete().where(extractor_names.c.name == each))
            db.execute(insert(extractor_names).values(name=each, extractor_id=extractor_id))
            create_extractor_views(db, _required(db, each))
        return _required(db, name)


def find_extractor(store: Store, name_or_id: str | int) -> StoredExtractor | None:
    with store.read() as db:
        return extractor_by(db, name_or_id)


def find_version(store: Store, version: str) -> StoredExtractor | None:
    with store.read() as db:
        found = db.scalar(select(extractors.c.id).where(extractors.c.version == version))
        return None if found is None else extractor_by(db, found)


def get_extractor(store: Store, name_or_id: str | int) -> StoredExtractor:
    check_is_name("extractor", name_or_id)
    with store.read() as db:
        return _required(db, name_or_id)


def read_weights(store: Store, extractor_id: int) -> bytes | None:
    with store.read() as db:
        query = select(extractors.c.weights).where(extractors.c.id == extractor_id)
        weights: bytes | None = db.scalar(query)
    return weights


def update_extractor(store: Store, extractor_id: int, **changes: str | None) -> None:
    """Change `api_base` or `reply_mode`, which are no part of the version."""
    with store.write() as db:
        db.execute(update(extractors).where(extractors.c.id == extractor_id).values(changes))


def all_extractors(db: Connection) -> list[StoredExtractor]:
    names = db.scalars(select(extractor_names.c.name).order_by(extractor_names.c.name)).all()
    return [_required(db, name) for name in names]


def extractor_by(db: Connection, name_or_id: str | int) -> StoredExtractor | None:
    column = extractor_names.c.name if isinstance(name_or_id, str) else extractors.c.id
    row = db.execute(
        select(extractor_names.c.name, *(c for c in extractors.c if c.name != "weights"))
        .join_from(extractor_names, extractors)
        .where(column == name_or_id)
        .order_by(extractor_names.c.named_at)
    ).first()
    if row is None:
        return None
    routing = Routing(**row.routing) if row.routing else None
    fields = FIELDS.validate_python(row.fields)
    definition = Definition(row.kind, row.version, row.settings, fields, row.reads, routing)
    reader_ids = (routing.student_id, routing.teacher_id) if routing else ()
    readers = tuple(_required(db, reader_id) for reader_id in reader_ids)
    return StoredExtractor(row.id, row.name, definition, row.api_base, row.reply_mode, readers)


def _required(db: Connection, name_or_id: str | int) -> StoredExtractor:
    if extractor := extractor_by(db, name_or_id):
        return extractor
    raise not_found(db, "extractor", name_or_id, extractor_names.c.name, "roadrisk extract")


def _store_version(
    db: Connection, definition: Definition, weights: bytes | None, api_base: str | None
) -> int:
    row = asdict(definition) | {"fields": FIELDS.dump_python(definition.fields, mode="json")}
    db.execute(insert_new(db, extractors).values(**row, weights=weights, api_base=api_base))
    stored = select(extractors.c.id).where(extractors.c.version == definition.version)
    return int(db.execute(stored).scalar_one())


def _differences(old: Any, new: Any, path: str = "") -> list[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        return [
            line
            for key in old | new
            for line in _differences(old.get(key), new.get(key), f"{path}.{key}".lstrip("."))
        ]
    if old == new:
        return []
    short = len(f"{old}{new}") < 160
    return [f"{path} was {old}, and is now {new}" if short else f"{path} differs"]

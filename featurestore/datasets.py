"""Datasets: named incidents, with the roles and types of their columns."""

from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Connection, Row, select

from featurestore.errors import RoadriskError
from featurestore.fields import Field
from featurestore.masking import Masker
from featurestore.names import check_is_name, not_found
from featurestore.roles import Roles
from featurestore.store import Store
from featurestore.tables import datasets

FIELDS = TypeAdapter(tuple[Field, ...])


@dataclass(frozen=True)
class Dataset:
    id: int
    name: str
    roles: Roles
    fields: tuple[Field, ...]
    """Every column besides those with a role. Later loads only add to its end."""

    masker_version: str

    def keyed_fields(self) -> dict[str, Field]:
        """By their keys in `reports.fields`. Users' headers never enter SQL or a JSON path."""
        return {f"c{position}": field for position, field in enumerate(self.fields)}

    def require_text(self) -> None:
        if not self.roles.text:
            raise RoadriskError(
                f"The dataset {self.name} has no narratives. Load it with --text COLUMN."
            )


def masker_for(roles: Roles) -> Masker:
    return Masker(roles.mask or (), bool(roles.any_language))


def find_dataset(store: Store, name: str) -> Dataset | None:
    with store.read() as db:
        return dataset_named(db, name)


def get_dataset(store: Store, name: str) -> Dataset:
    with store.read() as db:
        if dataset := dataset_named(db, name):
            return dataset
        raise not_found(db, "dataset", name, datasets.c.name, "roadrisk load")


def dataset_named(db: Connection, name: str) -> Dataset | None:
    check_is_name("dataset", name)
    row = db.execute(select(datasets).where(datasets.c.name == name)).first()
    return _dataset(row) if row else None


def all_datasets(db: Connection) -> list[Dataset]:
    return [_dataset(row) for row in db.execute(select(datasets).order_by(datasets.c.id))]


def _dataset(row: Row[*tuple[Any, ...]]) -> Dataset:
    fields = FIELDS.validate_python(row.fields)
    return Dataset(row.id, row.name, Roles(**row.roles), fields, row.masker_version)

"""Holding a caller's records to the columns that a dataset already has."""

from collections.abc import Iterable, Mapping

from featurestore.datasets import Dataset
from featurestore.errors import RoadriskError
from featurestore.roles import OUTCOMES, column_key

_REQUIRED = ("id", "text", "time", "reported", "revision")


def required_columns(dataset: Dataset) -> list[str]:
    return list(dict.fromkeys(name for role in _REQUIRED for name in dataset.roles.columns(role)))


def known_columns(dataset: Dataset) -> list[str]:
    optional = [name for role in ("group", *OUTCOMES) for name in dataset.roles.columns(role)]
    fields = [field.name for field in dataset.fields]
    return list(dict.fromkeys([*required_columns(dataset), *fields, *optional]))


class Columns:
    """A misspelt column is refused. It would otherwise go unread, or be added to the dataset."""

    def __init__(self, datasets: Iterable[Dataset]) -> None:
        self._names = {column_key(name): name for each in datasets for name in known_columns(each)}

    def respell(self, record: Mapping[str, object]) -> dict[str, object]:
        spelt: dict[str, object] = {}
        for given, value in record.items():
            if (name := self._names.get(column_key(given))) is None:
                listed = ", ".join(self._names.values())
                raise RoadriskError(f"There is no column {given}. The columns are: {listed}.")
            if name in spelt:
                raise RoadriskError(f"A report gives {name} twice. Leave one out.")
            spelt[name] = value
        return spelt

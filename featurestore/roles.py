"""What each column of a file means, and how its values are to be read."""

import functools
import os
import re
import unicodedata
import zoneinfo
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, field_validator

from featurestore.errors import RoadriskError
from featurestore.fields import Field, Kind
from featurestore.masking import Masker
from featurestore.options import Names, Options

SINGLE_COLUMN = ("text", "reported", "revision", "group", "label", "duration", "lat", "lon")
MANY_COLUMNS = ("id", "time", "end", "features", "ignore", "categories")
OUTCOMES = ("label", "duration", "end")

_SEPARATORS = re.compile(r"[\s_-]+")


@functools.lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """Two headers name one column if they differ only in case, spacing, underscores or hyphens."""
    return _SEPARATORS.sub("", unicodedata.normalize("NFKC", name).casefold())


def name_words(name: str) -> list[str]:
    """`CrashDate`, `crash_date` and `CRASH DATE` all give `["crash", "date"]`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return re.findall(r"[^\W_]+", spaced.casefold())


def _one_or_more(value: object) -> object:
    """An empty item, as in `--mask ""`, leaves the list empty, which clears it."""
    items = [value] if isinstance(value, str) else value
    return [item for item in items if item != ""] if isinstance(items, list | tuple) else items


def _pairs(value: object) -> object:
    """`["Fatal=severe"]`, as flags give it, means `{"Fatal": "severe"}`."""
    if not isinstance(items := _one_or_more(value), list | tuple):
        return value
    pairs = [str(item).rpartition("=") for item in items]
    if not all(old.strip() and new.strip() for old, _, new in pairs):
        raise ValueError("write each as VALUE=CLASS")
    return {old.strip(): new.strip() for old, _, new in pairs}


class Roles(Options):
    """None means not given. An empty name says that no column has the role."""

    id: Names | None = None
    text: str | None = None
    time: Names | None = None
    reported: str | None = None
    revision: str | None = None
    group: str | None = None

    label: str | None = None
    classes: Names | None = None
    merge: Annotated[dict[str, str], BeforeValidator(_pairs)] | None = None
    unlabelled: Names | None = None
    duration: str | None = None
    end: Names | None = None

    lat: str | None = None
    lon: str | None = None
    features: Names | None = None
    ignore: Names | None = None
    categories: Names | None = None
    missing: Names | None = None
    """Values that mean unknown: `-1` in every field, or `COLUMN=99` in one column."""

    day_first: bool | None = None
    decimal_comma: bool | None = None
    timezone: str | None = None
    sheet: str | None = None
    each_row: bool | None = None
    mask: Annotated[tuple[str, ...], BeforeValidator(_one_or_more)] | None = None
    any_language: bool | None = None

    @field_validator("classes")
    @classmethod
    def _two_or_more_classes(cls, classes: tuple[str, ...] | None) -> tuple[str, ...] | None:
        if classes and len({name.casefold() for name in classes}) < max(2, len(classes)):
            raise ValueError("list two or more different classes, from the least severe up")
        return classes

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        try:
            return name and zoneinfo.ZoneInfo(name).key
        except (KeyError, ValueError, OSError):
            raise ValueError("use a name such as Europe/London, Asia/Taipei or UTC") from None

    @field_validator("mask")
    @classmethod
    def _valid_patterns(cls, patterns: tuple[str, ...] | None) -> tuple[str, ...] | None:
        if patterns:
            Masker(patterns)  # It refuses a bad one, before any file is read.
        return patterns

    @classmethod
    def from_file(cls, path: Path) -> Self:
        import yaml  # Few loads have a roles file, and the import takes 20 ms.

        try:
            # This loader leaves every value a string, so a class named "no" or "01" stays so.
            options = yaml.load(path.read_bytes(), yaml.BaseLoader) or {}
        except (OSError, yaml.YAMLError) as error:
            raise RoadriskError(f"Cannot read the roles in {path}: {error}") from None
        if not isinstance(options, dict):
            raise RoadriskError(f"{path} must hold one role a line, such as `text: narrative`.")
        return cls.parse(**{name.replace("-", "_"): value for name, value in options.items()})

    @classmethod
    def given(cls, options: dict[str, Any], file: str | os.PathLike[str] | None) -> "Roles":
        """What a user gave: keywords, which come before those in a roles file."""
        return cls.parse(**options).over(cls.from_file(Path(file)) if file else None)

    def over(self, other: "Roles | None") -> "Roles":
        """These roles, with `other` filling in what they leave unsaid."""
        if other is None:
            return self
        said = {name: value for name, value in self if value is not None}
        return other.model_copy(update=said)

    def columns(self, role: str) -> tuple[str, ...]:
        value = getattr(self, role) or ()
        return (value,) if isinstance(value, str) else value

    def column_keys(self, *roles: str) -> list[str]:
        return [column_key(name) for role in roles for name in self.columns(role)]

    def outcome_columns(self, role: str) -> tuple[str, ...]:
        """An end's columns, less a date that it shares with the start, which gives nothing away."""
        return tuple(name for name in self.columns(role) if name not in self.columns("time"))

    def missing_codes(self) -> list[tuple[str, str]]:
        """Each (column, value) that means unknown. No column means every field."""
        pairs = (item.rpartition("=") for item in self.missing or ())
        return [(column.strip(), value.strip()) for column, _, value in pairs]

    def inputs(self, fields: Iterable[Field]) -> tuple[Field, ...]:
        """Which of a dataset's stored fields a model may learn from."""
        barred = self.column_keys("ignore", *OUTCOMES)
        wanted = self.column_keys("features", "lat", "lon")
        return tuple(
            field
            for field in fields
            if field.kind is not Kind.TEXT
            and column_key(field.name) not in barred
            and (self.features is None or column_key(field.name) in wanted)
        )

"""The base of every set of options that users give as flags, keywords or a file."""

import csv
import difflib
from numbers import Real
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from featurestore.errors import RoadriskError


def split_list(value: object) -> object:
    if isinstance(value, str):
        names = next(csv.reader([" ".join(value.splitlines())], skipinitialspace=True))
        return [name.strip() for name in names if name.strip()]
    if isinstance(value, list | tuple):  # A label may be a number, or True.
        return [str(item) if isinstance(item, Real) else item for item in value]
    return [value] if isinstance(value, Real) else value


Names = Annotated[tuple[str, ...], BeforeValidator(split_list)]
"""A list, or one string with commas between its items. Quote an item that holds a comma."""

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    @classmethod
    def parse(cls, **options: Any) -> Self:
        """Validate what a user gave, naming each mistake by its flag."""
        try:
            return cls(**options)
        except ValidationError as error:
            raise RoadriskError(" ".join(map(cls._explain, error.errors()))) from None

    @classmethod
    def _explain(cls, error: ErrorDetails) -> str:
        cause = error["msg"].removeprefix("Value error, ").rstrip(".")
        if not error["loc"]:
            return f"{cause}."
        name = str(error["loc"][0])
        if error["type"] == "extra_forbidden":
            offered = [option for option, field in cls.model_fields.items() if field.repr]
            close = difflib.get_close_matches(name, offered, n=1)
            hint = f"Did you mean {close[0]}?" if close else f"Use {', '.join(offered)}."
            return f"There is no option {name}. {hint}"
        if error["type"] == "missing":
            return f"{flag(name)} is required."
        return f"{flag(name)} cannot be {error['input']!r}: {cause[0].lower()}{cause[1:]}."


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")

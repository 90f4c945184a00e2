"""The five types of field. Each knows its wording, its JSON schema, its check and its column."""

import json
import re
from functools import cached_property, lru_cache
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import AfterValidator, BeforeValidator, StringConstraints

from extractor.recipes.names import check_field_name
from featurestore.fields import Field, Kind

Schema = dict[str, Any]
Words = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, pattern=r"^[^\x00]*$")
]
Bound = Annotated[int, pydantic.Field(ge=-(10**9), le=10**9)]
_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,10}(\.0)?")
_SEPARATORS = re.compile(r"[\s_-]+")


class InvalidAnswerError(ValueError):
    """An answer that the recipe does not allow. The message is fit to show to the model."""


def _as_pairs(given: object) -> object:
    """Pairs keep their order in any JSON column, which a mapping's keys do not."""
    if isinstance(given, dict):
        return list(given.items())
    if isinstance(given, list):
        return [(item, "") if isinstance(item, str) else item for item in given]
    return given


@lru_cache(maxsize=1024)
def _loosely(option: str) -> str:
    return _SEPARATORS.sub("_", option.strip()).casefold()


def _refuse(value: object, expected: str) -> InvalidAnswerError:
    shown = json.dumps(value, ensure_ascii=False, default=str)
    return InvalidAnswerError(f"must be {expected}, not {shown[:80]}")


def check_flag(value: object) -> bool:
    if isinstance(value, str) and value.lower() in ("true", "false"):
        return value.lower() == "true"
    if not isinstance(value, bool):
        raise _refuse(value, "true or false")
    return value


class _Question(pydantic.BaseModel, frozen=True, extra="forbid"):
    name: Annotated[str, AfterValidator(check_field_name)]
    ask: Words


class Score(_Question, frozen=True):
    type: Literal["score"]
    range: tuple[Bound, Bound] | None = None
    levels: Annotated[tuple[tuple[Bound, Words], ...], BeforeValidator(_as_pairs)] = ()

    @pydantic.model_validator(mode="after")
    def _has_bounds(self) -> Self:
        if not self.range and len(self.levels) < 2:
            raise ValueError("a score needs `range: [low, high]`, or two or more `levels`")
        low, high = self.bounds
        if low >= high:
            raise ValueError("the range must run from low to high")
        if any(not low <= level <= high for level, _ in self.levels):
            raise ValueError("a level lies outside the range")
        return self

    @cached_property
    def bounds(self) -> tuple[int, int]:
        return self.range or (min(self.levels)[0], max(self.levels)[0])

    def column(self) -> Field:
        return Field(self.name, Kind.SCORE, low=self.bounds[0], high=self.bounds[1])

    def allowed(self) -> str:
        return "an integer from {} to {}".format(*self.bounds)

    def criteria(self) -> str:
        levels = "; ".join(f"{level} {meaning}" for level, meaning in self.levels)
        return f"{self.allowed()}: {levels}" if levels else self.allowed()

    def json_schema(self) -> Schema:
        return {"type": "integer", "minimum": self.bounds[0], "maximum": self.bounds[1]}

    def check(self, value: object, text: str) -> int:
        number, (low, high) = value, self.bounds
        if isinstance(value, (str, float)) and _WHOLE_NUMBER.fullmatch(str(value)):
            number = int(float(value))
        if type(number) is not int or not low <= number <= high:
            raise _refuse(value, self.allowed())
        return number


class _WithOptions(_Question, frozen=True):
    options: Annotated[
        tuple[tuple[Words, str], ...],
        BeforeValidator(_as_pairs),
        pydantic.Field(min_length=2, max_length=250),
    ]

    @pydantic.model_validator(mode="after")
    def _options_differ(self) -> Self:
        if len(self.spellings) < len(self.options):
            raise ValueError("two options are the same but for case, spaces or hyphens")
        return self

    @cached_property
    def values(self) -> tuple[str, ...]:
        return tuple(option for option, _ in self.options)

    @cached_property
    def spellings(self) -> dict[str, str]:
        return {_loosely(option): option for option in self.values}

    def _listed(self) -> str:
        return ", ".join(f"{name} ({means})" if means else name for name, means in self.options)

    def _option(self, value: object) -> str:
        if type(value) is int:
            value = str(value)  # An option that is a numeric code.
        if isinstance(value, str) and (option := self.spellings.get(_loosely(value))):
            return option
        raise _refuse(value, f"among {', '.join(self.values)}")


class Choice(_WithOptions, frozen=True):
    type: Literal["choice"]

    def column(self) -> Field:
        return Field(self.name, Kind.CHOICE, self.values)

    def criteria(self) -> str:
        return f"one of: {self._listed()}"

    def json_schema(self) -> Schema:
        return {"type": "string", "enum": list(self.values)}

    def check(self, value: object, text: str) -> str:
        return self._option(value)


class Choices(_WithOptions, frozen=True):
    type: Literal["choices"]
    most: pydantic.PositiveInt | None = None

    @cached_property
    def limit(self) -> int:
        return self.most or len(self.options)

    def column(self) -> Field:
        return Field(self.name, Kind.CHOICES, self.values)

    def criteria(self) -> str:
        return f"a list, possibly empty, of up to {self.limit} of: {self._listed()}"

    def json_schema(self) -> Schema:
        item = {"type": "string", "enum": list(self.values)}
        return {"type": "array", "items": item, "maxItems": self.limit}

    def check(self, value: object, text: str) -> list[str]:
        if not isinstance(value, list):
            raise _refuse(value, "a list")
        chosen = list(dict.fromkeys(map(self._option, value)))
        if len(chosen) > self.limit:
            raise InvalidAnswerError(f"must have at most {self.limit} items, not {len(chosen)}")
        return chosen


class Flag(_Question, frozen=True):
    type: Literal["flag"]

    def column(self) -> Field:
        return Field(self.name, Kind.FLAG)

    def criteria(self) -> str:
        return "true or false"

    def json_schema(self) -> Schema:
        return {"type": "boolean"}

    def check(self, value: object, text: str) -> bool:
        return check_flag(value)


class Quotes(_Question, frozen=True):
    type: Literal["quotes"]
    most: Annotated[int, pydantic.Field(ge=1, le=50)] = 5

    def column(self) -> Field:
        return Field(self.name, Kind.QUOTES)

    def criteria(self) -> str:
        return f"a list of up to {self.most} short phrases, copied exactly and never translated"

    def json_schema(self) -> Schema:
        return {"type": "array", "items": {"type": "string"}, "maxItems": self.most}

    def check(self, value: object, text: str) -> list[str]:
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise _refuse(value, "a list of strings")
        found = (find_quote(quote, text) for quote in dict.fromkeys(value))
        return list(dict.fromkeys(filter(None, found)))


def find_quote(quote: str, text: str) -> str | None:
    """The text's own wording of a quote, which may differ from it in case and spacing."""
    quote = quote.strip()
    if not any(map(str.isalnum, quote)):
        return None
    if quote in text:
        return quote
    match = re.search(r"\s*".join(map(re.escape, quote.split())), text, re.IGNORECASE)
    return match[0] if match else None


Question = Annotated[Score | Choice | Choices | Flag | Quotes, pydantic.Field(discriminator="type")]

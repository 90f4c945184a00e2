"""A recipe, and the validation of answers against it."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import pydantic

from extractor.reading import Reading
from extractor.recipes.questions import InvalidAnswerError, Question, Schema, Words, check_flag
from featurestore.extractors import Definition, Reads
from featurestore.fields import Field


class Recipe(pydantic.BaseModel, frozen=True, extra="forbid"):
    name: Words
    role: Words = "You are a senior traffic-safety analyst."
    task: Words = "Read a road crash narrative and answer the questions about it."
    questions: Annotated[
        tuple[Question, ...], pydantic.Field(alias="fields", min_length=1, max_length=100)
    ]
    constraints: tuple[Words, ...] = ()
    keeps_outcomes: bool = False
    """The reader sees injuries and other outcomes, so its answers can predict nothing."""

    @pydantic.model_validator(mode="after")
    def _names_differ(self) -> Self:
        [(name, count)] = Counter(question.name for question in self.questions).most_common(1)
        if count > 1:
            raise ValueError(f"two fields are named {name!r}")
        return self

    @property
    def fields(self) -> tuple[Field, ...]:
        return tuple(question.column() for question in self.questions)

    def properties(self) -> dict[str, Schema]:
        """The JSON schema of each key of an answer."""
        asked = {question.name: question.json_schema() for question in self.questions}
        # Asked first, it draws "false" from small models that have not yet looked at the text.
        return {**asked, "is_crash": {"type": "boolean"}}

    def check(self, answer: Mapping[str, object], text: str) -> Reading:
        """Validate an answer about `text`, naming every fault. Other keys are ignored."""
        try:
            if not check_flag(answer.get("is_crash", True)):
                return Reading({}, is_crash=False)
        except InvalidAnswerError as error:
            raise InvalidAnswerError(f"is_crash {error}") from None
        values, faults = {}, []
        for question in self.questions:
            try:
                if question.name not in answer:
                    raise InvalidAnswerError("is missing")
                values[question.name] = question.check(answer[question.name], text)
            except InvalidAnswerError as error:
                faults.append(f"{question.name} {error}")
        if faults:
            raise InvalidAnswerError("; ".join(faults))
        return Reading(values)

    def to_settings(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)

    def define(self, kind: Literal["llm", "imported"], **settings: object) -> Definition:
        """An extractor that carries this whole recipe, so that workers need no file."""
        recipe = self.to_settings()
        # Renaming a recipe's file must not make anyone pay for the same answers again.
        hashed = {"kind": kind, "recipe": recipe | {"name": None}, **settings}
        version = hashlib.sha256(json.dumps(hashed, sort_keys=True).encode()).hexdigest()[:12]
        usual: Reads = "masked" if kind == "llm" else "report"
        reads: Reads = "audit" if self.keeps_outcomes else usual
        return Definition(kind, version, {"recipe": recipe, **settings}, self.fields, reads)


def recipe_of(definition: Definition) -> Recipe:
    return Recipe.model_validate(definition.settings["recipe"])

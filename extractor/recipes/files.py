"""Reading a recipe's YAML file, with errors that point at the mistake."""

from collections import Counter
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import pydantic
import yaml
from pydantic_core import ErrorDetails

from extractor.recipes.recipe import Recipe
from featurestore.errors import RoadriskError

RecipeSource = str | Path | dict[str, Any] | Recipe

LARGEST_FILE = 200_000
_HERE = Path(__file__).parent
_WORDING = {
    "extra_forbidden": "this key is not known here; check its spelling and indentation",
    "missing": "this key is required",
    "union_tag_invalid": "`type` must be score, choice, choices, flag or quotes",
    "union_tag_not_found": "give a `type`: score, choice, choices, flag or quotes",
    "tuple_type": "this must be a list",
    "model_attributes_type": "give its `name`, `type` and `ask`",
}


class _Loader(yaml.BaseLoader):
    """Reads every value as text, so that the option `no` is not False and `010` is not 8."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            [(key, _)] = Counter(key.value for key, _ in node.value).most_common(1)
            raise yaml.MarkedYAMLError(
                problem=f"{key!r} is given twice", problem_mark=node.start_mark
            )
        return mapping


def load_recipe(source: RecipeSource) -> Recipe:
    """The recipe `risk` or `paper`, the one in a file, or a dict with a file's keys."""
    if isinstance(source, Recipe):
        return source
    if isinstance(source, dict):
        return _validate({"name": "custom"} | source, "the recipe")
    if source == "paper":
        risk = load_recipe("risk")
        asked = tuple(question for question in risk.questions if question.name != "severe_percent")
        return risk.model_copy(update={"name": "paper", "questions": asked})
    path = _HERE / "risk.yaml" if source == "risk" else Path(source).expanduser()
    return _validate({"name": path.stem} | _read(path), f"the recipe {path}")


def _validate(document: dict[str, Any], called: str) -> Recipe:
    try:
        return Recipe.model_validate(document)
    except pydantic.ValidationError as error:
        faults = error.errors()
        # A list whose items are all faulty is also reported as too short.
        faults = [fault for fault in faults if fault["type"] != "too_short"] or faults
        listed = "".join(f"\n  {_describe(fault, document)}" for fault in faults[:10])
        raise RoadriskError(f"Correct {called}:{listed}") from None


def _read(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise RoadriskError(
            f"Cannot read the recipe {path}: {error.strerror}. "
            "Give --recipe risk, paper or the path of a YAML file."
        ) from None
    if len(content) > LARGEST_FILE:
        raise RoadriskError(f"The recipe {path} is over {LARGEST_FILE:,} bytes. Shorten it.")
    try:
        document = yaml.load(content, _Loader)
    except (yaml.YAMLError, RecursionError) as error:
        fault = str(error).replace('in "<byte string>", ', "at ")
        raise RoadriskError(
            f"Correct the recipe {path}, which must be UTF-8 YAML. Put quotation marks around any "
            f"text with a colon in it.\n{fault}"
        ) from None
    if not isinstance(document, dict):
        raise RoadriskError(f"The recipe {path} has no `fields:` list. Add one.")
    return document


def _describe(fault: ErrorDetails, document: dict[str, Any]) -> str:
    place = [str(part) for part in fault["loc"]]
    match fault["loc"]:
        case ("fields", int(index), *_):
            field = document["fields"][index]
            name = field.get("name") if isinstance(field, dict) else None
            place = [
                f"field {name!r}" if isinstance(name, str) else f"field {index + 1}",
                *place[3:4],
            ]
    problem = _WORDING.get(fault["type"], fault["msg"].removeprefix("Value error, "))
    return ": ".join([*place, problem.replace("Tuple", "The list")])

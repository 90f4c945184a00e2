"""From what a user typed to an extractor in the store."""

import logging
from dataclasses import replace
from typing import Any, Self

from pydantic import model_validator

from extractor.llm.definition import check_address, define_llm
from extractor.llm.prices import listed_price
from extractor.recipes import load_recipe
from featurestore.errors import RoadriskError
from featurestore.extractors import (
    Definition,
    StoredExtractor,
    find_extractor,
    find_version,
    get_extractor,
    register,
    update_extractor,
)
from featurestore.names import sql_name
from featurestore.options import Options, flag
from featurestore.queue.figures import extractor_figures
from featurestore.store import Store

log = logging.getLogger(__name__)

BUILTIN = "builtin"
_LLM_SETTINGS = {"pack", "temperature", "max_tokens"}


class Choice(Options):
    model: str | None = None
    extractor: str | None = None
    api_base: str | None = None
    recipe: Any = "risk"
    pack: int = 1
    temperature: float = 0
    max_tokens: int | None = None
    name: str | None = None
    replace: bool = False
    same_model: bool | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.model is None and self.extractor is None:
            raise ValueError(
                "Say what is to read the narratives: --model with any LiteLLM model, "
                "--model builtin for a small offline reader, or --extractor with a stored name"
            )
        unused: set[str] = set()
        if self.extractor is not None:
            unused = {"model", "recipe", "name", "replace", *_LLM_SETTINGS}
        elif self.model == BUILTIN:
            unused = {"api_base", "same_model", *_LLM_SETTINGS}
        for option in sorted(unused):
            if getattr(self, option) != type(self).model_fields[option].default:
                way = "--model builtin" if self.extractor is None else "--extractor"
                raise ValueError(
                    f"{'--as' if option == 'name' else flag(option)} does not go with {way}"
                )
        return self


def choose_extractor(store: Store, **options: Any) -> StoredExtractor:
    """The extractor that these options name or describe, registered if it is new."""
    choice = Choice.parse(**options)
    if choice.api_base is not None:
        check_address(choice.api_base)
    if choice.extractor is not None:
        stored = get_extractor(store, choice.extractor)
        return stored if choice.api_base is None else _move(store, stored, choice)
    if choice.model == BUILTIN:
        return _register_builtin(store, choice)
    definition = _define(store, choice)
    if known := find_version(store, definition.version):
        _move(store, known, choice)
    else:
        listed_price(str(choice.model))  # It refuses a model that LiteLLM cannot route.
    name = choice.name or (known.name if known else _default_name(definition))
    return register(store, name, definition, replace=choice.replace, api_base=choice.api_base)


def named(store: Store, name: str) -> StoredExtractor:
    """A stored extractor. builtin needs no earlier command."""
    return choose_extractor(store, **{"model" if name == BUILTIN else "extractor": name})


def preview_extractor(store: Store, **options: Any) -> StoredExtractor:
    """The same, with the store left as it is. A new one has the id 0."""
    choice = Choice.parse(**options)
    if choice.extractor is not None:
        return get_extractor(store, choice.extractor)
    definition = _builtin(choice)[0] if choice.model == BUILTIN else _define(store, choice)
    new = StoredExtractor(0, choice.name or _default_name(definition), definition)
    return find_version(store, definition.version) or new


def _define(store: Store, choice: Choice) -> Definition:
    recipe = load_recipe(choice.recipe)
    definition = define_llm(
        str(choice.model), recipe, choice.pack, choice.max_tokens, choice.temperature
    )
    if choice.same_model is False and not choice.name:
        raise RoadriskError("--other-model needs a name for it. Add --as NAME.")
    known = find_extractor(store, choice.name) if choice.name else None
    if choice.same_model is False or (known and "variant" in known.definition.settings):
        # The address is no part of a version, so the name has to tell the two models apart.
        settings = {key: value for key, value in definition.settings.items() if key != "recipe"}
        return recipe.define("llm", **settings, variant=choice.name)
    return definition


def _default_name(definition: Definition) -> str:
    settings = definition.settings
    recipe, pack = settings["recipe"]["name"], settings.get("pack", 1)
    suffix = ("" if recipe == "risk" else f"_{recipe}"[:12]) + (f"_pack{pack}" if pack > 1 else "")
    name = sql_name(settings["model"].rpartition("/")[2][: 38 - len(suffix)] + suffix)
    name = name.encode("ascii", "ignore").decode()
    return name if name[:1].isalpha() else f"m{name}"


def _move(store: Store, known: StoredExtractor, choice: Choice) -> StoredExtractor:
    if (known.api_base or "").rstrip("/") == (choice.api_base or "").rstrip("/"):
        return known
    if known.definition.kind != "llm":
        raise RoadriskError(f"{known.name} has no address of its own. Leave out --api-base.")
    [figures] = extractor_figures(store, known.id)
    if figures.answers and not choice.same_model:
        old, new = (
            base or "its provider's own address" for base in (known.api_base, choice.api_base)
        )
        raise RoadriskError(
            f"The extractor {known.name} has {figures.answers:,} answers from "
            f"{known.definition.settings['model']} at {old}, and this is {new}. Tell "
            "`roadrisk extract` whether that is the same model: --same-model keeps them, and "
            "--other-model --as NEW_NAME starts afresh."
        )
    update_extractor(store, known.id, api_base=choice.api_base, reply_mode=None)
    return replace(known, api_base=choice.api_base, reply_mode=None)


def _builtin(choice: Choice) -> tuple[Definition, bytes]:
    from extractor.students import NOTICE, builtin

    if choice.recipe != "risk":
        raise RoadriskError(
            "builtin reads only the recipe risk. Use an LLM for this one; `roadrisk distill` can "
            "then make an offline reader from its answers."
        )
    log.info(NOTICE)
    return builtin()


def _register_builtin(store: Store, choice: Choice) -> StoredExtractor:
    definition, weights = _builtin(choice)
    name = choice.name or BUILTIN
    current = find_extractor(store, name)
    # A new release may ship other weights. The old answers stay, under the old version's name.
    upgraded = current is not None and current.definition.settings.get("model") == BUILTIN
    return register(store, name, definition, replace=choice.replace or upgraded, weights=weights)

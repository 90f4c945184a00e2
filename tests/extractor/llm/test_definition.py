import json
import zlib

import pytest

from extractor.llm.definition import define_llm
from extractor.llm.estimates import estimate, show_prompt
from extractor.llm.prices import Price
from extractor.recipes import load_recipe, recipe_of
from featurestore.errors import RoadriskError

RISK = load_recipe("risk")


def test_the_version_and_the_wording_behind_it_are_pinned():
    """A change to either gives old answers a new meaning, or makes users pay for them again."""
    definition = define_llm("openai/test", RISK, pack=2)
    prompts = show_prompt(definition, ["a"]) + show_prompt(definition, ["a", "b"])
    assert (definition.version, zlib.crc32(prompts.encode())) == ("d34e09dcb3bf", 4025471456)


def test_every_setting_changes_the_version_but_the_recipes_name_does_not():
    variants = [
        define_llm("openai/a", RISK),
        define_llm("openai/b", RISK),
        define_llm("openai/a", load_recipe("paper")),
        define_llm("openai/a", RISK.model_copy(update={"role": "You are a driver."})),
        define_llm("openai/a", RISK, pack=2, max_tokens=4096),
        define_llm("openai/a", RISK, max_tokens=99),
        define_llm("openai/a", RISK, temperature=0.5),
    ]
    assert len({variant.version for variant in variants}) == len(variants)
    renamed = RISK.model_copy(update={"name": "mine"})
    assert define_llm("openai/a", renamed, temperature=0.0).version == variants[0].version


def test_the_recipe_survives_a_store_that_reorders_keys():
    definition = define_llm("openai/test", RISK)
    definition.settings.update(json.loads(json.dumps(definition.settings, sort_keys=True)))
    assert recipe_of(definition).to_settings() == RISK.to_settings()
    assert recipe_of(definition).fields == definition.fields


@pytest.mark.parametrize(
    "option", [{"pack": 0}, {"pack": 101}, {"max_tokens": 0}, {"temperature": float("nan")}]
)
def test_a_senseless_setting_is_refused_by_its_flag(option):
    with pytest.raises(RoadriskError, match="--" + next(iter(option)).replace("_", "-")):
        define_llm("openai/test", RISK, **option)


@pytest.mark.parametrize(("pack", "calls"), [(1, 5), (2, 3)])
def test_the_estimate_is_near_what_is_then_used(read, pack, calls):
    texts = [f"Vehicle {number} struck a pole. " * 20 for number in range(5)]
    guess = estimate(define_llm("openai/test", RISK, pack), iter(texts), Price(2, 0))
    run = read(*texts, pack=pack, price=Price(2, 0))
    assert (guess.texts, guess.calls, len(run.calls)) == (5, calls, calls)
    assert guess.cost == pytest.approx(sum(call.cost for call in run.calls), rel=0.15)


def test_chinese_is_estimated_at_a_token_a_character():
    definition = define_llm("openai/test", RISK)
    short, long = (estimate(definition, ["撞" * length], None) for length in (1, 101))
    assert (long.input_tokens - short.input_tokens, long.cost) == (100, None)


def test_the_prompt_shown_is_the_prompt_sent(read, provider):
    read("A car hit a wall.")
    system, user = (message["content"] for message in provider.requests[0].body["messages"])
    shown = show_prompt(define_llm("openai/test", RISK), ["A car hit a wall.", "Another."])
    assert shown == f"[system]\n{system}\n\n[user]\n{user}"

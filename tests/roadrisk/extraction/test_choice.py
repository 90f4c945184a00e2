import pytest

import roadrisk
from roadrisk import RoadriskError
from roadrisk.extractors import choose_extractor
from tests.support.batches import assert_answered, load_narratives
from tests.support.provider import Provider

pytestmark = pytest.mark.usefixtures("sqlite_store")


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"model": "openai/GPT-4.1-mini"}, "gpt_4_1_mini"),
        ({"model": "ollama_chat/7b:q4", "pack": 5}, "m_7b_q4_pack5"),
        ({"model": "openai/a/b", "recipe": "paper"}, "b_paper"),
        ({"model": "openai/" + "x" * 80, "pack": 10}, "x" * 31 + "_pack10"),
        ({"model": "builtin"}, "builtin"),
    ],
)
def test_an_extractor_is_named_after_its_model(sqlite_store, options, name):
    assert choose_extractor(sqlite_store, **options).name == name


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Say what is to read the narratives"),
        ({"model": "no-such-thing"}, "PROVIDER/NAME"),
        ({"extractor": "x", "pack": 2}, "--pack does not go with --extractor"),
        ({"model": "builtin", "recipe": "paper"}, "roadrisk distill"),
        ({"model": "openai/x", "api_base": "http://me:secret@127.0.0.1/"}, "no password"),
        ({"model": "openai/x", "limit": 0}, "--limit cannot be 0"),
        ({"model": "openai/x", "max_cost": float("nan")}, "--max-cost cannot be nan"),
        ({"model": "openai/x", "price": "3"}, "such as 0.15,0.60"),
        ({"model": "openai/x", "rmp": 1}, "Did you mean rpm"),
    ],
)
def test_a_mistake_is_named_and_stores_nothing(options, message):
    load_narratives(1)
    with pytest.raises(RoadriskError, match=message):
        roadrisk.extract("d", **options)
    assert roadrisk.status().extractors == []


def test_a_name_is_repointed_only_on_request(llm):
    load_narratives(2)
    roadrisk.extract("d", **llm, name="mine")
    with pytest.raises(RoadriskError, match="pack was 1, and is now 2"):
        roadrisk.extract("d", **llm, name="mine", pack=2)
    assert roadrisk.extract("d", **llm, name="mine", pack=2, replace=True).answered == 2
    assert roadrisk.extract("d", extractor="mine").reused == 2


def test_a_known_model_at_a_new_address_needs_the_users_say(llm):
    load_narratives(3)
    roadrisk.extract("d", **llm, limit=2)
    with Provider() as elsewhere:
        moved = llm | {"api_base": elsewhere.url}
        for options in (
            moved,
            {"model": llm["model"]},
            {"extractor": "test", **moved, "model": None},
        ):
            with pytest.raises(RoadriskError, match="--same-model"):
                roadrisk.extract("d", **options, ids=[])
        assert roadrisk.extract("d", **moved, same_model=False, name="other").answered == 3
        assert roadrisk.extract("d", **moved, name="other").reused == 3
        assert roadrisk.extract("d", **moved, same_model=True).answered == 1
        assert len(elsewhere.requests) == 4
    assert_answered(3)


def test_an_address_that_never_gave_an_answer_can_simply_be_corrected(llm):
    load_narratives(2)
    with Provider() as gone:
        pass
    wrong = roadrisk.extract("d", **llm | {"api_base": gone.url})
    assert wrong.failures == {"unavailable": 2}
    assert roadrisk.extract("d", **llm).answered == 2

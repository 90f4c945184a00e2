import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractor.llm.prompt import narrative_id
from extractor.llm.replies import read_one, read_pack
from extractor.recipes import InvalidAnswerError, Recipe

RECIPE = Recipe(
    name="tiny", fields=[{"name": "speed", "type": "score", "ask": "How fast?", "range": [0, 5]}]
)


@pytest.mark.parametrize(
    "reply",
    [
        '{"speed": 3}',
        '```json\n{\n  "speed": 3\n}\n```',
        'Here it is: {"speed": 3} I hope {that} helps.',
        '[{"speed": 3}]',
        '\n<think>Perhaps {"speed": 1}, or {"speed</think>{"speed": 3}',
        'Perhaps {"speed": 1}.</think>\n{"speed": 3}',
        '<think>Perhaps {"speed": 1}. No.\n```json\n{"speed": 3}\n```',
        '{"speed": 3, "note": "</think> {\\"speed\\": 1}"}',
        '{"speed": 3}\nAgain: {"speed": 3}',
    ],
)
def test_the_answer_is_found_among_reasoning_and_fences(reply):
    assert read_one(reply, RECIPE, "").values == {"speed": 3}


@pytest.mark.parametrize(
    "reply",
    [
        '<think>Perhaps {"speed": 1}, but then again',
        '<think>{"speed": 1}</think>',
        '{"speed": 1} or {"speed": 2}',
        '{"speed": 1',
        '{"speed": NaN}',
        '{"other": 1}',
        pytest.param('{"speed": ' * 20_000, id="deep"),
        pytest.param('{"speed": ' + "9" * 9000 + "}", id="huge"),
    ],
)
def test_a_draft_or_a_doubtful_reply_is_no_answer(reply):
    with pytest.raises(InvalidAnswerError):
        read_one(reply, RECIPE, "")


def test_a_pack_may_come_back_as_a_bare_list():
    reply = json.dumps(
        [{"id": narrative_id("b"), "speed": 2}, {"id": narrative_id("a"), "speed": 1}]
    )
    assert [r.values["speed"] for r in read_pack(reply, RECIPE, ["a", "b"])] == [1, 2]


PIECES = ["{", "}", "[", "]", ":", ",", '"speed"', '"answers"', '"id"', "3", "7", "null", "<think>"]


@given(st.lists(st.sampled_from([*PIECES, "</think>", '{"speed":', '{"answers":[']), max_size=12))
def test_any_reply_gives_a_valid_answer_or_a_named_fault(pieces):
    assert read_pack("".join(pieces), RECIPE, ["a", "b"]) == [None, None]
    with contextlib.suppress(InvalidAnswerError):
        assert read_one("".join(pieces), RECIPE, "").values == {"speed": 3}

"""Finding the answers in what a model wrote."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from extractor.llm.prompt import narrative_id
from extractor.reading import Reading
from extractor.recipes import InvalidAnswerError, Recipe
from extractor.recipes.questions import Quotes

_TAG = "(?:think|thinking|thought|reasoning)"
_REASONING_END = re.compile(f"</{_TAG}>", re.IGNORECASE)
_REASONING_START = re.compile(f"<{_TAG}>", re.IGNORECASE)
_OBJECT_START = re.compile(r'\{\s*"')
_DECODER = json.JSONDecoder(strict=False)
# Each false start may be read to the reply's end, so their number is what bounds the time.
_MOST_FALSE_STARTS = 50


def read_one(reply: str, recipe: Recipe, text: str) -> Reading:
    keys = {"is_crash", *(question.name for question in recipe.questions)}
    answers = [found for found in _objects(reply) if not keys.isdisjoint(found)]
    if not answers:
        raise InvalidAnswerError("it holds no JSON object with the keys that were asked for")
    if any(answer != answers[0] for answer in answers[1:]):
        raise InvalidAnswerError("it holds more than one answer")
    return recipe.check(answers[0], text)


def read_pack(reply: str, recipe: Recipe, texts: Sequence[str]) -> list[Reading | None]:
    """Each text's answer; None where it is missing, invalid, given twice or another text's."""
    answers = [answer for answer in _objects(reply) if isinstance(answer.get("id"), str)]
    by_id = {answer["id"]: answer for answer in answers}
    ids = [narrative_id(text) for text in texts]
    asked, answered = Counter(ids), Counter(answer["id"] for answer in answers)
    return [
        _own_reading(by_id[id], recipe, text, texts) if asked[id] == answered[id] == 1 else None
        for id, text in zip(ids, texts, strict=True)
    ]


def _own_reading(
    answer: dict[str, Any], recipe: Recipe, text: str, pack: Sequence[str]
) -> Reading | None:
    try:
        reading = recipe.check(answer, text)
    except InvalidAnswerError:
        return None
    for question in recipe.questions if reading.is_crash else ():
        # Quotes that are mostly from a neighbour show that the model mixed the two up.
        if isinstance(question, Quotes):
            given, own = answer[question.name], len(reading.values[question.name])
            if own < len(given) and any(len(question.check(given, t)) > own for t in pack):
                return None
    return reading


def _objects(reply: str) -> list[dict[str, Any]]:
    """The JSON objects outside any reasoning, with a list of `answers` unwrapped."""
    found = list(_scan(reply := reply.strip()))
    # A reply that is one object has no reasoning, whatever tags it quotes.
    if not found or found[0][1:] != (0, len(reply)):
        reply = _REASONING_END.split(reply)[-1]
        found = list(_scan(reply))
        if _REASONING_START.search(reply):
            # In reasoning that was never closed, all but a final object are drafts.
            found = [last for last in found[-1:] if not reply[last[2] :].strip("` \r\n")]
    objects: list[dict[str, Any]] = []
    for value, _, _ in found:
        answers = value.get("answers")
        is_wrapper = isinstance(answers, list) and all(isinstance(a, dict) for a in answers)
        objects += answers if answers and is_wrapper else [value]
    return objects


def _scan(reply: str) -> Iterator[tuple[dict[str, Any], int, int]]:
    """Each outermost JSON object, with where it starts and ends."""
    position = false_starts = 0
    while (start := _OBJECT_START.search(reply, position)) and false_starts < _MOST_FALSE_STARTS:
        try:
            value, position = _DECODER.raw_decode(reply, start.start())
        except (ValueError, RecursionError):
            position, false_starts = start.end(), false_starts + 1
        else:
            yield value, start.start(), position

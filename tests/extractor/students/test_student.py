import asyncio
import io
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractor.reading import Cause, Failure, Reading
from extractor.students import Student, weights
from extractor.students.lessons import MAX_HELD_OUT, MAX_LEARNED, divide
from extractor.students.reader import StudentReader
from featurestore.errors import RoadriskError
from tests.support.lessons import CHINESE, ENGLISH, RECIPE, lessons

LANGUAGES = {"English": ENGLISH, "Chinese": CHINESE}


def learn(pairs, fields=RECIPE.fields):
    texts, answers = zip(*pairs, strict=True)
    readings = [RECIPE.check(answer, text) for text, answer in zip(texts, answers, strict=True)]
    return weights.dumps(Student.learn(fields, texts, readings))


@cache
def student(language="English"):
    return weights.loads(learn(lessons(300, LANGUAGES[language])), RECIPE.fields)


@pytest.mark.parametrize("language", LANGUAGES)
def test_learns_every_kind_of_field_and_when_there_is_no_crash(language):
    right = dict.fromkeys(["is_crash", *(field.name for field in RECIPE.fields)], 0)
    for text, answer in lessons(100, LANGUAGES[language], seed=1):
        reading = student(language).read_text(text)
        values = reading.values | {"is_crash": reading.is_crash}
        if "causes" in values:
            values["causes"] = sorted(values["causes"], reverse=True)
        for name in right:
            right[name] += values.get(name) == answer.get(name)
    assert min(right.values()) >= 90, right


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("English", "小客車在國道1號高速狂飆，撞上路樹後翻覆。"),
        ("English", "El coche circulaba a gran velocidad y chocó contra un muro."),
        ("English", "Stir the butter into the flour and bake for an hour."),
        ("English", "12345 !!!"),
        ("English", ""),
        ("Chinese", "A car hit an oak at great speed."),
        ("Chinese", "今天天氣很好，我們在公園裡散步，然後去吃晚飯。"),
    ],
)
def test_declines_another_language_or_subject(language, text):
    assert student(language).read_text(text).cause is Cause.DECLINED


def test_a_text_that_is_too_long_fails_and_is_not_cut():
    assert student().read_text("A car hit a deer. " * 2_000).cause is Cause.TOO_LONG


WORDS = [*ENGLISH["speeds"], *ENGLISH["struck"].values(), "car", "V1", "north", ".", "\n", "撞"]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=6), max_size=12).map(" ".join))
def test_any_text_is_declined_or_gets_an_answer_that_the_recipe_allows(text):
    result = student().read_text(text)
    if not isinstance(result, Failure):
        checked = RECIPE.check(result.values | {"is_crash": result.is_crash}, text)
        assert checked.values == result.values


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_text_gets_the_same_answer_alone_as_among_others(language):
    texts = [text for text, _ in lessons(450, LANGUAGES[language], seed=2)]
    texts[3:3] = ["", "!!!", "Bonjour", "A car hit a deer. " * 2_000, "A car hit"]
    assert student(language).read_texts(texts) == [*map(student(language).read_text, texts)]


def test_as_a_reader_it_yields_each_text_once_and_asks_no_gate():
    async def read():
        reader = StudentReader(student())
        pairs = [pair async for pair in reader.read(["A car hit a deer.", "Bonjour"], None)]
        await reader.close()
        return pairs

    (first, reading), (second, failure) = asyncio.run(read())
    assert (first, reading.values["struck"]) == (0, "deer")
    assert (second, failure.cause) == (1, Cause.DECLINED)


def test_a_teacher_that_always_says_the_same_is_imitated():
    same = {"force": 2, "struck": "wall", "causes": [], "rolled": False, "evidence": []}
    data = learn((text, same) for text, _ in lessons(30))
    reading = weights.loads(data, RECIPE.fields).read_text("A car hit an oak and overturned.")
    assert reading == Reading(same)


def test_texts_with_no_word_in_common_are_refused():
    answer = next(lessons(1))[1]
    with pytest.raises(RoadriskError, match="nothing to learn"):
        learn((str(number), answer) for number in range(30))


def test_the_same_lessons_give_the_same_weights_which_hold_only_numbers():
    data = learn(lessons(40))
    assert data == learn(lessons(40))
    assert {array.dtype.kind for array in np.load(io.BytesIO(data)).values()} <= set("biuf")


def test_weights_that_are_damaged_pickled_or_of_another_release_are_refused():
    def archive(**arrays):
        np.savez(buffer := io.BytesIO(), **arrays)
        return buffer.getvalue()

    good = learn(lessons(40))
    arrays = dict(np.load(io.BytesIO(good)))
    newer = archive(**arrays | {"format": weights.FORMAT + 1})
    pickled = archive(**arrays | {"vocabulary.codes": np.array([{}], dtype=object)})
    for data in (b"", good[:500], newer, pickled):
        with pytest.raises(RoadriskError, match="roadrisk distill"):
            weights.loads(data, RECIPE.fields)


def spelled(number):
    return "".join("abcdefghij"[int(digit)] for digit in str(number))


def test_a_fifth_is_held_out_and_a_text_keeps_its_side():
    texts = [spelled(number) for number in range(1000)]
    learned, held_out = divide(texts)
    assert sorted(learned + held_out) == list(range(1000))
    assert 160 < len(held_out) < 240
    _, again = divide([f"{text.upper()}, 12.5!" for text in texts[:500]])
    assert set(again) == {row for row in held_out if row < 500}


def test_texts_that_differ_only_in_numbers_fall_on_both_sides():
    _, held_out = divide([f"Crash at post {number}." for number in range(1000)])
    assert 160 < len(held_out) < 240


def test_a_large_teacher_is_sampled():
    learned, held_out = divide([spelled(number) for number in range(15_000)])
    assert (len(learned), len(held_out)) == (MAX_LEARNED, MAX_HELD_OUT)

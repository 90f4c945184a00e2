import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling.words import split_words


def test_english_loses_case_punctuation_and_filler_but_not_negation():
    assert split_words("V1's front did NOT hit the rail, and rolled over.") == [
        *("v1", "front", "did", "not", "hit", "rail", "rolled", "over")
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("半挂车在应急车道侧翻了", ["半挂车", "应急车道", "侧翻"]),
        ("聯結車於交流道翻覆，佔用外側車道", ["聯結車", "交流道", "翻覆", "佔用", "外側車道"]),
        ("２小客車追撞SUV", ["2", "小客車", "追撞", "suv"]),
        ("北向22K2小客車", ["北向", "22", "k", "2", "小客車"]),
    ],
)
def test_chinese_is_cut_at_transport_terms_in_either_script(text, words):
    assert split_words(text) == words


def test_a_dictionary_holds_for_its_own_caller_alone():
    text = "货车进入龙潭坡隧道"
    before = split_words(text)
    assert "龙潭坡隧道" not in before
    assert split_words(text, ["龍潭坡隧道"]) == ["货车", "进入", "龙潭坡隧道"]
    assert split_words(text) == before


def test_a_dictionary_keeps_english_phrases_whole():
    words = split_words("Hit-and-run in a work zone; work zones", ["hit-and-run", "Work Zone"])
    assert words == ["hit-and-run", "work zone", "work", "zones"]


def test_english_does_not_load_the_chinese_libraries():
    code = (
        "import sys; from modeling.words import split_words; split_words('A van overturned');"
        "assert not {'rjieba', 'opencc'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.text("貨货車车追撞側翻護欄乾後𠮷７7 ,。\0\ud800"))
def test_segmentation_loses_and_changes_no_letter(text):
    letters = "".join(filter(str.isalnum, text)).replace("７", "7")
    assert "".join(split_words(text)) == letters

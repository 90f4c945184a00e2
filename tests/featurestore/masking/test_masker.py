import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import opencc
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import featurestore.masking
from featurestore.errors import RoadriskError
from featurestore.masking import Masked, Masker
from featurestore.masking.scripts import both_scripts

HERE = Path(__file__).parent
PACKAGE = Path(featurestore.masking.__file__).parent
MASKER = Masker()
WITH_A_PATTERN = Masker(["hit"], any_language=True)


def masked(text, *patterns):
    return Masker(patterns).mask(text).text


def examples(name):
    """Paragraphs of a narrative and, after "= ", exactly what masking must leave of it."""
    for paragraph in (HERE / name).read_text("utf-8").strip().split("\n\n"):
        text, expected = paragraph.split("\n= ")
        yield text, {"(unchanged)": text, "(nothing)": None}.get(expected, expected)


CASES = [json.loads(line) for line in (HERE / "cases.jsonl").read_text("utf-8").splitlines()]
CHINESE = list(examples("chinese.txt"))
EXAMPLES = [*examples("english.txt"), *CHINESE]


@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_each_kind_of_case_keeps_and_removes_what_it_should(case):
    result = masked(case["text"])
    assert [words for words in case["keep"] if words not in result] == []
    assert [words for words in case["remove"] if words in result] == []


@pytest.mark.parametrize(("text", "expected"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_collision_stays_as_a_whole_sentence(text, expected):
    assert masked(text) == expected


def test_traditional_text_is_masked_like_simplified():
    convert = opencc.OpenCC("s2tw").convert
    simplified = [pair for pair in CHINESE if pair[1] and convert(pair[0]) != pair[0]]
    assert [masked(convert(text)) for text, _ in simplified] == [
        convert(expected) for _, expected in simplified
    ]


def test_every_character_in_the_rules_has_its_traditional_form():
    convert = opencc.OpenCC("s2tw").convert
    rules = "".join(p.read_text("utf-8") for p in PACKAGE.glob("*.py") if p.name != "scripts.py")
    characters = set(re.findall("[\u4e00-\u9fff]", rules))
    assert [c for c in characters if convert(c) not in both_scripts(c)] == []


@pytest.mark.parametrize(
    "secret",
    [
        "(202) 555-0143",
        "+44 7700 900123",
        "0912-345-678",
        "138 0000 0000",
        "a.b+c@example.org",
        "SSN 000-12-3456",
        "1AAAA11A11A111111",
        "plate ABC 1234",
        "AB12 CDE",
        "A123456789",
        "11010119900101000X",
        "case no. 24-001234",
        "2024-03-05T14:20:00Z",
        "5th of March 2024",
        "０２:３８",
        "0312 hrs",
    ],
)
def test_an_identifier_or_timestamp_goes_with_its_brackets(secret):
    assert masked(f"The van ({secret}) hit a wall.") == "The van hit a wall."


def test_layout_and_hidden_characters_neither_hide_an_outcome_nor_show_where_it_was():
    text = "V1 hit a\r\nwall.\n\nThe driver was\nin\u200bjured.\n\nV1 was towed.\x00"
    assert masked(text) == "V1 hit a wall. V1 was towed."


def test_the_reason_for_filing_goes_even_when_it_is_no_injury():
    filing = "V1 hit V2. Acme is reporting this crash under Request No. 1 because {}."
    for reason in ("a vehicle was towed away", "a rider was taken to hospital"):
        assert masked(filing.format(reason)) == "V1 hit V2."


def test_an_outcome_that_no_phrase_names_still_counts_as_stated():
    text = "A van hit a wall. The driver is said to be comfortable."
    assert MASKER.mask(text) == Masked("A van hit a wall.", text, withheld=False)


def test_the_audit_text_keeps_outcomes_and_nothing_personal():
    assert MASKER.mask("At 02:38 Mr. Example hit a wall and died.") == Masked(
        "A person hit a wall.", "A person hit a wall and died.", withheld=False
    )
    assert MASKER.mask("At 02:38 a van hit a wall.") == Masked("A van hit a wall.", None, False)


@pytest.mark.parametrize(
    "text",
    [
        "El conductor perdió el control y chocó contra un árbol.",
        "CHOQUE FRONTAL, DOS MUERTOS",
        "V1 hit V2 at the light. El conductor murió en el lugar.",
        "Le véhicule a percuté un arbre.",
        "Auffahrunfall, Fahrer schwer verletzt",
        "Kuljettaja menetti auton hallinnan ja törmäsi puuhun.",
        "Xe tải đâm vào xe máy, một người chết",
        "Dereva alipoteza udhibiti wa gari akafariki",
        "乗用車がトラックに追突した。",
        "승용차가 트럭을 추돌했다",
        "Водитель погиб",
    ],
)
def test_another_language_is_withheld_unless_the_user_allows_it(text):
    assert MASKER.mask(text) == Masked(None, None, withheld=True)
    assert Masker(any_language=True).mask(text).text == text


def test_a_users_pattern_takes_its_clause_unless_that_describes_the_crash():
    assert masked("V1 hit V2. The alert was set to level 3.", r"level \d") == "V1 hit V2."
    assert masked("Operator E-17 hit a wall, code red.", r"E-\d+", "red") == "Operator hit a wall."
    message = "通報2級,國1北向5K(更正)2車追撞,無人受傷回堵約2K,09:10排除"
    assert masked(message, r"\d級", "回堵", "更正") == "國1北向5K2車追撞"


def test_a_users_pattern_is_out_of_the_audit_text_and_reads_chinese_as_word_characters():
    assert Masker([r"代號\w+"]).mask("兩車追撞,代號甲乙,1人受傷").audit == "兩車追撞,1人受傷"


def test_a_pattern_that_would_backtrack_for_ever_is_harmless():
    text = "V1 hit " + "a" * 5000 + "!"
    assert masked(text, "(a+)+$") == text


@pytest.mark.parametrize("pattern", ["(", r"(?<=a)b", "a*", ""])
def test_a_bad_pattern_is_refused_by_name(pattern):
    with pytest.raises(RoadriskError, match=re.escape(repr(pattern))):
        Masker([pattern])


def test_the_version_follows_the_settings_but_not_their_order():
    maskers = [Masker(), Masker(["a"]), Masker(["a", "b"]), Masker(any_language=True)]
    assert len({masker.version for masker in maskers}) == 4
    assert Masker(["b", "a"]).version == maskers[2].version


def test_the_version_follows_the_rules(tmp_path):
    def version():
        code = "from featurestore.masking import Masker; print(Masker().version)"
        return subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)

    shutil.copytree(PACKAGE.parent, tmp_path / "featurestore")
    assert version().strip() == MASKER.version
    rules = tmp_path / "featurestore/masking/english_outcomes.py"
    rules.write_text(rules.read_text("utf-8").replace("whiplash|", ""), "utf-8")
    assert version().strip() != MASKER.version


COLLISIONS = ["V1 struck a pole", "The van rolled over twice", "A bus hit the rear of V2"]
OUTCOMES = [
    ". No injuries were reported",
    ". The driver was taken to hospital by EMS",
    ", killing two people",
    " and the driver and a child were badly hurt",
    ", but nobody was injured",
    " with no injuries",
    " (driver uninjured)",
    "; a passenger later complained of pain and saw a doctor",
    ", causing $4,000 in damage",
    " and the road reopened at 5:10 am",
]


@given(st.lists(st.tuples(st.sampled_from(COLLISIONS), st.sampled_from(OUTCOMES)), min_size=1))
def test_a_report_reads_the_same_whatever_its_outcomes_were(sentences):
    told = " ".join(f"{collision}{outcome}." for collision, outcome in sentences)
    assert masked(told) == " ".join(f"{collision}." for collision, _ in sentences)


@settings(max_examples=100)
@given(st.lists(st.sampled_from([text for text, _ in EXAMPLES]), min_size=1, max_size=4))
def test_masking_twice_changes_nothing_more(texts):
    once = masked("\n".join(text if text[-1] in ".。" else text + "." for text in texts))
    assert masked(once or "") == once


PIECES = [
    *"(),.;，。（）\n \x01\x02",
    " and ",
    " who ",
    "died",
    "hit ",
    "02:38",
    "受伤",
    "追撞",
    "Mr. Ab",
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES) | st.integers(0, 0xFFFF).map(chr)).map("".join))
def test_any_text_gives_a_result_without_control_characters(text):
    result = WITH_A_PATTERN.mask(text)
    assert not re.search(r"[\x00-\x1f]", (result.text or "") + (result.audit or ""))


def test_investigators_narratives_stay_whole_and_none_is_withheld(shared_data):
    narratives = pd.read_csv(shared_data / "ciss/crashes.csv")["narrative"].dropna()
    results = [MASKER.mask(narrative) for narrative in narratives]
    assert not any(result.withheld for result in results)
    assert sum(len(result.text or "") for result in results) > 0.99 * narratives.str.len().sum()

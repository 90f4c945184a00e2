import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractor.llm.definition import define_llm
from extractor.reading import Reading
from extractor.recipes import InvalidAnswerError, load_recipe
from extractor.recipes.questions import find_quote
from featurestore.errors import RoadriskError
from featurestore.fields import Field, Kind

ROOT = Path(__file__).parents[2]
RISK = load_recipe("risk")
TEXT = "The car Struck a\nTree at speed. 小客车追撞护栏后翻覆。"
ANSWER = {
    "perceived_risk": 4,
    "injury_probability": 4,
    "vehicle_damage": 5,
    "traffic_impact": 0,
    "severe_percent": 100,
    "mechanism": "fixed_object",
    "factors": ["speeding"],
    "keywords": ["at speed"],
}
WET = "{name: wet, type: flag, ask: Wet}"


@pytest.fixture
def written(tmp_path):
    def written(content):
        (tmp_path / "mine.yaml").write_text(content, encoding="utf-8")
        return load_recipe(tmp_path / "mine.yaml")

    return written


def test_risk_has_the_rubrics_fields_and_paper_lacks_only_the_percentage():
    assert [field.name for field in RISK.fields] == list(ANSWER)
    assert RISK.fields[0] == Field("perceived_risk", Kind.SCORE, low=0, high=5)
    assert [len(field.values) for field in RISK.fields[5:]] == [14, 18, 0]
    assert load_recipe("paper").fields == RISK.fields[:4] + RISK.fields[5:]


@pytest.mark.parametrize(
    ("name", "reads"),
    [("work_zone", "masked"), ("secondary_crash", "masked"), ("coding_audit", "audit")],
)
def test_the_examples_load_and_only_the_audit_reads_outcomes(name, reads):
    recipe = load_recipe(ROOT / "examples" / "recipes" / f"{name}.yaml")
    assert define_llm("openai/test", recipe).reads == reads


def test_the_manuals_recipe_loads(written):
    manual = (ROOT / "docs" / "recipes.md").read_text(encoding="utf-8")
    recipe = written(re.search("```yaml\n(.*?)```", manual, re.DOTALL)[1])
    assert {field.kind for field in recipe.fields} == {
        "score",
        "choice",
        "choices",
        "flag",
        "quotes",
    }


def test_yaml_does_not_reinterpret_options(written):
    recipe = written("fields: [{name: wet, type: choice, ask: 路面, options: [yes, no, 010, 雨]}]")
    assert (recipe.name, recipe.fields[0].values) == ("mine", ("yes", "no", "010", "雨"))


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "no `fields:`"),
        ("fields: [", "line 1"),
        ("role: An analyst", "fields: this key is required"),
        ("fields: []", "at least 1"),
        ("fields: {wet: flag}", "fields: this must be a list"),
        ("fields: [wet]", "field 1: give its `name`"),
        (f"fields: [{WET}]\nfields: [{WET}]", "'fields' is given twice"),
        (f"fields: [{WET}, {WET}]", "two fields are named 'wet'"),
        (f"fields: [{WET}]\nkeep_outcome: true", "keep_outcome: this key is not known"),
        ("fields: [{name: wet, type: boolean, ask: Wet}]", "field 'wet': `type` must be"),
        ("fields: [{name: wet, type: flag}]", "field 'wet': ask: this key is required"),
        ("fields: [{name: a, type: score, ask: A}]", "needs `range"),
        ("fields: [{name: a, type: score, ask: A, range: [5, 1]}]", "low to high"),
        ("fields: [{name: a, type: score, ask: A, range: [0, 0.5]}]", "range: .* integer"),
        ("fields: [{name: a, type: score, ask: A, range: [0, 1], levels: {2: b}}]", "outside"),
        ("fields: [{name: a, type: choice, ask: A, options: [b]}]", "at least 2"),
        ("fields: [{name: a, type: choice, ask: A, options: [b c, B-C]}]", "the same"),
        pytest.param("#" * 200_001, "over 200,000 bytes", id="huge"),
    ],
)
def test_a_faulty_recipe_is_refused_with_the_place_and_the_fault(written, content, said):
    with pytest.raises(RoadriskError, match=f"(?s)mine.yaml.*{said}"):
        written(content)


@pytest.mark.parametrize(
    "name", ["Wet", "a b", "1st", "a;--", "x" * 49, "order", "id", "label", "is_crash", "known_at"]
)
def test_a_name_that_is_unsafe_or_taken_as_a_column_is_refused(written, name):
    with pytest.raises(RoadriskError, match=f"field '{name}': name: "):
        written(f"fields: [{{name: '{name}', type: flag, ask: Wet}}]")


def test_an_unknown_recipe_names_the_ones_there_are():
    with pytest.raises(RoadriskError, match="risk, paper or the path"):
        load_recipe("rsik")


def test_spelling_is_forgiven_where_the_meaning_is_certain():
    loose = {"perceived_risk": "4", "vehicle_damage": 5.0, "mechanism": "Fixed object", "more": 1}
    assert RISK.check(ANSWER | loose | {"factors": ["speeding"] * 9}, TEXT) == Reading(ANSWER)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("perceived_risk", value) for value in (6, -1, 2.5, True, None, "high", [3])),
        ("mechanism", "meteor"),
        ("mechanism", ["angle"]),
        ("factors", "speeding"),
        ("factors", ["speeding", "bad_luck"]),
        ("factors", ["speeding", "distraction", "impairment", "wrong_way"]),
        ("keywords", [1]),
        ("is_crash", "maybe"),
    ],
)
def test_a_value_outside_the_recipe_is_named_and_never_mended(name, value):
    with pytest.raises(InvalidAnswerError, match=f"^{name} must"):
        RISK.check(ANSWER | {name: value}, TEXT)


def test_every_missing_field_is_named():
    with pytest.raises(
        InvalidAnswerError, match=r"^perceived_risk is missing; .*keywords is missing"
    ):
        RISK.check({}, TEXT)


def test_only_quotes_in_the_text_are_kept_once_and_in_its_spelling():
    quotes = ["struck a tree", "Struck a\nTree", "burst into flames", "追撞 护栏", "起火", "", "."]
    kept = RISK.check(ANSWER | {"keywords": quotes}, TEXT).values["keywords"]
    assert kept == ["Struck a\nTree", "追撞护栏"]


@given(st.text("aAb .*(撞", max_size=5), st.text("aAb .*(撞\n", max_size=30))
def test_a_kept_quote_always_occurs_in_the_text(quote, text):
    assert (find_quote(quote, text) or "") in text


def test_a_dict_is_read_and_checked_like_a_file():
    field = {"name": "grip", "type": "score", "ask": "Grip?", "levels": {0: "none", 1: "full"}}
    [question] = load_recipe({"fields": [field]}).questions
    assert question.name == "grip"
    with pytest.raises(RoadriskError, match="field 'grip': `type` must be"):
        load_recipe({"fields": [field | {"type": "scale"}]})

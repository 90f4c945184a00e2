import pandas as pd
import pytest

from featurestore.errors import RoadriskError
from featurestore.fields import Field, Kind
from modeling.coding import check_coding, line_up

MANNER = Field("manner", Kind.CHOICE, ("rear_end", "rollover", "angle"))
FACTORS = Field("factors", Kind.CHOICES, ("speeding", "ice"))
FLAG, SCORE = Field("rolled", Kind.FLAG), Field("damage", Kind.SCORE, low=0, high=5)
IDS = [*"abcd"]
ANSWERS = pd.DataFrame(
    {
        "text": ["A", "B", "C", "D"],
        "is_crash": True,
        "manner": ["rear_end", "rollover", "angle", "rollover"],
        "factors": [["speeding"], ["ice", "speeding"], [], ["ice"]],
        "rolled": [0.0, 1.0, 0.0, 1.0],
        "damage": [1.0, 4.0, 2.0, 5.0],
    },
    index=IDS,
)


def check(field, codes, column="coded", option=None, answers=ANSWERS):
    coding = line_up(field, option, column, pd.Series(codes, IDS, dtype="str"))
    return check_coding("reader", answers, coding, seed=0)


def wrong(result):
    return [(each.incident_id, each.answered, each.coded) for each in result.disagreements]


def test_codes_match_options_in_any_spelling_and_the_others_are_counted():
    result = check(MANNER, ["Rear-End", "ANGLE", "none", None])
    assert (result.rows, result.unmatched) == (2, {"none": 1})
    assert wrong(result) == [("b", "rollover", "angle")]
    assert result.confusion == {"rear_end": {"rear_end": 1}, "angle": {"rollover": 1}}
    assert result.agreements[0].score.counts == "1 of 2"


def test_a_yes_or_no_column_stands_for_the_option_in_its_name_or_the_one_given():
    codes = ["False", "True", "True", "True"]
    named = check(MANNER, codes, column="Coded Rollover")
    assert (named.field, wrong(named)) == ("manner:rollover", [("c", "no", "yes")])
    assert wrong(check(FACTORS, codes, option="ice")) == [("c", "no", "yes")]
    assert wrong(check(FLAG, ["N", "1", "yes", "是"])) == [("c", "no", "yes")]


def test_a_score_is_checked_against_numbers_in_its_range():
    result = check(SCORE, ["1", "3", "99", "5"])
    assert (wrong(result), result.unmatched) == ([("b", "4", "3")], {"99": 1})
    assert result.agreements[0].measure == "quadratic kappa"


@pytest.mark.parametrize(("field", "option"), [(MANNER, "angle"), (FACTORS, "ice"), (SCORE, None)])
def test_no_answers_make_an_empty_check(field, option):
    result = check(field, ["1"] * 4, option=option, answers=ANSWERS[:0])
    assert (result.rows, result.agreements, result.disagreements) == (0, (), ())


@pytest.mark.parametrize(
    ("field", "option", "codes", "advice"),
    [
        (MANNER, None, ["yes", "no", "no", "no"], "--against manner:rear_end=coded"),
        (FACTORS, None, ["ice"] * 4, "--against factors:speeding=coded"),
        (MANNER, "fire", ["yes"] * 4, "It has: rear_end, rollover, angle"),
        (FLAG, None, ["left", "right", None, None], "of yes and no for a flag"),
        (Field("words", Kind.QUOTES), None, ["x"] * 4, "holds quotes"),
    ],
)
def test_a_column_that_cannot_be_matched_is_refused_with_advice(field, option, codes, advice):
    with pytest.raises(RoadriskError, match=advice):
        check(field, codes, option=option)

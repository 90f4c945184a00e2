import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractor.reading import Cause, Failure, Reading
from extractor.recipes import load_recipe
from extractor.triage import choose_threshold, needs_teacher, risk_field
from featurestore.errors import RoadriskError
from featurestore.extractors import Routing
from featurestore.fields import Field, Kind

RISK = Field("risk", Kind.SCORE, low=0, high=9)
DECLINED = Failure(Cause.DECLINED, "")


def scored(*scores):
    return [Reading({"risk": score}) for score in scores]


def test_the_teacher_reads_what_is_risky_declined_or_no_crash():
    routing = Routing(1, 2, "risk", 5)
    answers = [*scored(0, 4, 5, 9), None, Reading({}, is_crash=False)]
    assert [needs_teacher(routing, each) for each in answers] == [False] * 2 + [True] * 4


def test_declined_texts_use_up_the_share_first():
    assert choose_threshold(scored(1, 2, 3, 4), RISK, 0.5) == 3
    assert choose_threshold([*scored(1, 2, 3), DECLINED], RISK, 0.5) == 3
    assert choose_threshold([*scored(1), DECLINED, DECLINED], RISK, 0.5) == 10


@given(st.lists(st.integers(0, 9), min_size=1), st.floats(0, 1))
def test_the_threshold_sends_as_many_as_the_share_allows_and_no_more(scores, share):
    def sent(threshold):
        return sum(score >= threshold for score in scores)

    allowed = [count for count in map(sent, range(11)) if count <= share * len(scores)]
    assert sent(choose_threshold(scored(*scores), RISK, share)) == max(allowed)


def test_it_ranks_by_the_finest_score_unless_told_another():
    fields = load_recipe("risk").fields
    assert risk_field(fields, None).name == "severe_percent"
    assert risk_field(load_recipe("paper").fields, None).name == "perceived_risk"
    assert risk_field(fields, "vehicle_damage").name == "vehicle_damage"
    with pytest.raises(RoadriskError, match="--by one of: perceived_risk"):
        risk_field(fields, "mechanism")
    with pytest.raises(RoadriskError, match="recipe that has one"):
        risk_field([Field("rolled", Kind.FLAG)], None)

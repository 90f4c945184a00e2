from extractor.sameness import same_scores
from featurestore.fields import Field, Kind

FIELDS = [Field("risk", Kind.SCORE, low=0, high=5), Field("wet", Kind.FLAG)]
ALIKE = [{"risk": 3, "wet": number % 2 == 0} for number in range(10)]


def test_ten_equal_scores_draw_a_warning_whatever_the_other_fields_say():
    assert "all 10 narratives the same scores (risk 3)" in same_scores(FIELDS, [*ALIKE, {}])


def test_few_or_varied_answers_draw_none():
    assert same_scores(FIELDS, ALIKE[:9]) is None
    assert same_scores(FIELDS, [*ALIKE, {"risk": 2, "wet": True}]) is None
    assert same_scores(FIELDS[1:], ALIKE) is None


def test_a_model_that_never_sees_a_crash_draws_one():
    assert "no crash in any of 10" in same_scores(FIELDS, [{}] * 10)

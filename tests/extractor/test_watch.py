from extractor.reading import Call, Cause, Failure, Reading, Status
from extractor.watch import Watch, same_scores
from featurestore.fields import Field, Kind

DOWN = Call(Status.UNAVAILABLE, {}, "Bad gateway.", 0, 0, 0.0, 0.0)
UP = Call(Status.OK, {}, "{}", 1, 1, 0.0, 0.0)


def outage(watch, since, until):
    for now in range(since, until):
        watch.saw_call(DOWN, now)
        watch.saw_result(Failure(Cause.UNAVAILABLE, ""), True, now)


def test_an_outage_is_waited_out_for_half_an_hour():
    watch = Watch((), reached_provider=True)
    outage(watch, 100, 1000)
    assert (watch.pause, watch.rest_until) == (None, 999 + 60)
    assert watch.warning == "Waiting for the provider (Bad gateway)."
    watch.saw_call(UP, 1000)
    assert (watch.warning, watch.rest_until) == (None, 0)
    outage(watch, 1001, 2800)
    assert watch.pause is None
    outage(watch, 2800, 2803)
    assert "Bad gateway" in str(watch.pause)


def test_a_provider_that_has_never_answered_gets_only_seconds():
    watch = Watch((), reached_provider=False)
    outage(watch, 100, 117)
    assert "--api-base" in str(watch.pause)


def test_a_long_run_of_paid_failures_pauses_the_batch():
    watch, junk = Watch((), reached_provider=True), Failure(Cause.INVALID, "No JSON.")
    for result in [junk] * 499 + [Reading({})] + [junk] * 499 + [Failure(Cause.DECLINED, "")] * 9:
        watch.saw_result(result, True, 1)
    assert watch.pause is None
    watch.saw_result(junk, True, 1)
    assert "500 texts in a row" in str(watch.pause)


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

from extractor.reading import Call, Cause, Failure, Reading, Status
from extractor.watch import Watch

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

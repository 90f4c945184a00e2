import random

import pytest

from extractor.pacing import Rate, Window
from tests.support.simulated_provider import Simulation, bucket, fixed_window, sliding_window


@pytest.mark.parametrize("workers", [1, 4])
@pytest.mark.parametrize(
    ("limiter", "rate", "size", "seconds"),
    [
        (bucket, 20, 20, 120),
        (bucket, 50, 5, 60),
        (bucket, 150, 150, 30),
        (fixed_window, 50, 1, 60),
        (fixed_window, 10, 60, 300),
        (sliding_window, 10, 60, 300),
    ],
)
def test_a_limit_that_was_not_told_is_used_with_few_refusals(limiter, rate, size, seconds, workers):
    run = Simulation(limiter(rate, size), workers).run(seconds)
    assert len(run.accepted) >= 0.9 * rate * seconds
    assert run.refused_share < 0.05


@pytest.mark.parametrize(("before", "after"), [(10, 100), (100, 10)])
def test_the_rate_follows_a_limit_that_changes(before, after):
    first, second = bucket(before, before), bucket(after, after)
    run = Simulation(lambda now: first(now) if now < 30 else second(now)).run(150)
    accepted, refused = (sum(at > 90 for at in times) for times in (run.accepted, run.refused))
    assert accepted >= 0.9 * after * 60
    assert refused < 0.05 * accepted


@pytest.mark.parametrize("share", [0.02, 0.1, 0.3])
def test_refusals_that_ignore_the_rate_do_not_bring_it_to_a_halt(share):
    dice = random.Random(0)
    run = Simulation(lambda now: dice.random() < share).run(120)
    assert sum(at > 60 for at in run.accepted) > 3 * 60


@pytest.mark.parametrize(("slots", "latency"), [(1, 11), (2, 11), (16, 1), (100, 5)])
def test_the_window_keeps_a_server_busy_without_a_long_queue(slots, latency):
    run = Simulation(slots=slots, latency=latency).run(100 * latency)
    assert len(run.latencies) > 0.9 * 100 * slots
    assert max(run.latencies) < (4 + 12 / slots) * latency


def test_timeouts_of_one_round_halve_the_window_once():
    window = Window()
    for _ in range(3):
        window.timed_out(sent_at=0, now=300)
    assert window.size == 2


def test_a_retry_after_of_seconds_holds_every_request():
    rate = Rate()
    rate.send(10)
    rate.refused(sent_at=10, now=10.5, retry_after=30)
    assert rate.delay(11) == 29.5

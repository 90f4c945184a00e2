import math

import numpy as np
import pytest

from modeling.scores import Mean, Rate, estimate, paired

VALUES = np.random.default_rng(0).normal(size=400)
ALONE = np.arange(400)


def width(score):
    return score.high - score.low


def test_the_interval_of_a_mean_spans_about_four_standard_errors():
    score = estimate({"mean": Mean(VALUES)}, ALONE, seed=0)["mean"]

    assert score.value == pytest.approx(VALUES.mean())
    assert width(score) == pytest.approx(2 * 1.96 / 20, rel=0.15)


def test_the_interval_on_many_rows_spans_about_four_standard_errors_too():
    values = np.random.default_rng(0).normal(size=62_500)

    score = estimate({"mean": Mean(values)}, np.arange(62_500), seed=0)["mean"]

    assert width(score) == pytest.approx(2 * 1.96 / 250, rel=0.2)


def test_copies_of_a_row_in_one_group_do_not_narrow_the_interval():
    once = estimate({"mean": Mean(VALUES)}, ALONE, seed=0)["mean"]
    copied = estimate({"mean": Mean(VALUES.repeat(9))}, ALONE.repeat(9), seed=0)["mean"]

    assert width(copied) == pytest.approx(width(once))


def test_a_paired_difference_cancels_the_noise_that_both_share():
    gain = paired({"mean": Mean(VALUES + 0.01)}, {"mean": Mean(VALUES)}, ALONE, seed=0)["mean"]

    assert (gain.low, gain.high) == pytest.approx((0.01, 0.01))


def test_a_perfect_rate_on_few_cases_shows_its_counts_and_its_doubt():
    score = estimate({"rate": Rate(np.ones(9, dtype=bool))}, np.arange(9), seed=0)["rate"]

    assert str(score) == "1.000 (0.701 to 1.000), 9 of 9"


def test_an_undefined_statistic_is_left_out():
    assert estimate({"nothing": lambda weights: math.nan}, ALONE, seed=0) == {}

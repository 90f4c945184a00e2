import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from modeling.duration.metrics import statistics


def scores(weights=None, **columns):
    frame = pd.DataFrame(columns)
    weights = np.ones(len(frame)) if weights is None else np.array(weights, dtype=float)
    return {name: statistic(weights) for name, statistic in statistics(frame).items()}


def test_each_metric_matches_a_calculation_by_hand():
    found = scores(actual=[10, 20, 60], minutes=[13, 20, 30], low=[10, 21, 5], high=[20, 30, 60])
    assert found == pytest.approx(
        {
            "mae": 11,
            "rmse": math.sqrt(303),
            "mape": 0.8 / 3,
            "r2": 1 - 909 / 1400,
            "coverage": 2 / 3,
            "width": 74 / 3,
        }
    )


@settings(max_examples=25)
@given(st.lists(st.tuples(*[st.integers(1, 500)] * 2, st.integers(0, 4)), max_size=20))
def test_weights_count_as_they_do_in_scikit_learn(rows):
    actual, minutes, weights = np.array([(5, 9, 1), (40, 9, 2), *rows]).T
    given_ = {"y_true": actual, "y_pred": minutes, "sample_weight": weights}
    assert scores(weights, actual=actual, minutes=minutes) == pytest.approx(
        {
            "mae": metrics.mean_absolute_error(**given_),
            "rmse": metrics.root_mean_squared_error(**given_),
            "mape": metrics.mean_absolute_percentage_error(**given_),
            "r2": metrics.r2_score(**given_),
        }
    )


def test_r2_is_undefined_when_the_drawn_durations_are_equal():
    found = scores([0, 1, 2], actual=[7, 0.1, 0.1], minutes=[1, 2, 3])
    assert math.isnan(found["r2"])

import numpy as np
import pandas as pd
import pytest

from modeling.duration.calibration import Calibration, Validation
from tests.support.frames import make_frame


def test_the_shifts_are_the_conformal_order_statistics():
    minutes = np.arange(1.0, 101)
    calibration = Calibration.of(np.zeros((100, 3)), minutes, np.ones(100))
    # A 101st duration falls below the 10th or above the 91st with a chance of 20 in 101.
    assert calibration.minutes(np.zeros((1, 3)))[0] == pytest.approx([10, 50, 91])


def test_crossed_or_negative_estimates_still_give_a_range_in_order():
    calibration = Calibration(np.zeros(3), shortest=2)
    estimates = np.log1p([[30, 20, 10], [-0.5, 0, 9]])
    assert calibration.minutes(estimates) == pytest.approx(np.array([[20, 20, 20], [2, 2, 9]]))


def test_timed_rows_are_validated_in_consecutive_periods_whatever_their_order():
    frame = make_frame(100, timed=True)[0].sample(frac=1, random_state=0)
    validation = Validation.of(frame, seed=0)
    periods = [sorted(frame.index[fold.test]) for fold in validation.folds]
    assert periods == np.arange(100).reshape(5, 20).tolist()
    assert frame.index[np.argsort(validation.weights)].tolist() == list(range(100))


def test_a_group_stays_in_one_period():
    frame, _ = make_frame(100, timed=True)
    frame.loc[[3, 50, 97], "group"] = "pile-up"
    assert {3, 50, 97} <= set(Validation.of(frame, seed=0).folds[-1].test)


@pytest.mark.parametrize("time", [pd.NaT, pd.Timestamp("2023-05-01", tz="UTC")])
def test_rows_that_time_cannot_order_get_random_folds_and_equal_weights(time):
    validation = Validation.of(make_frame(100)[0].assign(occurred_at=time), seed=0)
    assert [len(fold.test) for fold in validation.folds] == [20] * 5
    assert set(validation.weights) == {1}

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import logistic

from modeling.duration.curve import BENDS, Curve

LEVELS = (0.1, 0.5, 0.9)
NOISE = logistic(3, 0.4)
RANDOM = np.random.default_rng(0)
EFFECTS = RANDOM.normal(0, 0.3, 20_000)
CURVE = Curve.of(EFFECTS + NOISE.rvs(len(EFFECTS), random_state=RANDOM), EFFECTS)
SCORES = arrays(float, (4, 1 + BENDS), elements=st.floats(-20, 20))


@pytest.mark.parametrize("effect", [-0.5, 0, 1, -4, 6])
def test_an_effect_moves_every_quantile_by_as_much_even_beyond_the_marks(effect):
    found = CURVE.quantiles(CURVE.scores(np.array([effect])), LEVELS)[0]
    assert found == pytest.approx(effect + NOISE.ppf(LEVELS), abs=0.06 + 0.02 * abs(effect))


def test_the_last_bend_moves_the_long_tail_and_not_the_median():
    plain, bent = CURVE.quantiles(np.outer([0, 2], np.eye(1 + BENDS)[-1]), LEVELS)
    assert bent[:2] == pytest.approx(plain[:2])
    assert bent[2] > plain[2] + 0.5


@given(SCORES)
def test_quantiles_rise_however_the_curve_wavers(scores):
    assert np.all(np.diff(CURVE.quantiles(scores, LEVELS)) >= 0)


@given(SCORES, arrays(float, 4, elements=st.floats(0, 8)))
def test_the_first_derivatives_are_the_slopes_of_the_loss(scores, target):
    first, second = CURVE.derivatives(scores, target)
    slopes = [
        (CURVE.loss(scores + step, target) - CURVE.loss(scores - step, target)) / 2e-5
        for step in 1e-5 * np.eye(1 + BENDS)
    ]
    assert first.mean(axis=0) == pytest.approx(slopes, abs=1e-5)
    assert np.all(second >= 0)

import math

import numpy as np
import pytest

from modeling.methods.friedman import friedman
from modeling.scores import Mean

BLOCKS = np.arange(5)


def methods(*levels):
    return {f"m{place}": Mean(level + BLOCKS * 10.0) for place, level in enumerate(levels)}


def test_a_steady_order_gives_the_largest_statistic():
    found = friedman("loss", methods(2, 1, 3), BLOCKS, lower_is_better=True)

    # It is blocks * (methods - 1), on two degrees of freedom.
    assert (found.statistic, found.p_value) == pytest.approx((10, math.exp(-5)))
    assert found.ranks == {"m0": 2, "m1": 1, "m2": 3}


def test_a_block_that_cannot_be_scored_is_left_out():
    scored = methods(2, 1) | {"m2": lambda weights: math.nan if weights[0] else 99}

    found = friedman("gain", scored, BLOCKS, lower_is_better=False)

    assert (found.blocks, found.ranks["m2"]) == (4, 1)


@pytest.mark.parametrize("levels", [(1, 2), (1, 1, 1)])
def test_two_methods_or_identical_ones_have_no_test(levels):
    assert friedman("loss", methods(*levels), BLOCKS, lower_is_better=True) is None

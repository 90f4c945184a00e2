import numpy as np

from modeling.methods.sharing import shared, sharing


def test_a_result_is_reused_only_for_equal_contents_and_only_while_sharing():
    with sharing():
        first = shared(np.cumsum, np.ones(3))
        assert shared(np.cumsum, np.ones(3)) is first
        assert shared(np.cumsum, np.zeros(3)).tolist() == [0, 0, 0]
        assert shared(np.cumprod, np.ones(3)).tolist() == [1, 1, 1]

    assert shared(np.cumsum, np.ones(3)) is not first

import numpy as np

from modeling.methods.sharing import shared, sharing


def test_a_result_is_reused_only_for_equal_contents_and_only_while_sharing():
    with sharing():
        first = shared(np.cumsum, np.ones(3))
        assert shared(np.cumsum, np.ones(3)) is first
        assert shared(np.cumsum, np.zeros(3)).tolist() == [0, 0, 0]
        assert shared(np.cumprod, np.ones(3)).tolist() == [1, 1, 1]

    assert shared(np.cumsum, np.ones(3)) is not first


def test_the_result_used_longest_ago_is_forgotten_first(monkeypatch):
    monkeypatch.setattr("modeling.methods.sharing.MOST_BYTES", 200)
    with sharing():
        ones, zeros = shared(np.ones, 10), shared(np.zeros, 10)
        shared(np.ones, 10)
        shared(np.empty, 10)

        assert shared(np.ones, 10) is ones
        assert shared(np.zeros, 10) is not zeros

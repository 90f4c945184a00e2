from string import ascii_lowercase

import numpy as np
import pytest

from modeling.methods.contributions import contributions


def test_a_pair_shares_its_joint_effect_and_a_fields_columns_count_together():
    def predict(rows):
        return 2 * rows[:, 0] + rows[:, 0] * rows[:, 1] + 10 * rows[:, 2] + rows[:, 3]

    rows = np.array([[3.0, 4, 1, 2], [0, 4, 0, 0]])

    why = contributions(predict, rows, np.zeros(4), ["a", "b", "c", "c"])

    assert why.names == ["a", "b", "c"]
    assert why.values.tolist() == [[6 + 6, 6, 12], [0, 0, 0]]


def test_they_sum_to_the_move_from_the_typical_prediction(monkeypatch):
    monkeypatch.setattr("modeling.methods.contributions.BATCH_CELLS", 50)
    rows = np.random.default_rng(0).normal(size=(20, 4))

    why = contributions(lambda X: X.prod(axis=1), rows, np.ones(4), list("abcd"))

    assert why.values.sum(axis=1) == pytest.approx(rows.prod(axis=1) - 1)


def test_a_row_takes_three_calls_however_many_fields_it_has():
    calls = []

    def predict(rows):
        calls.append(len(rows))
        return rows.sum(axis=1)

    why = contributions(predict, np.arange(26.0)[None], np.zeros(26), ascii_lowercase)

    assert why.values.tolist() == [list(range(26))]
    assert calls == [1, 25, 25]

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from modeling.duration import importance
from modeling.duration.importance import ImportanceCut, out_of_bag_importances, strongest_share


def test_shuffling_a_column_costs_twice_the_variance_that_it_explains():
    inputs = np.random.default_rng(0).integers(0, 2, (2000, 3)).astype(float)
    importances = out_of_bag_importances(inputs, inputs @ [4, 2, 0], seed=0)
    assert importances == pytest.approx([8, 2, 0], rel=0.25, abs=0.1)


def test_a_column_that_trees_only_memorise_is_unimportant():
    random = np.random.default_rng(0)
    importances = out_of_bag_importances(random.random((600, 2)), random.normal(size=600), seed=0)
    assert np.abs(importances).max() < 0.08


@pytest.mark.parametrize(
    ("importances", "share", "kept"),
    [
        ([1, 5, 2, 2], 0.6, [1, 2]),
        ([1, 5, 2, 2], 0.5, [1]),
        ([1, -9, 0, 2], 1, [0, 3]),
        ([-2, -1], 0.6, [1]),
    ],
)
def test_the_cut_keeps_the_fewest_columns_that_reach_the_share(importances, share, kept):
    assert np.flatnonzero(strongest_share(np.array(importances, float), share)).tolist() == kept


def test_the_cut_is_a_scikit_learn_selector(monkeypatch):
    monkeypatch.setattr(importance, "RANKING_TREES", 2)
    check_estimator(ImportanceCut(), on_skip=None)

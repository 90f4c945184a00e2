import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from featurestore.errors import RoadriskError
from modeling import splits
from modeling.experiment import prepare
from modeling.settings import Settings
from modeling.splits import clusters, random_folds
from tests.support.frames import make_frame

JULY = pd.Timestamp("2023-07-01", tz="UTC")


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 2)), min_size=1), st.integers(2, 6))
def test_each_row_is_tested_once_and_no_group_straddles(rows, count):
    groups, strata = np.array(rows).T

    folds = random_folds(groups, strata, count, seed=0)

    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(len(rows)))
    for fold in folds:
        assert len(fold.train) + len(fold.test) == len(rows)
        assert set(groups[fold.train]).isdisjoint(groups[fold.test])


def test_a_rare_class_is_spread_evenly():
    strata = np.repeat([0, 1], [990, 10])

    folds = random_folds(np.arange(1000), strata, 5, seed=3)

    assert [(len(fold.test), strata[fold.test].sum()) for fold in folds] == [(200, 2)] * 5


def test_rows_are_linked_through_groups_and_equal_texts_but_not_blanks():
    frame = pd.DataFrame(
        {"group": ["g", "g", None, None, None], "text": ["a", "b", "b", None, None]}
    )

    assert clusters(frame).tolist() == [0, 0, 0, 1, 2]


def test_rows_with_times_are_scored_on_the_latest_fifth():
    frame, layout = make_frame(500, timed=True)

    [(train, test, _)] = prepare(frame, layout, Settings()).folds()

    assert train["occurred_at"].max() < test["occurred_at"].min()
    assert 100 <= len(test) <= 105


def test_a_time_split_learns_from_no_late_label_and_no_group_that_continues():
    frame, layout = make_frame(200, timed=True)
    frame.loc[:2, "label_known_at"] = JULY + pd.Timedelta(days=1)
    frame.loc[[10, 199], "group"] = "pile-up"

    experiment = prepare(frame, layout, Settings(test_from=JULY))

    [(train, test, _)] = experiment.folds()
    assert set(frame.index) - set(train.index) - set(test.index) == {0, 1, 2, 10}
    assert [drop.rows for drop in experiment.ledger] == [3, 1]


def test_a_date_with_nothing_after_it_is_refused():
    with pytest.raises(RoadriskError, match=r"Cannot test from 2030-01-01.*--folds 5"):
        prepare(*make_frame(100, timed=True), Settings.parse(test_from="2030-01-01"))


def test_times_that_cannot_be_split_give_folds_and_say_so():
    frame, layout = make_frame(100)

    split = prepare(frame.assign(occurred_at=JULY), layout, Settings()).split

    assert split.kind == "folds"
    assert "could not be held out" in split.notes[0]


def test_thinned_folds_score_every_row_and_learn_from_every_stratum(monkeypatch):
    monkeypatch.setattr(splits, "THINNED_ROWS", 100)
    strata = np.repeat([0, 1, 2], [1800, 198, 2])

    folds = splits.thinned_folds(pd.DataFrame(index=range(2000)), strata, 2, seed=0)

    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(2000))
    for fold in folds:
        assert np.bincount(strata[fold.train]).tolist() == [91, 10, 1]
        assert set(fold.train).isdisjoint(fold.test)


def test_very_many_rows_without_times_are_scored_on_one_fold_unless_more_are_asked_for(monkeypatch):
    monkeypatch.setattr(splits, "ROWS_FOR_ONE_FOLD", 99)
    frame, layout = make_frame(100)

    [fold] = prepare(frame, layout, Settings()).split.folds

    assert (len(fold.train), len(fold.test)) == (80, 20)
    assert len(prepare(frame, layout, Settings(folds=5)).split.folds) == 5

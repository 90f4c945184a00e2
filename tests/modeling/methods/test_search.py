from itertools import count
from types import SimpleNamespace

import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from modeling.methods import search
from modeling.methods.search import TimedSearch

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(300, 1))
Y = X[:, 0] + RANDOM.normal(size=300) > 1
DEPTHS = {"max_depth": range(1, 100)}


def test_settings_are_judged_on_held_out_rows():
    found = TimedSearch(KNeighborsClassifier(1), {"n_neighbors": [2, 40]}).fit(X, Y)

    assert found.best_estimator_.n_neighbors == 40


def test_it_stops_when_the_time_is_up_and_drops_the_unfinished_draw(monkeypatch):
    # Each fold takes a second, so twelve leave the third trial unfinished.
    monkeypatch.setattr(search, "time", SimpleNamespace(monotonic=count().__next__))

    assert len(TimedSearch(DecisionTreeClassifier(), DEPTHS, seconds=12).fit(X, Y).trials_) == 2


def test_with_no_time_the_estimator_is_fitted_as_given():
    found = TimedSearch(DecisionTreeClassifier(max_depth=123), DEPTHS, seconds=0).fit(X, Y)

    assert (found.trials_, found.best_estimator_.max_depth) == ([], 123)


def test_the_winner_of_a_search_on_a_sample_is_fitted_on_all_rows():
    found = TimedSearch(DecisionTreeClassifier(), DEPTHS, draws=2, max_rows=50).fit(X, Y)

    assert found.best_estimator_.tree_.n_node_samples[0] == 300

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.neighbors import KNeighborsClassifier

from modeling.methods.cost_sensitive import CostSensitive
from modeling.methods.learners import make_learner
from modeling.methods.options import BOOSTERS

Y = np.repeat([0, 1, 2], [70, 20, 10])
NOISE = np.random.default_rng(0).normal(size=(100, 2))


@pytest.mark.parametrize("learner", [DummyClassifier(), KNeighborsClassifier(500)], ids=type)
def test_class_weights_multiply_each_classs_share(learner):
    model = CostSensitive(learner, class_weights={0: 1, 1: 2, 2: 5}).fit(NOISE, Y)

    assert model.predict_proba(NOISE[:1])[0] == pytest.approx(np.array([70, 40, 50]) / 160)


def test_knn_keeps_a_sample_of_very_many_rows_with_each_classs_share(monkeypatch):
    monkeypatch.setattr("modeling.methods.cost_sensitive.KNN_ROWS", 49)
    model = CostSensitive(KNeighborsClassifier(500)).fit(NOISE, Y)

    assert model.learner_.n_samples_fit_ == 50
    assert model.predict_proba(NOISE[:1])[0] == pytest.approx([0.7, 0.2, 0.1])


def test_only_the_ratio_of_the_weights_matters():
    small, large = (
        CostSensitive(make_learner("logistic"), class_weights=dict(enumerate(weights)))
        .fit(NOISE, Y)
        .predict_proba(NOISE)
        for weights in ([0.01, 0.02, 0.05], [100, 200, 500])
    )

    assert small == pytest.approx(large)


@pytest.mark.parametrize("name", BOOSTERS)
def test_early_stopping_keeps_a_booster_from_learning_noise_by_heart(name):
    if name == "catboost":
        pytest.importorskip(name)

    def confidence(early_stopping):
        model = CostSensitive(make_learner(name), early_stopping=early_stopping).fit(NOISE, Y)
        return model.predict_proba(NOISE)[range(100), Y].mean()

    assert confidence(True) < confidence(False) - 0.03


def test_the_rows_that_early_stopping_watches_are_whole_groups_and_never_resampled():
    given = []

    class Recorder(BaseEstimator):
        def fit_resample(self, X, y):
            given.extend(X[:, 0])
            return X, y

    groups = np.arange(100) // 2
    model = CostSensitive(make_learner("lightgbm"), Recorder(), early_stopping=True)
    model.fit(groups[:, None], Y, groups)

    assert (len(given), len(set(given))) == (80, 40)


def test_inputs_that_never_vary_give_the_class_shares():
    model = CostSensitive(make_learner("naive_bayes")).fit(np.ones((100, 2)), Y)

    assert model.predict_proba([[1, 2]])[0] == pytest.approx([0.7, 0.2, 0.1])

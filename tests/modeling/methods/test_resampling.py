import numpy as np
import pytest
from imblearn.combine import SMOTEENN, SMOTETomek
from imblearn.over_sampling import ADASYN, SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestNeighbors

from modeling.methods.resampling import Balancer

Y = np.repeat([0, 1], [360, 40])
X = np.random.default_rng(0).normal(size=(400, 2)) + Y[:, None]
LIBRARY = {"smote": SMOTE, "adasyn": ADASYN, "smoteenn": SMOTEENN, "smotetomek": SMOTETomek}


def as_set(rows, labels):
    return set(map(tuple, np.column_stack([rows, labels])))


@pytest.mark.parametrize("method", LIBRARY)
def test_each_method_gives_the_librarys_rows(method):
    expected = LIBRARY[method](random_state=42).fit_resample(X, Y)

    assert as_set(*Balancer(method).fit_resample(X, Y)) == as_set(*expected)


def test_cleaning_in_blocks_keeps_nearly_the_same_rows():
    whole = as_set(*Balancer("smoteenn").fit_resample(X, Y))
    in_blocks = as_set(*Balancer("smoteenn", block_rows=200).fit_resample(X, Y))

    assert 0.9 < len(whole & in_blocks) / len(whole | in_blocks) < 1


@pytest.mark.parametrize("method", ["smote", "adasyn"])
def test_neighbours_are_sought_in_small_blocks_and_are_still_near(method, monkeypatch):
    searched, fit = [], NearestNeighbors.fit
    monkeypatch.setattr(NearestNeighbors, "fit", lambda *a: searched.append(len(a[1])) or fit(*a))
    labels = np.repeat([0, 1], [1500, 500])
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, len(labels))
    circle = np.column_stack([np.cos(angles), np.sin(angles)])

    made = Balancer(method, block_rows=50).fit_resample(circle, labels)[0][len(labels) :]

    assert max(searched) <= 100
    assert len(made) == pytest.approx(1000, rel=0.1)
    # A row made between two that are far apart would lie well inside the circle.
    assert np.linalg.norm(made, axis=1).min() > 0.99


@pytest.mark.parametrize("method", LIBRARY)
def test_classes_of_one_and_two_rows_survive(method):
    labels = np.repeat([0, 1, 2], [397, 2, 1])

    assert set(Balancer(method).fit_resample(X, labels)[1]) == {0, 1, 2}


def test_adasyn_leaves_a_class_that_borders_no_other():
    apart = X + 100 * Y[:, None]

    assert len(Balancer("adasyn").fit_resample(apart, Y)[1]) == len(Y)


def test_identical_rows_are_still_cut_into_blocks():
    rows, _ = Balancer("smotetomek", block_rows=100).fit_resample(np.zeros((400, 2)), Y)

    assert 700 < len(rows) <= 720


def test_it_fits_in_an_imbalanced_learn_pipeline():
    balanced = make_pipeline(Balancer(), LogisticRegression()).fit(X, Y)

    assert balanced.predict(X[Y == 1]).mean() > 0.6

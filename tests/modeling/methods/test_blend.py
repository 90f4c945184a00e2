import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from modeling.methods.blend import Blend
from modeling.methods.branch import Branch

X = np.random.default_rng(0).normal(size=(300, 2))
Y = (X[:, 1] > 0).astype(int)
# On its own training rows this one is always right, though its column is noise.
BY_HEART = Branch(KNeighborsClassifier(1), columns=np.array([True, False]))
INFORMED = Branch(LogisticRegression(), columns=np.array([False, True]))


def test_alpha_is_chosen_on_held_out_rows_and_mixes_the_two():
    blend = Blend(BY_HEART, INFORMED).fit(X, Y)

    assert blend.alpha_ <= 0.1
    assert blend.predict_proba(X) == pytest.approx(
        blend.alpha_ * np.eye(2)[Y] + (1 - blend.alpha_) * INFORMED.fit(X, Y).predict_proba(X)
    )


def test_repeats_of_one_incident_cannot_vouch_for_each_other():
    groups = np.tile(np.arange(300), 5)

    assert Blend(BY_HEART, INFORMED).fit(X[groups], Y[groups], groups).alpha_ <= 0.1

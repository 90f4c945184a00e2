import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import parametrize_with_checks

from modeling.severity.ordinal import OrdinalRegression

X = np.random.default_rng(0).normal(1, [1, 3], size=(4000, 2))


def drawn(coefficients):
    logits = X @ np.transpose(coefficients)
    return (logits + np.random.default_rng(1).gumbel(size=logits.shape)).argmax(axis=1)


@parametrize_with_checks([OrdinalRegression(), OrdinalRegression(pooling=30, positive=True)])
def test_it_follows_scikit_learns_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_with_two_classes_it_is_logistic_regression(form):
    y = drawn([[0, 0], [1, -0.5]])

    ours = OrdinalRegression(penalty=50).fit(form(X), y)

    reference = LogisticRegression(C=1 / 50, tol=1e-8).fit(X, y)
    assert_allclose(ours.predict_proba(X), reference.predict_proba(X), atol=1e-3)


def test_steps_have_slopes_of_their_own_only_as_far_as_pooling_lets_them():
    truth = [[0, 0], [1, 0], [1, 0.5]]

    free, tied = (OrdinalRegression(pooling=pull).fit(X, drawn(truth)) for pull in (0, 1e6))

    assert_allclose(free.coef_, truth, atol=0.1)
    assert_allclose(tied.coef_[2], 2 * tied.coef_[1], atol=0.01)


def test_a_feature_that_would_lower_severity_gets_no_weight_if_slopes_must_be_positive():
    model = OrdinalRegression(positive=True).fit(X, drawn([[0, 0], [1, -0.2]]))

    assert model.coef_[1, 0] > 0.7
    assert model.coef_[1, 1] == 0

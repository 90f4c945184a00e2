import numpy as np
import pytest
from scipy.optimize import check_grad
from sklearn.pipeline import make_pipeline

from modeling.methods.branch import Branch
from modeling.methods.fuzzy_rules import FuzzyRuleNetwork, rule_loss
from modeling.methods.learners import make_learner
from modeling.methods.memberships import BellMemberships


def test_the_bell_is_one_at_the_mean_and_a_half_one_deviation_away():
    bell = BellMemberships(slope=2).fit([[8], [12]])

    assert bell.transform([[10], [8], [12], [14]])[:, 0] == pytest.approx([1, 0.5, 0.5, 1 / 17])


def test_the_gradient_matches_finite_differences():
    random = np.random.default_rng(0)
    terms, truth = np.log(random.random((30, 4))), np.eye(3)[random.integers(3, size=30)]
    given = (terms, truth, np.log([0.5, 0.3, 0.2]), 0.7)

    error = check_grad(
        lambda weights: rule_loss(weights, *given)[0],
        lambda weights: rule_loss(weights, *given)[1],
        random.normal(size=5 * 7),
    )

    assert error < 1e-6


def test_learned_rules_let_a_linear_model_solve_what_it_cannot_alone():
    X = np.random.default_rng(1).normal(size=(900, 2))
    # "Exactly one of the two is typical."
    y = (np.abs(X) < 1).sum(axis=1) == 1
    fuzzy = make_pipeline(BellMemberships(), FuzzyRuleNetwork())

    def accuracy(**options):
        model = Branch(make_learner("logistic"), **options).fit(X[:600], y[:600])
        return model.score(X[600:], y[600:])

    assert accuracy() < 0.65
    assert accuracy(fuzzy=fuzzy) > 0.9


def test_outputs_are_rule_strengths_then_class_probabilities():
    memberships = np.random.default_rng(2).random((60, 2))

    outputs = FuzzyRuleNetwork(rules=4).fit_transform(memberships, np.arange(60) % 3)

    assert outputs.shape == (60, 7)
    assert outputs[:, :4].sum(axis=1) == pytest.approx(1)
    assert outputs[:, 4:].sum(axis=1) == pytest.approx(1)

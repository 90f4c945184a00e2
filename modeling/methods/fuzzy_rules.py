"""A fuzzy neural network that learns rules over memberships."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import Bounds, minimize
from scipy.special import log_softmax, softmax
from sklearn.base import TransformerMixin

from modeling.arrays import Floats
from modeling.methods.classifier import Classifier
from modeling.splits import sample_rows

TRAINING_ROWS = 30_000
_LEAST_TRUTH = 1e-3


class FuzzyRuleNetwork(TransformerMixin, Classifier):
    """A zero-order Takagi-Sugeno network, whose inputs are memberships from 0 to 1.

    A rule is a weighted product of terms, each a membership or its negation, and a weight of zero
    leaves a term out. The rules' normalised strengths mix their consequents into class scores.
    L-BFGS trains `premises_` and `consequents_` together on cross-entropy, with an L2 `penalty`.
    `transform` gives each rule's strength, then each class's probability.
    """

    def __init__(
        self, rules: int = 8, penalty: float = 1.0, steps: int = 200, random_state: int = 42
    ) -> None:
        self.rules = rules
        self.penalty = penalty
        self.steps = steps
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        memberships, labels, _ = self._start_fit(X, y)
        rows = sample_rows(labels, TRAINING_ROWS, self.random_state)
        terms = _log_terms(memberships[rows])
        truth = (labels[rows, None] == self.classes_).astype(float)
        # A row for each rule: its premise, then its consequent. Rules must start out different,
        # or they would all learn the same thing.
        start = np.zeros((self.rules, terms.shape[1] + truth.shape[1]))
        premises = np.s_[:, : terms.shape[1]]
        start[premises] = np.random.default_rng(self.random_state).random(start[premises].shape)
        start[premises] /= np.sqrt(terms.shape[1])
        lowest = np.full(start.shape, -np.inf)
        lowest[premises] = 0
        self.prior_ = np.log(truth.mean(axis=0))
        best = minimize(
            rule_loss,
            start.ravel(),
            args=(terms, truth, self.prior_, self.penalty),
            method="L-BFGS-B",
            jac=True,
            bounds=Bounds(lowest.ravel(), np.inf),
            options={"maxiter": self.steps},
        )
        self.premises_, self.consequents_ = np.hsplit(best.x.reshape(start.shape), [terms.shape[1]])
        return self

    def transform(self, X: ArrayLike) -> Floats:
        terms = _log_terms(self._checked(X))
        strengths = softmax(terms @ self.premises_.T, axis=1)
        return np.hstack([strengths, softmax(self.prior_ + strengths @ self.consequents_, axis=1)])

    def predict_proba(self, X: ArrayLike) -> Floats:
        return np.asarray(self.transform(X)[:, self.rules :])


def _log_terms(memberships: Floats) -> Floats:
    """In logarithms a weighted product is a dot product, and normalising it is a softmax."""
    terms = np.hstack([memberships, 1 - memberships], dtype=float)
    return np.asarray(np.log(terms.clip(_LEAST_TRUTH, 1)))


def rule_loss(
    weights: Floats, terms: Floats, truth: Floats, prior: Floats, penalty: float
) -> tuple[float, Floats]:
    """The penalised cross-entropy for each row, and its gradient."""
    rules = weights.reshape(-1, terms.shape[1] + truth.shape[1])
    premises, consequents = np.hsplit(rules, [terms.shape[1]])
    strengths = softmax(terms @ premises.T, axis=1)
    log_probabilities = log_softmax(prior + strengths @ consequents, axis=1)
    loss = penalty * (weights @ weights) / 2 - (truth * log_probabilities).sum()

    errors = np.exp(log_probabilities) - truth
    blame = errors @ consequents.T
    blame = strengths * (blame - (strengths * blame).sum(axis=1, keepdims=True))
    gradient = np.hstack([blame.T @ terms, strengths.T @ errors]).ravel() + penalty * weights
    return float(loss) / len(terms), gradient / len(terms)

"""The cascade framing: first whether anyone was hurt, then how badly."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import _safe_indexing, assert_all_finite, column_or_1d, indexable
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from modeling.arrays import Floats
from modeling.methods.classifier import Classifier, probabilities
from modeling.predictor import Explanation


class Cascade(Classifier):
    """Two copies of any classifier, for any number of ordered classes.

    `gate_` tells the lowest class from the rest, which it sees under the second lowest label.
    `grader_` learns from the rest alone. A higher class's probability is the product of the two,
    so each row's probabilities sum to one. With two classes there is no grader.
    """

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: ArrayLike) -> Self:
        labels = column_or_1d(y, warn=True)
        assert_all_finite(labels, input_name="y")
        check_classification_targets(labels)
        X, labels = indexable(X, labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        self.gate_ = clone(self.estimator).fit(X, self.classes_[codes.clip(max=1)])
        self.grader_ = None
        if len(self.classes_) > 2:
            hurt = np.flatnonzero(codes)
            self.grader_ = clone(self.estimator).fit(_safe_indexing(X, hurt), labels[hurt])
        return self

    @property
    def n_features_in_(self) -> int:
        return int(self.gate_.n_features_in_)

    def predict_proba(self, X: Any) -> Floats:
        check_is_fitted(self)
        gate = probabilities(self.gate_, X, self.classes_[:2])
        if self.grader_ is None:
            return gate
        grades = probabilities(self.grader_, X, self.classes_[1:])
        return np.hstack([gate[:, :1], gate[:, 1:] * grades])

    def explain(self, X: pd.DataFrame) -> Explanation:
        """The gate's contributions, plus the grader's as far as each row is likely to reach it."""
        gate: Explanation = self.gate_.explain(X)
        if self.grader_ is None:
            return gate
        grader: Explanation = self.grader_.explain(X)
        reached = probabilities(self.gate_, X, self.classes_[:2])[:, 1:]
        total = pd.DataFrame(gate.values, columns=list(gate.names)).add(
            pd.DataFrame(reached * grader.values, columns=list(grader.names)), fill_value=0
        )
        return Explanation(list(total.columns), total.to_numpy(), gate.words)

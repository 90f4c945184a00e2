"""The steps between a matrix of features and a learner."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from modeling.arrays import Floats, Ints, Mask
from modeling.methods.classifier import Classifier, Labels, fit_copy
from modeling.methods.sharing import shared


class Branch(Classifier):
    """Takes some `columns`, selects among them, appends fuzzy outputs and fits a classifier.

    `fuzzy` is a transformer, which reads those of the selected columns that `numeric` marks. Both
    masks cover all columns by default. Of the selectors only the result is kept, as `kept_`.
    """

    def __init__(
        self,
        estimator: Any,
        columns: Mask | None = None,
        selectors: Sequence[Any] = (),
        fuzzy: Any = None,
        numeric: Mask | None = None,
    ) -> None:
        self.estimator = estimator
        self.columns = columns
        self.selectors = selectors
        self.fuzzy = fuzzy
        self.numeric = numeric

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        matrix, labels, members = self._start_fit(X, y, groups)
        kept = np.arange(matrix.shape[1]) if self.columns is None else np.flatnonzero(self.columns)
        for selector in self.selectors:
            kept = kept[shared(_fit, clone(selector), matrix[:, kept], labels).get_support()]
        self.kept_: Ints = kept
        self.fuzzified_: Ints = kept if self.numeric is None else kept[self.numeric[kept]]
        self.fuzzy_ = None
        if self.fuzzy is not None and len(self.fuzzified_):
            self.fuzzy_ = shared(_fit, clone(self.fuzzy), matrix[:, self.fuzzified_], labels)
        self.estimator_ = fit_copy(self.estimator, self._inputs(matrix), labels, members)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        inputs = self._inputs(self._checked(X))
        return np.asarray(self.estimator_.predict_proba(inputs))

    def _inputs(self, X: Floats) -> Floats:
        if self.fuzzy_ is None:
            return X[:, self.kept_]
        outputs = self.fuzzy_.transform(X[:, self.fuzzified_])
        return np.hstack([X[:, self.kept_], outputs], dtype=X.dtype)


def _fit(step: Any, X: Floats, y: Labels) -> Any:
    return step.fit(X, y)

"""The default severity model: small models for each source, combined on their held-out scores."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from featurestore.fields import Layout
from modeling.arrays import Floats, Ints
from modeling.predictor import Explanation
from modeling.severity.ordinal import OrdinalRegression, softmax
from modeling.severity.source import SourceModel
from modeling.sources import has_source, inputs_of
from modeling.splits import MIN_TRAINING_ROWS, sample_rows

COMBINER_ROWS = 200_000
POOLING = 30.0
"""A class needs a few hundred incidents before it weighs the sources in its own way."""

_UNUSED = (
    "The model makes no use of the {source} source, as too few training rows have it. "
    f"It takes {MIN_TRAINING_ROWS} or more, of at least two classes."
)


class SeverityStack(ClassifierMixin, BaseEstimator):
    """A classifier of frames that `layout` describes. Sorted labels must rise in severity.

    There is one combiner for each set of sources, so a row uses the sources that it has.
    """

    def __init__(self, layout: Layout, dictionary: Sequence[str] = (), seed: int = 0) -> None:
        self.layout = layout
        self.dictionary = dictionary
        self.seed = seed

    def fit(self, X: pd.DataFrame, y: Any) -> Self:
        self.fit_validate(X, y)
        return self

    def fit_validate(self, X: pd.DataFrame, y: Any) -> tuple[Floats, dict[str, Floats]]:
        """Fit, and give probabilities from held-out scores: the model's, then each rival's."""
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.sources_: list[SourceModel] = []
        self.notes_: tuple[str, ...] = ()
        blocks = [np.empty((len(X), 0))]
        for name in inputs_of(self.layout):
            rows = has_source(X, name)
            if rows.sum() < MIN_TRAINING_ROWS or (np.bincount(codes[rows]) > 1).sum() < 2:
                self.notes_ += (_UNUSED.format(source=name),)
                continue
            source = SourceModel(name, self.layout, self.dictionary, self.seed)
            held_out = source.fit_predict(X[rows], codes[rows])
            blocks.append(np.zeros((len(X), held_out.shape[1])))
            blocks[-1][rows] = held_out
            self.sources_.append(source)
        scores, mixes = np.hstack(blocks), self._mixes(X)
        sizes = [len(source.members_) for source in self.sources_]
        self.bits_ = np.repeat(2 ** np.arange(len(sizes)), sizes)
        self._fit_combiners(scores, mixes, codes)
        return self._combine(scores, mixes), self._rivals(scores, mixes)

    def predict_proba(self, X: pd.DataFrame) -> Floats:
        return self._combine(self._scores(X), self._mixes(X))

    def predict(self, X: pd.DataFrame) -> Any:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def rivals(self, X: pd.DataFrame) -> dict[str, Floats]:
        """Probabilities from each source alone, and from the shares of the classes."""
        return self._rivals(self._scores(X), self._mixes(X))

    def explain(self, X: pd.DataFrame) -> Explanation:
        return self.predict_explain(X)[1]

    def predict_explain(self, X: pd.DataFrame, exact: bool = False) -> tuple[Floats, Explanation]:
        """Probabilities, and what each input adds to the highest class's log-odds to the lowest."""
        mixes = self._mixes(X)
        slopes, scores, parts = self.coef_[mixes, -1], np.empty((len(X), len(self.bits_))), []
        for place, source in enumerate(self.sources_):
            members = self.bits_ == 1 << place
            scores[:, members], part = source.explain(X, slopes[:, members], exact)
            parts.append(part)
        why = Explanation(
            [name for part in parts for name in part.names],
            np.hstack([np.empty((len(X), 0)), *(part.values for part in parts)]),
            next((part.words for part in parts if part.words), ()),
        )
        return self._combine(scores, mixes), why

    def _mixes(self, frame: pd.DataFrame) -> Ints:
        """For each row, a number with a bit set for each source that it has."""
        check_is_fitted(self)
        mixes = np.zeros(len(frame), dtype=np.intp)
        for place, source in enumerate(self.sources_):
            mixes[has_source(frame, source.source)] += 1 << place
        return mixes

    def _scores(self, frame: pd.DataFrame) -> Floats:
        check_is_fitted(self)
        blocks = (source.predict(frame) for source in self.sources_)
        return np.hstack([np.empty((len(frame), 0)), *blocks])

    def _fit_combiners(self, scores: Floats, mixes: Ints, codes: Ints) -> None:
        size, count = len(self.classes_), 2 ** len(self.sources_)
        shares = np.bincount(codes) + 1
        self.coef_ = np.zeros((count, size, scores.shape[1]))
        self.intercept_ = np.tile(np.log(shares), (count, 1))
        for mix in range(1, count):
            rows, members = np.flatnonzero(mixes & mix == mix), self.bits_ & mix > 0
            rows = rows[sample_rows(codes[rows], COMBINER_ROWS, self.seed)]
            # An average incident of each class is added, as these rows may lack a class.
            known = np.r_[scores[rows][:, members], np.zeros((size, members.sum()))]
            grades = np.r_[codes[rows], np.arange(size)]
            combiner = OrdinalRegression(pooling=POOLING, positive=True).fit(known, grades)
            self.coef_[mix][:, members] = combiner.coef_
            # Which rows have an answer, or any text left after masking, may depend on the
            # outcome. Restoring the class shares of all rows leaves that no signal.
            self.intercept_[mix] = combiner.intercept_ + np.log(shares / np.bincount(grades))

    def _combine(self, scores: Floats, mixes: Ints) -> Floats:
        return softmax(np.einsum("rcm,rm->rc", self.coef_[mixes], scores) + self.intercept_[mixes])

    def _rivals(self, scores: Floats, mixes: Ints) -> dict[str, Floats]:
        alone = {source.source: 1 << place for place, source in enumerate(self.sources_)}
        rivals = (alone if len(alone) > 1 else {}) | {"base rate": 0}
        return {name: self._combine(scores, mixes & mix) for name, mix in rivals.items()}

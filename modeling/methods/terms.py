"""The TF-IDF baseline's features."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from modeling.arrays import Floats
from modeling.tfidf import TextEncoder

TERMS = 500


class CommonTerms(TransformerMixin, BaseEstimator):
    """TF-IDF of the `count` commonest words and pairs in `text`, dense so that SMOTE can mix it."""

    def __init__(self, count: int = TERMS, dictionary: Sequence[str] = ()) -> None:
        self.count = count
        self.dictionary = dictionary

    def fit(self, X: pd.DataFrame, y: object = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: pd.DataFrame, y: object = None) -> Floats:
        self.encoder_ = TextEncoder(self.dictionary)
        weights = self.encoder_.fit_transform(X)
        self.columns_ = np.argsort(self.encoder_.idf_, kind="stable")[: self.count]
        return np.asarray(weights[:, self.columns_].toarray())

    def transform(self, X: pd.DataFrame) -> Floats:
        return np.asarray(self.encoder_.transform(X)[:, self.columns_].toarray())

"""The study's text features: TF-IDF of the words that a random forest cannot do without."""

from collections import Counter
from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import TfidfVectorizer

from modeling.arrays import Floats
from modeling.duration.importance import RANKING_ROWS, at_most, out_of_bag_importances
from modeling.encoding import objects
from modeling.methods.sharing import shared
from modeling.tfidf import MIN_TEXTS
from modeling.words import split_words

KEYWORDS = 50
CANDIDATES = 300


class KeywordFeatures(TransformerMixin, BaseEstimator):
    """From a frame's `text` to a column for each keyword, the most important first.

    The candidates are the words that occur in most texts. `importances_` is the rise in a
    forest's out-of-bag error when each keyword's column is shuffled.
    """

    def __init__(
        self, keywords: int = KEYWORDS, dictionary: Sequence[str] = (), seed: int = 42
    ) -> None:
        self.keywords = keywords
        self.dictionary = dictionary
        self.seed = seed

    def fit(self, X: pd.DataFrame, y: Floats) -> Self:
        rows = at_most(RANKING_ROWS, len(X), self.seed)
        texts, target = self._words(X.iloc[rows]), np.asarray(y, dtype=float)[rows]
        counts = Counter(word for words in texts for word in dict.fromkeys(words))
        common = [word for word, count in counts.most_common(CANDIDATES) if count >= MIN_TEXTS]
        # The vectorizer refuses an empty vocabulary, and no text holds the empty word.
        self.tfidf_ = TfidfVectorizer(analyzer=list, vocabulary=common or [""])
        matrix = self.tfidf_.fit_transform(texts).toarray()
        importances = shared(out_of_bag_importances, matrix, target, self.seed)[: len(common)]
        self.columns_ = np.argsort(-importances, kind="stable")[: self.keywords]
        self.importances_ = importances[self.columns_]
        return self

    def transform(self, X: pd.DataFrame) -> Floats:
        return np.asarray(self.tfidf_.transform(self._words(X))[:, self.columns_].toarray())

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        return np.asarray(self.tfidf_.get_feature_names_out()[self.columns_])

    def _words(self, frame: pd.DataFrame) -> list[list[str]]:
        return [
            split_words(text, self.dictionary) if isinstance(text, str) else []
            for text in objects(frame, "text")
        ]

"""What the duration models measure in a narrative."""

from collections import Counter
from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, hstack
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import TfidfVectorizer

from modeling.arrays import Floats
from modeling.encoding import objects
from modeling.tfidf import MIN_TEXTS, TextEncoder
from modeling.words import HAN


class Terms(TransformerMixin, BaseEstimator):
    """TF-IDF of the words and word pairs in a frame's `text`, then of its Chinese characters.

    Operators abbreviate freely, so one vehicle has many names, which share their characters.
    """

    def __init__(self, dictionary: Sequence[str] = ()) -> None:
        self.dictionary = dictionary

    def fit(self, X: pd.DataFrame, y: object = None) -> Self:
        self.words_ = TextEncoder(self.dictionary).fit(X)
        texts = _texts(X)
        counts = Counter(found for text in texts for found in set(HAN.findall(text)))
        self.characters_ = None
        if common := sorted(found for found, count in counts.items() if count >= MIN_TEXTS):
            self.characters_ = TfidfVectorizer(
                token_pattern=HAN.pattern, vocabulary=common, binary=True, dtype=np.float32
            ).fit(texts)
        return self

    def transform(self, X: pd.DataFrame) -> csr_array:
        words = self.words_.transform(X)
        if self.characters_ is None:
            return words
        return hstack([words, csr_array(self.characters_.transform(_texts(X)))], format="csr")

    def strongest(self, X: pd.DataFrame, weights: Floats, signs: Floats) -> list[list[str]]:
        """Words and pairs only, since a lone character tells a reader little."""
        return self.words_.strongest(X, weights[: len(self.words_.idf_)], signs)


def text_lengths(frame: pd.DataFrame) -> Floats:
    """The letters and digits in each masked text, or NaN without one.

    Spaces and punctuation do not count, since they could betray where masking cut something.
    """
    lengths = [
        sum(map(str.isalnum, text)) if isinstance(text, str) else np.nan
        for text in objects(frame, "text")
    ]
    return np.array(lengths, dtype=float)


def _texts(frame: pd.DataFrame) -> list[str]:
    return [text if isinstance(text, str) else "" for text in objects(frame, "text")]

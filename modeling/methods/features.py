"""A frame's sources side by side, as the one matrix that a published pipeline learns from."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from featurestore.errors import RoadriskError
from featurestore.fields import Layout
from modeling.arrays import Floats
from modeling.methods.answers import AnswerFeatures
from modeling.methods.embeddings import TextEmbeddings
from modeling.methods.options import Encoding
from modeling.methods.structured import StructuredFeatures
from modeling.methods.tabular import TabularFeatures
from modeling.methods.terms import CommonTerms


class Features(TransformerMixin, BaseEstimator):
    """Fusion by concatenation, of the `sources` that the layout has.

    For each column, `sources_` is its source's place among them, `origins_` its field and
    `numeric_` whether it is a quantity. `typical_` encodes an incident of which nothing is known.
    """

    def __init__(
        self,
        layout: Layout,
        sources: Sequence[str] = ("structured", "answers"),
        encoding: Encoding = "label",
        embedding_model: str = "",
        dictionary: Sequence[str] = (),
    ) -> None:
        self.layout = layout
        self.sources = sources
        self.encoding = encoding
        self.embedding_model = embedding_model
        self.dictionary = dictionary

    def fit(self, X: pd.DataFrame, y: object = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: pd.DataFrame, y: object = None) -> Floats:
        encoded = [(encoder, encoder.fit_transform(X)) for encoder in self._encoders()]
        encoded = [(encoder, block) for encoder, block in encoded if block.shape[1]]
        if not encoded:
            raise RoadriskError(
                f"No input is left among {' and '.join(self.sources)}. Use the narratives with "
                "--sources text, or keep a screened-out column by loading it with --features."
            )
        self.encoders_ = [encoder for encoder, _ in encoded]
        self.origins_: list[str] = []
        numeric: list[bool] = []
        for encoder, block in encoded:
            tabular = isinstance(encoder, TabularFeatures)
            self.origins_ += encoder.origins_ if tabular else ["text"] * block.shape[1]
            numeric += list(encoder.numeric_) if tabular else [False] * block.shape[1]
        self.numeric_ = np.array(numeric)
        self.sources_ = np.repeat(range(len(encoded)), [block.shape[1] for _, block in encoded])
        self.typical_ = self.transform(pd.DataFrame(np.nan, index=[0], columns=X.columns))[0]
        return _joined([block for _, block in encoded])

    def transform(self, X: pd.DataFrame) -> Floats:
        return _joined([encoder.transform(X) for encoder in self.encoders_])

    def _encoders(self) -> list[Any]:
        layout = self.layout
        offered = {
            "structured": StructuredFeatures(layout.structured, layout.coordinates, self.encoding),
            "answers": AnswerFeatures(layout.answers, self.encoding),
            "text": CommonTerms(dictionary=self.dictionary),
            "embeddings": TextEmbeddings(self.embedding_model),
        }
        return [encoder for source, encoder in offered.items() if source in self.sources]


def _joined(blocks: list[Floats]) -> Floats:
    # The learners work in single precision anyway, and resampling multiplies the rows.
    return np.hstack(blocks, dtype=np.float32)

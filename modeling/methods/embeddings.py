"""The core study's BERT baseline: embeddings of the narrative, reduced by PCA."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from featurestore.errors import RoadriskError
from modeling.arrays import Floats
from modeling.encoding import objects
from modeling.methods.extras import require_extra

COMPONENTS = 32
BATCH = 16
REMEMBERED_TEXTS = 50_000


class TextEmbeddings(TransformerMixin, BaseEstimator):
    """The mean of a transformer's token vectors for `text`, cut to its principal components.

    `model` is a Hugging Face name or a folder, and only that is stored. A text is read up to the
    model's limit, usually 512 tokens. A row without one gets the mean embedding.
    """

    def __init__(self, model: str, components: int = COMPONENTS, random_state: int = 42) -> None:
        self.model = model
        self.components = components
        self.random_state = random_state

    def fit(self, X: pd.DataFrame, y: object = None) -> Self:
        texts = [text for text in objects(X, "text") if isinstance(text, str)]
        if len(set(texts)) < 2:
            raise RoadriskError(
                "Embeddings need at least two different narratives among the training rows. "
                "Leave embeddings out of --sources."
            )
        vectors = load_encoder(self.model).embed(texts)
        components = min(self.components, len(set(texts)) - 1, vectors.shape[1])
        pca = PCA(components, random_state=self.random_state)
        self.reducer_ = make_pipeline(pca, MinMaxScaler(clip=True)).fit(vectors)
        return self

    def transform(self, X: pd.DataFrame) -> Floats:
        texts = objects(X, "text")
        written = [row for row, text in enumerate(texts) if isinstance(text, str)]
        vectors = np.tile(self.reducer_[0].mean_, (len(texts), 1))
        if written:
            vectors[written] = load_encoder(self.model).embed([texts[row] for row in written])
        return np.asarray(self.reducer_.transform(vectors))


class _Encoder:
    """Remembers recent texts, because every fold embeds them again and nothing here is fitted."""

    def __init__(self, name: str) -> None:
        require_extra("embeddings")
        from transformers import AutoModel, AutoTokenizer

        try:
            self._tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            self._model = AutoModel.from_pretrained(
                name, trust_remote_code=False, use_safetensors=True
            )
        except (OSError, ValueError) as error:
            raise RoadriskError(
                f"Cannot load the embedding model {name!r}: {str(error).splitlines()[0]} Give "
                "--embedding-model a Hugging Face name or a folder, with safetensors weights."
            ) from error
        self._known: dict[str, Floats] = {}

    def embed(self, texts: Sequence[str]) -> Floats:
        vectors = {text: self._known[text] for text in texts if text in self._known}
        # By length, so that a batch needs little padding.
        new = sorted(set(texts) - vectors.keys(), key=lambda text: (len(text), text))
        for start in range(0, len(new), BATCH):
            batch = new[start : start + BATCH]
            vectors.update(zip(batch, self._pool(batch), strict=True))
        self._known = self._known | vectors if len(self._known) < REMEMBERED_TEXTS else vectors
        return np.array([vectors[text] for text in texts], dtype=float)

    def _pool(self, texts: list[str]) -> Floats:
        import torch

        limit = min(self._tokenizer.model_max_length, self._model.config.max_position_embeddings)
        tokens = self._tokenizer(
            texts, padding=True, truncation=True, max_length=limit, return_tensors="pt"
        )
        with torch.inference_mode():
            states = self._model(**tokens).last_hidden_state.float()
        present = tokens["attention_mask"].unsqueeze(-1)
        return np.asarray(((states * present).sum(1) / present.sum(1)).numpy())


load_encoder = lru_cache(maxsize=1)(_Encoder)

"""The first stage of the default model: a ridge regression on words and numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import nnls
from scipy.sparse import csr_array, hstack
from sklearn.linear_model import Ridge

from modeling.arrays import Floats, Ints, Mask
from modeling.splits import Fold

PENALTY = 3.0
NUMBER_SPREAD = 0.1
"""The standard deviation given to each number, near that of a common word's TF-IDF."""


@dataclass(frozen=True)
class Scale:
    """Centres and scales numbers. A missing one is average, and none leaves the known range."""

    centre: Floats
    factor: Floats
    least: Floats
    most: Floats

    @classmethod
    def of(cls, numbers: Floats) -> Self:
        known = np.ma.masked_invalid(numbers)
        spread = known.std(axis=0).filled(0)
        factor = np.divide(NUMBER_SPREAD, spread, out=np.zeros(len(spread)), where=spread > 1e-9)
        least, most = np.fmin.reduce(numbers, axis=0), np.fmax.reduce(numbers, axis=0)
        return cls(known.mean(axis=0).filled(0), factor, least, most)

    def __call__(self, numbers: Floats) -> Floats:
        scaled = (numbers.clip(self.least, self.most) - self.centre) * self.factor
        return np.where(np.isnan(scaled), 0.0, scaled)


@dataclass(frozen=True)
class Linear:
    """Effects that are zero for an average incident, so that each explains itself."""

    scale: Scale
    word_weights: Floats
    usual_text: float
    number_weights: Floats

    def text_effect(self, words: csr_array) -> Floats:
        """Nothing for a text with no known word."""
        effects = words @ self.word_weights - self.usual_text
        return np.where(_has_words(words), effects, 0.0)

    def number_effects(self, numbers: Floats) -> Floats:
        return self.scale(numbers) * self.number_weights

    def effects(self, words: csr_array, numbers: Floats) -> Floats:
        """Two columns: the text's effect, and that of all the numbers."""
        return np.column_stack([self.text_effect(words), self.number_effects(numbers).sum(axis=1)])

    def scaled(self, text: float, numbers: float) -> "Linear":
        words, usual = text * self.word_weights, text * self.usual_text
        return Linear(self.scale, words, usual, numbers * self.number_weights)


def fit_linear(
    words: csr_array, numbers: Floats, target: Floats, folds: Sequence[Fold]
) -> tuple[Linear, Floats]:
    """The model, and each row's `effects` from a model that had not learned from that row.

    Words and numbers are each weighted by how well they did on held-out rows, which silences
    either if it holds only noise.
    """
    scale = Scale.of(numbers)
    inputs = hstack([words, csr_array(scale(numbers))], format="csr", dtype=np.float32)

    def fit(rows: Ints | slice) -> Linear:
        weights = Ridge(PENALTY, tol=1e-3).fit(inputs[rows], target[rows]).coef_
        word_weights, number_weights = np.split(weights, [words.shape[1]])
        usual = (words @ word_weights)[rows].sum() / max(1, _has_words(words)[rows].sum())
        return Linear(scale, word_weights, float(usual), number_weights)

    held_out = np.empty((len(target), 2))
    for fold in folds:
        held_out[fold.test] = fit(fold.train).effects(words[fold.test], numbers[fold.test])
    trust = nnls(held_out, target - target.mean())[0].clip(max=1.5)
    return fit(slice(None)).scaled(*trust.tolist()), held_out * trust


def _has_words(words: csr_array) -> Mask:
    return np.asarray(np.diff(words.indptr) > 0)

"""The first stage of the default model: a ridge regression on words and numbers."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import nnls
from scipy.sparse import csr_array, hstack
from sklearn.linear_model import Ridge

from modeling.arrays import Floats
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
        return np.where(np.diff(words.indptr) > 0, effects, 0.0)

    def number_effects(self, numbers: Floats) -> Floats:
        return self.scale(numbers) * self.number_weights

    def effects(self, words: csr_array, numbers: Floats) -> Floats:
        """Two columns: the text's effect, and that of all the numbers."""
        return np.column_stack([self.text_effect(words), self.number_effects(numbers).sum(axis=1)])


def fit_linear(
    words: csr_array, numbers: Floats, target: Floats, folds: tuple[Fold, ...]
) -> tuple[Linear, Floats]:
    """The model, and each row's `effects` from a model that had not learned from that row.

    Words and numbers are each weighted by how well they did on held-out rows, which silences
    either if it holds only noise.
    """
    held_out = np.empty((len(target), 2))
    for fold in folds:
        model = _fit(words[fold.train], numbers[fold.train], target[fold.train])
        held_out[fold.test] = model.effects(words[fold.test], numbers[fold.test])
    trust = nnls(held_out, target - target.mean())[0].clip(max=1.5)
    model = _fit(words, numbers, target)
    weighted = Linear(
        model.scale,
        trust[0] * model.word_weights,
        trust[0] * model.usual_text,
        trust[1] * model.number_weights,
    )
    return weighted, held_out * trust


def _fit(words: csr_array, numbers: Floats, target: Floats) -> Linear:
    scale = Scale.of(numbers)
    inputs = hstack([words, csr_array(scale(numbers))], format="csr")
    weights = Ridge(PENALTY, tol=1e-3).fit(inputs, target).coef_
    word_weights, number_weights = np.split(weights, [words.shape[1]])
    texts = max(1, np.count_nonzero(np.diff(words.indptr)))
    return Linear(scale, word_weights, (words @ word_weights).sum() / texts, number_weights)

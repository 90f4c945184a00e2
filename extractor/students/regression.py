"""Two stacked ridge regressions, from a text's features to every column of the answer at once.

The first is linear in the features. The second compares all the first's estimates with those of
the learned texts, so that fields inform one another: a fixed object means little delay, unless the
damage is heavy. Ridge gives each text's leave-one-out estimate in closed form, so the second stage
and the thresholds after it learn from held-out estimates without any refitting.

SciPy is imported only to learn, so that a student loads quickly.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from extractor.students.arrays import Floats, Ints

Vectors = Sequence[tuple[Ints, Floats]]

_LINEAR_PENALTY = 0.4
_KERNEL_PENALTY = 0.5
_BLOCK_ROWS = 1_000


@dataclass(frozen=True)
class Regression:
    slopes: NDArray[np.int8]
    """Features by columns, in whole steps, which makes the weights a fifth of the size."""

    step: Floats
    anchors: Floats
    """The first stage's estimates for the learned texts."""

    pulls: Floats
    """What each anchor adds to the estimates for a text that is close to it."""

    means: Floats

    @cached_property
    def _lengths(self) -> Floats:
        return _squared_lengths(self.anchors)

    @classmethod
    def learn(
        cls, vectors: Vectors, width: int, targets: Floats, hints: Floats
    ) -> tuple[Self, Floats]:
        """The model, and its estimate for each text had that text been left out.

        `hints` are further columns, which the first stage estimates only to inform the second.
        """
        slopes, estimates = linear_ridge(vectors, width, np.hstack([targets, hints]))
        spread = max(float(np.sqrt(estimates.var(axis=0).sum())), 1e-3)
        anchors = estimates / spread
        kernel = _closeness(anchors, anchors, _squared_lengths(anchors))
        pulls, estimates = _ridge(kernel, targets, _KERNEL_PENALTY)

        step = np.abs(slopes).max() / 127 or 1
        steps, means = np.rint(slopes / step).astype(np.int8), targets.mean(axis=0)
        return cls(steps, np.array(step / spread, float), anchors, pulls, means), estimates + means

    def estimate(self, places: Ints, values: Floats) -> Floats:
        first = values @ self.slopes[places].astype(np.float32) * float(self.step)
        [closeness] = _closeness(first[None], self.anchors, self._lengths)
        return np.asarray(closeness @ self.pulls + self.means)


def linear_ridge(vectors: Vectors, width: int, targets: Floats) -> tuple[Floats, Floats]:
    """The slopes, and leave-one-out estimates of how far each target is from its mean."""
    from scipy.sparse import csr_array

    places, values = map(np.concatenate, zip(*vectors, strict=True))
    starts = np.cumsum([0, *(len(row) for row, _ in vectors)])
    matrix: Any = csr_array((values, places, starts), shape=(len(vectors), width))
    transposed = matrix.T.tocsr()
    kernel = np.empty((len(vectors), len(vectors)), np.float32)
    for start in range(0, len(kernel), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        kernel[rows] = (matrix[rows] @ transposed).toarray()
    duals, estimates = _ridge(kernel, targets, _LINEAR_PENALTY)
    return transposed @ duals, estimates


def _closeness(points: Floats, anchors: Floats, lengths: Floats) -> Floats:
    """1 / (1 + the squared distance), worked out in place because the matrix can be large."""
    table = (-2 * points) @ anchors.T
    table += lengths
    table += 1 + _squared_lengths(points)[:, None]
    return np.asarray(np.reciprocal(table, out=table))


def _squared_lengths(points: Floats) -> Floats:
    return np.asarray((points**2).sum(axis=1))


def _ridge(kernel: Floats, targets: Floats, penalty: float) -> tuple[Floats, Floats]:
    """Dual coefficients and leave-one-out estimates, about the mean. The kernel is overwritten."""
    from scipy.linalg import inv

    centred = (targets - targets.mean(axis=0)).astype(np.float32)
    kernel[np.diag_indices_from(kernel)] += penalty
    inverse = inv(kernel.T, overwrite_a=True, check_finite=False)
    duals = inverse @ centred
    return duals, centred - duals / inverse.diagonal()[:, None]

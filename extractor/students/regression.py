"""Two stacked ridge regressions, from a text's features to every column of the answer at once.

The first is linear in the features. The second compares all the first's estimates with those of
the learned texts, so that fields inform one another: a fixed object means little delay, unless the
damage is heavy. Ridge gives each text's leave-one-out estimate in closed form, so the second stage
and the thresholds after it learn from honest estimates without any refitting.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from extractor.students.arrays import Floats, Ints

_LINEAR_PENALTY = 0.4
_KERNEL_PENALTY = 1.0
_BLOCK_ROWS = 1_000


@dataclass(frozen=True)
class Regression:
    slopes: NDArray[np.int8]
    """Features by columns, in whole steps, which makes the weights a fifth of the size."""

    step: Floats

    anchors: Floats
    """The first stage's estimates for the learned texts."""

    pulls: Floats
    """What each anchor adds to the columns of a text that is close to it."""

    means: Floats

    @classmethod
    def learn(
        cls, vectors: Sequence[tuple[Ints, Floats]], width: int, targets: Floats, hints: Floats
    ) -> tuple[Self, Floats]:
        """The model, and its estimate for each text had that text been left out.

        `hints` are further columns, which the first stage estimates only to inform the second.
        """
        from scipy.sparse import csr_array

        places, values = map(np.concatenate, zip(*vectors, strict=True))
        starts = np.cumsum([0, *(len(row) for row, _ in vectors)])
        matrix = csr_array((values, places, starts), shape=(len(vectors), width))
        means = targets.mean(axis=0)
        centred = (targets - means).astype(np.float32)
        hinted = np.hstack([centred, hints - hints.mean(axis=0)], dtype=np.float32)

        kernel = np.empty((len(vectors), len(vectors)), np.float32)
        for start in range(0, len(kernel), _BLOCK_ROWS):
            rows = slice(start, start + _BLOCK_ROWS)
            kernel[rows] = (matrix[rows] @ matrix.T).toarray()
        duals, estimates = _ridge(kernel, hinted, _LINEAR_PENALTY)

        spread = max(float(np.sqrt(estimates.var(axis=0).sum())), 1e-3)
        anchors = estimates / spread
        for row, anchor in zip(kernel, anchors, strict=True):
            row[:] = _closeness(anchors, anchor)
        pulls, estimates = _ridge(kernel, centred, _KERNEL_PENALTY)
        slopes = matrix.T @ duals / spread
        step = np.array(np.abs(slopes).max() / 127 or 1, float)
        steps = np.rint(slopes / step).astype(np.int8)
        return cls(steps, step, anchors, pulls, means), estimates + means

    def estimate(self, places: Ints, values: Floats) -> Floats:
        first = values @ self.slopes[places] * float(self.step)
        return _closeness(self.anchors, first) @ self.pulls + self.means


def _closeness(anchors: Floats, point: Floats) -> Floats:
    offsets = anchors - point
    closeness: Floats = np.exp(-np.einsum("ij,ij->i", offsets, offsets))
    return closeness


def _ridge(kernel: Floats, targets: Floats, penalty: float) -> tuple[Floats, Floats]:
    """Dual coefficients and leave-one-out estimates. The kernel is overwritten."""
    from scipy.linalg import inv

    kernel[np.diag_indices_from(kernel)] += penalty
    inverse = inv(kernel.T, overwrite_a=True, check_finite=False)
    duals = inverse @ targets
    return duals, targets - duals / inverse.diagonal()[:, None]

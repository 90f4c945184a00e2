"""Two stacked ridge regressions, from a text's features to every column of the answer at once.

The first is linear in the features. The second compares all the first's estimates with those of
the learned texts, so that fields inform one another: a fixed object means little delay, unless the
damage is heavy. Ridge gives each text's leave-one-out estimate in closed form, so the second stage
and the thresholds after it learn from held-out estimates without any refitting.

SciPy is imported only to learn, so that a student loads quickly.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from extractor.students.arrays import Floats
from extractor.students.features import Vectors

_LINEAR_PENALTY = 0.4
_KERNEL_PENALTY = 0.5
_BLOCK_ROWS = 128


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
    def _tables(self) -> tuple[Floats, Floats, Floats]:
        """The second stage has double precision. A product is rounded otherwise for one text than
        for many, and in single precision that would now and then change an answer."""
        anchors, pulls = self.anchors.astype(float), self.pulls.astype(float)
        return self.slopes.astype(np.float32), _as_anchors(anchors), pulls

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
        kernel = _closeness(anchors, _as_anchors(anchors))
        pulls, estimates = _ridge(kernel, targets, _KERNEL_PENALTY)

        step = np.abs(slopes).max() / 127 or 1
        steps, means = np.rint(slopes / step).astype(np.int8), targets.mean(axis=0)
        return cls(steps, np.array(step / spread, float), anchors, pulls, means), estimates + means

    def estimate(self, vectors: Vectors) -> Floats:
        (slopes, anchors, pulls), (values, places, starts) = self._tables, vectors
        rows = pairwise(starts.tolist())
        first = np.array(
            [values[a:b].dot(slopes.take(places[a:b], axis=0)) for a, b in rows], float
        )
        return np.asarray(_closeness(first * self.step, anchors) @ pulls + self.means)


def linear_ridge(vectors: Vectors, width: int, targets: Floats) -> tuple[Floats, Floats]:
    """The slopes, and leave-one-out estimates of how far each target is from its mean."""
    from scipy.sparse import csr_array

    matrix: Any = csr_array(tuple(vectors), shape=(len(targets), width))
    kernel = np.zeros((len(targets), len(targets)), np.float32)
    for start in range(0, len(kernel), _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        kernel[start:, block] = matrix[start:] @ matrix[block].T.toarray(order="C")
    duals, estimates = _ridge(kernel, targets, _LINEAR_PENALTY)
    return matrix.T @ duals, estimates


def _as_anchors(points: Floats) -> Floats:
    """Columns that give 1 + the squared distance in a single product."""
    lengths = (points**2).sum(axis=1)
    return np.vstack([-2 * points.T, np.ones_like(lengths), 1 + lengths])


def _closeness(points: Floats, anchors: Floats) -> Floats:
    """1 / (1 + the squared distance), worked out in place because the matrix can be large."""
    lengths = (points**2).sum(axis=1, keepdims=True)
    table = np.hstack([points, lengths, np.ones_like(lengths)]) @ anchors
    return np.asarray(np.divide(1, table, out=table))


def _ridge(kernel: Floats, targets: Floats, penalty: float) -> tuple[Floats, Floats]:
    """Dual coefficients and leave-one-out estimates, about the mean.

    Only the kernel's lower triangle is read, and it is overwritten.
    """
    from scipy.linalg import cho_solve, cholesky, lapack

    centred = (targets - targets.mean(axis=0)).astype(np.float32)
    kernel[np.diag_indices_from(kernel)] += penalty
    root = cholesky(kernel.T, overwrite_a=True, check_finite=False)
    duals = cho_solve((root, False), centred, check_finite=False)
    inverse_root, _ = lapack.strtri(root, overwrite_c=True)
    return duals, centred - duals / np.einsum("ij,ij->i", inverse_root, inverse_root)[:, None]

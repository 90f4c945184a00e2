"""DBSCAN clusters of coordinates, for points that it was fitted on and for new ones."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.cluster import DBSCAN
from sklearn.utils.validation import check_is_fitted, validate_data

from modeling.arrays import Floats

NOISE = -1
CELLS_PER_EPS = 10


class SpatialClusters(TransformerMixin, BaseEstimator):
    """Gives each point the cluster of the nearest core point within `eps`, or else `NOISE`.

    DBSCAN holds every point's neighbours at once, which in a city grows with the square of the
    points. So they are first merged into weighted cells a tenth of `eps` wide, of which none has
    more than about 300 neighbours. A point with a missing coordinate is noise. Clusters are
    numbered from the largest down.
    """

    def __init__(self, eps: float = 0.02, min_samples: int = 10) -> None:
        self.eps = eps
        self.min_samples = min_samples

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        points = validate_data(self, X, dtype=np.float64, ensure_all_finite=False)
        cells = self._cells(points)
        cells, counts = np.unique(cells[np.isfinite(cells).all(axis=1)], axis=0, return_counts=True)
        self.cores_, self.clusters_ = cells[:0], counts[:0]
        if len(cells):
            found = DBSCAN(CELLS_PER_EPS, min_samples=self.min_samples, algorithm="kd_tree")
            found.fit(cells, sample_weight=counts)
            cores = found.core_sample_indices_
            sizes = np.bincount(found.labels_[cores], counts[cores])
            ranks = np.argsort(np.argsort(-sizes, kind="stable"))
            self.cores_, self.clusters_ = cells[cores], ranks[found.labels_[cores]]
        return self

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        points = validate_data(self, X, dtype=np.float64, ensure_all_finite=False, reset=False)
        located = np.isfinite(points).all(axis=1)
        # The tree leaves out a point exactly at its bound, where DBSCAN takes it in. It reports
        # "none so near" as the index after its last.
        _, nearest = KDTree(self.cores_, balanced_tree=False).query(
            self._cells(points[located]), distance_upper_bound=CELLS_PER_EPS + 1e-6
        )
        clusters = np.full((len(points), 1), float(NOISE))
        clusters[located, 0] = np.append(self.clusters_, NOISE)[nearest]
        return clusters

    def _cells(self, points: Floats) -> Floats:
        return np.round(points * (CELLS_PER_EPS / self.eps))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

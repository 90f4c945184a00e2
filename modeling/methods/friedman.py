"""The Friedman test of whether methods differ, by their ranks within blocks of rows."""

from collections.abc import Mapping

import numpy as np
from scipy.stats import friedmanchisquare, rankdata

from modeling.arrays import Ints
from modeling.methods.tables import Friedman
from modeling.scores import Statistic

LEAST_METHODS = LEAST_BLOCKS = 3


def friedman(
    metric: str, methods: Mapping[str, Statistic], blocks: Ints, *, lower_is_better: bool
) -> Friedman | None:
    """`blocks` numbers each row's block. Nothing comes of too few, or of methods that all tie."""
    weights = [(blocks == block).astype(float) for block in np.unique(blocks)]
    scores = np.array([[statistic(rows) for statistic in methods.values()] for rows in weights])
    scores = scores[np.isfinite(scores).all(axis=1)]
    if len(methods) < LEAST_METHODS or len(scores) < LEAST_BLOCKS or not np.ptp(scores, 1).any():
        return None
    ranks = rankdata(scores if lower_is_better else -scores, axis=1).mean(axis=0)
    test = friedmanchisquare(*scores.T)
    mean_ranks = dict(zip(methods, ranks.tolist(), strict=True))
    return Friedman(metric, len(scores), float(test.statistic), float(test.pvalue), mean_ranks)

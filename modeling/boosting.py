"""Boosted trees for both default models, which find thresholds and interactions among fields."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import lightgbm
import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from modeling.arrays import Floats, Ints, Mask
from modeling.splits import Fold

MAX_ROUNDS = 400
PATIENCE = 20
ROWS_FOR_THREADS = 20_000
"""With fewer rows, threads spend longer waiting for each other than they save."""


class Loss(Protocol):
    """One that LightGBM lacks. `scores` has a row for each target, and several columns."""

    def loss(self, scores: Floats, target: Floats) -> float: ...

    def derivatives(self, scores: Floats, target: Floats) -> tuple[Floats, Floats]:
        """The first and the second, for each score."""


class BoostedTrees:
    """LightGBM with as many trees as help on the validation folds. Its scores centre on zero.

    `coded` marks those of the first columns that hold the codes of categories. Scores come as a
    column for each set of trees, of which there is one unless a `Loss` asks for more.
    """

    def __init__(self, settings: Mapping[str, object], coded: Mask, seed: int) -> None:
        self.settings, self.coded, self.seed = dict(settings), coded, seed

    def fit_predict(
        self,
        matrix: Floats,
        target: Floats,
        folds: Sequence[Fold],
        correcting: tuple[Floats, Loss] | None = None,
    ) -> Floats:
        """Fit on all rows, and give each row's scores from a fit that left it out.

        `correcting` holds scores for the trees to add to, and the loss of the sums.
        """
        settings = self.settings | {
            "feature_pre_filter": False,
            "num_threads": _threads(len(target)),
            "deterministic": True,
            "force_row_wise": True,
            "seed": self.seed,
            "verbose": -1,
        }
        categories = np.flatnonzero(self.coded).tolist()
        data = lightgbm.Dataset(matrix, target, categorical_feature=categories, params=settings)
        metrics: list[Any] = []
        if correcting:
            start, loss = correcting
            data.set_init_score(start)
            settings["num_class"] = start.shape[1]
            settings["objective"] = lambda sums, rows: loss.derivatives(sums, rows.get_label())
            metrics.append(lambda sums, rows: ("loss", loss.loss(sums, rows.get_label()), False))
        # BLAS threads spin after a loss's products, and would triple the time of LightGBM's own.
        with threadpool_limits(1, "blas"):
            tried: Any = lightgbm.cv(
                settings,
                data,
                MAX_ROUNDS,
                folds=[(fold.train, fold.test) for fold in folds],
                feval=metrics,
                callbacks=[lightgbm.early_stopping(PATIENCE, verbose=False)],
                return_cvbooster=True,
            )["cvbooster"]
            self.booster_ = lightgbm.train(settings, data, tried.best_iteration)
        self.centre_, self.firsts_, self.paths_ = _paths(self.booster_)
        held_out = np.zeros((len(target), len(self.centre_)))
        for fold, booster in zip(folds, tried.boosters, strict=True):
            held_out[fold.test] = _predict(booster, matrix[fold.test], raw_score=True)
        return held_out - self.centre_

    def predict(self, matrix: Floats) -> Floats:
        return _predict(self.booster_, matrix, raw_score=True) - self.centre_

    def contributions(self, matrix: Floats, exact: bool, mix: Floats | float = 1.0) -> Floats:
        """SHAP values if `exact`. Or else, far sooner, what each split on a row's paths added.

        They explain the sum of a row's scores, each multiplied by its place in `mix`.
        """
        mix = np.broadcast_to(mix, (len(matrix), self.booster_.num_model_per_iteration()))
        if exact:
            values = _predict(self.booster_, matrix, pred_contrib=True).reshape(*mix.shape, -1)
            return np.asarray(np.einsum("rs,rsc->rc", mix, values[:, :, :-1]))
        places = _predict(self.booster_, matrix, pred_leaf=True) + self.firsts_
        # Each round of boosting adds one tree for each score.
        shares = np.tile(mix, len(self.firsts_) // mix.shape[1]).ravel()
        starts = np.arange(len(matrix) + 1) * len(self.firsts_)
        reached = csr_array((shares, places.ravel(), starts), (len(matrix), len(self.paths_)))
        return np.asarray(reached @ self.paths_)


def _threads(rows: int) -> int:
    return 1 if rows < ROWS_FOR_THREADS else 0


def _predict(booster: lightgbm.Booster, matrix: Floats, **kind: Any) -> Floats:
    found = booster.predict(matrix, num_threads=_threads(len(matrix)), **kind)
    return np.asarray(found).reshape(len(matrix), -1)


def _paths(booster: lightgbm.Booster) -> tuple[Floats, Ints, Floats]:
    """The mean scores, each tree's first leaf, and what each column adds on the way to a leaf."""
    trees = booster.dump_model()["tree_info"]
    firsts = np.cumsum([0, *(tree["num_leaves"] for tree in trees)])
    paths = np.zeros((firsts[-1], booster.num_feature()))

    def visit(node: dict[str, Any], first: int) -> tuple[list[int], int, float]:
        """The leaves under a node, the rows that reach it, and their mean score."""
        if "leaf_value" in node:
            return [first + node.get("leaf_index", 0)], node["leaf_count"], node["leaf_value"]
        sides = [visit(node[side], first) for side in ("left_child", "right_child")]
        rows = sum(count for _, count, _ in sides)
        mean = sum(count * value for _, count, value in sides) / rows
        for leaves, _, value in sides:
            paths[leaves, node["split_feature"]] += value - mean
        return sides[0][0] + sides[1][0], rows, mean

    means = [
        visit(tree["tree_structure"], first)[2] for tree, first in zip(trees, firsts, strict=False)
    ]
    centre = np.reshape(means, (-1, booster.num_model_per_iteration())).sum(axis=0)
    return centre, firsts[:-1], paths

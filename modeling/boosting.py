"""Boosted trees for both default models, which find thresholds and interactions among fields."""

from collections.abc import Mapping, Sequence
from typing import Any

import lightgbm
import numpy as np
from scipy.sparse import csr_array

from modeling.arrays import Floats, Ints, Mask
from modeling.splits import Fold

MAX_ROUNDS = 400
PATIENCE = 20
ROWS_FOR_THREADS = 20_000
"""With fewer rows, threads spend longer waiting for each other than they save."""


class BoostedTrees:
    """LightGBM with as many trees as help on the validation folds. Its scores centre on zero.

    `coded` marks those of the first columns that hold the codes of categories.
    """

    def __init__(self, settings: Mapping[str, object], coded: Mask, seed: int) -> None:
        self.settings, self.coded, self.seed = dict(settings), coded, seed

    def fit_predict(
        self, matrix: Floats, target: Floats, folds: Sequence[Fold], weights: Floats | None = None
    ) -> Floats:
        """Fit on all rows, and give each row's score from a fit that left it out."""
        settings = self.settings | {
            "feature_pre_filter": False,
            "num_threads": _threads(len(target)),
            "deterministic": True,
            "force_row_wise": True,
            "seed": self.seed,
            "verbose": -1,
        }
        categories = np.flatnonzero(self.coded).tolist()
        data = lightgbm.Dataset(
            matrix, target, weight=weights, categorical_feature=categories, params=settings
        )
        tried: Any = lightgbm.cv(
            settings,
            data,
            MAX_ROUNDS,
            folds=[(fold.train, fold.test) for fold in folds],
            callbacks=[lightgbm.early_stopping(PATIENCE, verbose=False)],
            return_cvbooster=True,
        )["cvbooster"]
        held_out = np.zeros(len(target))
        for fold, booster in zip(folds, tried.boosters, strict=True):
            held_out[fold.test] = _predict(booster, matrix[fold.test], raw_score=True)
        self.booster_ = lightgbm.train(settings, data, tried.best_iteration)
        self.centre_, self.firsts_, self.paths_ = _paths(self.booster_)
        return held_out - self.centre_

    def predict(self, matrix: Floats) -> Floats:
        return _predict(self.booster_, matrix, raw_score=True) - self.centre_

    def contributions(self, matrix: Floats, exact: bool) -> Floats:
        """SHAP values if `exact`. Or else, far sooner, what each split on a row's paths added."""
        if exact:
            return _predict(self.booster_, matrix, pred_contrib=True)[:, :-1]
        leaves = _predict(self.booster_, matrix, pred_leaf=True).reshape(len(matrix), -1)
        places = (leaves + self.firsts_).ravel()
        starts = np.arange(len(matrix) + 1) * len(self.firsts_)
        reached = csr_array((np.ones(len(places)), places, starts), (len(matrix), len(self.paths_)))
        return np.asarray(reached @ self.paths_)


def _threads(rows: int) -> int:
    return 1 if rows < ROWS_FOR_THREADS else 0


def _predict(booster: lightgbm.Booster, matrix: Floats, **kind: Any) -> Floats:
    return np.asarray(booster.predict(matrix, num_threads=_threads(len(matrix)), **kind))


def _paths(booster: lightgbm.Booster) -> tuple[float, Ints, Floats]:
    """The mean score, each tree's first leaf, and what each column adds on the way to a leaf."""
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
    return sum(means), firsts[:-1], paths

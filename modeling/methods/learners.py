"""The studies' learners, the settings that a search tries, and their ways of stopping early."""

from collections.abc import Sequence
from typing import Any

from sklearn.ensemble import (
    AdaBoostClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from featurestore.errors import RoadriskError
from modeling.arrays import Floats, Ints
from modeling.methods.extras import require_extra
from modeling.methods.options import Learner

TREES, DEPTH, RATE = 100, 6, 0.1
MOST_TREES, PATIENCE = 1000, 20

Weighted = tuple[Floats, Ints, Floats]
"""Rows, their classes and their weights."""

Space = dict[str, Sequence[object]]
"""Lists and not distributions, because a stored model keeps its search space as plain data."""

_ROUNDS = [50, 75, 100, 150, 200, 300]
_LEAF_ROWS = [1, 2, 5, 10, 20, 50, 100, 200]
_BOOSTING: Space = {
    "learning_rate": [0.02, 0.03, 0.05, 0.1, 0.2, 0.3],
    "max_depth": [3, 4, 5, 6, 8],
}
_SAMPLED: Space = {"n_estimators": _ROUNDS, "colsample_bytree": [0.5, 0.75, 1.0]}
_GROWN: Space = {"max_depth": [4, 6, 8, 10, 12, 14, 16], "min_samples_leaf": _LEAF_ROWS}
SEARCH_SPACES: dict[Learner, Space] = {
    "xgboost": {**_BOOSTING, **_SAMPLED, "min_child_weight": [1, 3, 10, 30]},
    "lightgbm": {**_BOOSTING, **_SAMPLED, "min_child_samples": _LEAF_ROWS},
    "catboost": {**_BOOSTING, "n_estimators": _ROUNDS, "l2_leaf_reg": [1, 3, 10, 30]},
    "gradient_boosting": {**_BOOSTING, "max_iter": _ROUNDS, "min_samples_leaf": _LEAF_ROWS},
    "random_forest": _GROWN,
    "decision_tree": _GROWN,
    "adaboost": {"learning_rate": [0.1, 0.3, 0.5, 1.0, 1.5], "n_estimators": _ROUNDS[:4]},
    "logistic": {"C": [10 ** (step / 2) for step in range(-6, 5)]},
    "knn": {"n_neighbors": [3, 5, 10, 25, 50, 100], "weights": ["uniform", "distance"]},
    "naive_bayes": {"var_smoothing": [10.0**-step for step in range(10)]},
}


def make_learner(name: Learner, seed: int = 42) -> Any:
    """The core study's XGBoost, or another learner matched to it as far as it can be."""
    boosting: dict[str, Any] = {"max_depth": DEPTH, "learning_rate": RATE, "random_state": seed}
    match name:
        case "xgboost":
            from xgboost import XGBClassifier

            return XGBClassifier(n_estimators=TREES, tree_method="hist", **boosting)
        case "lightgbm":
            from lightgbm import LGBMClassifier

            # n_jobs=0 leaves the number of threads to OpenMP, as the other boosters do.
            return LGBMClassifier(n_estimators=TREES, n_jobs=0, verbose=-1, **boosting)
        case "catboost":
            require_extra("catboost")
            from catboost import CatBoostClassifier

            quiet = {"verbose": False, "allow_writing_files": False}
            return CatBoostClassifier(n_estimators=TREES, **quiet, **boosting)
        case "gradient_boosting":
            return HistGradientBoostingClassifier(max_iter=TREES, early_stopping=False, **boosting)
        case "random_forest":
            return RandomForestClassifier(TREES, max_depth=DEPTH, random_state=seed)
        case "decision_tree":
            return DecisionTreeClassifier(max_depth=DEPTH, random_state=seed)
        case "adaboost":
            return AdaBoostClassifier(random_state=seed)
        case "logistic":
            return LogisticRegression(max_iter=1000)
        case "knn":
            return KNeighborsClassifier(15, algorithm="brute")
        case "naive_bayes":
            # Without this much smoothing, a flag that one class never sets overrules all else.
            return GaussianNB(var_smoothing=0.01)
    raise RoadriskError(f"--learner {name} predicts durations. Add --target duration.")


def fit_until_stalled(learner: Any, training: Weighted, validation: Weighted) -> Any:
    """Add trees until the weighted validation loss has not fallen for `PATIENCE` of them."""
    (X, y, weights), (held_X, held_y, held_weights) = training, validation
    rounds = {"n_estimators": MOST_TREES, "early_stopping_rounds": PATIENCE}
    watched: dict[str, Any]
    match type(learner).__name__:
        case "XGBClassifier":
            watched = {"eval_set": [(held_X, held_y)], "sample_weight_eval_set": [held_weights]}
            watched["verbose"] = False
        case "LGBMClassifier":
            watched = {"eval_X": held_X, "eval_y": held_y, "eval_sample_weight": [held_weights]}
        case "CatBoostClassifier":
            from catboost import Pool

            watched = {"eval_set": Pool(held_X, held_y, weight=held_weights)}
        case "HistGradientBoostingClassifier":
            rounds = {"max_iter": MOST_TREES, "early_stopping": True, "n_iter_no_change": PATIENCE}
            watched = {"X_val": held_X, "y_val": held_y, "sample_weight_val": held_weights}
        case other:
            raise TypeError(f"{other} cannot stop early.")
    return learner.set_params(**rounds).fit(X, y, sample_weight=weights, **watched)

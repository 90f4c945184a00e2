"""The duration study's six regressors, set up as their severity counterparts are."""

from typing import Any

from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from featurestore.errors import RoadriskError
from modeling.duration.importance import MIN_LEAF, forest
from modeling.methods.learners import DEPTH, RATE, TREES
from modeling.methods.options import Learner

REGRESSORS: dict[Learner, str] = {
    "decision_tree": "Decision tree",
    "knn": "KNN",
    "svr": "SVR",
    "random_forest": "Random forest",
    "gradient_boosting": "Gradient boosting",
    "xgboost": "XGBoost",
}
NEIGHBOURS = 15

MOST_ROWS: dict[Learner, int] = {"knn": 20_000, "svr": 20_000, "random_forest": 100_000}
"""Past these, the first two would take quadratic time, and the forest gigabytes to store."""


class Neighbours(KNeighborsRegressor):
    """Makes do with fewer neighbours when there are fewer rows."""

    def fit(self, X: Any, y: Any) -> Any:
        self.n_neighbors: int = min(self.n_neighbors, len(X))
        return super().fit(X, y)


def make_regressor(name: Learner, seed: int = 42) -> Any:
    boosting: dict[str, Any] = {"max_depth": DEPTH, "learning_rate": RATE, "random_state": seed}
    match name:
        case "decision_tree":
            return DecisionTreeRegressor(
                max_depth=DEPTH, min_samples_leaf=MIN_LEAF, random_state=seed
            )
        case "knn":
            return Neighbours(NEIGHBOURS, algorithm="brute")
        case "svr":
            # Its margin and penalty are in the target's units, and their defaults assume no unit.
            return TransformedTargetRegressor(SVR(), transformer=StandardScaler())
        case "random_forest":
            return forest(TREES, seed)
        case "gradient_boosting":
            return HistGradientBoostingRegressor(max_iter=TREES, early_stopping=False, **boosting)
        case "xgboost":
            from xgboost import XGBRegressor

            return XGBRegressor(n_estimators=TREES, tree_method="hist", **boosting)
    raise RoadriskError(
        f"--learner {name} is not among the duration study's. Use {', '.join(REGRESSORS)}, or "
        "leave it out for the default model."
    )

"""The boosted member of the stack."""

from collections.abc import Sequence

import numpy as np

from featurestore.fields import Kind
from modeling.arrays import Floats, Ints
from modeling.boosting import BoostedTrees
from modeling.encoding import MAX_LEVELS, FieldEncoder
from modeling.severity.density import CrashDensity
from modeling.splits import Fold


class TreeMember:
    """A severity score from trees that grow with the number of rows."""

    def __init__(
        self, encoder: FieldEncoder, rows: int, seed: int, coordinates: Sequence[str]
    ) -> None:
        settings = {
            # The grade as a share of the highest, so that one set of trees serves every class.
            "objective": "cross_entropy",
            "learning_rate": 0.08,
            "num_leaves": int(np.clip(rows ** (1 / 3) / 2, 4, 31)),
            "min_data_in_leaf": int(np.clip(rows / 10, 2, 30)),
            "lambda_l2": min(20, rows / 200),
            "feature_fraction": 0.5 if len(encoder.owners_) > 4 else 1,
            # One value against the rest. Splitting values into two sets fits noise too easily.
            "max_cat_to_onehot": MAX_LEVELS + 1,
        }
        self.trees = BoostedTrees(settings, encoder.categorical_, seed)
        numbers = {field.name for field in encoder.fields if field.kind is Kind.NUMBER}
        names = list(encoder.get_feature_names_out())
        self.place = list(map(names.index, coordinates)) if numbers >= set(coordinates) else []
        self.density = CrashDensity()

    def fit_predict(self, matrix: Floats, grades: Ints, folds: Sequence[Fold]) -> Floats:
        if self.place:
            matrix = np.c_[matrix, self.density.fit_transform(matrix[:, self.place])]
        return self.trees.fit_predict(matrix, grades / grades.max(), folds)[:, 0]

    def predict(self, matrix: Floats) -> Floats:
        return self.trees.predict(self._widened(matrix))[:, 0]

    def contributions(self, matrix: Floats, exact: bool) -> Floats:
        values = self.trees.contributions(self._widened(matrix), exact)
        columns, densities = np.hsplit(values, [matrix.shape[1]])
        columns[:, self.place] += densities.sum(axis=1, keepdims=True) / 2
        return columns

    def _widened(self, matrix: Floats) -> Floats:
        if not self.place:
            return matrix
        return np.hstack([matrix, self.density.transform(matrix[:, self.place])])

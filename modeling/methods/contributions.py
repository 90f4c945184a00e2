"""How far each field moved a prediction, for any model of a matrix."""

from collections.abc import Callable, Sequence

import numpy as np

from modeling.arrays import Floats
from modeling.predictor import Explanation


def contributions(
    predict: Callable[[Floats], Floats], X: Floats, typical: Floats, origins: Sequence[str]
) -> Explanation:
    """Shapley values against one `typical` row. `origins` names the field behind each column.

    Fields take their real values one by one, in one order and then in its reverse. The mean of
    the two is exact wherever fields act alone or in pairs, and a row's values always sum to its
    prediction minus the typical one.
    """
    names = list(dict.fromkeys(origins))
    fields = list(enumerate(np.array(origins) == name for name in names))
    values = np.zeros((len(X), len(names)))
    start = float(predict(typical[None])[0])
    for order in (fields, fields[::-1]):
        rows, reached = np.tile(typical, (len(X), 1)), np.full(len(X), start)
        for field, columns in order:
            unusual = np.flatnonzero((X[:, columns] != typical[columns]).any(axis=1))
            if len(unusual):
                rows[:, columns] = X[:, columns]
                moved = predict(rows[unusual])
                values[unusual, field] += (moved - reached[unusual]) / 2
                reached[unusual] = moved
    return Explanation(names, values)

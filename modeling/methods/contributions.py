"""How far each field moved a prediction, for any model of a matrix."""

from collections.abc import Callable, Sequence

import numpy as np

from modeling.arrays import Floats, Ints
from modeling.predictor import Explanation

BATCH_CELLS = 10_000_000


def contributions(
    predict: Callable[[Floats], Floats], X: Floats, typical: Floats, origins: Sequence[str]
) -> Explanation:
    """Shapley values against one `typical` row. `origins` names the field behind each column.

    Fields take their real values one by one, in one order and then in its reverse. The mean of
    the two is exact wherever fields act alone or in pairs, and a row's values always sum to its
    prediction minus the typical one.
    """
    names = list(dict.fromkeys(origins))
    owners = np.array([names.index(origin) for origin in origins])
    start = float(predict(typical[None])[0])
    values = np.zeros((len(X), len(names)))
    size = max(1, BATCH_CELLS // (len(names) * len(owners)))
    for first in range(0, len(X), size):
        batch = slice(first, first + size)
        forward = _moves(predict, X[batch], typical, start, owners)
        backward = _moves(predict, X[batch], typical, start, owners.max() - owners)
        values[batch] = (forward + backward[:, ::-1]) / 2
    return Explanation(names, values)


def _moves(
    predict: Callable[[Floats], Floats], X: Floats, typical: Floats, start: float, turns: Ints
) -> Floats:
    """What each turn adds to a row's prediction. `turns` says when each column becomes real.

    All the steps are predicted in one call, which costs a forest as much for one row as for many.
    """
    every = np.arange(turns.max() + 1)
    moves = np.zeros((len(X), len(every)))
    rows, steps = np.nonzero((typical != X) @ (turns[:, None] == every))
    if len(rows):
        reached = predict(np.where(turns <= steps[:, None], X[rows], typical))
        before = np.where(np.diff(rows, prepend=-1), start, np.roll(reached, 1))
        moves[rows, steps] = reached - before
    return moves

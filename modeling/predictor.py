"""What training, scoring and storage need from a fitted model of either target."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import pandas as pd
from numpy.typing import NDArray

from modeling.arrays import Floats

Outputs = dict[str, NDArray[Any]]
"""Columns of predictions: `predicted` and `p_<class>`, or `minutes`, `low` and `high`."""

Progress = Callable[[str, int, int], None]
"""Told what is under way, how many steps are done, and how many there are."""


def silent(what: str, done: int, total: int) -> None:
    """The `Progress` of a caller who wants none."""


@dataclass(frozen=True)
class Explanation:
    """How far each input moved each prediction. Positive is more severe, or longer."""

    names: Sequence[str]
    """Fields of the layout, and `text` for the narrative as a whole."""

    values: Floats
    """A row for each incident and a column for each name."""

    words: Sequence[Sequence[str]] = ()
    """For each incident, the words that did most to move `text` the way that it went."""

    outputs: Outputs | None = None
    """The predictions, from a model that finds them on the way."""


class Predictor(Protocol):
    """It may also have `notes_` for the user, and `shap_values`, a slower and exact `explain`."""

    def outputs(self, frame: pd.DataFrame) -> Outputs: ...

    def explain(self, frame: pd.DataFrame) -> Explanation: ...

    def rivals(self, frame: pd.DataFrame) -> dict[str, Outputs]:
        """The predictions of simpler models that this one should beat, by name.

        One named after a source (`structured`, `answers`, `text`) is compared on the rows that
        have that source, and any other on all rows.
        """
        ...

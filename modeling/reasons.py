"""Saying in words why a model scored an incident as it did."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from modeling.encoding import objects
from modeling.predictor import Explanation

MAIN_REASONS = 3
MINOR_SHARE = 0.1
"""An input that did less than this share of what the strongest did is not worth naming."""


def reasons(frame: pd.DataFrame, why: Explanation, directions: tuple[str, str]) -> list[str]:
    """For each row, a line such as "speed 110 raises risk; road urban lowers risk"."""
    sizes = np.abs(why.values)
    strongest = np.argsort(-sizes, axis=1, kind="stable")[:, :MAIN_REASONS].tolist()
    notable = (sizes > MINOR_SHARE * sizes.max(axis=1, initial=1e-9, keepdims=True)).tolist()
    rises = (why.values > 0).tolist()

    @cache
    def column(name: str) -> list[Any]:
        return objects(frame, name)

    def describe(row: int, name: str) -> str:
        if name == "text":
            words = ", ".join(f'"{word}"' for word in why.words[row]) if why.words else ""
            return f"the narrative ({words})" if words else "the narrative"
        return f"{name} {_value(column(name)[row])}" if name in frame else name

    return [
        "; ".join(
            f"{describe(row, why.names[place])} {directions[rises[row][place]]}"
            for place in places
            if notable[row][place]
        )
        for row, places in enumerate(strongest)
    ]


def _value(value: Any) -> str:
    if isinstance(value, str):
        return value
    if np.iterable(value):
        return ", ".join(value) or "none"
    return "unknown" if pd.isna(value) else f"{value:g}"

"""Finding the columns that a model should not learn from. It is given training rows only."""

from dataclasses import replace

import pandas as pd

from featurestore.fields import Layout
from modeling.arrays import Ints

MOSTLY_MISSING = 0.75


def screen(frame: pd.DataFrame, layout: Layout, strata: Ints) -> dict[str, str]:
    """Why to leave out each structured field that should go. `strata` grade the outcome."""
    return {}


def without(layout: Layout, names: dict[str, str]) -> Layout:
    structured = tuple(field for field in layout.structured if field.name not in names)
    located = layout.coordinates and names.keys().isdisjoint(layout.coordinates)
    return replace(
        layout, structured=structured, coordinates=layout.coordinates if located else None
    )

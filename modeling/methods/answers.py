"""The core study's semantic (B) features: an LLM's answers as numbers."""

import numpy as np
import pandas as pd

from featurestore.fields import Field, Kind
from modeling.encoding import objects
from modeling.methods.tabular import Derived, TabularFeatures


class AnswerFeatures(TabularFeatures):
    """Scores, flags and choices, a flag for each item of a list of choices, and each list's length.

    Quotes are only counted, so that a model holds no words of any narrative. A row without an
    answer gets the typical one.
    """

    def _derive(self, frame: pd.DataFrame) -> list[Derived]:
        return [
            Derived(
                Field(f"({field.name} count)", Kind.SCORE),
                field.name,
                [len([*row]) if np.iterable(row) else np.nan for row in objects(frame, field.name)],
            )
            for field in self.fields
            if field.kind in (Kind.CHOICES, Kind.QUOTES)
        ]

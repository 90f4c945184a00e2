"""The small models that turn one source of inputs into severity scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from featurestore.fields import Layout
from modeling.arrays import Floats, Ints
from modeling.encoding import FieldEncoder
from modeling.predictor import Explanation
from modeling.severity.linear import FieldMember, SparseMember
from modeling.severity.trees import TreeMember
from modeling.splits import thinned_folds
from modeling.tfidf import TextEncoder

MANY_ROWS = 20_000
ROWS_FOR_OWN_SCORE = 500
"""With this many incidents of the most severe class, what sets it apart can be learned."""


class SourceModel:
    """Each member gives one score, in log-odds around 0, from the encoder's matrix."""

    def __init__(self, source: str, layout: Layout, dictionary: Sequence[str], seed: int) -> None:
        self.source, self.seed, self.coordinates = source, seed, layout.coordinates or ()
        fields = layout.structured if source == "structured" else layout.answers
        self.encoder: Any = TextEncoder(dictionary) if source == "text" else FieldEncoder(fields)

    def fit_predict(self, frame: pd.DataFrame, codes: Ints) -> Floats:
        """Fit on all rows, and give each row's scores from fits that left it out."""
        folds = thinned_folds(frame, codes, 5 if len(frame) < MANY_ROWS else 3, self.seed)
        matrix = self.encoder.fit_transform(frame)
        targets, worst = [codes - codes.min()], codes == codes.max()
        if np.ptp(codes) > 1 and worst.sum() >= ROWS_FOR_OWN_SCORE:
            targets.append(worst.astype(np.intp))
        plan = [(member, grades) for grades in targets for member in self._members(len(frame))]
        self.members_ = [member for member, _ in plan]
        return np.column_stack([member.fit_predict(matrix, y, folds) for member, y in plan])

    def predict(self, frame: pd.DataFrame) -> Floats:
        matrix = self.encoder.transform(frame)
        return np.column_stack([member.predict(matrix) for member in self.members_])

    def explain(
        self, frame: pd.DataFrame, slopes: Floats, exact: bool
    ) -> tuple[Floats, Explanation]:
        """The scores, and why. `slopes` has, for each row, the weight of each member's score."""
        matrix = self.encoder.transform(frame)
        parts = np.array([member.contributions(matrix, exact) for member in self.members_])
        scores, values = parts.sum(axis=2).T, np.einsum("mrc,rm->rc", parts, slopes)
        if self.source != "text":
            names = [field.name for field in self.encoder.fields]
            return scores, Explanation(names, self.encoder.by_field(values))
        weights = np.sum([member.weights_ for member in self.members_], axis=0)
        words = self.encoder.strongest(frame, weights, values[:, 0])
        return scores, Explanation(["text"], values, words)

    def _members(self, rows: int) -> list[Any]:
        if self.source == "text":
            return [SparseMember()]
        if self.source == "answers":
            return [FieldMember(self.encoder)]
        # With few rows, most places have no neighbours, and their density is only noise.
        place = self.coordinates if rows >= MANY_ROWS else ()
        return [FieldMember(self.encoder), TreeMember(self.encoder, rows, self.seed, place)]

"""Turning typed fields into numbers."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from featurestore.fields import Field, Kind
from modeling.arrays import Floats

NUMERIC = frozenset({Kind.NUMBER, Kind.SCORE, Kind.FLAG})
MAX_LEVELS = 250


def numbers(frame: pd.DataFrame, name: str) -> Floats:
    return np.asarray(frame[name].array, dtype=float)


def objects(frame: pd.DataFrame, name: str) -> list[Any]:
    """A column's values. A missing one is NaN or None, so test for the type that you want."""
    values: list[Any] = frame[name].array.tolist()
    return values


class FieldEncoder(TransformerMixin, BaseEstimator):
    """A frame's fields as a dense matrix, with NaN for whatever is missing.

    A category becomes one column of codes, in which an unseen value is missing, or with `onehot`
    a column for each value. Only its commonest `MAX_LEVELS` values are told apart, and case is
    ignored. A list of choices always has a column for each. Quotes and free text have none.
    """

    def __init__(self, fields: Sequence[Field] = (), onehot: bool = False) -> None:
        self.fields = fields
        self.onehot = onehot

    def fit(self, X: pd.DataFrame, y: object = None) -> Self:
        self.levels_ = [_levels(X, field) for field in self.fields]
        widths = [self._width(*pair) for pair in zip(self.fields, self.levels_, strict=True)]
        self.owners_ = np.repeat(np.arange(len(widths)), widths)
        coded = [self._is_coded(field) for field in self.fields]
        self.categorical_ = np.array(coded, dtype=bool)[self.owners_]
        return self

    def transform(self, X: pd.DataFrame) -> Floats:
        matrix = np.empty((len(X), len(self.owners_)))
        start = 0
        for field, levels in zip(self.fields, self.levels_, strict=True):
            width = self._width(field, levels)
            if width:
                matrix[:, start : start + width] = self._encode(X, field, levels)
            start += width
        return matrix

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        names: list[str] = []
        for field, levels in zip(self.fields, self.levels_, strict=True):
            if field.kind in NUMERIC or self._is_coded(field):
                names.append(field.name)
            else:
                names.extend(f"{field.name}={level}" for level in levels)
        return np.array(names, dtype=object)

    def by_field(self, values: Floats) -> Floats:
        """Sum a value for each encoded column into one for each field."""
        return np.asarray(values @ (self.owners_[:, None] == np.arange(len(self.fields))))

    def _is_coded(self, field: Field) -> bool:
        return field.kind in (Kind.CATEGORY, Kind.CHOICE) and not self.onehot

    def _width(self, field: Field, levels: list[str]) -> int:
        return 1 if field.kind in NUMERIC or self._is_coded(field) else len(levels)

    def _encode(self, frame: pd.DataFrame, field: Field, levels: list[str]) -> Floats:
        if field.kind in NUMERIC:
            return numbers(frame, field.name)[:, None]
        values = objects(frame, field.name)
        if field.kind is Kind.CHOICES:
            lists: dict[tuple[str, ...], int] = {}
            places = [
                lists.setdefault(tuple(chosen), len(lists)) if np.iterable(chosen) else -1
                for chosen in values
            ]
            rows = [[level in chosen for level in levels] for chosen in lists]
            return np.array([*rows, [np.nan] * len(levels)], dtype=float)[places]
        code_of = {level.casefold(): code for code, level in enumerate(levels)}
        found = {value: code_of.get(value.casefold(), np.nan) for value in _strings(values)}
        codes = np.array([found.get(value, np.nan) for value in values], dtype=float)[:, None]
        if not self.onehot:
            return codes
        return np.where(np.isnan(codes), np.nan, codes == np.arange(len(levels)))


def _strings(values: list[Any]) -> set[str]:
    return {value for value in set(values) if isinstance(value, str)}


def _levels(frame: pd.DataFrame, field: Field) -> list[str]:
    if field.kind in (Kind.CHOICE, Kind.CHOICES):
        return list(field.values)
    if field.kind is not Kind.CATEGORY:
        return []
    counts = Counter(
        value.casefold() for value in objects(frame, field.name) if isinstance(value, str)
    )
    return sorted(value for value, _ in counts.most_common(MAX_LEVELS))

"""The studies' encoding of typed fields: nothing missing, and everything from 0 to 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.validation import check_is_fitted

from featurestore.fields import Field, Kind
from modeling.arrays import Floats
from modeling.encoding import FieldEncoder
from modeling.methods.capping import OutlierCapper
from modeling.methods.options import Encoding


@dataclass(frozen=True)
class Derived:
    """A column worked out from the field that `origin` names."""

    field: Field
    origin: str
    values: Sequence[object] | Floats


class TabularFeatures(TransformerMixin, BaseEstimator):
    """Median and mode imputation, capped outliers, label or one-hot codes, and min-max scaling.

    An unseen category counts as missing. For each output column, `origins_` names the field
    behind it and `numeric_` says whether it is a quantity.
    """

    def __init__(self, fields: Sequence[Field] = (), encoding: Encoding = "label") -> None:
        self.fields = fields
        self.encoding = encoding

    def fit(self, X: pd.DataFrame, y: object = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: pd.DataFrame, y: object = None) -> Floats:
        derived = self._derive(X)
        fields = [*self.fields, *(column.field for column in derived)]
        origins = [field.name for field in self.fields] + [column.origin for column in derived]
        self.encoder_ = FieldEncoder(fields, onehot=self.encoding == "onehot")
        matrix = self.encoder_.fit_transform(_extended(X, derived))
        owners = self.encoder_.owners_
        self.origins_ = [origins[owner] for owner in owners]
        kinds = [fields[owner].kind for owner in owners]
        self.numeric_ = np.array([kind in (Kind.NUMBER, Kind.SCORE) for kind in kinds], dtype=bool)
        # A score has bounds, and its extremes are the very cases that matter.
        self.capped_ = np.flatnonzero([kind == Kind.NUMBER for kind in kinds])
        self.typical_ = np.zeros(len(owners))
        for owner in np.unique(owners):
            own = owners == owner
            self.typical_[own] = _typical(matrix[:, own], fields[owner].kind)
        matrix = self._filled(matrix)
        if len(self.capped_):
            self.capper_ = OutlierCapper().fit(matrix[:, self.capped_])
        self.scaler_ = MinMaxScaler(clip=True)
        return np.asarray(self.scaler_.fit_transform(self._cap(matrix))) if len(owners) else matrix

    def transform(self, X: pd.DataFrame) -> Floats:
        check_is_fitted(self)
        matrix = self._filled(self.encoder_.transform(_extended(X, self._derive(X))))
        return np.asarray(self.scaler_.transform(self._cap(matrix))) if matrix.size else matrix

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        names: NDArray[np.object_] = self.encoder_.get_feature_names_out()
        return names

    def _derive(self, frame: pd.DataFrame) -> list[Derived]:
        return []

    def _filled(self, matrix: Floats) -> Floats:
        return np.where(np.isfinite(matrix), matrix, self.typical_)

    def _cap(self, matrix: Floats) -> Floats:
        if len(self.capped_):
            matrix[:, self.capped_] = self.capper_.transform(matrix[:, self.capped_])
        return matrix


def _extended(frame: pd.DataFrame, derived: list[Derived]) -> pd.DataFrame:
    return frame.assign(**{column.field.name: np.asarray(column.values) for column in derived})


def _typical(columns: Floats, kind: Kind) -> Floats:
    """One field's median, or its commonest category, in the same encoding."""
    known = columns[np.isfinite(columns).all(axis=1)]
    if not len(known):
        return np.zeros(columns.shape[1])
    if kind == Kind.NUMBER and (known == known[0]).all():
        # A tick-or-blank column. Its median would make every row a tick.
        return np.asarray(known[0] - 1)
    if kind not in (Kind.CATEGORY, Kind.CHOICE):
        return np.asarray(np.median(known, axis=0))
    codes = known[:, 0].astype(int) if known.shape[1] == 1 else known.argmax(axis=1)
    return np.asarray(known[np.argmax(codes == np.bincount(codes).argmax())])

"""How closely two readers' answers to the same narratives agree, field by field.

Both frames have `is_crash` and a column for each field, and their rows correspond.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from featurestore.fields import Field, Kind
from modeling.arrays import Floats, Mask
from modeling.scores import Rate, Score, Statistic, estimate, ratio
from modeling.words import split_words

GRADES = "all grades"
"""Stands for a field in the mean over the scores that have few levels."""

_MOST_GRADES = 11


@dataclass(frozen=True)
class Agreement:
    field: str
    measure: str
    score: Score


def agreements(
    first: pd.DataFrame, second: pd.DataFrame, fields: Sequence[Field], seed: int = 0
) -> tuple[Agreement, ...]:
    """A measure that the rows leave undefined, such as kappa for one constant answer, is left out.

    Fields are compared where both readers found a crash.
    """
    ours, theirs = (side["is_crash"].to_numpy(dtype=bool) for side in (first, second))
    found = _estimate({("is_crash", "same answer"): Rate(ours == theirs)}, len(ours), seed)
    first, second = first[ours & theirs], second[ours & theirs]
    statistics = {
        (field.name, measure): statistic
        for field in fields
        for measure, statistic in measures(field, first[field.name], second[field.name]).items()
    }
    kappas = [statistics[field.name, "quadratic kappa"] for field in fields if _is_grade(field)]
    if len(kappas) > 1:
        statistics[GRADES, "mean quadratic kappa"] = lambda weights: float(
            np.mean([kappa(weights) for kappa in kappas])
        )
    return _estimate(statistics, len(first), seed) + (() if (ours & theirs).all() else found)


def measures(field: Field, first: pd.Series, second: pd.Series) -> dict[str, Statistic]:
    if field.kind is Kind.SCORE and _is_grade(field):
        return {"quadratic kappa": _Moments(first, second).kappa}
    if field.kind is Kind.SCORE:
        return {"rank correlation": _Moments(first.rank(), second.rank()).correlation}
    if field.kind in (Kind.CHOICE, Kind.FLAG):
        same = first.to_numpy() == second.to_numpy()
        return {"same answer": Rate(same), "kappa": _cohen_kappa(first, second, same)}
    shared, given = _overlaps(field, first, second)
    name = "F1 of words" if field.kind is Kind.QUOTES else "F1 of items"
    return {name: lambda weights: ratio(weights @ shared, weights @ given)}


def distances(first: pd.DataFrame, second: pd.DataFrame, fields: Sequence[Field]) -> Floats:
    """For each row, from 0 for the same answers to 1 for opposite ones. Quotes do not count."""
    ours, theirs = (side["is_crash"].to_numpy(dtype=bool) for side in (first, second))
    both, judged = ours & theirs, [field for field in fields if field.kind is not Kind.QUOTES]
    apart: Floats = (ours != theirs).astype(float)
    for field in judged:
        one, other = first.loc[both, field.name], second.loc[both, field.name]
        if field.kind is Kind.CHOICES:
            shared, given = _overlaps(field, one, other)
            gap = (given - shared) / given.clip(1)
        elif field.kind is Kind.SCORE:
            gap = np.abs(one.to_numpy() - other.to_numpy()) / _span(field)
        else:
            gap = one.to_numpy() != other.to_numpy()
        apart[both] += gap / len(judged)
    return apart


def _span(field: Field) -> int:
    return (field.high or 0) - (field.low or 0)


def _is_grade(field: Field) -> bool:
    return field.kind is Kind.SCORE and _span(field) < _MOST_GRADES


def _estimate(
    statistics: dict[tuple[str, str], Statistic], rows: int, seed: int
) -> tuple[Agreement, ...]:
    scores = estimate(
        {repr(key): value for key, value in statistics.items()}, np.arange(rows), seed
    )
    return tuple(Agreement(*key, scores[repr(key)]) for key in statistics if repr(key) in scores)


class _Moments:
    def __init__(self, first: pd.Series, second: pd.Series) -> None:
        one, other = first.to_numpy(dtype=float), second.to_numpy(dtype=float)
        self._terms = np.array([np.ones(len(one)), one, other, one**2, other**2, one * other])

    def _spreads(self, weights: Floats) -> tuple[float, float, float, float]:
        """The variances, the covariance and the squared gap between the means, all scaled alike."""
        rows, one, other, one_squared, other_squared, product = self._terms @ weights
        return (
            rows * one_squared - one**2,
            rows * other_squared - other**2,
            rows * product - one * other,
            (one - other) ** 2,
        )

    def kappa(self, weights: Floats) -> float:
        """Cohen's kappa with quadratic weights, in the form that needs no table of counts."""
        one, other, together, gap = self._spreads(weights)
        return ratio(2 * together, one + other + gap)

    def correlation(self, weights: Floats) -> float:
        one, other, together, _ = self._spreads(weights)
        return ratio(together, math.sqrt(max(0, one * other)))


def _cohen_kappa(first: pd.Series, second: pd.Series, same: Mask) -> Statistic:
    codes, values = pd.factorize(pd.concat([first, second]))
    sides = np.split(codes, 2)

    def kappa(weights: Floats) -> float:
        ours, theirs = (np.bincount(side, weights, len(values)) for side in sides)
        by_chance = ratio(float(ours @ theirs), weights.sum())
        return ratio(weights @ same - by_chance, weights.sum() - by_chance)

    return kappa


def _overlaps(field: Field, first: pd.Series, second: pd.Series) -> tuple[Floats, Floats]:
    """For each row, how many of the two readers' items the other has too, and how many in all."""

    def items(values: Collection[str]) -> set[str]:
        return set(split_words(" ".join(values)) if field.kind is Kind.QUOTES else values)

    pairs = [(items(one), items(other)) for one, other in zip(first, second, strict=True)]
    shared = np.array([2 * len(one & other) for one, other in pairs], dtype=float)
    return shared, np.array([len(one) + len(other) for one, other in pairs], dtype=float)

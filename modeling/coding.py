"""An extractor's answers against a column that people coded, to find the crashes coded wrongly."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import pandas as pd

from featurestore.errors import RoadriskError
from featurestore.fields import Field, Kind
from modeling.agreement import Agreement, agreements

_YES_NO = dict.fromkeys(["true", "yes", "y", "t", "1", "是", "有"], "yes")
_YES_NO |= dict.fromkeys(["false", "no", "n", "f", "0", "否", "無", "无"], "no")


@dataclass(frozen=True)
class Disagreement:
    incident_id: str
    answered: str
    coded: str
    text: str


@dataclass(frozen=True)
class CodingCheck:
    extractor: str
    field: str
    """As `mechanism:rollover` where one option stands against a yes-or-no column."""

    column: str
    rows: int
    unmatched: dict[str, int]
    """Codes that mean nothing for this field, with the rows left out for each."""

    agreements: tuple[Agreement, ...]
    confusion: dict[str, dict[str, int]]
    """Rows by code, then by answer."""

    disagreements: tuple[Disagreement, ...]
    """Every one, with the rarest kinds first."""


@dataclass(frozen=True)
class Coding:
    """How a column's codes line up with a field, or with one option of it."""

    field: Field
    option: str | None
    column: str
    codes: pd.Series
    """By incident id, without the blank ones."""

    @property
    def name(self) -> str:
        return f"{self.field.name}:{self.option}" if self.option else self.field.name

    def meanings(self) -> pd.Series:
        """Each code as the answer that would agree with it, or missing if none would."""
        if self.field.kind is Kind.SCORE:
            numbers = pd.to_numeric(self.codes, errors="coerce")
            low, high = self.field.low or 0, self.field.high or 0
            return numbers.where(numbers.between(low, high))
        options = {_plain(option): option for option in self.field.values}
        known = _YES_NO if self.option or self.field.kind is Kind.FLAG else options
        return self.codes.map({code: known.get(_plain(code)) for code in self.codes.unique()})

    def answers(self, values: pd.Series) -> pd.Series:
        if self.field.kind is Kind.CHOICES:
            values = values.map(lambda items: self.option in items)
        elif self.option:
            values = values == self.option
        elif self.field.kind is not Kind.FLAG:
            return values
        return values.astype(bool).map({True: "yes", False: "no"})


def line_up(field: Field, option: str | None, column: str, codes: pd.Series) -> Coding:
    """A yes-or-no column named after an option, such as `coded_rollover`, stands for that one."""
    if field.kind is Kind.QUOTES:
        raise RoadriskError(f"{field.name} holds quotes, which no code can match. Name another.")
    if option and option not in field.values:
        listed = ", ".join(field.values) or "none, so leave out the colon"
        raise RoadriskError(f"{field.name} has no option {option}. It has: {listed}.")
    coding = Coding(field, option, column, codes.dropna())
    if not option and (field.kind is Kind.CHOICES or coding.meanings().isna().all()):
        named = [each for each in field.values if f"_{_plain(each)}_" in f"_{_plain(column)}_"]
        coding = replace(coding, option=max(named, key=len, default=None))
    if coding.meanings().isna().all() or (field.kind is Kind.CHOICES and not coding.option):
        found = ", ".join(coding.codes.value_counts().index[:6]) or "only blanks"
        fix = (
            f"Recode it with the field's options, or for a yes-or-no column name one, as in "
            f"--against {field.name}:{field.values[0]}={column}."
            if field.values and not coding.option
            else "Name a column of numbers for a score, or of yes and no for a flag or an option."
        )
        raise RoadriskError(f"Cannot match {coding.name} with {column}, which has {found}. {fix}")
    return coding


def check_coding(extractor: str, answers: pd.DataFrame, coding: Coding, seed: int) -> CodingCheck:
    """`answers` has `text`, `is_crash` and the field, by incident id."""
    answers = answers[answers["is_crash"].astype(bool) & answers.index.isin(coding.codes.index)]
    meanings = coding.meanings().reindex(answers.index)
    unmatched = coding.codes.reindex(answers.index)[meanings.isna()].value_counts()
    answers, coded = answers[meanings.notna()], meanings.dropna()
    answered = coding.answers(answers[coding.field.name])

    kind = Kind.SCORE if coding.field.kind is Kind.SCORE else Kind.CHOICE
    field = replace(coding.field, name=coding.name, kind=kind)
    ours, theirs = (side.to_frame(field.name).assign(is_crash=True) for side in (answered, coded))
    scores = agreements(ours, theirs, [field], seed)

    if kind is Kind.SCORE:
        answered, coded = answered.map("{:g}".format), coded.map("{:g}".format)
    table = pd.DataFrame({"answered": answered, "coded": coded, "text": answers["text"]})
    confusion: dict[str, dict[str, int]] = {}
    for (code, answer), count in Counter(zip(coded, answered, strict=True)).most_common():
        confusion.setdefault(code, {})[answer] = count
    differing = table[table["answered"] != table["coded"]]
    found = [Disagreement(*row) for row in differing.itertuples(name=None)]
    found.sort(key=lambda each: confusion[each.coded][each.answered])
    return CodingCheck(
        extractor,
        coding.name,
        coding.column,
        len(table),
        {str(code): int(count) for code, count in unmatched.items()},
        scores,
        confusion,
        tuple(found),
    )


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")

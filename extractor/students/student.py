"""A student: how it learns from a teacher's answers, and how it reads."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from extractor.reading import Cause, Failure, Gate, Reading
from extractor.students.arrays import Floats
from extractor.students.columns import Scale, encode, width
from extractor.students.familiarity import Familiarity
from extractor.students.features import Vocabulary, notice
from extractor.students.fingerprints import Fingerprints
from extractor.students.quotes import Quoter, quoted_words
from extractor.students.regression import Regression, linear_ridge
from extractor.students.tokens import tokenise
from featurestore.answers import Answer
from featurestore.fields import Field, Kind

IS_CRASH = Field("is_crash", Kind.FLAG)
MAX_CHARACTERS = 30_000
_TOO_LONG = Failure(
    Cause.TOO_LONG, f"A student reads at most {MAX_CHARACTERS:,} characters. Have an LLM read it."
)
_DECLINED = Failure(
    Cause.DECLINED,
    "The text is unlike those that this student learned from, in language or subject. "
    "Have an LLM read it.",
)


@dataclass(frozen=True)
class Student:
    """A `Reader` that makes no calls."""

    pack: ClassVar[int] = 200

    fields: tuple[Field, ...]
    vocabulary: Vocabulary
    regression: Regression
    scales: dict[str, Scale]
    quoters: dict[str, Quoter]
    familiarity: Familiarity
    fingerprints: Fingerprints

    @classmethod
    def learn(
        cls, fields: tuple[Field, ...], texts: Sequence[str], answers: Sequence[Answer | Reading]
    ) -> Self:
        """Memory grows with the square of the number of texts, so `lessons` bounds that."""
        tokens = [tokenise(text) for text in texts]
        familiarity = Familiarity.learn(texts, tokens)
        given: list[dict[str, Any]] = [
            answer.values | {IS_CRASH.name: answer.is_crash} for answer in answers
        ]
        quoted = [field.name for field in fields if field.kind is Kind.QUOTES]
        quotes = {name: [values.get(name, []) for values in given] for name in quoted}
        places = _places(fields)
        targets = np.hstack([_targets(field, given) for field in places])
        hints = quoted_words([[q for name in quoted for q in row.get(name, [])] for row in given])

        noticed = [notice(text) for text in tokens]
        vocabulary = Vocabulary.learn(noticed)
        size = len(vocabulary.codes)
        slopes, _ = linear_ridge(
            [*map(vocabulary.weigh, noticed)], size, np.hstack([targets, hints])
        )
        vocabulary = vocabulary.focused(slopes)
        vectors = [*map(vocabulary.weigh, noticed)]
        regression, estimates = Regression.learn(vectors, size, targets, hints)

        scales = {}
        for field, columns in places.items():
            rows, values = _answered(field, given)
            scales[field.name] = Scale.learn(field, values, estimates[rows, columns])
        quoters = {name: Quoter.learn(texts, tokens, quotes[name]) for name in quoted}
        fingerprints = Fingerprints.learn(texts)
        return cls(fields, vocabulary, regression, scales, quoters, familiarity, fingerprints)

    @cached_property
    def _places(self) -> dict[Field, slice]:
        return _places(self.fields)

    def read_text(self, text: str) -> Reading | Failure:
        if len(text) > MAX_CHARACTERS:
            return _TOO_LONG
        tokens = tokenise(text)
        if not self.familiarity.knows(text, tokens):
            return _DECLINED
        seen = self.fingerprints.match(text)
        estimate = self.regression.estimate(*self.vocabulary.weigh(notice(tokens)))
        values = {
            field.name: self.scales[field.name].decode(field, estimate[columns])
            for field, columns in self._places.items()
        }
        if not values[IS_CRASH.name]:
            return Reading({}, is_crash=False, seen=seen)
        values |= {name: quoter.quote(text, tokens) for name, quoter in self.quoters.items()}
        return Reading({field.name: values[field.name] for field in self.fields}, seen=seen)

    async def read(
        self, texts: Sequence[str], gate: Gate
    ) -> AsyncIterator[tuple[int, Reading | Failure]]:
        for index, text in enumerate(texts):
            yield index, self.read_text(text)

    async def close(self) -> None:
        pass


def _places(fields: tuple[Field, ...]) -> dict[Field, slice]:
    """The regression's columns for each field that it estimates."""
    places, start = {}, 0
    for field in (IS_CRASH, *fields):
        if field.kind is not Kind.QUOTES:
            places[field] = slice(start, start := start + width(field))
    return places


def _answered(field: Field, given: Sequence[dict[str, Any]]) -> tuple[list[int], list[Any]]:
    """The rows that have a value, which a text with no crash in it lacks, and those values."""
    rows = [row for row, values in enumerate(given) if field.name in values]
    return rows, [given[row][field.name] for row in rows]


def _targets(field: Field, given: Sequence[dict[str, Any]]) -> Floats:
    rows, values = _answered(field, given)
    encoded = encode(field, values)
    targets = np.tile(encoded.mean(axis=0), (len(given), 1))
    targets[rows] = encoded
    return targets

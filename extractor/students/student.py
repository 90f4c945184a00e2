"""A student: how it learns from a teacher's answers, and how it reads."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from extractor.reading import Cause, Failure, Reading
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
# Enough that NumPy's calls cost little, and so few that their arrays stay in the cache.
_TEXTS_AT_ONCE, _CHARACTERS_AT_ONCE = 200, 60_000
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
        tokens = tokenise(texts)
        familiarity = Familiarity.learn(texts, tokens)
        given: list[dict[str, Any]] = [
            answer.values | {IS_CRASH.name: answer.is_crash} for answer in answers
        ]
        quoted = [field.name for field in fields if field.kind is Kind.QUOTES]
        quotes = {name: [values.get(name, []) for values in given] for name in quoted}
        places = _places(fields)
        targets = np.hstack([_targets(field, given) for field in places])
        hints = quoted_words([[q for name in quoted for q in row.get(name, [])] for row in given])

        noticed = notice(tokens)
        vocabulary = Vocabulary.learn(noticed, len(texts))
        size, vectors = len(vocabulary.codes), vocabulary.weigh(noticed, len(texts))
        slopes, _ = linear_ridge(vectors, size, np.hstack([targets, hints]))
        vocabulary = vocabulary.focused(slopes)
        vectors = vocabulary.weigh(noticed, len(texts))
        regression, estimates = Regression.learn(vectors, size, targets, hints)

        scales = {}
        for field, columns in places.items():
            rows, values = _answered(field, given)
            scales[field.name] = Scale.learn(field, values, estimates[rows, columns])
        quoters = {name: Quoter.learn(texts, quotes[name]) for name in quoted}
        fingerprints = Fingerprints.learn(texts)
        return cls(fields, vocabulary, regression, scales, quoters, familiarity, fingerprints)

    @cached_property
    def _places(self) -> dict[Field, slice]:
        return _places(self.fields)

    def read_text(self, text: str) -> Reading | Failure:
        return self.read_texts([text])[0]

    def read_texts(self, texts: Iterable[str]) -> list[Reading | Failure]:
        """A text's answer never depends on the others."""
        return [result for group in in_groups(texts) for result in self._read_together(group)]

    def _read_together(self, given: Sequence[str]) -> list[Reading | Failure]:
        texts = [text if len(text) <= MAX_CHARACTERS else "" for text in given]
        tokens = tokenise(texts)
        estimates = self.regression.estimate(self.vocabulary.weigh(notice(tokens), len(texts)))
        values = {
            field.name: self.scales[field.name].decode(field, estimates[:, columns])
            for field, columns in self._places.items()
        }
        values |= {name: quoter.quote(tokens) for name, quoter in self.quoters.items()}
        names = [field.name for field in self.fields]
        known = self.familiarity.knows(texts, tokens)
        rows = zip(
            given, known, values[IS_CRASH.name], *map(values.__getitem__, names), strict=True
        )
        results: list[Reading | Failure] = []
        for text, is_known, is_crash, *row in rows:
            if is_known:
                answer = dict(zip(names, row, strict=True)) if is_crash else {}
                results.append(Reading(answer, is_crash, self.fingerprints.match(text)))
            else:
                results.append(_TOO_LONG if len(text) > MAX_CHARACTERS else _DECLINED)
        return results


def in_groups(texts: Iterable[str]) -> Iterator[list[str]]:
    group: list[str] = []
    size = 0
    for text in texts:
        group.append(text)
        size += len(text)
        if len(group) >= _TEXTS_AT_ONCE or size >= _CHARACTERS_AT_ONCE:
            yield group
            group, size = [], 0
    if group:
        yield group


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

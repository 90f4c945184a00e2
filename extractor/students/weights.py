"""A student as bytes: a NumPy archive of plain arrays, which runs no code when it is loaded."""

import dataclasses
import io
import zipfile
from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

from extractor.students.columns import Scale
from extractor.students.familiarity import Familiarity
from extractor.students.features import Vocabulary
from extractor.students.fingerprints import Fingerprints
from extractor.students.quotes import Quoter
from extractor.students.regression import Regression
from extractor.students.student import IS_CRASH, Student
from featurestore.errors import RoadriskError
from featurestore.fields import Field, Kind

FORMAT = 1
"""Raised whenever stored weights would read a text differently, as after a change of tokens."""

_Part = TypeVar("_Part")


def dumps(student: Student) -> bytes:
    parts: dict[str, Any] = {
        "vocabulary": student.vocabulary,
        "regression": student.regression,
        "familiarity": student.familiarity,
        "fingerprints": student.fingerprints,
        **{f"scale.{name}": scale for name, scale in student.scales.items()},
        **{f"quoter.{name}": quoter for name, quoter in student.quoters.items()},
    }
    arrays: dict[str, Any] = {
        f"{name}.{attribute}": array.astype(np.float16) if array.dtype == np.float32 else array
        for name, part in parts.items()
        for attribute, array in dataclasses.asdict(part).items()
    }
    np.savez_compressed(buffer := io.BytesIO(), allow_pickle=False, format=FORMAT, **arrays)
    return buffer.getvalue()


def loads(weights: bytes, fields: tuple[Field, ...]) -> Student:
    try:
        with np.load(io.BytesIO(weights), allow_pickle=False) as arrays:
            if arrays["format"] != FORMAT:
                raise ValueError("another release of roadrisk made them")
            return _student(arrays, fields)
    except (EOFError, KeyError, ValueError, zipfile.BadZipFile) as error:
        raise RoadriskError(
            f"Cannot load this student's weights: {error}. Make it again with "
            "`roadrisk distill TEACHER --as STUDENT --replace`, or `--model builtin --replace`."
        ) from None


def _student(arrays: Mapping[str, Any], fields: tuple[Field, ...]) -> Student:
    def part(kind: type[_Part], name: str) -> _Part:
        stored = [arrays[f"{name}.{field.name}"] for field in dataclasses.fields(kind)]  # type: ignore[arg-type]
        return kind(*(a.astype(np.float32) if a.dtype == np.float16 else a for a in stored))

    quoted = [field.name for field in fields if field.kind is Kind.QUOTES]
    scaled = [field.name for field in (IS_CRASH, *fields) if field.name not in quoted]
    return Student(
        fields,
        part(Vocabulary, "vocabulary"),
        part(Regression, "regression"),
        {name: part(Scale, f"scale.{name}") for name in scaled},
        {name: part(Quoter, f"quoter.{name}") for name in quoted},
        part(Familiarity, "familiarity"),
        part(Fingerprints, "fingerprints"),
    )

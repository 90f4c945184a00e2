"""Triage: a student reads everything, and its teacher only what is risky or unfamiliar."""

import hashlib
from collections import Counter
from collections.abc import Sequence

from extractor.reading import Failure, Reading
from featurestore.answers import Answer
from featurestore.errors import RoadriskError
from featurestore.extractors import Definition, Routing, StoredExtractor
from featurestore.fields import Field, Kind


def needs_teacher(routing: Routing, answer: Answer | Reading | None) -> bool:
    """A student that declined, or found no crash, has no score and so never has the last word."""
    score = answer.values.get(routing.field) if answer else None
    return score is None or score >= routing.threshold


def check_pair(student: StoredExtractor, teacher: StoredExtractor) -> None:
    for role, extractor, kind in (("--student", student, "student"), ("--teacher", teacher, "llm")):
        if extractor.definition.kind != kind:
            maker = "roadrisk distill" if kind == "student" else "roadrisk extract --model"
            raise RoadriskError(
                f"{extractor.name} is of the kind {extractor.definition.kind}, and cannot be the "
                f"{role}. Name an extractor that `{maker}` made."
            )
    ours, theirs = student.definition, teacher.definition
    if (ours.fields, ours.reads) != (theirs.fields, theirs.reads):
        raise RoadriskError(
            f"{student.name} and {teacher.name} follow different recipes, so their answers cannot "
            f"share columns. Make a student with `roadrisk distill {teacher.name} --as STUDENT`."
        )


def risk_field(fields: Sequence[Field], name: str | None) -> Field:
    """The score to route by: the one named, or else the one with the finest scale."""
    scores = [field for field in fields if field.kind is Kind.SCORE]
    if not scores:
        raise RoadriskError("Triage ranks narratives by a score. Use a recipe that has one.")
    named = [field for field in scores if name in (None, field.name)]
    if not named:
        listed = ", ".join(field.name for field in scores)
        raise RoadriskError(f"The recipe has no score named {name}. Give --by one of: {listed}.")
    return max(named, key=lambda field: (field.high or 0) - (field.low or 0))


def choose_threshold(readings: Sequence[Reading | Failure], field: Field, share: float) -> float:
    """The lowest threshold that sends at most `share` of texts like these to the teacher.

    Texts with no score go to the teacher whatever the threshold, and use up the share first.
    """
    scores = Counter(
        reading.values[field.name]
        for reading in readings
        if isinstance(reading, Reading) and reading.is_crash
    )
    sent, threshold = len(readings) - scores.total(), (field.high or 0) + 1
    for score in sorted(scores, reverse=True):
        sent += scores[score]
        if sent > share * len(readings):
            break
        threshold = score
    return float(threshold)


def define_triage(
    student: StoredExtractor, teacher: StoredExtractor, field: Field, threshold: float
) -> Definition:
    rule = {
        "student": student.definition.version,
        "teacher": teacher.definition.version,
        "field": field.name,
        "threshold": threshold,
    }
    version = hashlib.sha256(repr(["triage", *rule.values()]).encode()).hexdigest()[:12]
    taught = teacher.definition
    return Definition(
        "triage",
        version,
        {"recipe": taught.settings["recipe"], **rule},
        taught.fields,
        taught.reads,
        Routing(student.id, teacher.id, field.name, threshold),
    )

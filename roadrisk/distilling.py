"""Making a student from an extractor's stored answers."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from extractor.reading import Reading
from extractor.recipes import recipe_of
from extractor.students import Student, define_student, weights
from extractor.students.lessons import MAX_CONSIDERED, MIN_TEXTS, divide
from extractor.students.student import MAX_CHARACTERS
from featurestore.answers import Answer, find_answers, some_answered
from featurestore.datasets import all_datasets
from featurestore.errors import RoadriskError
from featurestore.extractors import StoredExtractor, get_extractor, register
from featurestore.names import check_extractor_name
from featurestore.remasking import refresh_masking
from featurestore.store import Db, Store, connect
from featurestore.wording import counted
from modeling.agreement import Agreement, agreements
from roadrisk.progress import progress_bar

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Distilled:
    student: str
    version: str
    teacher: str
    learned: int
    held_out: int
    declined: int
    """Of the held-out texts."""

    near_copies: int
    """Held-out texts so like a learned one that they count as `seen`, and are not scored."""

    agreements: tuple[Agreement, ...]
    """With the teacher, on the other held-out texts."""

    size: int
    """Of the weights, in bytes."""


def distill(
    teacher: str,
    name: str,
    *,
    replace: bool = False,
    out: str | Path | None = None,
    db: Db = None,
) -> Distilled:
    """Train a student on the teacher's answers in every dataset, and store it as `name`.

    It is not refitted afterwards, so the agreement is that of the very weights that are stored.
    `out` is a file to write them to as well.
    """
    check_extractor_name(name)
    if name in ("builtin", teacher):
        raise RoadriskError(f"The student needs a name of its own, not {name}. Change --as.")
    if out and (Path(out).is_dir() or not Path(out).parent.is_dir()):
        raise RoadriskError(f"Cannot write {out}. Give --out a file, in a folder that exists.")
    store = connect(db)
    source = get_extractor(store, teacher)
    learned, held_out = _lessons(store, source)
    fields = source.definition.fields
    log.info("Learning from %s texts, with %s held out.", f"{len(learned):,}", f"{len(held_out):,}")
    with progress_bar() as progress:
        progress("Learning", 0, 0)
        data = weights.dumps(Student.learn(fields, list(learned), list(learned.values())))
    definition = define_student(
        recipe_of(source.definition), data, teacher=source.definition.version, learned=len(learned)
    )
    register(store, name, definition, replace=replace, weights=data)
    if out:
        Path(out).write_bytes(data)

    student = weights.loads(data, fields)
    results = zip(held_out, student.read_texts(held_out), strict=True)
    read = {text: result for text, result in results if isinstance(result, Reading)}
    fair = [text for text in read if not read[text].seen]
    ours = _frame([read[text] for text in fair], student)
    theirs = _frame([held_out[text] for text in fair], student)
    return Distilled(
        student=name,
        version=definition.version,
        teacher=teacher,
        learned=len(learned),
        held_out=len(held_out),
        declined=len(held_out) - len(read),
        near_copies=len(read) - len(fair),
        agreements=agreements(ours, theirs, fields),
        size=len(data),
    )


def _lessons(store: Store, teacher: StoredExtractor) -> tuple[dict[str, Answer], dict[str, Answer]]:
    """The teacher's answers by text: those to learn from, and those held out."""
    with store.read() as db:
        datasets = all_datasets(db)
    for dataset in datasets:
        refresh_masking(store, dataset)
    keys = some_answered(store, teacher, MAX_CONSIDERED)
    texts = [text for text in keys if len(text) <= MAX_CHARACTERS]
    stored = find_answers(store, teacher, keys.values())
    learned, held_out = (
        {texts[row]: stored[keys[texts[row]]] for row in side} for side in divide(texts)
    )
    if (crashes := sum(answer.is_crash for answer in learned.values())) < MIN_TEXTS:
        raise RoadriskError(
            f"With a fifth held out, {teacher.name} leaves "
            f"{counted(crashes, 'distinct crash narrative')} to learn from. A student needs "
            f"{MIN_TEXTS}, and a thousand or more to be good. Extract or import more answers."
        )
    return learned, held_out


def _frame(readings: Sequence[Answer | Reading], student: Student) -> pd.DataFrame:
    rows = [reading.values | {"is_crash": reading.is_crash} for reading in readings]
    return pd.DataFrame(rows, columns=["is_crash", *(field.name for field in student.fields)])

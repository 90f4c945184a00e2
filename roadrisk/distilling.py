"""Making a student from an extractor's stored answers."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from extractor.reading import Reading
from extractor.recipes import recipe_of
from extractor.students import Student, define_student, weights
from extractor.students.lessons import MIN_TEXTS, divide
from extractor.students.student import MAX_CHARACTERS
from featurestore.answers import Answer, find_answers, read_answers
from featurestore.datasets import all_datasets
from featurestore.errors import RoadriskError
from featurestore.extractors import StoredExtractor, get_extractor, register
from featurestore.names import check_extractor_name
from featurestore.remasking import refresh_masking
from featurestore.store import Db, Store, connect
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
    store = connect(db)
    source = get_extractor(store, teacher)
    texts, keys = _taught_texts(store, source)
    learned, held_out = divide(texts)
    stored = find_answers(store, source, (keys[row] for row in learned + held_out))
    taught = {row: stored[keys[row]] for row in learned + held_out}
    if (crashes := sum(taught[row].is_crash for row in learned)) < MIN_TEXTS:
        raise RoadriskError(
            f"With a fifth held out, {teacher} leaves {crashes:,} distinct crash narratives to "
            f"learn from. A student needs {MIN_TEXTS}, and a thousand or more to be good. "
            "Extract or import more answers."
        )

    log.info("Learning from %s of the %s texts answered.", f"{len(learned):,}", f"{len(texts):,}")
    fields = source.definition.fields
    with progress_bar() as progress:
        progress("Learning", 0, 0)
        lessons = [texts[row] for row in learned], [taught[row] for row in learned]
        data = weights.dumps(Student.learn(fields, *lessons))
    definition = define_student(
        recipe_of(source.definition), data, teacher=source.definition.version, learned=len(learned)
    )
    register(store, name, definition, replace=replace, weights=data)
    if out:
        Path(out).write_bytes(data)

    student = weights.loads(data, fields)
    results = ((row, student.read_text(texts[row])) for row in held_out)
    read = {row: result for row, result in results if isinstance(result, Reading)}
    fair = [row for row in read if not read[row].seen]
    ours = _frame([read[row] for row in fair], student)
    theirs = _frame([taught[row] for row in fair], student)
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


def _taught_texts(store: Store, teacher: StoredExtractor) -> tuple[list[str], list[str]]:
    """Each distinct text that the teacher has answered, and the key of its answer."""
    with store.read() as db:
        datasets = all_datasets(db)
    for dataset in datasets:
        refresh_masking(store, dataset)
    rows = read_answers(store, teacher)
    rows = rows[rows["text"].str.len() <= MAX_CHARACTERS]
    if teacher.definition.reads == "report":
        # Whoever wrote an imported answer may have read an outcome that the student will not see.
        rows = rows[~rows["states_outcome"].astype(bool)]
    rows = rows.drop_duplicates("text")
    return rows["text"].tolist(), rows["key"].tolist()


def _frame(readings: Sequence[Answer | Reading], student: Student) -> pd.DataFrame:
    rows = [reading.values | {"is_crash": reading.is_crash} for reading in readings]
    return pd.DataFrame(rows, columns=["is_crash", *(field.name for field in student.fields)])

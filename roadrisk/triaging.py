"""Making a triage: the threshold at which a student hands a share of narratives to its teacher."""

from dataclasses import dataclass

from extractor.reading import Reading
from extractor.students import open_student
from extractor.triage import check_pair, choose_threshold, define_triage, needs_teacher, risk_field
from featurestore.datasets import get_dataset
from featurestore.errors import RoadriskError
from featurestore.extractors import Routing, register
from featurestore.latest import given_to_all, latest_texts
from featurestore.remasking import refresh_masking
from featurestore.store import Db, connect
from roadrisk.extractors import named

SAMPLE = 5_000


@dataclass(frozen=True)
class Triage:
    name: str
    version: str
    student: str
    teacher: str
    field: str
    threshold: float
    """Narratives that the student scores this high or higher go to the teacher."""

    texts: int
    """How many the threshold was chosen on."""

    sent: int
    """How many of those it sends to the teacher."""

    unscored: int
    """Those of the sent that the student declined, or in which it found no crash."""


def triage(
    dataset: str,
    name: str,
    *,
    student: str,
    teacher: str,
    share: float = 0.5,
    by: str | None = None,
    replace: bool = False,
    db: Db = None,
) -> Triage:
    """Store an extractor that asks the teacher about the riskiest `share` of texts like these.

    It makes no calls. The score `by` defaults to the recipe's finest, such as `severe_percent`.
    """
    if not 0 <= share <= 1:
        raise RoadriskError(f"--share cannot be {share:g}. Give a fraction, such as 0.5 for half.")
    store = connect(db)
    incidents = get_dataset(store, dataset)
    incidents.require_text()
    readers = named(store, student), named(store, teacher)
    if name in (student, teacher):
        raise RoadriskError(f"The triage needs a name of its own, not {name}. Change --as.")
    check_pair(*readers)
    field = risk_field(readers[0].definition.fields, by)

    refresh_masking(store, incidents)
    ids = given_to_all(store, incidents, (), limit=SAMPLE)
    texts = dict.fromkeys(latest_texts(store, incidents, ids).values())
    readings = open_student(store, readers[0]).read_texts(texts)
    scored = [each for each in readings if isinstance(each, Reading) and each.is_crash]
    if not scored:
        raise RoadriskError(
            f"{student} can score none of the narratives in {dataset}, so it would save no call. "
            f"Distil a student from answers to such narratives, or use {teacher} alone."
        )
    threshold = choose_threshold(readings, field, share)
    stored = register(store, name, define_triage(*readers, field, threshold), replace=replace)
    routing = Routing(readers[0].id, readers[1].id, field.name, threshold)
    unscored = len(readings) - len(scored)
    sent = unscored + sum(needs_teacher(routing, each) for each in scored)
    version = stored.definition.version
    return Triage(
        name, version, student, teacher, field.name, threshold, len(texts), sent, unscored
    )

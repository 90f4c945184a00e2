"""Which texts of a dataset an extractor is to read, and how many of them it has read."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Integer, Subquery, case, cast, func, select

from featurestore.answers import join_answers, join_by_key, key_of, narratives
from featurestore.datasets import Dataset
from featurestore.dialect import among
from featurestore.dialect.backend import Query
from featurestore.extractors import StoredExtractor
from featurestore.keys import text_key
from featurestore.queue.tables import PENDING, UNAVAILABLE, work
from featurestore.store import Store
from featurestore.tables import reports

EXAMPLES = 500


@dataclass(frozen=True)
class Selection:
    """Every revision's text, or those of some incidents, or a sample of either.

    A sample depends only on the texts and the seed, so all extractors get the same one, and a
    larger one contains it.
    """

    dataset: Dataset
    extractor: StoredExtractor
    ids: Collection[str] | None = None
    sample: int | None = None
    seed: int = 0

    @property
    def reader(self) -> StoredExtractor:
        """Who is asked. Once a triage's student has read, what is missing is the teacher's."""
        return self.extractor.readers[1] if self.extractor.readers else self.extractor

    def in_scope(self) -> ColumnElement[bool]:
        live = (reports.c.dataset_id == self.dataset.id) & reports.c.ordinal.is_not(None)
        return live if self.ids is None else live & among(reports.c.incident_id, self.ids)

    def texts(self) -> Query:
        """`key`, `text` and `incident_id`. Keys repeat."""
        query = narratives(self.dataset, self.extractor).where(self.in_scope())
        return query if self.sample is None else query.where(self.in_sample())

    def in_sample(self) -> ColumnElement[bool]:
        key = key_of(reports, self.extractor.definition.reads)
        keyed = select(key.label("key")).where(self.in_scope(), key.is_not(None))
        keys = keyed.distinct().subquery()
        order = shuffled(keys.c.key, self.seed)
        return key.in_(select(keys.c.key).order_by(*order).limit(self.sample))

    def unanswered(self) -> Subquery:
        """The same, with `revised`, for the texts that have no answer."""
        joined = join_answers(reports, reports, self.extractor)
        revised = (reports.c.ordinal > 1) | reports.c.known_until.is_not(None)
        query = self.texts().add_columns(cast(revised, Integer).label("revised"))
        return query.select_from(joined.source).where(joined.is_crash.is_(None)).subquery()


def shuffled(key: ColumnElement[str], seed: int) -> tuple[ColumnElement[bool], ColumnElement[str]]:
    """Keys are hashes, so their order is random. The seed picks where in it to start."""
    return key < text_key(str(seed)), key


@dataclass(frozen=True)
class Survey:
    texts: int
    """Distinct ones, answered or not."""

    unanswered: int
    to_ask: int
    """The unanswered ones, less those that have failed for good."""

    blank: int
    """Reports with no narrative, or with none left after masking."""

    withheld: int
    examples: list[str]
    """A random few of those to ask, if it is an LLM that will be asked."""


def survey(store: Store, selection: Selection) -> Survey:
    """The reports are read once, and answers are then looked up in the order of their keys."""
    key = key_of(reports, selection.extractor.definition.reads)
    grouped = select(
        key.label("key"),
        _count(~reports.c.withheld).label("blank"),
        _count(reports.c.withheld).label("withheld"),
    ).where(selection.in_scope())
    if selection.sample is not None:
        grouped = grouped.where(key.is_(None) | selection.in_sample())
    keys = grouped.group_by(key).subquery()
    joined = join_by_key(keys, keys.c.key, selection.extractor)
    unanswered = keys.c.key.is_not(None) & joined.is_crash.is_(None)
    counts = select(
        func.count(keys.c.key),
        _count(unanswered),
        _count(unanswered & ~_has_failed(selection, keys.c.key)),
        *(func.max(case((keys.c.key.is_(None), n), else_=0)) for n in keys.c["blank", "withheld"]),
    ).select_from(joined.source)
    missing = selection.unanswered()
    first = select(missing.c.text).where(~_has_failed(selection, missing.c.key))
    with store.read() as db:
        texts, lacking, to_ask, blank, withheld = (n or 0 for n in db.execute(counts).one())
        priced = to_ask and selection.reader.definition.kind == "llm"
        examples = db.scalars(first.order_by(missing.c.key).limit(EXAMPLES)) if priced else ()
        return Survey(texts, lacking, to_ask, blank, withheld, list(dict.fromkeys(examples)))


def _count(which: ColumnElement[bool]) -> ColumnElement[int]:
    return func.count(case((which, 1)))


def _has_failed(selection: Selection, key: ColumnElement[str]) -> ColumnElement[bool]:
    for_good = work.c.cause.not_in([PENDING, UNAVAILABLE])
    same = (work.c.extractor_id == selection.reader.id) & (work.c.key == key)
    return select(work.c.id).where(same, for_good).exists()

"""Which texts of a dataset an extractor is to read, and how many of them it has read."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

from sqlalchemy import ColumnElement, Integer, Subquery, case, cast, func, select

from featurestore.answers import is_answered, key_of, text_of
from featurestore.datasets import Dataset
from featurestore.dialect import among
from featurestore.extractors import StoredExtractor
from featurestore.keys import text_key
from featurestore.queue.tables import PENDING, UNAVAILABLE, work
from featurestore.store import Store
from featurestore.tables import reports

EXAMPLES = 500


@dataclass(frozen=True)
class Selection:
    """Every revision's text, or those of some incidents, or a sample of either."""

    dataset: Dataset
    extractor: StoredExtractor
    ids: Collection[str] | None = None
    seed: int = 0
    last_rank: str | None = None
    """Where a sample ends."""

    @property
    def reader(self) -> StoredExtractor:
        """Who is asked. Once a triage's student has read, what is missing is the teacher's."""
        return self.extractor.asked

    @property
    def key(self) -> ColumnElement[str]:
        return key_of(reports, self.extractor.definition.reads)

    def in_scope(self) -> ColumnElement[bool]:
        """Reports with nothing to read are a part of every sample."""
        scope = (reports.c.dataset_id == self.dataset.id) & reports.c.ordinal.is_not(None)
        if self.ids is not None:
            scope &= among(reports.c.incident_id, self.ids)
        if self.last_rank is not None:
            scope &= self.key.is_(None) | (rank(self.key, self.seed) <= self.last_rank)
        return scope

    def sample(self, store: Store, size: int) -> Self:
        """It depends only on the texts and the seed, so all extractors get the same one, and a
        larger one contains it."""
        ranks = select(rank(self.key, self.seed).label("rank")).distinct()
        ranks = ranks.where(self.in_scope(), self.key.is_not(None)).order_by("rank")
        with store.read() as db:
            return replace(self, last_rank=db.scalar(ranks.offset(min(size, 2**31) - 1).limit(1)))

    def unanswered(self) -> Subquery:
        """`key`, `text`, `incident_id` and `revised` for each report that lacks an answer."""
        revised = (reports.c.ordinal > 1) | reports.c.known_until.is_not(None)
        query = select(
            self.key.label("key"),
            text_of(reports, self.extractor.definition.reads).label("text"),
            reports.c.incident_id,
            cast(revised, Integer).label("revised"),
        )
        lacking = self.key.is_not(None) & ~is_answered(self.key, self.extractor)
        return query.where(self.in_scope(), lacking).subquery()


def rank(key: ColumnElement[str], seed: int) -> ColumnElement[str]:
    """Keys are hashes, so their order is random. The seed picks where in it to start."""
    return case((key < text_key(str(seed)), "z" + key), else_=key)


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
    rows = select(selection.key.label("key"), reports.c.withheld).where(selection.in_scope())
    key, withheld = rows.subquery().c
    grouped = select(
        key,
        (key.is_not(None) & ~is_answered(key, selection.extractor)).label("unanswered"),
        _count(key.is_(None) & ~withheld).label("blank"),
        _count(key.is_(None) & withheld).label("withheld"),
    )
    keys = grouped.group_by(key).subquery()
    counts = select(
        func.count(keys.c.key),
        _count(keys.c.unanswered),
        _count(keys.c.unanswered & ~_has_failed(selection, keys.c.key)),
        func.max(keys.c.blank),
        func.max(keys.c.withheld),
    )
    missing = selection.unanswered()
    first = select(missing.c.text).where(~_has_failed(selection, missing.c.key))
    with store.read() as db:
        texts, lacking, to_ask, blank, unread = (n or 0 for n in db.execute(counts).one())
        priced = to_ask and selection.reader.definition.kind == "llm"
        examples = db.scalars(first.order_by(missing.c.key).limit(EXAMPLES)) if priced else ()
        return Survey(texts, lacking, to_ask, blank, unread, list(dict.fromkeys(examples)))


def _count(which: ColumnElement[bool]) -> ColumnElement[int]:
    return func.count(case((which, 1)))


def _has_failed(selection: Selection, key: ColumnElement[str]) -> ColumnElement[bool]:
    for_good = work.c.cause.not_in([PENDING, UNAVAILABLE])
    same = (work.c.extractor_id == selection.reader.id) & (work.c.key == key)
    return select(work.c.id).where(same, for_good).scalar_subquery().is_not(None)

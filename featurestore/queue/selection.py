"""Which texts of a dataset an extractor is to read, and how many of them it has read."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Integer, Subquery, case, cast, func, select

from featurestore.answers import join_answers, narratives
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
        if self.sample is None:
            return query
        key = query.selected_columns.key
        keys = query.with_only_columns(key).distinct().subquery()
        # Keys are hashes, so their order is random. The seed picks where in it to start.
        order = keys.c.key < text_key(str(self.seed)), keys.c.key
        return query.where(key.in_(select(keys.c.key).order_by(*order).limit(self.sample)))

    def unanswered(self) -> Subquery:
        """The same, with `revised`, for the texts that have no answer."""
        joined = join_answers(reports, reports, self.extractor)
        revised = (reports.c.ordinal > 1) | reports.c.known_until.is_not(None)
        query = self.texts().add_columns(cast(revised, Integer).label("revised"))
        return query.select_from(joined.source).where(joined.is_crash.is_(None)).subquery()


@dataclass(frozen=True)
class Survey:
    texts: int
    """Distinct ones, answered or not."""

    to_ask: int
    blank: int
    """Reports with no narrative, or with none left after masking."""

    withheld: int
    examples: list[str]
    """A random few of those to ask."""


def survey(store: Store, selection: Selection) -> Survey:
    keys = selection.texts().subquery().c.key
    missing = selection.unanswered()
    failed = select(work.c.id).where(
        work.c.extractor_id == selection.reader.id,
        work.c.key == missing.c.key,
        work.c.cause.not_in([PENDING, UNAVAILABLE]),
    )
    to_ask = select(missing.c.key, missing.c.text).where(~failed.exists()).subquery()
    unread = select(
        func.count(case((~reports.c.withheld, 1))), func.count(case((reports.c.withheld, 1)))
    ).where(
        selection.in_scope(),
        selection.texts().selected_columns.key.is_(None),
    )
    with store.read() as db:
        blank, withheld = db.execute(unread).one()
        examples = db.scalars(select(to_ask.c.text).order_by(to_ask.c.key).limit(EXAMPLES))
        return Survey(
            texts=db.execute(select(func.count(keys.distinct()))).scalar_one(),
            to_ask=db.execute(select(func.count(to_ask.c.key.distinct()))).scalar_one(),
            blank=blank,
            withheld=withheld,
            examples=list(dict.fromkeys(examples)),
        )

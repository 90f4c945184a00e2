"""Incidents in order of risk, filtered and paged.

No index can order reports by a value inside their answers, and a scan of a million takes seconds.
So the few columns that rank and filter are kept in memory, and only a page's rows are read afresh.
"""

import threading
import time
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, ConfigDict, Field, model_validator

from featurestore import browsing
from featurestore.datasets import Dataset
from featurestore.extractors import StoredExtractor
from featurestore.store import Store
from modeling.arrays import Mask
from roadrisk.server.schemas import Name

PAGE_ROWS = 50
PATIENCE = 1.0
"""Seconds that a page waits for a scan. One that took longer is repeated in the background."""

REST = 10
"""A slow scan is not repeated for this many times as long as it took."""

KEPT = 4
SEARCHED_FIRST = 2000


class Filters(BaseModel):
    model_config = ConfigDict(frozen=True)

    dataset: Name | None = None
    extractor: Name | None = None
    by: Name | None = None
    least: int | None = Field(None, ge=-(10**9), le=10**9)
    label: Name | None = None
    start: date | None = Field(None, ge=date(1800, 1, 1))
    end: date | None = Field(None, ge=date(1800, 1, 1), le=date(9000, 1, 1))
    has: tuple[Name, ...] = Field((), max_length=100)
    """Each is `field=value`."""
    words: Name | None = None
    page: int = Field(1, ge=1, le=10**7)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, object]) -> dict[str, object]:
        """A form sends its empty boxes too."""
        return {
            name: [each for each in value if each] if isinstance(value, list) else value
            for name, value in given.items()
            if value != ""
        }


@dataclass(frozen=True)
class Ranking:
    rows: pa.Table
    """Those of `ranking_rows`, the latest first."""

    taken_at: datetime
    seconds: float

    @property
    def is_slow(self) -> bool:
        return self.seconds > PATIENCE

    @property
    def is_due(self) -> bool:
        rest = timedelta(seconds=REST * self.seconds)
        return not self.is_slow or datetime.now(UTC) > self.taken_at + rest


@dataclass(frozen=True)
class Page:
    report_ids: list[int]
    total: int | None
    """None if a search stopped once it had filled the page."""

    has_more: bool


@dataclass
class _Slot:
    scan: Future[Ranking] = field(default_factory=Future)
    last: Ranking | None = None


class Rankings:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._slots: dict[tuple[int, int | None], _Slot] = {}
        self._lock = threading.Lock()

    def get(self, dataset: Dataset, extractor: StoredExtractor | None) -> Ranking | None:
        """None while the first scan of a large dataset is under way."""
        key = dataset.id, extractor.id if extractor else None
        with self._lock:
            slot = self._slots.pop(key, None)
            if slot is None or (slot.scan.done() and (not slot.last or slot.last.is_due)):
                slot = _Slot(last=slot.last if slot else None)
                arguments = slot, dataset, extractor
                threading.Thread(target=self._scan, args=arguments, daemon=True).start()
            self._slots[key] = slot
            if len(self._slots) > KEPT:
                del self._slots[next(iter(self._slots))]
        patience = 0 if slot.last and slot.last.is_slow else PATIENCE
        return slot.scan.result() if wait([slot.scan], patience).done else slot.last

    def page(self, dataset: Dataset, ranking: Ranking, filters: Filters) -> Page:
        rows = ranking.rows
        passing = _passing(rows, filters, ZoneInfo(dataset.roles.timezone or "UTC"))
        ids = rows["report_id"].to_numpy()[passing]
        if filters.by:  # Arrow sorts small whole numbers by counting, and keeps ties in order.
            scores = rows[filters.by].filter(passing).cast(pa.int64()).combine_chunks()
            ids = ids[pc.array_sort_indices(scores, "descending").to_numpy()]
        end, is_complete = filters.page * PAGE_ROWS, True
        if filters.words:
            # Most searches fill their page from the top of the ranking, and need no scan.
            found = browsing.matching(
                self._store, dataset, filters.words, ids[:SEARCHED_FIRST].tolist()
            )
            is_complete = len(ids) <= SEARCHED_FIRST
            if len(found) <= end and not is_complete:
                found, is_complete = browsing.matching(self._store, dataset, filters.words), True
            ids = ids[np.isin(ids, found)]
        shown = ids[end - PAGE_ROWS : end].tolist()
        return Page(shown, len(ids) if is_complete else None, len(ids) > end)

    def _scan(self, slot: _Slot, dataset: Dataset, extractor: StoredExtractor | None) -> None:
        started, taken_at = time.monotonic(), datetime.now(UTC)
        try:
            rows = browsing.ranking_rows(self._store, dataset, extractor)
            order = [("occurred_at", "descending"), ("report_id", "descending")]
            slot.last = Ranking(rows.sort_by(order), taken_at, time.monotonic() - started)
        except Exception as error:
            slot.scan.set_exception(error)
        else:
            slot.scan.set_result(slot.last)


def _passing(rows: pa.Table, filters: Filters, zone: ZoneInfo) -> Mask:
    def midnight(day: date) -> pa.Scalar:
        moment = datetime(day.year, day.month, day.day, tzinfo=zone)
        return pa.scalar(moment, rows["occurred_at"].type)

    tests = [_holds(rows, *each.partition("=")[::2]) for each in filters.has]
    if filters.by and filters.least is not None:
        tests.append(pc.greater_equal(rows[filters.by], filters.least))
    if filters.label:
        tests.append(pc.equal(rows["label"], filters.label))
    if filters.start:
        tests.append(pc.greater_equal(rows["occurred_at"], midnight(filters.start)))
    if filters.end:
        tests.append(pc.less(rows["occurred_at"], midnight(filters.end + timedelta(days=1))))
    passing = np.ones(len(rows), bool)
    for test in tests:
        passing &= np.asarray(test.fill_null(False))
    return passing


def _holds(rows: pa.Table, name: str, value: str) -> pa.Array:
    """Whether a choice is this value, a list of choices has it, or a flag is 1 or 0."""
    column = rows[name]
    if not pa.types.is_list(column.type):
        return pc.equal(column.cast(pa.string()), value)
    holds = np.zeros(len(rows), bool)
    owners = pc.list_parent_indices(column).filter(pc.equal(pc.list_flatten(column), value))
    holds[owners.to_numpy()] = True
    return pa.array(holds)

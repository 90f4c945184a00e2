"""The rules by which a file's rows join one incident's history. Times are microseconds."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import chain, pairwise
from operator import attrgetter

_MINUTE = 60_000_000


class Changes(StrEnum):
    UPDATE = "update"
    """News: the earlier report stays, and the change is known from now."""

    CORRECTION = "correction"
    """The earlier report was wrong, and is replaced in new snapshots."""


@dataclass(slots=True)
class Report:
    source: int
    """A stored report's id, or an incoming row's position."""

    digest: str
    """Of everything but the outcomes."""

    reported_at: int | None
    revision: float | None
    occurred_at: int | None
    occurred_until: int | None
    given_label: str | None
    given_duration: float | None

    known_at: int = 0
    ordinal: int | None = None
    known_until: int | None = None
    report_count: int | None = None
    label: str | None = None
    label_known_at: int | None = None
    duration: float | None = None
    duration_known_at: int | None = None

    narrow_digest: str | None = None
    """An incoming row's digest without the columns that are new to the dataset."""

    def slot(self) -> tuple[float, float]:
        """Reports in one slot are forms of the same revision."""
        return (
            math.inf if self.reported_at is None else self.reported_at,
            -math.inf if self.revision is None else self.revision,
        )


class TieError(Exception):
    """Two incoming rows differ, and nothing says which is later. Holds their sources."""


class UndeclaredChangeError(Exception):
    """A row changed, and only the user knows whether that is news. Holds its source."""


@dataclass(frozen=True, slots=True)
class Reviser:
    now: int
    changes: Changes | None = None
    rereading: bool = False
    """The options for reading values changed, so a row may rightly return to an earlier form."""

    def merge(self, stored: list[Report], rows: list[Report]) -> tuple[list[Report], int]:
        """Give the reports to add and how many rows they come from. Updates `stored` in place."""
        if not stored and len(rows) == 1:
            rows[0].known_at = self._known_at(rows[0], None)
            _derive(rows)
            return rows, 1
        live = sorted((old for old in stored if old.ordinal), key=attrgetter("ordinal"))
        seen = _grouped(live if self.rereading else stored)
        news = [
            row
            for row in _distinct(rows)
            if not any(_repeats(row, old) for old in seen[row.slot()])
        ]
        if not news:
            return [], 0
        slots, added = _grouped(live), []
        latest = live[-1].known_at if live else None
        for row in news:
            forms = slots[row.slot()]
            if forms and self._meaning(row, forms[-1]) is Changes.CORRECTION:
                added += _correct(forms, row)
            else:
                row.known_at = self._known_at(row, latest)
                latest = row.known_at if latest is None else max(latest, row.known_at)
                forms.append(row)
                added.append(row)
        live = sorted(chain(*slots.values()), key=lambda each: (each.known_at, each.slot()[1]))
        if all(each.reported_at is None and each.revision is not None for each in live):
            _follow_revisions(live)
        _derive(live)
        return added, len(news)

    def _known_at(self, row: Report, latest: int | None) -> int:
        if row.reported_at is not None:
            return row.reported_at
        if latest is not None:
            return max(self.now, latest)
        return self.now if row.occurred_until is None else row.occurred_until

    def _meaning(self, row: Report, current: Report) -> Changes:
        if row.reported_at is not None:
            return Changes.CORRECTION
        if self.changes:
            return self.changes
        labels = row.given_label, current.label
        durations = row.given_duration, current.duration
        only_fills = all(
            new in (None, old) or old in (None, "") for new, old in (labels, durations)
        )
        if row.digest == current.digest and only_fills:
            return Changes.UPDATE
        if row.narrow_digest == current.digest and all(
            new in (None, old) for new, old in (labels, durations)
        ):
            return Changes.CORRECTION
        raise UndeclaredChangeError(row.source)


def _repeats(row: Report, other: Report) -> bool:
    """A blank outcome says nothing, so it contradicts nothing."""
    return (
        row.digest == other.digest
        and row.given_label in (None, other.given_label, other.label)
        and row.given_duration in (None, other.given_duration, other.duration)
    )


def _grouped(reports: list[Report]) -> defaultdict[tuple[float, float], list[Report]]:
    by_slot = defaultdict(list)
    for report in reports:
        by_slot[report.slot()].append(report)
    return by_slot


def _distinct(rows: list[Report]) -> list[Report]:
    """One row for each slot, earliest first."""
    by_slot: dict[tuple[float, float], Report] = {}
    for row in rows:
        first = by_slot.setdefault(row.slot(), row)
        _fill_outcomes(first, row)
        if not _repeats(row, first):
            raise TieError(first.source, row.source)
    return [by_slot[slot] for slot in sorted(by_slot)]


def _fill_outcomes(report: Report, other: Report) -> None:
    if report.given_label is None:
        report.given_label = other.given_label
    if report.given_duration is None:
        report.given_duration = other.given_duration


def _correct(forms: list[Report], row: Report) -> list[Report]:
    """Replace a slot's last report, and the copies of it that lacked only a later outcome."""
    current, added = forms[-1], []
    for position, old in enumerate(forms):
        if old is current or old.digest == current.digest != row.digest:
            new = replace(row, known_at=old.known_at)
            if old is not current:
                new.given_label = new.given_duration = None
            _fill_outcomes(new, old)
            if old.ordinal == 1 and row.reported_at is None and row.occurred_until is not None:
                new.known_at = row.occurred_until
            forms[position], old.ordinal = new, None
            added.append(new)
    return added


def _follow_revisions(live: list[Report]) -> None:
    """An old revision that is loaded late is no news, so it goes before the newer ones."""
    was_first = live[0]
    live.sort(key=attrgetter("revision"))
    live[0].known_at, was_first.known_at = was_first.known_at, live[0].known_at
    for later, earlier in pairwise(reversed(live)):
        earlier.known_at = min(earlier.known_at, later.known_at)


def _derive(live: list[Report]) -> None:
    """Give each report its place in time, and the outcomes known once it had arrived."""
    label = label_at = duration = duration_at = before = None
    count = 0
    for ordinal, report in enumerate(live, 1):
        if report.given_label not in (None, label):
            label, label_at = report.given_label, report.known_at
        if report.given_duration is not None and report.given_duration != duration:
            duration, duration_at = report.given_duration, report.known_at
            if report.occurred_at is not None:  # Nobody knows a duration before it is over.
                duration_at = max(duration_at, report.occurred_at + int(duration * _MINUTE))
        # A revised outcome alone is no further report: counting it would give the outcome away.
        count += before is None or before.digest != report.digest
        if before:
            before.known_until = report.known_at
        report.ordinal, report.report_count, report.known_until = ordinal, count, None
        report.label, report.label_known_at = label, label_at
        report.duration, report.duration_known_at = duration, duration_at
        before = report

"""Adding one piece of a file to a dataset's reports."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import groupby, islice, starmap
from operator import add, attrgetter
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import Connection, select

from featurestore.arrow import TIME, from_rows, schema_of, without_zones
from featurestore.datasets import Dataset
from featurestore.dialect import among, backend
from featurestore.errors import RoadriskError
from featurestore.keys import incident_hash, report_key
from featurestore.masking import Masker
from featurestore.remasking import MaskedColumns, masked_columns
from featurestore.revisions import Report, Reviser, TieError, UndeclaredChangeError
from featurestore.tables import erased, reports

FIELD_PREFIX = "field:"

_PART_ROWS = 1_000
_TIMES = ("reported_at", "occurred_at", "occurred_until")
_CONTENT = ("text", *_TIMES, "revision", "hour", "weekday", "group")
_GIVEN = ("reported_at", "revision", "occurred_at", "occurred_until")
_OUTCOMES = ("given_label", "given_duration")
_DERIVED = (
    *("known_at", "ordinal", "known_until", "report_count"),
    *("label", "label_known_at", "duration", "duration_known_at"),
)
_HISTORY = select(*reports.c["incident_id", "id", "digest", *_GIVEN, *_OUTCOMES, *_DERIVED])
_TYPES = schema_of(select(reports))
_derived = attrgetter(*_DERIVED)


@dataclass
class Appender:
    db: Connection
    dataset: Dataset
    earlier_fields: int | None
    """How many fields the dataset had before this load. None if it is new."""

    reviser: Reviser
    masker: Masker
    counts: Counter[str] = field(default_factory=Counter)

    def append(self, piece: pa.Table) -> None:
        """`piece` holds whole incidents, sorted."""
        ids = piece["incident_id"].to_pylist()
        piece = piece.append_column("fields", self._documents(piece, len(self.dataset.fields)))
        moved: list[Report] = []
        added = self._merged(piece, ids, self._history(ids), self._erased(ids), moved)
        # Each part is made while the database stores the one before.
        parts = iter(lambda: list(islice(added, _PART_ROWS)), [])
        backend(self.db).append(self.db, reports, (self._rows(piece, part) for part in parts))
        if moved:
            changes = pa.table(_columns(moved, _DERIVED) | {"id": [old.source for old in moved]})
            backend(self.db).amend(self.db, reports, without_zones(changes))

    def _merged(
        self,
        piece: pa.Table,
        ids: list[str],
        stored: dict[str, list[Report]],
        gone: set[str],
        moved: list[Report],
    ) -> Iterator[Report]:
        """The reports to add. Stored ones whose place in time changes are put in `moved`."""
        for incident_id, group in groupby(self._incoming(piece), lambda row: ids[row.source]):
            rows, history = list(group), stored.get(incident_id, [])
            if incident_id in gone:
                self.counts["erased"] += len(rows)
                continue
            before = list(map(_derived, history))
            try:
                added, count = self.reviser.merge(history, rows)
            except (TieError, UndeclaredChangeError) as error:
                raise self._refusal(error, piece.drop_columns("fields")) from None
            self.counts["new"] += not history
            self.counts["revised"] += count - (not history)
            if history and count:
                pairs = zip(history, before, strict=True)
                moved += [old for old, was in pairs if _derived(old) != was]
            yield from added

    def _documents(self, piece: pa.Table, width: int) -> pa.Array:
        """Each row's first `width` fields as JSON. Blanks are left out, as absent columns are."""
        members = [
            _as_members(key, piece[FIELD_PREFIX + field.name])
            for key, field in islice(self.dataset.keyed_fields().items(), width)
            if FIELD_PREFIX + field.name in piece.column_names
        ]
        listed = pc.binary_join_element_wise(*members, pa.repeat("", len(piece)), "")
        return pc.binary_join_element_wise("{", pc.ascii_rtrim(listed, ","), "}", "")

    def _incoming(self, piece: pa.Table) -> list[Report]:
        columns = {name: _values(piece[name]) for name in (*_CONTENT, "label", "duration")}

        def digests(documents: pa.Array) -> list[str]:
            contents = map(orjson.dumps, zip(*(columns[name] for name in _CONTENT), strict=True))
            whole = map(add, contents, documents.cast(pa.binary()).to_pylist())
            return [sha256(each).hexdigest()[:16] for each in whole]

        given = (columns[name] for name in (*_GIVEN, "label", "duration"))
        rows = list(map(Report, range(len(piece)), digests(piece["fields"]), *given))
        if self.earlier_fields is not None and self.earlier_fields < len(self.dataset.fields):
            narrow = digests(self._documents(piece, self.earlier_fields))
            for row, digest in zip(rows, narrow, strict=True):
                row.narrow_digest = digest
        return rows

    def _history(self, ids: list[str]) -> dict[str, list[Report]]:
        history = defaultdict(list)
        if self.earlier_fields is not None:
            query = _HISTORY.where(
                reports.c.dataset_id == self.dataset.id, among(reports.c.incident_id, set(ids))
            )
            with self.db.execute(query) as result:
                found = from_rows(result.cursor.fetchall(), schema_of(query))
            owners, *columns = map(_values, found.columns)
            for owner, report in zip(
                owners, starmap(Report, zip(*columns, strict=True)), strict=True
            ):
                history[owner].append(report)
        return history

    def _erased(self, ids: list[str]) -> set[str]:
        hashes = select(erased.c.incident_hash).where(erased.c.dataset_id == self.dataset.id)
        if self.db.scalar(hashes.limit(1)) is None:
            return set()
        by_hash = {incident_hash(each): each for each in ids}
        found = self.db.scalars(hashes.where(among(erased.c.incident_hash, by_hash)))
        return {by_hash[each] for each in found}

    def _rows(self, piece: pa.Table, added: list[Report]) -> pa.Table:
        rows = piece.select(["incident_id", "fields", *_CONTENT]).take([r.source for r in added])
        ids, texts = rows["incident_id"].to_pylist(), rows["text"].to_pylist()
        masked = [masked_columns(self.masker, text) for text in texts]
        self.counts["withheld"] += sum(each.withheld for each in masked)
        computed: dict[str, Sequence[object]] = {
            "dataset_id": [self.dataset.id] * len(rows),
            "recorded_at": [self.reviser.now] * len(rows),
            "report_key": [
                report_key(self.dataset.id, each, text) if text else None
                for each, text in zip(ids, texts, strict=True)
            ],
            **dict(zip(MaskedColumns._fields, zip(*masked, strict=True), strict=True)),
        }
        columns = dict(zip(rows.column_names, rows.columns, strict=True))
        columns["group_id"] = columns.pop("group")
        columns |= {name: _array(name, values) for name, values in computed.items()}
        columns |= _columns(added, ("digest", *_OUTCOMES, *_DERIVED))
        return without_zones(pa.table(columns))

    def _refusal(self, error: Exception, piece: pa.Table) -> RoadriskError:
        rows = piece.take(list(error.args)).to_pylist()
        roles, lines = self.dataset.roles, " and ".join(str(row["line"]) for row in rows)
        who = (
            f"incident {rows[0]['incident_id']}"
            if roles.id
            else "one incident (same time and text)"
        )
        if isinstance(error, UndeclaredChangeError):
            return RoadriskError(
                f"Line {lines} changes what is stored for {who}. Nothing was loaded. Add "
                "--changes update if such changes are news, known from now on, or "
                "--changes correction if the stored values were wrong."
            )
        differing = [name for name in rows[0] if name != "line" and rows[0][name] != rows[1][name]]
        way_on = (
            "Name the column that orders them with --revision, or the time of each with --reported"
            if roles.id
            else "Name an --id column, order them with --revision, or count each differing row "
            "as an incident of its own with --each-row"
        )
        return RoadriskError(
            f"Lines {lines} are both about {who} and differ in "
            f"{', '.join(name.removeprefix(FIELD_PREFIX) for name in differing[:5])}, but nothing "
            f"says which is later. Nothing was loaded. {way_on}."
        )


def _as_members(key: str, values: pa.ChunkedArray) -> pa.Array:
    """Each value as `"key":"value",`, and a blank as nothing."""
    encoded = values.combine_chunks().dictionary_encode()
    members = [f'"{key}":{orjson.dumps(v).decode()},' for v in encoded.dictionary.to_pylist()]
    return pa.array(members, pa.string()).take(encoded.indices).fill_null("")


def _values(column: pa.ChunkedArray) -> list[Any]:
    values: list[Any] = (column.cast(pa.int64()) if column.type == TIME else column).to_pylist()
    return values


def _array(name: str, values: Sequence[object]) -> pa.Array:
    return pa.array(values, _TYPES.field(name).type)


def _columns(items: list[Report], names: Sequence[str]) -> dict[str, pa.Array]:
    return {name: _array(name, list(map(attrgetter(name), items))) for name in names}

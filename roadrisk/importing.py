"""Storing answers that were made elsewhere."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import orjson

from extractor.recipes import InvalidAnswerError, RecipeSource, load_recipe, recipe_of
from featurestore.answers import Answer, find_answers, save_answers, tell_planner
from featurestore.datasets import Dataset, get_dataset
from featurestore.errors import RoadriskError
from featurestore.extractors import Definition, find_extractor, register
from featurestore.fields import Kind
from featurestore.imports import Target, find_targets
from featurestore.intake import Readable, Rejected, Rejection
from featurestore.intake.formats import open_source
from featurestore.intake.identity import read_ids, read_revision
from featurestore.intake.rows import Rows
from featurestore.intake.settling import find_column
from featurestore.intake.source import Batch, Source
from featurestore.names import check_extractor_name
from featurestore.remasking import refresh_masking
from featurestore.roles import column_key
from featurestore.store import Db, Store, connect
from roadrisk.progress import progress_bar

_REJECTIONS_KEPT = 20
_BITS = {"1": True, "0": False}  # How SQLite exports a flag.


@dataclass(frozen=True)
class Imported:
    extractor: str
    version: str
    new: int
    unchanged: int
    no_crash: int
    """Of the new answers."""

    rejected: Rejected
    unit: str
    """What the rejections' numbers count."""


def import_answers(
    dataset: str,
    source: Readable,
    name: str,
    *,
    recipe: RecipeSource | None = None,
    replace: bool = False,
    db: Db = None,
) -> Imported:
    """Validate a table of answers, keyed by the dataset's id column, and store the valid ones.

    The recipe defaults to the one that `name` has already, or else to `risk`.
    """
    check_extractor_name(name)
    store = connect(db)
    incidents = get_dataset(store, dataset)
    incidents.require_text()
    refresh_masking(store, incidents)
    if recipe is None:
        known = find_extractor(store, name)
        recipe = recipe_of(known.definition) if known and not known.readers else "risk"
    # Two sources' answers to one recipe are two extractors.
    definition = load_recipe(recipe).define("imported", source=name)
    table = _AnswerTable(open_source(source), store, incidents, definition)
    new = unchanged = no_crash = 0
    with progress_bar() as progress:
        for batch in table.source.batches():
            if not (read := list(table.answers(batch))):
                continue
            extractor = register(store, name, definition, replace=replace)
            stored = find_answers(store, extractor, (answer.key for _, answer in read))
            fresh = []
            for line, answer in read:
                if answer.key not in stored:
                    stored[answer.key] = answer
                    fresh.append(answer)
                elif table.agree(stored[answer.key], answer):
                    unchanged += 1
                else:
                    table.reject(line, "differs from the answer stored; use another --as for it")
            with store.write() as writing:
                save_answers(writing, extractor.id, fresh)
            new += len(fresh)
            no_crash += sum(not answer.is_crash for answer in fresh)
            progress("Importing answers", new + unchanged, 0)
    if not (new or unchanged):
        raise table.nothing_usable()
    tell_planner(store, new)
    unit = table.source.unit
    return Imported(name, definition.version, new, unchanged, no_crash, table.rejected, unit)


class _AnswerTable:
    def __init__(
        self, source: Source, store: Store, dataset: Dataset, definition: Definition
    ) -> None:
        self.source, self._store, self._dataset = source, store, dataset
        self.rejected = Rejected()
        self._recipe, self._reads = recipe_of(definition), definition.reads
        fields, headers = definition.fields, {column_key(c): c for c in source.columns}
        self._ids = self._id_columns(headers)
        self._revision = headers.get(column_key(dataset.roles.revision or ""))
        self._columns = {
            name: headers[column_key(name)]
            for name in self._recipe.properties()
            if column_key(name) in headers
        }
        self._kinds = {"is_crash": Kind.FLAG} | {field.name: field.kind for field in fields}
        self._judged = [f.name for f in fields if f.kind is not Kind.QUOTES]

    def answers(self, batch: Batch) -> Iterator[tuple[int, Answer]]:
        """Each valid row's line and answer. The others are added to `rejected`."""
        for broken in batch.broken:
            self.reject(broken.line, broken.cause)
        rows = Rows(batch)
        ids = read_ids(rows, self._ids).to_pylist()
        revisions: list[float | None] = [None] * len(ids)
        if self._revision:
            distinct, which = rows.parse(rows[self._revision], read_revision, None, self._revision)
            revisions = [distinct[position] for position in which]
        targets = find_targets(self._store, self._dataset, filter(None, ids), self._reads)
        cells = {name: self._values(name, rows[c].to_pylist()) for name, c in self._columns.items()}
        for row, line in enumerate(batch.lines.tolist()):
            given = {name: each[row] for name, each in cells.items() if each[row] is not None}
            reports = targets.get(ids[row], [])
            result = rows.faults.get(row) or self._answer(given, ids[row], revisions[row], reports)
            if isinstance(result, Answer):
                yield line, result
            else:
                self.reject(line, result)

    def agree(self, stored: Answer, given: Answer) -> bool:
        """Quotes are left aside, since which of them are kept depends on the masking."""
        return stored.is_crash == given.is_crash and all(
            stored.values.get(name) == given.values.get(name) for name in self._judged
        )

    def reject(self, line: int, cause: str) -> None:
        first = [*self.rejected.first, Rejection(line, cause)]
        first.sort(key=lambda rejection: rejection.line)
        self.rejected = Rejected(self.rejected.count + 1, tuple(first[:_REJECTIONS_KEPT]))

    def nothing_usable(self) -> RoadriskError:
        if not self.rejected.count:
            return RoadriskError(f"{self.source.name} holds no answers. Export it again.")
        first = self.rejected.first[0]
        return RoadriskError(
            f"No answer was imported: {self.source.place(first.line)} {first.cause}. "
            "Check the file, the dataset's name and --recipe."
        )

    def _id_columns(self, headers: dict[str, str]) -> list[str]:
        """The dataset's own, or else `incident_id`, as exports and views have it."""
        names = self._dataset.roles.id or ("incident_id",)
        if any(column_key(n) not in headers for n in names) and "incident_id" in headers.values():
            return ["incident_id"]
        return [find_column(name, self.source.columns, "id", self.source.name) for name in names]

    def _values(self, name: str, cells: list[str]) -> Sequence[object]:
        if self._kinds[name] is Kind.FLAG:
            return [_BITS.get(cell, cell) for cell in cells]
        return [*map(_listed, cells)] if self._kinds[name] in (Kind.CHOICES, Kind.QUOTES) else cells

    def _answer(
        self, given: dict[str, object], id: str, revision: float | None, reports: list[Target]
    ) -> Answer | str:
        """The answer, or what is wrong with the row."""
        if not reports:
            return f"is for {id!r}, which is no incident of {self._dataset.name}"
        # The latest unless told which: on an earlier report, it could leak what came after.
        reports = [
            report for report in reports if report.key and revision in (None, report.revision)
        ]
        if not reports:
            when = "" if revision is None else " at that revision"
            return f"is for {id!r}, which has no narrative{when}"
        try:
            # Quotes must be in the masked text, or they could bring an outcome or a name back.
            reading = self._recipe.check(given, reports[-1].text or "")
        except InvalidAnswerError as error:
            return f"does not fit the recipe {self._recipe.name}: {error}"
        return Answer(str(reports[-1].key), reading.values, reading.is_crash)


def _listed(cell: str | None) -> object:
    try:
        return cell and orjson.loads(cell)
    except ValueError:
        return cell

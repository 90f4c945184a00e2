"""Loading a file into a dataset, whole or not at all."""

import gc
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import pyarrow as pa
from sqlalchemy import Connection, insert, select, update

from featurestore.appending import FIELD_PREFIX, Appender
from featurestore.datasets import FIELDS, Dataset, dataset_named, masker_for
from featurestore.errors import RoadriskError
from featurestore.intake import Chunk, Intake
from featurestore.names import check_name
from featurestore.remasking import remask
from featurestore.revisions import Changes, Reviser
from featurestore.roles import Roles
from featurestore.spill import Spill
from featurestore.store import Store
from featurestore.tables import datasets, latest_of, reports
from featurestore.views import create_dataset_view

_READING = (
    *("text", "time", "group", "label", "classes", "merge", "unlabelled", "duration", "end"),
    *("missing", "day_first", "decimal_comma", "timezone"),
)


@dataclass(frozen=True)
class LoadCounts:
    new: int
    """Incidents that the store did not have."""

    revised: int
    """Further reports, and corrections."""

    unchanged: int
    """Rows that the store had, or that repeat another row of the file."""

    erased: int
    """Rows left out because their incident was erased."""

    withheld: int
    """Added reports in a language that masking does not cover."""


def load_reports(
    store: Store,
    name: str,
    intake: Intake,
    changes: str | None = None,
    progress: Callable[[str, int, int], None] = lambda *_: None,
) -> LoadCounts:
    check_name("dataset", name)
    if changes not in (None, *Changes):
        raise RoadriskError(f"--changes cannot be {changes!r}. Use update or correction.")
    with tempfile.TemporaryFile() as file:
        progress("Reading", 0, 0)
        spill = Spill(map(_joined, intake.chunks()), file)
        with store.write() as db:
            store.backend.lock(db, f"dataset {name}")
            appender = _begin(db, name, intake, Changes(changes) if changes else None)
            done = 0
            for piece in spill.pieces():
                with _no_cycle_collection():
                    appender.append(piece)
                done += len(piece)
                progress("Masking and storing", done, spill.rows)
            _check_labels(db, appender)
            create_dataset_view(db, appender.dataset)
            new, revised, erased, withheld = (
                appender.counts[what] for what in ("new", "revised", "erased", "withheld")
            )
            if new + revised >= 1000:
                store.backend.analyze(db, reports)
    return LoadCounts(new, revised, spill.rows - new - revised - erased, erased, withheld)


@contextmanager
def _no_cycle_collection() -> Iterator[None]:
    """A piece's many small objects form no cycles, and looking for some takes a tenth of a load."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _joined(chunk: Chunk) -> pa.Table:
    names = [FIELD_PREFIX + name for name in chunk.fields.column_names]
    return pa.table(
        chunk.reports.columns + chunk.fields.columns, chunk.reports.column_names + names
    )


def _begin(db: Connection, name: str, intake: Intake, changes: Changes | None) -> Appender:
    """Store the dataset's roles and fields, and bring what it holds under its masker."""
    roles, fields, masker = intake.roles, intake.fields, masker_for(intake.roles)
    row = {
        "roles": roles.model_dump(mode="json", exclude_none=True),
        "fields": FIELDS.dump_python(fields, mode="json", exclude_defaults=True),
        "masker_version": masker.version,
    }
    reviser = Reviser(time.time_ns() // 1000, changes)
    earlier = dataset_named(db, name)
    if earlier is None:
        created = db.execute(insert(datasets).values(name=name, **row).returning(datasets.c.id))
        dataset = Dataset(created.scalar_one(), name, roles, fields, masker.version)
        return Appender(db, dataset, None, reviser, masker)

    # The file was read by what the dataset was before this load had its turn.
    if (earlier.roles, earlier.fields) not in (intake.before, (roles, fields)):
        raise RoadriskError(
            f"Another load changed the options or columns of {name} meanwhile. Load again."
        )
    _check_clocks(earlier, roles)
    remask(db, earlier, masker)
    db.execute(update(datasets).where(datasets.c.id == earlier.id).values(row))
    rereading = any(getattr(roles, role) != getattr(earlier.roles, role) for role in _READING)
    dataset = Dataset(earlier.id, name, roles, fields, masker.version)
    return Appender(db, dataset, len(earlier.fields), replace(reviser, rereading=rereading), masker)


def _check_clocks(earlier: Dataset, roles: Roles) -> None:
    """Under other clocks, rows that are stored would not be recognised, and would be doubled."""
    changed = [
        role
        for role in ("reported", "revision")
        if getattr(earlier.roles, role) and not getattr(roles, role)
    ]
    if roles.reported and not earlier.roles.reported:
        changed.append("reported")
    if (roles.reported or not roles.id) and (roles.timezone or "UTC") != (
        earlier.roles.timezone or "UTC"
    ):
        changed.append("timezone")
    if changed:
        raise RoadriskError(
            f"--{changed[0]} cannot change for {earlier.name}, because it tells that dataset's "
            "reports apart. Leave it as it was, or load into a new --dataset."
        )


def _check_labels(db: Connection, appender: Appender) -> None:
    if not appender.reviser.rereading:
        return
    dataset = appender.dataset
    stray = (
        select(reports.c.label)
        .distinct()
        .where(latest_of(dataset.id))
        .where(reports.c.label.not_in(("", *(dataset.roles.classes or ()))))
    )
    if labels := db.scalars(stray).all():
        raise RoadriskError(
            f"{dataset.name} holds incidents labelled {', '.join(sorted(labels))}, which "
            "--classes no longer lists. Nothing was loaded. List those classes too, load a file "
            "that relabels all such incidents, or load into a new --dataset."
        )

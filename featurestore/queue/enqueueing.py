"""Creating a batch. Texts that another batch is already waiting for are shared with it."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, Subquery, Text, case, false, func, insert, literal, select, true

from featurestore.dialect import backend, insert_new
from featurestore.dialect.lists import as_table
from featurestore.extractors import StoredExtractor
from featurestore.keys import text_key
from featurestore.queue.batches import Limits, State, change_batch, finish_batch, lock_work, reopen
from featurestore.queue.selection import Selection, Survey
from featurestore.queue.tables import UNAVAILABLE, batch_work, batches, work
from featurestore.store import Store

_MANY = 2_000


def create_batch(
    store: Store, selection: Selection, found: Survey, limits: Limits, *, on_workers: bool
) -> int:
    """Queue what the selection lacks. No text leaves the database, so memory stays flat."""
    extractor_id, missing = selection.reader.id, selection.unanswered()
    if not found.unanswered:  # Which saves reading the whole dataset twice more.
        missing = select(missing).where(false()).subquery()
    # In key order, which spreads an incident's revisions over the queue.
    copies = select(literal(extractor_id), missing.c.key, missing.c.text).order_by(missing.c.key)
    # A text that several incidents share goes alone if any of them has other revisions.
    incident = func.min(missing.c.incident_id)
    packable = (incident == func.max(missing.c.incident_id)) | (func.max(missing.c.revised) == 0)
    wanted = select(missing.c.key, case((packable, incident)).label("incident_id"))
    batch = {
        "extractor_id": extractor_id,
        "extractor": selection.extractor.name,
        "dataset_id": selection.dataset.id,
        "masker_version": selection.dataset.masker_version,
        "on_workers": on_workers,
        "limits": limits.model_dump(),
        "purse": limits.purse,
        "blank": found.blank,
        "withheld": found.withheld,
    }
    with store.write() as db:
        lock_work(db, extractor_id)
        db.execute(insert_new(db, work).from_select(["extractor_id", "key", "text"], copies))
        return _open(db, batch, wanted.group_by(missing.c.key).subquery(), found.texts)


def create_batch_of_texts(
    store: Store, extractor: StoredExtractor, texts: Collection[str], limits: Limits
) -> int:
    """Queue masked texts that belong to no dataset, for this process to work through."""
    records = [{"key": text_key(text), "text": text} for text in dict.fromkeys(texts)]
    batch = {
        "extractor_id": extractor.id,
        "extractor": extractor.name,
        "on_workers": False,
        "limits": limits.model_dump(),
        "purse": limits.purse,
    }
    with store.write() as db:
        lock_work(db, extractor.id)
        given = as_table(db, records, {"key": Text(), "text": Text()})
        copies = select(literal(extractor.id), given).where(true())
        db.execute(insert_new(db, work).from_select(["extractor_id", "key", "text"], copies))
        wanted = select(given.c.key, given.c.key.label("incident_id"))
        return _open(db, batch, wanted.subquery(), len(records))


def _open(db: Connection, batch: dict[str, Any], wanted: Subquery, texts: int) -> int:
    created = insert(batches).values(**batch, state=State.RUNNING).returning(batches.c.id)
    batch_id: int = db.execute(created).scalar_one()
    same_text = (work.c.extractor_id == batch["extractor_id"]) & (work.c.key == wanted.c.key)
    # Look-ups and no join, which Postgres would plan as if the work just added were not there.
    # The offset keeps it from looking up each text twice.
    its_work = select(work.c.id).where(same_text).scalar_subquery().label("id")
    found = select(its_work, wanted.c.incident_id).offset(0).subquery()
    cause = select(work.c.cause).where(work.c.id == found.c.id).scalar_subquery()
    members = select(found, literal(batch_id), cause).where(found.c.id.is_not(None))
    listed = insert(batch_work).from_select(
        ["work_id", "incident_id", "batch_id", "cause"], members
    )
    total = db.execute(listed.execution_options(preserve_rowcount=True)).rowcount
    for table in (work, batch_work) if total >= _MANY else ():
        backend(db).analyze(db, table)  # Or Postgres, believing it empty, reads it for each text.
    change_batch(db, batch_id, total=total, reused=max(0, texts - total))
    reopen(db, batch_id, batch_work.c.cause == UNAVAILABLE)
    finish_batch(db, batch_id, batch["extractor_id"])
    return batch_id

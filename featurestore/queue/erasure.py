"""Removing texts from the queue and from the record of calls."""

from collections import Counter
from collections.abc import Iterable

from sqlalchemy import Connection, bindparam, delete, select, update

from featurestore.dialect import among
from featurestore.queue.batches import change_batch
from featurestore.queue.tables import batch_work, batches, calls, work
from featurestore.tables import extractors


def forget(db: Connection, keys: Iterable[str]) -> None:
    """Remove every trace of these texts, and keep what was spent on them.

    Call it before deleting their answers. A worker saves nothing about a text whose work is
    gone, so from then on a call that is still in flight cannot bring one back.
    """
    keys = set(keys)
    theirs = work.c.extractor_id.in_(select(extractors.c.id)) & among(work.c.key, keys)
    ids = select(work.c.id).where(theirs)
    db.execute(ids.with_for_update())
    members = delete(batch_work).where(batch_work.c.work_id.in_(ids))
    for batch_id, count in Counter(db.scalars(members.returning(batch_work.c.batch_id))).items():
        # Its notes may quote a provider's error, which may quote the text.
        pause = f"Its reason was erased with a text. Resume it with `roadrisk retry {batch_id}`."
        change_batch(db, batch_id, total=batches.c.total - count, pause=pause, warning=None)
    db.execute(delete(work).where(theirs))

    replies = select(calls.c.id, calls.c.text_keys).where(calls.c.text_keys.is_not(None))
    rows = db.execute(replies.execution_options(yield_per=10_000))
    if held := [{"call": call} for call, listed in rows if not keys.isdisjoint(listed.split())]:
        blank = update(calls).values(text_keys=None, reply=None)
        db.execute(blank.where(calls.c.id == bindparam("call")), held)

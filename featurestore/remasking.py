"""Stored masked text, kept in step with a dataset's masker."""

import logging
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select, update

from featurestore.datasets import Dataset, dataset_named, masker_for
from featurestore.dialect import insert_new
from featurestore.keys import text_key
from featurestore.masking import Masker
from featurestore.store import Store
from featurestore.tables import datasets, reports, retired_keys

log = logging.getLogger(__name__)


class MaskedColumns(NamedTuple):
    masked_key: str | None
    audit_key: str | None
    withheld: bool
    masked: str | None
    audit: str | None


def masked_columns(masker: Masker, text: str | None) -> MaskedColumns:
    if not text:
        return MaskedColumns(None, None, False, None, None)
    result = masker.mask(text)
    masked, audit = result.text or None, result.audit or None
    return MaskedColumns(
        masked and text_key(masked), audit and text_key(audit), result.withheld, masked, audit
    )


def refresh_masking(store: Store, dataset: Dataset) -> int:
    """Apply a newer release's rules. Gives the number of texts that changed."""
    if masker_for(dataset.roles).version == dataset.masker_version:
        return 0
    with store.write() as db:
        store.backend.lock(db, f"dataset {dataset.name}")
        current = dataset_named(db, dataset.name) or dataset
        return remask(db, current, masker_for(current.roles))


def remask(db: Connection, dataset: Dataset, masker: Masker) -> int:
    if masker.version == dataset.masker_version:
        return 0
    stored = (
        select(*reports.c["id", "incident_id", "text", "masked_key", "audit_key", "withheld"])
        .where(reports.c.dataset_id == dataset.id)
        .order_by(reports.c.id)
        .limit(10_000)
    )
    last, changed = 0, 0
    while rows := db.execute(stored.where(reports.c.id > last)).all():
        updates, retired = [], []
        for last, incident_id, text, *old in rows:
            new = masked_columns(masker, text)
            if list(new[:3]) != old:
                changed += new.masked_key != old[0]
                updates.append({"report": last, **new._asdict()})
                owner = {"dataset_id": dataset.id, "incident_id": incident_id}
                retired += [owner | {"key": key} for key in old[:2] if key]
        if updates:
            db.execute(update(reports).where(reports.c.id == bindparam("report")), updates)
        if retired:
            db.execute(insert_new(db, retired_keys), retired)
    db.execute(
        update(datasets).where(datasets.c.id == dataset.id).values(masker_version=masker.version)
    )
    if changed:
        log.info(
            "Masking has changed the text of %s stored reports in %s. "
            "The next extraction reads those again, and no others.",
            f"{changed:,}",
            dataset.name,
        )
    return changed

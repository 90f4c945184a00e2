"""The views `failures` and `costs`. Neither shows a text or a reply."""

from sqlalchemy import ColumnElement, SelectBase, select, union_all

from featurestore.dialect import shown_time
from featurestore.dialect.backend import Query
from featurestore.queue.tables import PENDING, batches, calls, work
from featurestore.tables import datasets, extractor_names, extractors, reports

EXTRACTOR_NAME = (
    select(extractor_names.c.name)
    .where(extractor_names.c.extractor_id == extractors.c.id)
    .order_by(extractor_names.c.named_at)
    .limit(1)
    .correlate(extractors)
    .scalar_subquery()
    .label("extractor")
)
_VERSION = extractors.c.version.label("extractor_version")
# Not a join, which tempts SQLite to search the dataset's reports once for each failure.
_DATASET = (
    select(datasets.c.name)
    .where(datasets.c.id == reports.c.dataset_id)
    .scalar_subquery()
    .label("dataset")
)
_AUDITS = extractors.c.reads == "audit"


def _failures(key: ColumnElement[str], applies: ColumnElement[bool]) -> Query:
    return (
        select(
            _DATASET,
            reports.c.incident_id,
            shown_time(reports.c.known_at).label("known_at"),
            EXTRACTOR_NAME,
            _VERSION,
            work.c.cause,
            shown_time(work.c.failed_at).label("failed_at"),
        )
        .join_from(work, extractors, extractors.c.id == work.c.extractor_id)
        .join(reports, work.c.key == key)
        .where(applies, work.c.cause != PENDING, reports.c.ordinal.is_not(None))
    )


VIEWS: dict[str, SelectBase] = {
    # A row for each revision that an extractor could not answer. In two parts, because SQLite
    # builds an index for a join only on a plain column.
    "failures": union_all(
        _failures(reports.c.masked_key, ~_AUDITS | reports.c.audit_key.is_(None)),
        _failures(reports.c.audit_key, _AUDITS),
    ),
    # A row for each call, failed ones included.
    "costs": select(
        calls.c.batch_id.label("batch"),
        datasets.c.name.label("dataset"),
        EXTRACTOR_NAME,
        _VERSION,
        shown_time(calls.c.recorded_at).label("called_at"),
        calls.c.status,
        calls.c.texts,
        calls.c.input_tokens,
        calls.c.output_tokens,
        calls.c.cost,
        calls.c.latency,
    )
    .join_from(calls, batches, batches.c.id == calls.c.batch_id)
    .join(extractors, extractors.c.id == batches.c.extractor_id)
    .outerjoin(datasets, datasets.c.id == batches.c.dataset_id),
}

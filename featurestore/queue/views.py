"""The views `failures` and `costs`. Neither shows a text or a reply."""

from sqlalchemy import case, select

from featurestore.answers import key_of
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
_KEY = case(
    (extractors.c.reads == "audit", key_of(reports, "audit")), else_=key_of(reports, "masked")
)

VIEWS: dict[str, Query] = {
    # A row for each revision that an extractor could not answer.
    "failures": select(
        datasets.c.name.label("dataset"),
        reports.c.incident_id,
        shown_time(reports.c.known_at).label("known_at"),
        EXTRACTOR_NAME,
        _VERSION,
        work.c.cause,
        shown_time(work.c.failed_at).label("failed_at"),
    )
    .join_from(work, extractors, extractors.c.id == work.c.extractor_id)
    .join(reports, work.c.key == _KEY)
    .join(datasets, datasets.c.id == reports.c.dataset_id)
    .where(work.c.cause != PENDING, reports.c.ordinal.is_not(None)),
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

"""The JSON API. Each route's docstring is its entry in /docs."""

from datetime import UTC, datetime
from typing import Annotated, Any

import pandas as pd
from fastapi import APIRouter, HTTPException, Query
from fastapi.concurrency import run_in_threadpool

from featurestore import browsing
from featurestore.datasets import get_dataset
from featurestore.errors import NotFoundError, StoreUnavailableError
from featurestore.extractors import get_extractor
from featurestore.point_in_time import one_time
from featurestore.queue.figures import BatchStatus, list_batches
from roadrisk import batches, querying
from roadrisk.server import schemas
from roadrisk.server.bodies import JsonRoute
from roadrisk.server.columns import known_columns, required_columns
from roadrisk.server.schemas import Name, Problem
from roadrisk.server.service import Served

_PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "The request is refused, and changed nothing."},
    503: {"model": Problem, "description": "The store or the LLM cannot be used just now."},
}
_TIME = r"^(1[89]|2[01])[0-9]{2}-[0-9]{2}-[0-9]{2}[ -~]{0,30}$"

router = APIRouter(route_class=JsonRoute, responses=_PROBLEMS)


@router.post("/api/score")
async def score(request: schemas.ScoreRequest, service: Served) -> schemas.Scores:
    """Score one new report as `roadrisk predict` would, with reasons. It adds no incident."""
    # FastAPI would give a plain function's result a second trip to a thread, to validate it.
    return await run_in_threadpool(service.scorer.score, request)


@router.post("/api/batches", status_code=202)
def submit(submission: schemas.Submission, service: Served) -> schemas.Submitted:
    """Store reports and have an extractor read them. A repeat stores and asks nothing twice."""
    return service.submitter.submit(submission)


@router.get("/api/batches")
def latest_batches(service: Served) -> list[BatchStatus]:
    """The latest batches, and any older ones that the workers have yet to finish."""
    return list_batches(service.store)


@router.get("/api/batches/{batch}")
def follow(batch: int, service: Served) -> batches.BatchReport:
    """A batch's progress, cost and failures."""
    return batches.status(batch, db=service.store)


@router.post("/api/batches/{batch}/cancel")
def cancel(batch: int, service: Served) -> BatchStatus:
    """Stop a batch. Its answers stay."""
    return batches.cancel(batch, db=service.store)


@router.get("/api/features")
def features(
    service: Served,
    dataset: Name,
    incident: Annotated[Name, Query(description="The incident's id.")],
    extractor: Annotated[Name | None, Query(description="Adds its answer's fields.")] = None,
    as_of: Annotated[
        str | None,
        Query(pattern=_TIME, description="ISO 8601, in the dataset's zone unless it has one."),
    ] = None,
) -> schemas.Features:
    """An incident's features as they are known now, or were at a time. No outcome is among them."""
    zone = get_dataset(service.store, dataset).roles.timezone
    moment = one_time(as_of, zone) if as_of else datetime.now(UTC)
    asked = pd.DataFrame({"incident_id": [incident], "time": [moment]})
    joined = querying.join(dataset, asked, extractor=extractor, text=True, db=service.store)
    row = {
        name: None if value is None or value != value else value
        for name, value in zip(joined.columns[2:], joined.to_numpy(object)[0, 2:], strict=True)
    }
    if row["known_at"] is None:
        raise NotFoundError(
            f"{dataset} had no report of the incident {incident} at {moment:%Y-%m-%d %H:%M:%S} "
            "UTC. Check the id, or ask for a later time."
        )
    reader = get_extractor(service.store, extractor) if extractor else None
    return schemas.Features(
        dataset=dataset,
        incident_id=incident,
        as_of=moment,
        known_at=row.pop("known_at"),
        text=row.pop("text"),
        extractor_version=reader.definition.version if reader else None,
        answered_by=row.pop("answered_by", None),
        features=row,
    )


@router.get("/api/catalogue")
def catalogue(service: Served) -> schemas.Catalogue:
    """The datasets, extractors and models that a request may name."""
    held = browsing.contents(service.store)
    datasets = [
        schemas.DatasetColumns(
            name=each.name,
            text=each.roles.text or None,
            required=required_columns(each),
            columns=known_columns(each),
        )
        for each in held.datasets
    ]
    extractors = [
        schemas.ExtractorFields(
            name=each.name,
            kind=each.definition.kind,
            version=each.definition.version,
            fields=[field.name for field in each.definition.fields],
        )
        for each in held.extractors
    ]
    return schemas.Catalogue(datasets=datasets, extractors=extractors, models=held.models)


@router.get("/health")
def health(service: Served) -> dict[str, str]:
    """Whether the store answers. This alone needs no token."""
    try:
        browsing.ping(service.store)
    except StoreUnavailableError:  # Its message names the database, and anyone may ask this.
        raise HTTPException(503, "The store does not answer.") from None
    return {"status": "ok"}

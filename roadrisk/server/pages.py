"""The pages for people: batches, incidents, models and the API's reference."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from featurestore import browsing
from featurestore.datasets import Dataset, get_dataset
from featurestore.errors import NotFoundError
from featurestore.extractors import StoredExtractor, get_extractor
from featurestore.fields import Kind
from featurestore.models import get_model, read_report
from featurestore.queue.figures import list_batches
from roadrisk import batches
from roadrisk.main_job import RANK_BY
from roadrisk.server.rankings import Filters
from roadrisk.server.rendering import render, stylesheet
from roadrisk.server.schemas import Name
from roadrisk.server.service import Served

REFRESH = {"Refresh": "3"}
# A report is one file, with its style and charts inside.
_REPORT_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'; sandbox"
)

router = APIRouter(include_in_schema=False)


@router.get("/")
def batches_page(service: Served) -> Response:
    listed = list_batches(service.store)
    page = render("batches", batches=listed)
    if any(batch.state in ("running", "waiting") for batch in listed):
        page.headers.update(REFRESH)
    return page


@router.get("/batches/{batch}")
def batch_page(batch: int, service: Served) -> Response:
    status = batches.status(batch, db=service.store)
    page = render("batch", batch=status)
    if status.state in ("running", "waiting"):
        page.headers.update(REFRESH)
    return page


@router.post("/batches/{batch}/cancel")
def cancel_button(batch: int, service: Served) -> Response:
    batches.cancel(batch, db=service.store)
    return RedirectResponse(f"/batches/{batch}", 303)


@router.get("/incidents")
def incidents_page(filters: Annotated[Filters, Query()], service: Served) -> Response:
    store, held = service.store, browsing.contents(service.store)
    if not held.datasets:
        return render("error", title="No incidents yet", detail="`roadrisk load` adds some.")
    dataset = get_dataset(store, filters.dataset) if filters.dataset else held.datasets[0]
    extractor = (
        get_extractor(store, filters.extractor)
        if filters.extractor
        else browsing.likeliest_extractor(store, dataset, held.extractors)
    )
    filters = _settled(filters, dataset, extractor)
    shown = {"held": held, "dataset": dataset, "extractor": extractor, "filters": filters}
    if (ranking := service.rankings.get(dataset, extractor)) is None:
        waiting = render("incidents", **shown, ranking=None)
        waiting.headers.update(REFRESH)
        return waiting
    page = service.rankings.page(dataset, ranking, filters)
    reports = browsing.find_reports(store, dataset, page.report_ids)
    responses = browsing.responses(store, extractor, page.report_ids) if extractor else {}
    return render(
        "incidents", **shown, ranking=ranking, page=page, reports=reports, responses=responses
    )


@router.get("/incident")
def incident_page(dataset: Name, id: Name, service: Served) -> Response:
    stored = get_dataset(service.store, dataset)
    reports = browsing.revisions(service.store, stored, id.strip())
    report_ids = [report.id for report in reports]
    readings = [
        (extractor, browsing.responses(service.store, extractor, report_ids))
        for extractor in browsing.contents(service.store).extractors
    ]
    return render("incident", dataset=stored, reports=reports, readings=readings)


@router.get("/models")
def models_page(service: Served) -> Response:
    return render("models", models=browsing.contents(service.store).models)


@router.get("/models/{model}")
def report_page(model: Name, service: Served) -> Response:
    report = read_report(service.store, get_model(service.store, model))
    if report is None:
        raise NotFoundError(
            f"{model} has no report, since it might quote an incident that has been erased. "
            f"`roadrisk rebuild {model}` writes a new one."
        )
    return HTMLResponse(report, headers={"Content-Security-Policy": _REPORT_POLICY})


@router.get("/docs")
def docs_page(request: Request) -> Response:
    return render("docs", api=request.app.openapi())


@router.get("/style.css")
def style() -> Response:
    return Response(stylesheet(), media_type="text/css")


def _settled(filters: Filters, dataset: Dataset, extractor: StoredExtractor | None) -> Filters:
    """With the defaults filled in, and without what was meant for another dataset or extractor."""
    fields = extractor.definition.fields if extractor else ()
    scores = [field.name for field in fields if field.kind is Kind.SCORE]
    choices = [field.name for field in fields if field.kind is not Kind.QUOTES]
    settled = {
        "dataset": dataset.name,
        "extractor": extractor.name if extractor else None,
        "by": next((name for name in (filters.by, RANK_BY, *scores) if name in scores), None),
        "has": tuple(each for each in filters.has if each.partition("=")[0] in choices),
        "label": filters.label if filters.label in (dataset.roles.classes or ()) else None,
    }
    return filters.model_copy(update=settled)

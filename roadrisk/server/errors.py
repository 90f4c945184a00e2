"""Errors as responses: JSON for programs, and a page for a browser."""

from http import HTTPStatus

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from featurestore.errors import NotFoundError, RoadriskError, StoreUnavailableError
from roadrisk.scoring import NoReadingError
from roadrisk.server.rendering import render

HANDLED = (HTTPException, RequestValidationError, RoadriskError)

_MISTAKES_SHOWN = 3
_MESSAGE_CHARACTERS = 2000


def error_response(request: Request, error: Exception) -> Response:
    refusal = _as_http(error)
    status, detail = refusal.status_code, refusal.detail[:_MESSAGE_CHARACTERS]
    response: Response
    if request.headers.get("accept", "").startswith("text/html"):
        response = render("error", title=HTTPStatus(status).phrase, detail=detail)
    else:
        response = JSONResponse({"detail": detail})
    response.status_code = status
    response.headers.update(refusal.headers or {})
    return response


def _as_http(error: Exception) -> HTTPException:
    match error:
        case HTTPException():
            return error
        case RequestValidationError():
            mistakes = [
                f"{'.'.join(str(part)[:50] for part in each['loc'])}: "
                f"{each['msg'].removeprefix('Value error, ').rstrip('.')}."
                for each in error.errors()[:_MISTAKES_SHOWN]
            ]
            return HTTPException(422, " ".join(mistakes))
        case NotFoundError():
            return HTTPException(404, str(error))
        case StoreUnavailableError() | NoReadingError():
            return HTTPException(503, str(error), {"Retry-After": "5"})
        case _:
            return HTTPException(422, str(error))

"""Putting the routes, the guard and the metrics together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from anyio import to_thread
from fastapi import FastAPI
from fastapi.responses import PlainTextResponse
from prometheus_client import CollectorRegistry, generate_latest

from featurestore.store import Db, connect
from roadrisk.server import api, pages
from roadrisk.server.errors import HANDLED, error_response
from roadrisk.server.guard import Guard, check_token
from roadrisk.server.metrics import QueueMetrics, Timing
from roadrisk.server.service import Service

THREADS = 256
"""A request that waits for an LLM holds one, and must not keep the quick ones waiting."""


def create_app(db: Db = None, *, token: str | None = None, **limits: Any) -> FastAPI:
    """With no token, it answers only requests that are addressed to loopback."""
    if token is not None:
        check_token(token)
    service, registry = Service(connect(db), **limits), CollectorRegistry()
    registry.register(QueueMetrics(service.store))
    app = FastAPI(
        title="roadrisk",
        version=version("roadrisk"),
        docs_url=None,  # FastAPI's own pages load their scripts from another host.
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        lifespan=_lifespan,
    )
    app.state.service = service
    for kind in HANDLED:
        app.add_exception_handler(kind, error_response)
    app.include_router(api.router)
    app.include_router(pages.router)

    @app.get("/metrics", response_class=PlainTextResponse, responses=api.router.responses)
    def metrics() -> bytes:
        """Queue depth, failures, latency and cost, in Prometheus's text format."""
        return generate_latest(registry)

    if token:
        schema = app.openapi()
        schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        schema["security"], schema["paths"]["/health"]["get"]["security"] = [{"token": []}], []
    app.add_middleware(Guard, token=token)
    app.add_middleware(Timing, registry=registry)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    to_thread.current_default_thread_limiter().total_tokens = THREADS
    yield

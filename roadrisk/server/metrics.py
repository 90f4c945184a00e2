"""Prometheus metrics. The queue's come from the store, and so cover every worker and command."""

import time
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Histogram
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, SummaryMetricFamily
from prometheus_client.metrics_core import Metric
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from featurestore.queue.figures import extractor_figures
from featurestore.queue.workers import count_workers
from featurestore.store import Store

_SECONDS = (0.0025, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


class Timing:
    """Middleware. Requests are told apart by route, so a caller cannot make up new series."""

    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        self._seconds = Histogram(
            "roadrisk_http_request_seconds",
            "Time to answer a request.",
            ["route", "status"],
            buckets=_SECONDS,
            registry=registry,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, status = time.perf_counter(), 500

        async def send_noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, send_noting_status)
        finally:
            if scope["type"] == "http":
                route = scope["route"].name if "route" in scope else "none"
                self._seconds.labels(route, status).observe(time.perf_counter() - started)


class QueueMetrics:
    def __init__(self, store: Store) -> None:
        self._store = store

    def collect(self) -> Iterator[Metric]:
        def gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
            return GaugeMetricFamily(f"roadrisk_{name}", meaning, labels=["extractor", *labels])

        def counter(name: str, meaning: str, *labels: str) -> CounterMetricFamily:
            return CounterMetricFamily(f"roadrisk_{name}", meaning, labels=["extractor", *labels])

        depth = gauge("queue_depth", "Texts waiting for an answer.")
        answers = gauge("answers", "Stored answers.")
        failures = gauge("failures", "Texts that got no answer.", "cause")
        calls = counter("llm_calls", "Requests to the provider.", "outcome")
        tokens = counter("llm_tokens", "Tokens sent and received.", "direction")
        cost = counter("llm_cost_dollars", "Spending. A model without a price adds nothing.")
        latency = SummaryMetricFamily(
            "roadrisk_llm_latency_seconds",
            "Time of the calls that succeeded.",
            labels=["extractor"],
        )
        for figures in extractor_figures(self._store):
            name, usage = figures.extractor, figures.usage
            succeeded = usage.calls - usage.failed_calls
            depth.add_metric([name], figures.pending)
            answers.add_metric([name], figures.answers)
            for cause, count in figures.failures.items():
                failures.add_metric([name, cause], count)
            calls.add_metric([name, "ok"], succeeded)
            calls.add_metric([name, "failed"], usage.failed_calls)
            tokens.add_metric([name, "input"], usage.input_tokens)
            tokens.add_metric([name, "output"], usage.output_tokens)
            cost.add_metric([name], usage.spent)
            latency.add_metric([name], succeeded, usage.seconds)
        yield from (depth, answers, failures, calls, tokens, cost, latency)
        with self._store.read() as db:
            workers = count_workers(db)
        yield GaugeMetricFamily("roadrisk_workers", "Workers that are listening.", workers)

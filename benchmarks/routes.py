"""A real `roadrisk serve`, a client that times it, and a tour of every route."""

import http.client
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import orjson
import psutil

from benchmarks.processes import ROOT
from tests.support.servers import free_port, wait_until

REPEATS = 7
PAGES = (
    *("/health", "/metrics", "/api/catalogue", "/api/batches", "/api/batches/1"),
    "/api/features?dataset=d&extractor=builtin&incident=S0000500",
    *("/", "/batches/1", "/models", "/models/m", "/docs", "/incident?dataset=d&id=S0000500"),
    *("/incidents", "/incidents?page=10", "/incidents?words=rolled", "/incidents?words=unheard-of"),
    "/incidents?has=factors%3Dspeeding&label=severe&start=2024-01-01",
)


class Client:
    def __init__(self, port: int) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=300)

    def ask(self, path: str, body: object = None) -> tuple[float, bytes]:
        """Milliseconds, and the reply."""
        method, sent = ("GET", None) if body is None else ("POST", orjson.dumps(body))
        started = time.perf_counter()
        self.connection.request(method, path, sent, {"Content-Type": "application/json"})
        response = self.connection.getresponse()
        reply = response.read()
        if response.status >= 300:
            raise SystemExit(f"{path} gave {response.status}: {reply[:500]!r}")
        return (time.perf_counter() - started) * 1000, reply

    def close(self) -> None:
        self.connection.close()


@contextmanager
def server(db: str) -> Iterator[tuple[int, psutil.Process]]:
    port = free_port()
    command = [sys.executable, "-m", "roadrisk", "serve", "--port", str(port)]
    environment = {k: v for k, v in os.environ.items() if not k.startswith("ROADRISK_")}
    with (
        tempfile.NamedTemporaryFile("r") as log,
        subprocess.Popen(
            command, stderr=log, cwd=ROOT, env=environment | {"ROADRISK_DB": db}
        ) as process,
    ):
        try:
            wait_until(lambda: "Serving" in Path(log.name).read_text(), "the server")
            yield port, psutil.Process(process.pid)
        finally:
            process.terminate()


def time_routes(db: str, new_reports: list[dict]) -> None:
    """The store holds the dataset d, read by builtin, and the model m."""
    unsent = iter(new_reports)

    def show(name: str, *milliseconds: float) -> None:
        print(f"{name:70}{statistics.median(milliseconds):9.1f} ms", flush=True)

    with server(db) as (port, process), closing(Client(port)) as client:
        started = time.perf_counter()
        wait_until(lambda: b"<tbody>" in client.ask("/incidents")[1], "a ranking", 300)
        show("GET /incidents, until first ranked", (time.perf_counter() - started) * 1000)
        for path in PAGES:
            show(f"GET {path}", *(client.ask(path)[0] for _ in range(REPEATS)))
        scores = ({"models": ["m"], "report": each} for each in new_reports[:REPEATS])
        show("POST /api/score", *(client.ask("/api/score", body)[0] for body in scores))
        for size in (1, 100):
            shares = (list(itertools.islice(unsent, size)) for _ in range(REPEATS))
            bodies = ({"dataset": "d", "extractor": "builtin", "reports": s} for s in shares)
            times = (client.ask("/api/batches", body)[0] for body in bodies)
            show(f"POST /api/batches, {size} new", *times)
        show("POST /api/batches/1/cancel", client.ask("/api/batches/1/cancel", {})[0])
        print(f"The server holds {process.memory_info().rss / 2**20:.0f} MB.")

"""How fast `roadrisk serve` answers, timed by a client over real HTTP.

    python -m benchmarks.serving [--postgres] [--requests N] [--data DATA]
    python -m benchmarks.serving --routes 1000,1000000 [--postgres]

The first scores new reports with a student, and with an LLM that takes a second. The second times
every other route, with so many made-up incidents in the store.
"""

import argparse
import http.client
import itertools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import numpy as np
import orjson
import pandas as pd
import psutil

import roadrisk
from benchmarks.processes import ROOT
from featurestore.answers import Answer, find_answers, narratives, save_answers
from featurestore.datasets import get_dataset
from featurestore.extractors import get_extractor
from featurestore.intake import read_table
from roadrisk.sample import made_up_crashes
from tests.support.provider import Provider
from tests.support.servers import Postgres, free_port, wait_until

ROLES = {"classes": "minor,moderate,severe", "duration": "duration_minutes"}
TRAINING_ROWS = 2000
LLM_REQUESTS = 20
WARM_UP = 5
REPEATS = 7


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


def crashes_to_score(data: Path | None, rows: int) -> tuple[pd.DataFrame, dict[str, object]]:
    if data is None:
        return made_up_crashes(rows).astype({"occurred_at": str}), ROLES
    # CISS has no durations. Its narratives are three times as long, which is what counts here.
    real = read_table(data / "ciss/crashes.csv").sample(rows, random_state=0)
    real["duration_minutes"] = made_up_crashes(rows)["duration_minutes"].to_numpy()
    return real, {"roles_file": ROOT / "examples/ciss.yaml", "duration": "duration_minutes"}


def time_scores(port: int, models: list[str], reports: list[dict], clients: int) -> np.ndarray:
    """Each client sends its next report as soon as it has a reply."""

    def send(share: list[dict]) -> list[float]:
        with closing(Client(port)) as client:
            return [client.ask("/api/score", {"models": models, "report": r})[0] for r in share]

    with ThreadPoolExecutor(clients) as pool:
        return np.concatenate(list(pool.map(send, (reports[n::clients] for n in range(clients)))))


def scoring(db: str, requests: int, data: Path | None) -> None:
    both = ["severity", "duration"]
    runs = [
        ("student, severity", ["severity"], 1, requests),
        ("student, both targets", both, 1, requests),
        ("student, both targets", both, 2, requests),
        ("student, both targets", both, 8, requests),
        ("LLM, severity", ["llm"], 1, LLM_REQUESTS),
    ]
    total = TRAINING_ROWS + sum(WARM_UP + run[-1] for run in runs)
    crashes, roles = crashes_to_score(data, total)
    roadrisk.load(crashes[:TRAINING_ROWS], "d", db=db, **roles)
    roadrisk.extract("d", db=db, model="builtin")
    roadrisk.snapshot("d", "student", extractor="builtin", db=db)
    start = pd.to_datetime(crashes["occurred_at"][:TRAINING_ROWS], format="ISO8601").quantile(0.8)
    for target in both:
        roadrisk.train("student", target, target=target, test_from=str(start), db=db)
    # No report is sent twice, so no cache can answer.
    unseen = iter(orjson.loads(crashes[TRAINING_ROWS:].to_json(orient="records")))
    with Provider() as provider:
        os.environ["OPENAI_API_KEY"] = provider.key
        roadrisk.extract("d", db=db, model="openai/llm", api_base=provider.url, limit=500)
        roadrisk.snapshot("d", "llm", extractor="llm", db=db)
        roadrisk.train("llm", "llm", test_from=str(start), db=db)
        provider.latency = 1.0
        print(f"{'':24}{'clients':>8}{'p50 ms':>9}{'p99 ms':>9}{'a second':>10}{'CPU ms':>8}")
        with server(db) as (port, process):
            times = []
            for name, models, clients, count in runs:
                time_scores(port, models, list(itertools.islice(unseen, WARM_UP)), 1)
                reports = list(itertools.islice(unseen, count))
                cpu, started = sum(process.cpu_times()[:2]), time.perf_counter()
                times.append(time_scores(port, models, reports, clients))
                rate = count / (time.perf_counter() - started)
                cpu = (sum(process.cpu_times()[:2]) - cpu) * 1000 / count
                p50, p99 = np.percentile(times[-1], [50, 99])
                print(f"{name:24}{clients:8}{p50:9.1f}{p99:9.1f}{rate:10.1f}{cpu:8.1f}", flush=True)
    for (name, *_), student in zip(runs[:2], times, strict=False):
        ratio = np.median(times[-1]) / np.percentile(student, 99)
        print(f"The LLM's median is {ratio:.0f} times the p99 of: {name}.")


def fill(db: str, incidents: int) -> list[dict]:
    """Gives further reports. The student reads 1,000 texts, and the rest get copies of those."""
    crashes = made_up_crashes(incidents + 1000).astype({"occurred_at": str})
    roadrisk.load(crashes[:incidents], "d", db=db, **ROLES)
    roadrisk.extract("d", db=db, model="builtin", limit=1000)
    store = roadrisk.connect(db)
    extractor = get_extractor(store, "builtin")
    query = narratives(get_dataset(store, "d"), extractor)
    with store.read() as connection:
        keys = connection.scalars(query.with_only_columns(query.selected_columns.key)).all()
    copies = itertools.cycle(find_answers(store, extractor, keys).values())
    for start in range(0, len(keys), 50_000):
        with store.write() as connection:
            answers = (Answer(key, next(copies).values) for key in keys[start : start + 50_000])
            save_answers(connection, extractor.id, answers)
    return orjson.loads(crashes[incidents:].to_json(orient="records"))


def routes(db: str, incidents: int) -> None:
    later = iter(fill(db, incidents))
    incident = f"S{incidents // 2:07}"
    paths = [
        *("/health", "/metrics", "/api/catalogue", "/api/batches", "/api/batches/1"),
        f"/api/features?dataset=d&extractor=builtin&incident={incident}",
        *("/", "/models", "/docs", f"/incident?dataset=d&id={incident}", "/incidents"),
        "/incidents?has=factors%3Dspeeding&label=severe&start=2024-01-01",
        *("/incidents?page=10", "/incidents?words=rolled", "/incidents?words=unheard-of"),
    ]
    print(f"\n{incidents:,} incidents: the median of {REPEATS}, in ms")
    with server(db) as (port, process), closing(Client(port)) as client:
        started = time.perf_counter()
        wait_until(lambda: b"<tbody>" in client.ask("/incidents")[1], "a ranking", 300)
        print(f"{(time.perf_counter() - started) * 1000:9.1f}  the first ranking, once")
        for path in paths:
            print(f"{np.median([client.ask(path)[0] for _ in range(REPEATS)]):9.1f}  GET {path}")
        for size in (1, 100):
            submission = {"dataset": "d", "extractor": "builtin"}
            times = [
                client.ask("/api/batches", submission | {"reports": reports})[0]
                for reports in (list(itertools.islice(later, size)) for _ in range(REPEATS))
            ]
            print(f"{np.median(times):9.1f}  POST /api/batches, {size} new")
        print(f"{client.ask('/api/batches/1/cancel', {})[0]:9.1f}  POST /api/batches/1/cancel")
        print(f"{process.memory_info().rss / 1e6:9.0f}  MB held by the server", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=1000, help="for each row of the table")
    parser.add_argument("--data", type=Path, help="a folder with ciss/, to score real narratives")
    parser.add_argument("--routes", metavar="INCIDENTS,...")
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        postgres = options.postgres and stack.enter_context(Postgres(durable=True))
        for size in options.routes.split(",") if options.routes else [None]:
            db = postgres.new_database() if postgres else f"{folder}/{size}.db"
            if size:
                routes(db, int(size))
            else:
                scoring(db, options.requests, options.data)


if __name__ == "__main__":
    main()

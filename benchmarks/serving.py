"""How fast `roadrisk serve` scores new reports: with a student, and with an LLM that takes 1 s.

python -m benchmarks.serving [--postgres] [--requests N] [--data DATA]
"""

import argparse
import itertools
import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import orjson
import pandas as pd

import roadrisk
from benchmarks.processes import ROOT
from benchmarks.routes import Client, server
from featurestore.intake import read_table
from roadrisk.sample import made_up_crashes
from tests.support.provider import Provider
from tests.support.servers import Postgres

ROLES = {"classes": "minor,moderate,severe", "duration": "duration_minutes"}
TRAINING_ROWS = 2000
LLM_REQUESTS = 20
WARM_UP = 5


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=1000, help="for each row of the table")
    parser.add_argument("--data", type=Path, help="a folder with ciss/, to score real narratives")
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    with ExitStack() as stack:
        db = f"{stack.enter_context(tempfile.TemporaryDirectory())}/roadrisk.db"
        if options.postgres:
            db = stack.enter_context(Postgres(durable=True)).new_database()
        scoring(db, options.requests, options.data)


if __name__ == "__main__":
    main()

"""A worker's memory as a batch goes on, and that of `enqueue` as the dataset grows.

    python -m benchmarks.memory [--narratives N] [--enqueue N]

A worker is two processes, one forked from the other. Its proportional size counts the pages that
they share once, and the sum of their resident sizes counts them twice.
100,000 narratives take about ten minutes.
"""

import argparse
import time
from contextlib import suppress

import pandas as pd
import psutil

import roadrisk
from benchmarks.team import team
from roadrisk.cli.display import table
from roadrisk.sample import made_up_crashes
from tests.support.batches import Command, load_narratives, narrative
from tests.support.provider import Provider

MODEL = "openai/bench"


def megabytes(command: Command, size: str = "rss") -> float:
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(command.process.pid)
        return sum(getattr(p.memory_full_info(), size) for p in [parent, *parent.children()]) / 1e6
    return 0


def measure_worker(count: int) -> list[tuple[str, int, int]]:
    stories = made_up_crashes(count)["narrative"]
    texts = [f"{story} {narrative(number)}" for number, story in enumerate(stories)]
    pss, rss = [0.0] * 5, [0.0] * 5
    with team() as launch, Provider(latency=0.2, log=False) as provider:
        roadrisk.load(pd.DataFrame({"id": range(count), "text": texts}), "d", id="id", text="text")
        worker = launch("worker")
        batch = roadrisk.enqueue("d", model=MODEL, api_base=provider.url)
        while provider.counts["answered"] < batch.total:
            if worker.process.poll() is not None:
                raise SystemExit(worker.output)
            fifth = min(4, 5 * provider.counts["answered"] // batch.total)
            pss[fifth] = max(pss[fifth], megabytes(worker, "pss"))
            rss[fifth] = max(rss[fifth], megabytes(worker))
            time.sleep(0.5)
    return [(f"{batch.total * (n + 1) // 5:,}", round(pss[n]), round(rss[n])) for n in range(5)]


def measure_enqueue(count: int) -> tuple[str, str, str]:
    with team() as launch:
        load_narratives(count)
        began, peak = time.perf_counter(), 0.0
        enqueue = launch("enqueue", "d", "--model", MODEL)
        while enqueue.process.poll() is None:
            peak = max(peak, megabytes(enqueue))
            time.sleep(0.05)
        seconds = time.perf_counter() - began
        if enqueue.wait():
            raise SystemExit(enqueue.output)
        return f"{roadrisk.status(1).pending:,}", f"{peak:.0f}", f"{seconds:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--narratives", type=int, default=15_000, help="for the worker; 0 skips it")
    parser.add_argument("--enqueue", type=int, default=1_000_000, help="0 skips it")
    options = parser.parse_args()
    if options.narratives:
        rows = measure_worker(options.narratives)
        print(
            table(["narratives read", "peak MB (under 450)", "resident sizes added"], rows),
            end="\n\n",
        )
    if options.enqueue:
        sizes = [measure_enqueue(count) for count in (options.enqueue // 100, options.enqueue)]
        print(table(["narratives enqueued", "peak MB", "seconds"], sizes))


if __name__ == "__main__":
    main()

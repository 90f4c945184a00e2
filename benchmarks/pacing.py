"""How much of a rate limit workers use when they are not told it, and how often they are refused.

    python -m benchmarks.pacing [--rate N] [--seconds N] [--workers N ...]

The loopback provider keeps a token bucket of one second, and refuses with Retry-After: 1. The
time counted runs from the first request to the last answered one, so it includes finding the limit.
"""

import argparse

import roadrisk
from benchmarks.team import team
from roadrisk.cli.display import table
from tests.support.batches import load_narratives
from tests.support.provider import Provider
from tests.support.servers import wait_until


def measure(workers: int, rate: int, seconds: int, latency: float) -> tuple[float, float]:
    with team() as launch, Provider(latency=latency, rate=rate) as provider:
        load_narratives(rate * seconds)
        for _ in range(workers):
            launch("worker")
        wait_until(lambda: roadrisk.status().workers == workers, "the workers", seconds=300)
        status = roadrisk.enqueue("d", model="openai/bench", api_base=provider.url, wait=True)
    if status.undone:
        raise SystemExit(status.summary())
    answered = [request.at for request in provider.requests if request.status == 200]
    allowed = rate + rate * (answered[-1] - provider.requests[0].at)
    return len(answered) / allowed, 1 - len(answered) / len(provider.requests)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rate", type=int, default=40, help="the limit, in requests a second")
    parser.add_argument("--seconds", type=int, default=60, help="the batch's length at that rate")
    parser.add_argument("--latency", type=float, default=0.2, help="the provider's, in seconds")
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 4])
    options = parser.parse_args()
    rows = []
    for workers in options.workers:
        used, refused = measure(workers, options.rate, options.seconds, options.latency)
        rows.append((workers, f"{used:.1%}", f"{refused:.1%}"))
    print(f"{options.rate * options.seconds:,} narratives, {options.rate} requests a second\n")
    print(table(["workers", "limit used (at least 90%)", "refused (under 5%)"], rows))


if __name__ == "__main__":
    main()

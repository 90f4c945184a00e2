"""Narratives a second against a loopback provider, beside the tools a user might pick instead.

    python -m benchmarks.extraction [--narratives N] [--instructor PYTHON] [--curator PYTHON]

The peers run in environments of their own, made from requirements-instructor.txt and
requirements-curator.txt. All get the same prompt, schema and narratives. This measures clients:
the provider takes as long over ten narratives as over one, which no real model does.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from urllib.request import urlopen

from extractor.llm.prompt import Prompts
from extractor.recipes import load_recipe
from featurestore.masking import Masker
from roadrisk.cli.display import table
from roadrisk.sample import made_up_crashes
from tests.support.provider import KEY

ROOT = Path(__file__).parents[1]
OURS, PACKED, BARE = "roadrisk", "roadrisk, packed by 10", "bare acompletion loop"
ON_LITELLM, ON_OPENAI, CURATOR = "instructor on LiteLLM", "instructor on the OpenAI SDK", "Curator"
WARM_UP = 10
ENVIRONMENT = {
    "OPENAI_API_KEY": KEY,
    "PYTHONPATH": str(ROOT),
    "LITELLM_OFFLINE_MODE": "true",
    "LITELLM_LOCAL_MODEL_COST_MAP": "true",
    "HF_HUB_OFFLINE": "1",
    "TELEMETRY_ENABLED": "false",
    "CURATOR_DISABLE_RICH_DISPLAY": "1",
    "NO_PROXY": "127.0.0.1",
}


@dataclass(frozen=True)
class Result:
    rate: float
    cpu_ms: float
    input_tokens: float


def narratives(count: int) -> list[str]:
    """Made-up ones that differ after masking, since roadrisk would ask only once about twins."""
    masker = Masker()
    texts = {masker.mask(text).text: text for text in made_up_crashes(2 * count)["narrative"]}
    return [text for masked, text in texts.items() if masked][:count]


def input_tokens(url: str) -> int:
    with urlopen(url.removesuffix("/v1") + "/counts") as response:
        return json.load(response).get("input_tokens", 0)


def measure(name: str, python: str, job: dict) -> Result:
    before, count = input_tokens(job["url"]), len(job["texts"])
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "job.json").write_text(json.dumps(job), encoding="utf-8")
        done = subprocess.run(
            [Path(python).absolute(), "-m", "benchmarks.extraction_contenders", name, "job.json"],
            cwd=folder,
            env=os.environ | ENVIRONMENT | {"HOME": folder},
            capture_output=True,
            text=True,
        )
        if done.returncode:
            sys.exit(f"{name} failed:\n{done.stderr[-3000:]}")
        answers, wall, cpu = json.loads(Path(folder, "result.json").read_text())
    if answers != count:
        sys.exit(f"{name} answered {answers} of {count} narratives.")
    tokens = (input_tokens(job["url"]) - before) / (count + WARM_UP)
    return Result(count / wall, 1000 * cpu / count, tokens)


def ratios(results: dict[str, Result]) -> list[tuple[str, float, str]]:
    ours, packed = results[OURS], results[PACKED]
    rows = [
        (f"CPU, {OURS} / {BARE}", ours.cpu_ms / results[BARE].cpu_ms, "at most 1.25"),
        (
            "input tokens, packed / unpacked",
            packed.input_tokens / ours.input_tokens,
            "at most 0.33",
        ),
    ]
    if peer := results.get(ON_LITELLM):
        rows.append((f"rate, {OURS} / {ON_LITELLM}", ours.rate / peer.rate, "2, at least 1.5"))
    if peers := results.keys() & {ON_LITELLM, ON_OPENAI, CURATOR}:
        best = max(peers, key=lambda name: results[name].rate)
        rows.append((f"rate, packed / {best}", packed.rate / results[best].rate, "at least 4"))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--narratives", type=int, default=5000)
    parser.add_argument("--latency", default="0.2", help="the provider's, in seconds")
    parser.add_argument("--instructor", metavar="PYTHON")
    parser.add_argument("--curator", metavar="PYTHON")
    options = parser.parse_args()
    pythons = dict.fromkeys([OURS, PACKED, BARE], sys.executable)
    pythons |= dict.fromkeys([ON_LITELLM, ON_OPENAI], options.instructor)
    pythons[CURATOR] = options.curator
    texts = narratives(options.narratives + WARM_UP)
    prompt = Prompts(load_recipe("risk")).asking([""])
    serve = [sys.executable, "-m", "tests.support.provider", "--latency", options.latency]
    with subprocess.Popen(serve, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        job = {
            "url": server.stdout.readline().decode().strip(),
            "instructions": prompt.messages[0]["content"],
            "schema": prompt.schema,
            "warm_up": texts[:WARM_UP],
            "texts": texts[WARM_UP:],
        }
        results = {name: measure(name, python, job) for name, python in pythons.items() if python}
    rows = [
        (n, f"{r.rate:.0f}", f"{r.cpu_ms:.2f}", f"{r.input_tokens:.0f}") for n, r in results.items()
    ]
    print(f"{len(job['texts']):,} narratives, {options.latency} s a request\n")
    print(table(["", "narratives/s", "CPU ms each", "input tokens each"], rows), end="\n\n")
    print(
        table(["ratio", "measured", "target"], [(a, f"{b:.2f}", c) for a, b, c in ratios(results)])
    )


if __name__ == "__main__":
    main()

"""The time and peak memory of every command, Python call and route, on made-up crashes.

    python -m benchmarks.commands [--rows N] [--postgres] [--skip COMMAND,...]

A command is its imports and one call of the Python function of its name, so both are timed at
once. Calls that take or give a DataFrame are timed by themselves too. LLMs are a loopback mock.
"""

import argparse
import re
import shlex
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import orjson

from benchmarks.processes import Usage, measure
from benchmarks.routes import time_routes
from roadrisk.sample import made_up_crashes
from tests.support.provider import Provider
from tests.support.servers import Postgres, Redis

ANSWERS = (
    "SELECT incident_id AS crash_id, perceived_risk, injury_probability, vehicle_damage, "
    "traffic_impact, severe_percent, mechanism, factors, keywords FROM features_builtin"
)
COMMANDS = {
    "--help": "--help",
    "migrate": "migrate",
    "mask": "mask crashes.csv --text narrative --out masked.csv",
    "load": "load crashes.csv --dataset d --duration duration_minutes",
    "load, again": "load crashes.csv --dataset d",
    "extract, builtin": "extract d --model builtin",
    "extract, again": "extract d --model builtin",
    "extract, 500 by an LLM": "extract d --model openai/llm --api-base {provider} --limit 500",
    "extract --dry-run": "extract d --extractor llm --dry-run",
    "retry, with no failure": "retry 1",
    "status": "status",
    "sql, a grouped count": "sql 'SELECT mechanism, count(*) FROM features_builtin GROUP BY 1'",
    "sql, every row": f"sql '{ANSWERS}' --format csv",
    "import-answers": "import-answers d output.csv --as imported",
    "compare": "compare d builtin imported",
    "compare --against": "compare d builtin --against injury_probability=lanes",
    "distill": "distill builtin --as student",
    "triage": "triage d --student builtin --teacher llm --as triaged",
    "join": "join d asked.csv --extractor builtin --out joined.parquet",
    "snapshot": "snapshot d --name s --extractor builtin --out s.parquet",
    "train": "train s --name m --out report",
    "train, duration": "train s --name minutes --target duration",
    "ablate": "ablate s",
    "rebuild": "rebuild m",
    "predict, one text": "predict m --text 'The van struck a tree and rolled over.'",
    "predict, the dataset": "predict m d --out predictions.csv",
    "load, 1,000 more": "load later.csv --dataset d",
    "evaluate": "evaluate m d",
    "run, once loaded and read": "run crashes.csv --dataset d --model builtin --out out",
}
CALLS = {
    "load(DataFrame), again": "load(pd.read_parquet('crashes.parquet'), 'd')",
    "sql(), every row": f"sql('{ANSWERS}')",
    "join(DataFrame)": "join('d', pd.read_csv('asked.csv'), extractor='builtin')",
    "snapshot_rows()": "snapshot_rows('s')",
}


class Tour:
    """Runs steps one after another on one store, and prints a line for each."""

    def __init__(self, folder: Path, skipped: list[str], **environment: str) -> None:
        self._folder, self._skipped, self._environment = folder, skipped, environment
        print(f"{'':28}{'seconds':>9}{'less imports':>14}{'peak MB':>9}")

    def python(self, name: str, *arguments: str) -> Usage:
        command = sys.executable, "-X", "importtime", *arguments
        used = measure(*command, cwd=self._folder, **self._environment)
        imports = sum(map(int, re.findall(r"import time: +(\d+)", used.errors))) / 1e6
        print(
            f"{name:28}{used.seconds:9.2f}{used.seconds - imports:14.2f}{used.megabytes:9.0f}",
            flush=True,
        )
        return used

    def command(self, name: str, line: str) -> str:
        """What it prints is also left in output.csv, for the next command."""
        arguments = shlex.split(line)
        if arguments[0] in self._skipped:
            return ""
        output = self.python(name, "-m", "roadrisk", *arguments).output
        (self._folder / "output.csv").write_text(output)
        return output


def make_files(folder: Path, rows: int) -> list[dict]:
    """Returns 1,000 further reports, which are in no file."""
    crashes = made_up_crashes(rows + 2000).astype({"occurred_at": str})
    crashes[:rows].to_csv(folder / "crashes.csv", index=False)
    crashes[:rows].to_parquet(folder / "crashes.parquet")
    crashes[rows:-1000].to_csv(folder / "later.csv", index=False)
    asked = crashes["crash_id"][:rows].to_frame("incident_id").assign(time="2030-01-01")
    asked.sample(frac=1, random_state=0).to_csv(folder / "asked.csv", index=False)
    return orjson.loads(crashes[-1000:].to_json(orient="records"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1000)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--skip", default="", metavar="COMMAND,...")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        provider = stack.enter_context(Provider())
        db, team = str(folder / "roadrisk.db"), {}
        if options.postgres:
            db = stack.enter_context(Postgres(durable=True)).new_database()
            team = {"ROADRISK_BROKER": stack.enter_context(Redis()).url}
        new_reports = make_files(folder, options.rows)
        tour = Tour(
            folder, options.skip.split(","), ROADRISK_DB=db, OPENAI_API_KEY=provider.key, **team
        )
        tour.python("a bare Python start", "-c", "pass")
        for name, line in COMMANDS.items():
            tour.command(name, line.format(provider=provider.url))
        if team and (batch := tour.command("enqueue", "enqueue d --extractor llm")):
            tour.command("cancel", f"cancel {batch}")
        for name, call in CALLS.items():
            tour.python(name, "-c", f"import pandas as pd, roadrisk; roadrisk.{call}")
        time_routes(db, new_reports)
        tour.command("erase", "erase d --id S0000001")


if __name__ == "__main__":
    main()

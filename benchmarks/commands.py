"""Every command's time and peak memory, on made-up crashes, in a fresh store.

    python -m benchmarks.commands [--rows N] [--postgres] [--skip COMMAND,...]

Each command is a thin layer over the Python function of its name, so this times both. The
commands that need a provider or a server have benchmarks of their own.
"""

import argparse
import shlex
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pandas as pd

from benchmarks.processes import measure
from tests.support.servers import Postgres

STEPS = {
    "--help": "--help",
    "migrate": "migrate",
    "mask": "mask crashes.csv --text narrative --out masked.csv",
    "load": "load crashes.csv --dataset d --duration duration_minutes",
    "load, again": "load crashes.csv --dataset d",
    "extract (builtin)": "extract d --model builtin",
    "extract, again": "extract d --model builtin",
    "status": "status",
    "sql, a grouped count": "sql 'SELECT mechanism, count(*) FROM features_builtin GROUP BY 1'",
    "sql, every row as JSON": "sql 'SELECT * FROM features_builtin' --format json",
    "join": "join d asked.csv --extractor builtin --out joined.parquet",
    "snapshot": "snapshot d --name s --extractor builtin --out s.parquet",
    "train": "train s --name m --out report",
    "train, duration": "train s --name minutes --target duration",
    "predict, one text": "predict m --text 'The van struck a tree and rolled over.'",
    "predict, the dataset": "predict m d --out predictions.csv",
    "load, 1,000 more": "load later.csv --dataset d",
    "evaluate": "evaluate m d",
    "distill": "distill builtin --as student",
    "erase": "erase d --id S0000001",
}


def make_files(folder: Path, rows: int) -> None:
    measure(sys.executable, "-m", "roadrisk.sample", folder / "all.csv", rows + 1000)
    crashes = pd.read_csv(folder / "all.csv", dtype=str)
    crashes[:rows].to_csv(folder / "crashes.csv", index=False)
    crashes[rows:].to_csv(folder / "later.csv", index=False)
    asked = pd.DataFrame({"incident_id": crashes["crash_id"][:rows], "time": "2030-01-01"})
    asked.to_csv(folder / "asked.csv", index=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1000)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--skip", default="", metavar="COMMAND,...")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        db = "roadrisk.db"
        if options.postgres:
            db = stack.enter_context(Postgres(durable=True)).new_database()
        make_files(folder, options.rows)
        bare = measure(sys.executable, "-c", "pass")
        print(f"{'a bare Python start':32}{bare.seconds:8.2f} s{bare.megabytes:8.0f} MB")
        for name, line in STEPS.items():
            arguments = shlex.split(line)
            if arguments[0] not in options.skip.split(","):
                used = measure(
                    sys.executable, "-m", "roadrisk", *arguments, cwd=folder, ROADRISK_DB=db
                )
                print(f"{name:32}{used.seconds:8.2f} s{used.megabytes:8.0f} MB", flush=True)


if __name__ == "__main__":
    main()

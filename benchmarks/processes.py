"""Running a contender in a process of its own, for its time and peak memory."""

import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]

# An installed package has its bytecode, so a contender may keep what it compiles.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@dataclass(frozen=True)
class Usage:
    seconds: float
    megabytes: float
    output: str
    errors: str


def measure(*command: object, cwd: str | Path = ROOT, **environment: str) -> Usage:
    """Needs GNU time: a child's own record of its peak starts from its parent's size."""
    with tempfile.NamedTemporaryFile("r") as peak:
        started = time.perf_counter()
        done = subprocess.run(
            ["/usr/bin/time", "-f", "%M", "-o", peak.name, *map(str, command)],
            capture_output=True,
            text=True,
            cwd=cwd,
            env=os.environ | {"PYTHONPATH": str(ROOT)} | environment,
        )
        seconds = time.perf_counter() - started
        if done.returncode:
            raise SystemExit(f"{command} failed:\n{done.stdout[-1000:]}{done.stderr[-2000:]}")
        return Usage(seconds, int(peak.read()) / 1024, done.stdout, done.stderr)

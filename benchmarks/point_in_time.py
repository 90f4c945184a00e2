"""A point-in-time read from Postgres into pandas, beside Feast on the same server.

    python -m benchmarks.point_in_time --feast PYTHON [--incidents N]

PYTHON has requirements-feast.txt installed. Every incident has 3 revisions and 12 features. Both
get the same (id, time) rows as a DataFrame, and must return the same values.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import psycopg

import roadrisk
from benchmarks.point_in_time_readers import FEATURES
from benchmarks.processes import measure
from roadrisk.cli.display import table
from tests.support.servers import Postgres

REVISIONS = 3


def make(incidents: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    random = np.random.default_rng(0)
    ids = "C" + pd.Series(np.arange(incidents)).astype(str)
    start = pd.Timestamp("2024-01-01", tz="UTC")
    first = start + pd.to_timedelta(random.integers(0, 3e7, incidents), "s")
    reports = pd.concat(
        pd.DataFrame(
            random.normal(50, 20, (incidents, len(FEATURES))).round(2), columns=FEATURES
        ).assign(id=ids, sent=first + pd.Timedelta(hours=revision))
        for revision in range(REVISIONS)
    )
    later = pd.to_timedelta(random.integers(0, 3600 * REVISIONS, incidents), "s")
    asked = pd.DataFrame({"id": ids, "event_timestamp": first + later})
    return reports, asked.sample(frac=1, random_state=0, ignore_index=True)


def store_for_feast(url: str, reports: pd.DataFrame) -> None:
    columns = ", ".join(f"{name} float8" for name in FEATURES)
    with psycopg.connect(url, autocommit=True) as db:
        db.execute(f"CREATE TABLE feast_reports ({columns}, id text, sent timestamptz)")
        with db.cursor().copy("COPY feast_reports FROM STDIN (FORMAT csv)") as copy:
            for start in range(0, len(reports), 100_000):
                copy.write(reports[start : start + 100_000].to_csv(header=False, index=False))
        db.execute("CREATE INDEX ON feast_reports (id, sent)")
        db.execute("VACUUM ANALYZE")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--feast", required=True, metavar="PYTHON")
    parser.add_argument("--incidents", type=int, default=1_000_000)
    options = parser.parse_args()
    reports, asked = make(options.incidents)
    with tempfile.TemporaryDirectory() as folder, Postgres() as postgres:
        url = postgres.new_database()
        roadrisk.load(reports, "crashes", db=url, id="id", reported="sent", time="")
        store_for_feast(url, reports)
        asked.to_parquet(rows := Path(folder, "asked.parquet"))
        used = {
            name: measure(python, "-m", "benchmarks.point_in_time_readers", name, url, rows)
            for name, python in (("feast", options.feast), ("roadrisk", sys.executable))
        }
    told = {name: json.loads(each.output.splitlines()[-1]) for name, each in used.items()}
    if told["feast"]["checksum"] != told["roadrisk"]["checksum"]:
        raise SystemExit(f"The two disagree: {told}")
    seconds = {name: each["seconds"] for name, each in told.items()}
    rows_out = [
        (
            name,
            f"{seconds[name]:.2f}",
            f"{seconds['feast'] / seconds[name]:.1f}",
            f"{each.megabytes:.0f}",
        )
        for name, each in used.items()
    ]
    print(table(("reader", "seconds", "speed over Feast", "peak MB"), rows_out))


if __name__ == "__main__":
    main()

"""The CPU time of reading made-up crashes in each format, before masking and storing.

python -m benchmarks.reading [--rows N]
"""

import argparse
import tempfile
import time
from pathlib import Path

from featurestore.intake import Readable, open_intake
from featurestore.roles import Roles
from roadrisk.sample import made_up_crashes

ROLES = Roles(id=("crash_id",), text="narrative", classes=("minor", "moderate", "severe"))
REPEATS = 300


def seconds_a_million(table: Readable) -> float:
    start = time.process_time()
    rows = sum(len(chunk.reports) for chunk in open_intake(table, ROLES).chunks())
    return (time.process_time() - start) * 1e6 / rows


def milliseconds_to_score(dataset: Readable, report: Readable) -> float:
    loaded = open_intake(dataset, ROLES)
    list(loaded.chunks())
    start = time.process_time()
    for _ in range(REPEATS):
        list(open_intake(report, Roles(), loaded.roles, loaded.fields, scoring=True).chunks())
    return (time.process_time() - start) * 1000 / REPEATS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=500_000)
    crashes = made_up_crashes(parser.parse_args().rows)
    writers = {
        "CSV": lambda path: crashes.to_csv(path, index=False),
        "CSV with decimal commas": lambda path: crashes.to_csv(
            path, index=False, sep=";", decimal=",", date_format="%d.%m.%Y %H:%M"
        ),
        "Parquet": crashes.to_parquet,
        "JSON Lines": lambda path: crashes.to_json(
            path, orient="records", lines=True, date_format="iso"
        ),
    }
    print(f"{'DataFrame':26}{seconds_a_million(crashes):6.1f} s a million rows")
    with tempfile.TemporaryDirectory() as folder:
        for name, write in writers.items():
            write(path := Path(folder, "crashes"))
            print(f"{name:26}{seconds_a_million(path):6.1f} s a million rows")
    reports = {"One-row DataFrame": crashes.head(1), "One record": crashes.iloc[0].to_dict()}
    for name, report in reports.items():
        print(f"{name:26}{milliseconds_to_score(crashes.head(1000), report):6.1f} ms to score")


if __name__ == "__main__":
    main()

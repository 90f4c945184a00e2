"""Loading made-up crashes, beside pandas `read_csv` with `to_sql`, on both stores.

    python -m benchmarks.loading [--rows N]

Each time is a whole process's, into an empty database with durable commits. pandas does no
masking, so roadrisk is timed twice: as it is, and with a masker that returns its input.
"""

import argparse
import sys
import tempfile
import uuid
from pathlib import Path

from benchmarks.processes import measure
from roadrisk.cli.display import table
from tests.support.servers import Postgres

PANDAS = """
import sys, pandas, sqlalchemy
url = sys.argv[2].replace("postgresql:", "postgresql+psycopg:")
pandas.read_csv(sys.argv[1]).to_sql("crashes", sqlalchemy.create_engine(url), index=False)
"""
OURS = """
import sys, roadrisk
roadrisk.load(sys.argv[1], "crashes", db=sys.argv[2], id="crash_id", text="narrative",
              time="occurred_at", label="severity", duration="duration_minutes")
"""
NO_MASKING = """
from featurestore.masking import Masked, Masker
Masker.mask = lambda self, text: Masked(text, None, False)
"""
CONTENDERS = {"pandas": PANDAS, "roadrisk, masking apart": NO_MASKING + OURS, "roadrisk": OURS}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    largest = parser.parse_args().rows
    results = []
    with tempfile.TemporaryDirectory() as folder, Postgres(durable=True) as postgres:
        stores = {
            "Postgres": postgres.new_database,
            "SQLite": lambda: f"sqlite:///{folder}/{uuid.uuid4().hex}.db",
        }
        for rows in (largest // 10, largest):
            measure(
                sys.executable, "-m", "roadrisk.sample", file := Path(folder, f"{rows}.csv"), rows
            )
            for store, new in stores.items():
                used = {
                    name: measure(sys.executable, "-c", code, file, new())
                    for name, code in CONTENDERS.items()
                }
                results += [
                    (
                        *(f"{rows:,}", store, name, f"{each.seconds:.1f}"),
                        *(f"{each.seconds / used['pandas'].seconds:.2f}", f"{each.megabytes:.0f}"),
                    )
                    for name, each in used.items()
                ]
    print(table(("rows", "store", "loader", "seconds", "over pandas", "peak MB"), results))


if __name__ == "__main__":
    main()

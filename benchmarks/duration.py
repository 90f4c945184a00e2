"""The default duration model's speed beside the published random forest's, on made-up crashes.

python -m benchmarks.duration [--rows N]
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from featurestore.fields import Layout
from featurestore.snapshots import read_snapshot
from featurestore.store import connect
from modeling.model import Model, fit_predictor
from modeling.settings import Settings
from modeling.storage import dumps
from roadrisk.loading import load
from roadrisk.sample import made_up_crashes
from roadrisk.snapshots import snapshot

SCORED, SINGLY = 2000, 30
MODELS = {
    "default": Settings(target="duration"),
    "published forest": Settings(target="duration", learner="random_forest"),
}


def made_up_rows(count: int) -> tuple[pd.DataFrame, Layout]:
    with TemporaryDirectory() as folder:
        store = connect(Path(folder) / "roadrisk.db")
        roles = {
            "id": "crash_id",
            "duration": "duration_minutes",
            "label": "",
            "ignore": "severity",
        }
        load(made_up_crashes(count), "sample", db=store, **roles)
        taken = snapshot("sample", db=store)
        return read_snapshot(store, taken), taken.layout


def measure(
    settings: Settings, train: pd.DataFrame, test: pd.DataFrame, layout: Layout
) -> dict[str, float]:
    """Predictions include their reasons."""
    start = time.perf_counter()
    model = Model(settings, layout, (), fit_predictor(train, layout, settings))
    fitted = time.perf_counter()
    model.predict(test)
    scored = time.perf_counter()
    ends = [scored]
    for row in range(SINGLY):
        model.predict(test.iloc[[row]])
        ends.append(time.perf_counter())
    return {
        "fit, s": fitted - start,
        "rows a second": len(test) / (scored - fitted),
        "one row, ms": 1e3 * float(np.median(np.diff(ends))),
        "stored, MB": len(dumps(model)) / 1e6,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000)
    most = parser.parse_args().rows
    rows, layout = made_up_rows(10 * most + SCORED)
    test = rows.tail(SCORED)
    runs = [("default", most), ("published forest", most), ("default", 10 * most)]
    figures = {
        f"{name}, {size:,} rows": measure(MODELS[name], rows.head(size), test, layout)
        for name, size in runs
    }
    print(pd.DataFrame(figures).T.round(2).to_string())


if __name__ == "__main__":
    main()

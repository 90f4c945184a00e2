"""The default severity model beside AutoGluon, on the same CISS inputs and the same five folds.

    python -m benchmarks.autogluon DATA --python PEER/bin/python [--rows N]

PEER is a virtual environment that holds benchmarks/requirements-autogluon.txt. Neither side's time
includes its imports.
"""

import argparse
import json
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.real_rows import answered_ciss
from benchmarks.severity import DEFAULT, as_predictions, print_table
from featurestore.fields import Kind
from modeling.encoding import FieldEncoder
from modeling.experiment import Experiment, prepare
from modeling.settings import Settings
from modeling.training import train


def peer_table(experiment: Experiment) -> pd.DataFrame:
    """Every input in a form that AutoGluon reads well, with each row's label and fold."""
    rows, fields = experiment.rows, experiment.layout.structured + experiment.layout.answers
    plain = [field.name for field in fields if field.kind not in (Kind.CHOICES, Kind.QUOTES)]
    lists = FieldEncoder([field for field in fields if field.kind is Kind.CHOICES])
    table = rows[[*plain, "text", "label"]].join(
        lists.set_output(transform="pandas").fit_transform(rows)
    )
    folds = np.empty(len(rows), dtype=int)
    for number, fold in enumerate(experiment.split.folds):
        folds[fold.test] = number
    return table.assign(fold=folds)


def run_peer(experiment: Experiment, python: Path) -> tuple[pd.DataFrame, dict[str, float]]:
    with TemporaryDirectory() as name:
        folder, classes = Path(name), list(experiment.layout.classes)
        peer_table(experiment).to_parquet(folder / "rows.parquet", index=False)
        subprocess.run([python, "-m", "benchmarks.autogluon_peer", folder], check=True)
        chances = pd.read_parquet(folder / "chances.parquet")[classes].to_numpy(dtype=float)
        seconds = json.loads((folder / "seconds.json").read_text())
    return as_predictions(experiment, experiment.rows, chances, np.ones(len(classes))), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with ciss/")
    parser.add_argument("--python", type=Path, required=True, help="a Python with AutoGluon")
    parser.add_argument("--rows", type=int, help="use only this many crashes")
    options = parser.parse_args()
    rows, layout = answered_ciss(options.data, options.rows)
    settings = Settings(folds=5)

    wall, cpu = time.perf_counter(), time.process_time()
    model, evaluation = train(rows, layout, settings)
    ours = {"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}
    experiment = prepare(rows, layout, settings)
    predictions, theirs = run_peer(experiment, options.python)

    runs = {DEFAULT: [evaluation.predictions], "AutoGluon": [predictions]}
    print_table(runs, experiment, ("severe_ap", "log_loss"))
    print("AutoGluon fits five folds. `train` also refits on all rows and works out intervals.")
    for clock, seconds in ours.items():
        ratio = theirs[clock] / seconds
        print(f"{clock}: train {seconds:.1f} s, AutoGluon {theirs[clock]:.1f} s, {ratio:.1f}x")
    singles = [rows.iloc[[row]] for row in range(min(len(rows), 300))]
    cpu = time.process_time()
    for single in singles:
        model.predict(single)
    print(f"One incident with reasons: {(time.process_time() - cpu) / len(singles) * 1e3:.1f} ms")


if __name__ == "__main__":
    main()

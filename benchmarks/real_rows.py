"""Training rows from the real data, by way of a throw-away store."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from featurestore.fields import Layout
from featurestore.snapshots import read_snapshot
from featurestore.store import connect
from roadrisk.importing import import_answers
from roadrisk.loading import load
from roadrisk.snapshots import snapshot

EXAMPLES = Path(__file__).parent.parent / "examples"


def answered_ciss(data: Path, most: int | None = None) -> tuple[pd.DataFrame, Layout]:
    """The graded crashes that have a model-labelled answer."""
    rows, layout = _rows(data / "ciss/crashes.csv", "ciss", data / "ciss/answers.jsonl")
    return rows[rows["answered"] & rows["label"].notna()].iloc[:most], layout


def stats19(data: Path) -> tuple[pd.DataFrame, Layout]:
    return _rows(data / "stats19/Accidents_2015.zip", "stats19")


def _rows(source: Path, name: str, answers: Path | None = None) -> tuple[pd.DataFrame, Layout]:
    with TemporaryDirectory() as folder:
        store = connect(Path(folder) / "roadrisk.db")
        load(source, name, roles_file=EXAMPLES / f"{name}.yaml", db=store)
        if answers:
            import_answers(name, answers, "imported", db=store)
        taken = snapshot(name, name, extractor="imported" if answers else None, db=store)
        return read_snapshot(store, taken), taken.layout

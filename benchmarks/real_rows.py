"""Training rows from the real data, by way of a throw-away store."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import roadrisk
from featurestore.fields import Layout
from featurestore.snapshots import read_snapshot

EXAMPLES = Path(__file__).parent.parent / "examples"


def answered_ciss(data: Path, most: int | None = None) -> tuple[pd.DataFrame, Layout]:
    """The graded crashes that have a model-labelled answer."""
    with TemporaryDirectory() as folder:
        db = roadrisk.connect(Path(folder) / "roadrisk.db")
        roadrisk.load(data / "ciss/crashes.csv", "ciss", roles_file=EXAMPLES / "ciss.yaml", db=db)
        roadrisk.import_answers("ciss", data / "ciss/answers.jsonl", "imported", db=db)
        taken = roadrisk.snapshot("ciss", extractor="imported", db=db)
        rows = read_snapshot(db, taken)
    return rows[rows["answered"] & rows["label"].notna()].iloc[:most], taken.layout

"""Checking a stored model against outcomes that it did not learn from."""

from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from featurestore.datasets import Dataset, get_dataset
from featurestore.errors import RoadriskError
from featurestore.frames import to_frame
from featurestore.point_in_time import one_time
from featurestore.snapshots import read_parts
from featurestore.store import Db, connect
from featurestore.training_rows import Timing
from featurestore.wording import counted
from modeling import training
from modeling.arrays import Mask
from modeling.targets import goal_of
from roadrisk.reporting import report_path
from roadrisk.scoring import Scorer, in_order
from roadrisk.training import Scored, report_on


def evaluate(
    model: str,
    dataset: str,
    *,
    start: str | datetime | None = None,
    out: str | Path | None = None,
    db: Db = None,
    **limits: Any,
) -> Scored:
    """Score a stored model on the incidents with outcomes that it did not learn from.

    `start` keeps only those that happened from then on.
    """
    scorer, path = Scorer(connect(db), model), report_path(out)
    target = get_dataset(scorer.store, dataset)
    outcome = goal_of(scorer.model.settings).column
    if outcome == "label" and target.roles.classes != scorer.model.labels:
        raise RoadriskError(
            f"{model} predicts {', '.join(scorer.model.labels)}, but {dataset} is labelled "
            f"{', '.join(target.roles.classes or ('with nothing',))}. Load it with those --classes."
        )
    since = None if start is None else one_time(start, target.roles.timezone)
    learned = _learned(scorer, target, outcome)

    def is_new(rows: pd.DataFrame) -> Mask:
        new = rows[outcome].notna() & (learned.get_indexer(_identities(rows, scorer, target)) < 0)
        return np.asarray(new if since is None else new & (rows["occurred_at"] >= since))

    timing = Timing(scorer.snapshot.lineage.horizon)
    rows = in_order(scorer.stored_rows(dataset, timing, is_new, **limits))
    if rows.empty:
        raise RoadriskError(
            f"{dataset} has no incident with a {outcome} that {model} did not learn from"
            f"{f' since {since:%Y-%m-%d}' if since else ''}. Load newer outcomes first."
        )
    evaluation = training.evaluate(scorer.model, rows)
    scored_on = f"{counted(len(rows), 'incident')} of {dataset} that it did not learn from"
    return report_on(scorer.stored, scorer.snapshot, rows, evaluation, path, evaluated=scored_on)[0]


def _learned(scorer: Scorer, target: Dataset, outcome: str) -> pd.Index:
    columns = ["incident_id", "occurred_at", "text", outcome]
    with scorer.store.read() as db:
        parts = (to_frame(part) for _, part in read_parts(db, scorer.snapshot.id, columns))
        found = [_identities(part.dropna(subset=outcome), scorer, target) for part in parts]
    return found[0].append(found[1:]).unique()


def _identities(rows: pd.DataFrame, scorer: Scorer, target: Dataset) -> pd.Index:
    """Another dataset may use the same ids for other crashes, or other ids for the same ones."""
    if target.id == scorer.dataset.id:
        return pd.Index(rows["incident_id"].to_numpy(), dtype=object)
    by_id, by_text = (
        pd.util.hash_pandas_object(rows[[name, "occurred_at"]], index=False)
        for name in ("incident_id", "text")
    )
    described = rows[["text", "occurred_at"]].notna().any(axis=1) & bool(target.roles.text)
    return pd.Index(by_text.where(described, by_id))

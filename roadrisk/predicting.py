"""Using a stored model: on new reports, and against new outcomes."""

import logging
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd

from featurestore.datasets import find_dataset, get_dataset
from featurestore.errors import RoadriskError
from featurestore.export import check_destination, write_table
from featurestore.intake import Readable
from featurestore.point_in_time import one_time
from featurestore.queue.batches import Limits
from featurestore.roles import Roles
from featurestore.snapshots import read_snapshot
from featurestore.store import Db, connect
from featurestore.training_rows import LATEST, Timing
from featurestore.wording import counted
from modeling import training
from roadrisk.reporting import report_path
from roadrisk.scoring import Scorer
from roadrisk.training import Scored, report_on

log = logging.getLogger(__name__)


def predict(
    model: str,
    source: Readable | None = None,
    *,
    text: str | None = None,
    roles_file: str | Path | None = None,
    out: str | Path | None = None,
    db: Db = None,
    **options: Any,
) -> pd.DataFrame:
    """Score a dataset's latest reports, a file, a DataFrame, one record, or one narrative.

    A file adds no incidents. It is read as the model's dataset was, unless `options` of `load`
    say otherwise. The other `options` are `max_cost`, `price`, `rpm`, `tpm` and `timeout`.
    """
    limits = {name: options.pop(name) for name in options.keys() - Roles.model_fields}
    Limits.parse(**limits)
    roles = Roles.given(options, roles_file)
    if (source is None) == (text is None):
        raise RoadriskError("Name one dataset or file to score, or give one narrative as --text.")
    if out:
        check_destination(out)
    scorer = Scorer(connect(db), model)
    if text is not None:
        source = scorer.record_of(text)
    if isinstance(source, str) and _is_dataset(scorer, source):
        rows = _answered_rows(scorer, source, Timing(LATEST), lambda rows: rows, limits)
    else:
        assert source is not None
        intake = scorer.open(source, roles)
        rows = scorer.new_rows(intake, **limits)
        for fault in intake.rejected.first:
            log.info("%s %s %s; it counts as unknown.", intake.unit, fault.line, fault.cause)
    if rows.empty:
        raise RoadriskError(f"{source} holds no incidents to score. Load some first.")
    predictions = scorer.predict(rows)
    if out:
        write_table(predictions, out)
    return predictions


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
    outcome = "label" if scorer.stored.target == "severity" else "duration"
    if outcome == "label" and target.roles.classes != scorer.model.labels:
        raise RoadriskError(
            f"{model} predicts {', '.join(scorer.model.labels)}, but {dataset} is labelled "
            f"{', '.join(target.roles.classes or ('with nothing',))}. Load it with those --classes."
        )
    learned = read_snapshot(scorer.store, scorer.snapshot).dropna(subset=outcome)
    since = None if start is None else one_time(start, target.roles.timezone)

    def unlearned(rows: pd.DataFrame) -> pd.DataFrame:
        # Another dataset may use the same ids for other crashes, or other ids for the same ones.
        same = ["incident_id"] if dataset == scorer.dataset.name else ["occurred_at", "text"]
        if rows[same].isna().all(axis=None) or (not target.roles.text and len(same) > 1):
            same = ["incident_id", "occurred_at"]
        known = rows[same].merge(learned[same].drop_duplicates(), how="left", indicator=True)
        new = rows[outcome].notna() & (known["_merge"] == "left_only").to_numpy()
        return rows[new if since is None else new & (rows["occurred_at"] >= since)]

    timing = Timing(scorer.snapshot.lineage.horizon)
    rows = _answered_rows(scorer, dataset, timing, unlearned, limits).reset_index(drop=True)
    if rows.empty:
        raise RoadriskError(
            f"{dataset} has no incident with a {outcome} that {model} did not learn from"
            f"{f' since {since:%Y-%m-%d}' if since else ''}. Load newer outcomes first."
        )
    evaluation = training.evaluate(scorer.model, rows)
    scored_on = f"{counted(len(rows), 'incident')} of {dataset} that it did not learn from"
    return report_on(scorer.stored, scorer.snapshot, rows, evaluation, path, evaluated=scored_on)[0]


def _answered_rows(
    scorer: Scorer,
    dataset: str,
    timing: Timing,
    choose: Callable[[pd.DataFrame], pd.DataFrame],
    limits: dict[str, Any],
) -> pd.DataFrame:
    rows = choose(scorer.stored_rows(dataset, timing))
    if scorer.read_missing(dataset, rows, **limits):
        rows = choose(scorer.stored_rows(dataset, timing))
    return rows


def _is_dataset(scorer: Scorer, name: str) -> bool:
    path = Path(name)
    if path.is_file():
        return False
    return find_dataset(scorer.store, name) is not None or not (path.suffix or path.parent.name)

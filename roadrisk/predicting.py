"""Scoring incidents with a stored model."""

import logging
from pathlib import Path
from typing import Any

import pandas as pd

from featurestore.datasets import find_dataset
from featurestore.errors import RoadriskError
from featurestore.export import check_destination, write_table
from featurestore.intake import Readable
from featurestore.queue.batches import Limits
from featurestore.roles import Roles
from featurestore.store import Db, connect
from featurestore.training_rows import LATEST, Timing
from roadrisk.scoring import Scorer, in_order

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
        parts = scorer.stored_rows(source, Timing(LATEST), **limits)
        predictions = in_order(map(scorer.predict, parts))
    else:
        assert source is not None
        intake = scorer.open(source, roles)
        rows = scorer.new_rows(intake, **limits)
        for fault in intake.rejected.first:
            log.info("%s %s %s; it counts as unknown.", intake.unit, fault.line, fault.cause)
        predictions = rows if rows.empty else scorer.predict(rows)
    if predictions.empty:
        raise RoadriskError(f"{source} holds no incidents to score. Load some first.")
    if note := scorer.model.surprises(predictions):
        log.info("%s", note)
    if out:
        write_table(predictions, out)
    return predictions


def _is_dataset(scorer: Scorer, name: str) -> bool:
    path = Path(name)
    if path.is_file():
        return False
    return find_dataset(scorer.store, name) is not None or not (path.suffix or path.parent.name)

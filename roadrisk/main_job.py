"""The main job: from a file to features, a model and a report."""

import logging
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from featurestore.datasets import Dataset, get_dataset
from featurestore.errors import RoadriskError
from featurestore.export import write_table
from featurestore.fields import Kind
from featurestore.intake import Readable
from featurestore.queue.figures import BatchStatus
from featurestore.roles import Roles
from featurestore.snapshots import Snapshot, read_snapshot
from featurestore.store import Db, Store, connect
from featurestore.training_rows import LATEST, horizon_seconds
from modeling.settings import Settings
from roadrisk.extraction import extract
from roadrisk.loading import Loaded, load
from roadrisk.reporting import context_of, report_path
from roadrisk.snapshots import describe_snapshot, snapshot
from roadrisk.training import Scored, parse_settings, train

log = logging.getLogger(__name__)

RANK_BY = "severe_percent"

_LOADING = {*Roles.model_fields, "roles_file", "changes"}


@dataclass(frozen=True)
class Ranking:
    field: str
    incidents: pd.DataFrame
    """The riskiest first."""

    file: Path
    notices: tuple[str, ...]


@dataclass(frozen=True)
class Ran:
    loaded: Loaded
    batch: BatchStatus | None
    snapshot: Snapshot
    result: Scored | Ranking
    report: Path

    @property
    def undone(self) -> bool:
        return bool(self.loaded.rejected or (self.batch and self.batch.undone))


def run(
    source: Readable,
    *,
    dataset: str | None = None,
    horizon: str | None = None,
    out: str | Path = "roadrisk-out",
    db: Db = None,
    **options: Any,
) -> Ran:
    """Load, extract, snapshot and train. With no outcomes, rank the incidents instead.

    `options` are those of `load`, `extract` and `train`. The dataset and the model are named
    after the file, unless `dataset` is given.
    """
    loading = {name: options.pop(name) for name in list(options) if name in _LOADING}
    training = {name: options.pop(name) for name in list(options) if name in Settings.model_fields}
    # A mistake in a later step's options is found before anything is paid for.
    parse_settings(training, None)
    if horizon not in (None, LATEST):
        horizon_seconds(str(horizon))
    report, store = report_path(out), connect(db)
    assert report

    loaded = load(source, dataset or _name_of(source), db=store, **loading)
    log.info("%s", loaded.summary())
    stored = get_dataset(store, loaded.dataset)
    if stored.roles.duration or stored.roles.end:
        training.setdefault("target", "severity" if stored.roles.label else "duration")
    batch = _extract(store, stored, options)

    reader = batch.extractor if batch else None
    taken = snapshot(stored.name, extractor=reader, horizon=horizon, db=store)
    log.info("%s", describe_snapshot(taken))
    if taken.counts.labelled or "target" in training:
        result: Scored | Ranking = train(taken.name, stored.name, out=out, db=store, **training)
    else:
        result = _rank(store, taken, report)
    return Ran(loaded, batch, taken, result, report)


def _name_of(source: Readable) -> str:
    stem = Path(source).name.partition(".")[0] if isinstance(source, str | Path) else ""
    return re.sub(r"\W+", "_", stem).strip("_").lower()[:60] or "crashes"


def _extract(store: Store, dataset: Dataset, options: dict[str, Any]) -> BatchStatus | None:
    if not dataset.roles.text:
        if options.keys() & {"model", "extractor"}:
            log.info("%s has no narratives, so no model reads it.", dataset.name)
        return None
    if not options.keys() & {"model", "extractor"}:
        raise RoadriskError(
            f"Choose who reads the column {dataset.roles.text}: --model with any LiteLLM model, "
            "such as openai/gpt-5.4-mini, or --model builtin, an offline reader that is not an LLM."
        )
    batch = extract(dataset.name, db=store, **options)
    if batch.pause:
        raise RoadriskError(
            f"{batch.summary()}\nOr repeat `roadrisk run`: it carries on from here."
        )
    log.info("%s", batch.summary())
    return batch


def _rank(store: Store, taken: Snapshot, report: Path) -> Ranking:
    from modeling.reports.pages import ranking_report

    scores = [field.name for field in taken.layout.answers if field.kind is Kind.SCORE]
    if not scores or not taken.counts.answered:
        raise RoadriskError(
            f"{taken.lineage.dataset} has no labels to learn from, and no scores to rank by. Name "
            "the severity column with --label, or read the narratives with a recipe that has a "
            "score, such as risk."
        )
    field = RANK_BY if RANK_BY in scores else scores[0]
    rows = read_snapshot(store, taken)
    rows = rows.sort_values(field, ascending=False, kind="stable", ignore_index=True)
    context = context_of(f"Incidents in {taken.lineage.dataset} by risk", taken, rows)
    report.write_text(ranking_report(rows, taken.layout, field, context), "utf-8")

    others = [each.name for each in taken.layout.answers if each.name != field]
    incidents = rows[["incident_id", field, *others, "occurred_at", "text"]]
    incidents.insert(0, "rank", rows[field].rank(ascending=False, method="min").astype("Int64"))
    write_table(incidents, file := report.with_name("ranking.csv"))
    return Ranking(field, incidents, file, context.notices)

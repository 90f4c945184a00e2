"""Training on a snapshot, refitting a stored model, and comparing methods."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from featurestore.models import StoredModel, get_model, save_model, update_model
from featurestore.names import check_name
from featurestore.point_in_time import one_time
from featurestore.snapshots import Snapshot, get_snapshot, read_snapshot
from featurestore.store import Db, Store, connect
from modeling import storage, training
from modeling.evaluation import Evaluation
from modeling.methods.tables import Ablation, Study
from modeling.reports.context import Context
from modeling.settings import Settings
from roadrisk.progress import progress_bar
from roadrisk.reporting import context_of, report_path


@dataclass(frozen=True)
class Scored:
    """How a model did on rows that it had not learned from."""

    model: str
    version: int
    evaluation: Evaluation
    context: Context
    report: Path | None

    def summary(self) -> dict[str, Any]:
        identity = {"model": self.model, "version": self.version, "report": self.report}
        told = {"notices": self.context.notices, "lineage": self.context.lineage}
        return identity | self.evaluation.summary() | told


@dataclass(frozen=True)
class Ablated:
    ablation: Ablation
    context: Context
    report: Path | None


def train(
    snapshot: str, name: str, *, out: str | Path | None = None, db: Db = None, **options: Any
) -> Scored:
    """Score a model on held-out rows, refit it on all rows, and store it.

    `options` are those of `roadrisk train`. `out` is a folder for report.html.
    """
    check_name("model", name)
    store = connect(db)
    taken = get_snapshot(store, snapshot)
    return _fit(store, taken, parse_settings(options, taken.lineage.timezone), name, out)


def rebuild(model: str, *, out: str | Path | None = None, db: Db = None) -> Scored:
    """Fit a stored model again, in place, from its own snapshot and settings."""
    store = connect(db)
    stored = get_model(store, model)
    settings = Settings.parse(**stored.settings)
    return _fit(store, get_snapshot(store, stored.snapshot_id), settings, stored, out)


def ablate(
    snapshot: str,
    *,
    study: Study = "core",
    budget: float | None = None,
    rows: int | None = None,
    out: str | Path | None = None,
    db: Db = None,
    **options: Any,
) -> Ablated:
    """A published study's comparison tables, with the default model on the same folds."""
    from modeling import ablation

    store = connect(db)
    taken = get_snapshot(store, snapshot)
    settings, path = parse_settings(options, taken.lineage.timezone), report_path(out)
    frame = read_snapshot(store, taken)
    with progress_bar() as progress:
        result = ablation.ablate(frame, taken.layout, study, settings, progress, budget, rows)
    context = context_of(f"Methods compared on {taken.lineage.dataset}", taken, frame)
    if path:
        from modeling.reports.pages import ablation_report

        path.write_text(ablation_report(result, context), "utf-8")
    return Ablated(result, context, path)


def parse_settings(options: dict[str, Any], zone: str | None) -> Settings:
    if options.get("test_from") is not None:
        options = options | {"test_from": one_time(options["test_from"], zone)}
    return Settings.parse(**options)


def _fit(
    store: Store,
    taken: Snapshot,
    settings: Settings,
    into: str | StoredModel,
    out: str | Path | None,
) -> Scored:
    path = report_path(out)
    rows = read_snapshot(store, taken)
    with progress_bar() as progress:
        model, evaluation = training.train(rows, taken.layout, settings, progress)
    fitted: dict[str, Any] = {"summary": evaluation.summary(), "artifact": storage.dumps(model)}
    if isinstance(stored := into, StoredModel):
        update_model(store, stored, **fitted)
    else:
        chosen = settings.model_dump(mode="json")
        stored = save_model(
            store, stored, taken.id, target=settings.target, settings=chosen, **fitted
        )
    scored, page = report_on(stored, taken, rows, evaluation, path)
    update_model(store, stored, report=page)
    return scored


def report_on(
    stored: StoredModel,
    taken: Snapshot,
    rows: pd.DataFrame,
    evaluation: Evaluation,
    path: Path | None,
    **lineage: str,
) -> tuple[Scored, str]:
    from modeling.reports.pages import model_report

    chosen = Settings.parse(**stored.settings).model_dump(mode="json", exclude_defaults=True)
    context = context_of(
        f"{stored.target.capitalize()} model {stored.name}",
        taken,
        rows,
        model=f"{stored.name}@{stored.version}",
        settings=", ".join(f"{name} = {value}" for name, value in chosen.items()) or "defaults",
        **lineage,
    )
    page = model_report(evaluation, rows, taken.layout, context)
    if path:
        path.write_text(page, "utf-8")
    return Scored(stored.name, stored.version, evaluation, context, path), page

"""Running a study's comparison tables beside the default model, all on the same folds."""

import math
import shlex
import time
from collections.abc import Mapping
from typing import Any, get_args

import numpy as np
import pandas as pd

from featurestore.errors import RoadriskError
from featurestore.fields import Layout
from featurestore.options import flag
from modeling.duration import study as duration_study
from modeling.experiment import Experiment, prepare
from modeling.methods import studies
from modeling.methods.scoring import Run, score_table
from modeling.methods.sharing import sharing
from modeling.methods.tables import DEFAULT, Ablation, Plan, Study, Table
from modeling.model import fit_predictor
from modeling.predictor import Predictor, Progress, silent
from modeling.settings import Settings
from modeling.sources import only_sources, sources_of, usable_inputs
from modeling.splits import Drop
from modeling.targets import as_binary, goal_of

SEARCH_SECONDS = 60.0
LEAST_ANSWERED = 50
CORE_ROWS, OTHER_ROWS = 10_000, 200_000
"""The core study resamples, and then fits trees on hundreds of dense columns."""

_NOT_THE_MODEL = {"test_from", "folds", "dictionary"}
_NEEDS = {
    "structured": "The snapshot has no structured fields.",
    "answers": "The snapshot has no answers. Take one with --extractor.",
    "text": "The snapshot has no narratives.",
}


def ablate(
    frame: pd.DataFrame,
    layout: Layout,
    study: Study = "core",
    settings: Settings | None = None,
    progress: Progress = silent,
    budget: float | None = None,
    rows: int | None = None,
) -> Ablation:
    """`budget` is the seconds that the imbalance study spends on randomised search, in all.

    Of more incidents with an outcome than `rows`, a sample is used.
    """
    settings = settings or Settings()
    common = _common_settings(study, settings, budget)
    dropped: tuple[Drop, ...] = ()
    notes: tuple[str, ...] = ()
    if study == "core" and layout.answers and layout.classes:
        frame, layout, dropped, notes = _answered_rows(frame, layout)
    if rows is None:
        rows = CORE_ROWS if study == "core" else OTHER_ROWS
    frame, unsampled = _sample(frame, rows, common)
    experiment = prepare(frame, layout, common)
    plans = _plans(study, experiment, SEARCH_SECONDS if budget is None else budget)
    steps = sum(len(plan.rows) + 2 for plan in plans)
    runner = _Runner(experiment, settings.embedding_model, progress, steps)
    with sharing():
        tables = tuple(runner.table(plan) for plan in plans)
    progress("Compared", steps, steps)
    return Ablation(
        study=study,
        target=common.target,
        split_description=experiment.split.description,
        rows=len(experiment.rows),
        scored_rows=sum(len(fold.test) for fold in experiment.split.folds),
        ledger=dropped + unsampled + experiment.ledger,
        left_out={name: why for found in experiment.left_out for name, why in found.items()},
        tables=tables,
        notes=notes + experiment.split.notes,
    )


def _common_settings(study: Study, settings: Settings, budget: float | None) -> Settings:
    """The settings that every row starts from, which are those of the default model."""
    if study not in get_args(Study):
        raise RoadriskError(f"There is no study {study!r}. Use {', '.join(get_args(Study))}.")
    if budget is not None and (study != "imbalance" or not 0 <= budget < math.inf):
        raise RoadriskError(
            "--budget is the seconds of randomised search in --study imbalance, from 0 up. "
            "The other studies search nothing."
        )
    if study == "imbalance" and settings.framing == "cascade":
        raise RoadriskError(
            "--study imbalance has the cascade among its rows. Leave out --framing."
        )
    target = "duration" if study == "duration" else "severity"
    common = _changed(settings, {"target": target, "embedding_model": None, "sources": ()})
    if common.is_published or settings.sources:
        raise RoadriskError(
            "A study chooses its own learners, sources and methods. Fit your own with `train`."
        )
    return common


def _answered_rows(
    frame: pd.DataFrame, layout: Layout
) -> tuple[pd.DataFrame, Layout, tuple[Drop, ...], tuple[str, ...]]:
    """The core study asks what answers add, and rows without one would water that down."""
    answered = frame["answered"].astype(bool) & ~frame["seen"].astype(bool)
    labelled = frame["label"].notna()
    if (count := (answered & labelled).sum()) < LEAST_ANSWERED:
        note = f"Only {count} labelled incidents have a usable answer, so answers were left out."
        return frame, only_sources(layout, ("structured", "text")), (), (note,)
    drop = Drop("no answer, or one whose reader learned from the text", int((~answered).sum()))
    return frame[answered], layout, (drop,) if drop.rows else (), ()


def _sample(
    frame: pd.DataFrame, size: int, settings: Settings
) -> tuple[pd.DataFrame, tuple[Drop, ...]]:
    if size < 1:
        raise RoadriskError("--rows is the most incidents to use. Give a number above zero.")
    known = frame[goal_of(settings).column].notna().to_numpy()
    if known.sum() <= size:
        return frame, ()
    unsampled = np.random.default_rng(settings.seed).permutation(np.flatnonzero(known))[size:]
    drop = Drop(f"not in the sample of {size:,}, which --rows enlarges", len(unsampled))
    return frame.iloc[np.delete(np.arange(len(frame)), unsampled)], (drop,)


def _plans(study: Study, experiment: Experiment, budget: float) -> tuple[Plan, ...]:
    folds, classes = experiment.split.folds, len(experiment.layout.classes)
    rows = max(len(fold.train) for fold in folds)
    match study:
        case "core":
            return studies.core_plans(rows)
        case "fuzzy":
            return studies.fuzzy_plans(rows, classes)
        case "imbalance":
            return studies.imbalance_plans(rows, classes, budget / len(folds))
        case "duration":
            return duration_study.plans(experiment.layout)


class _Runner:
    """Fits each distinct row once, however many tables it is in."""

    def __init__(
        self, experiment: Experiment, embedding_model: str | None, progress: Progress, steps: int
    ) -> None:
        self._experiment, self._embedding_model = experiment, embedding_model
        self._progress, self._done, self._steps = progress, 0, steps
        self._runs: dict[Settings, Run] = {}

    def table(self, plan: Plan) -> Table:
        # The default goes first, so that rows that no model can use are refused at once.
        self._step(DEFAULT)
        default, runs, skipped = self._run(plan.shared), {}, {}
        for name, options in plan.rows.items():
            self._step(name)
            try:
                runs[name] = self._run({**plan.shared, **options})
            except RoadriskError as error:
                skipped[name] = str(error)
        self._step("Working out intervals")
        return score_table(plan, runs | {DEFAULT: default}, skipped, self._experiment)

    def _step(self, what: str) -> None:
        self._progress(what, self._done, self._steps)
        self._done += 1

    def _run(self, options: Mapping[str, object]) -> Run:
        settings = self._settings(options)
        if settings not in self._runs:
            start = time.process_time()
            outputs = [
                pd.DataFrame(_fit(train, layout, settings).outputs(test))
                for train, test, layout in self._experiment.folds()
            ]
            seconds = time.process_time() - start
            self._runs[settings] = Run(_flags(settings), pd.concat(outputs), seconds)
        return self._runs[settings]

    def _settings(self, options: Mapping[str, Any]) -> Settings:
        """A row's settings, or an error that says what it needs."""
        sources = options.get("sources", ())
        for source in sources:
            needed = "text" if source == "embeddings" else source
            if needed not in sources_of(self._experiment.layout):
                raise RoadriskError(_NEEDS[needed])
        model = self._embedding_model if "embeddings" in sources else None
        return _changed(self._experiment.settings, {**options, "embedding_model": model})


def _fit(train: pd.DataFrame, layout: Layout, settings: Settings) -> Predictor:
    if settings.framing == "binary":
        train, layout = as_binary(train, layout)
    return fit_predictor(train, usable_inputs(layout, settings), settings)


def _changed(settings: Settings, options: Mapping[str, object]) -> Settings:
    return Settings.parse(**{**settings.model_dump(), **options})


def _flags(settings: Settings) -> str:
    """The options that choose a model, as a user would type them."""
    words = []
    for name, value in settings.model_dump(exclude_defaults=True, exclude=_NOT_THE_MODEL).items():
        values = value if isinstance(value, tuple) else (value,)
        typed = ",".join(f"{item:g}" if isinstance(item, float) else str(item) for item in values)
        words += [flag(name)] if value is True else [flag(name), typed]
    return shlex.join(words)

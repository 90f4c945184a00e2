"""Scoring one new report, with models that stay in memory."""

import threading
from collections.abc import Hashable
from contextlib import suppress
from typing import Any

import pandas as pd

from featurestore.browsing import model_stamps
from featurestore.errors import RoadriskError
from featurestore.inventory import list_models
from featurestore.store import Store
from roadrisk.scoring import Scorer
from roadrisk.server.columns import Columns
from roadrisk.server.schemas import DurationScore, ScoreRequest, Scores, SeverityScore

MODELS_KEPT = 16
MODELS_WARMED = 4


class OnlineScorer:
    def __init__(self, store: Store, limits: dict[str, Any]) -> None:
        self._store, self._limits = store, limits
        self._kept: dict[Hashable, Scorer] = {}
        self._opening, self._computing = threading.Lock(), threading.Lock()

    def score(self, request: ScoreRequest) -> Scores:
        scorers = self._scorers(request.models)
        if any(each.extractor and each.extractor.definition.kind != "student" for each in scorers):
            return self._score_with(scorers, request)
        # With no LLM to wait for, threads that take turns finish twice as soon as ones that mingle.
        with self._computing:
            return self._score_with(scorers, request)

    def _score_with(self, scorers: list[Scorer], request: ScoreRequest) -> Scores:
        record = Columns(scorer.dataset for scorer in scorers).respell(request.report)
        # Models with the same inputs share the work of making them, which is half of it all.
        inputs: dict[Hashable, pd.DataFrame] = {}
        scores, notes = [], []
        for scorer in scorers:
            if scorer.input_form not in inputs:
                intake = scorer.open(_with_text(record, request.text, scorer))
                inputs[scorer.input_form] = scorer.new_rows(intake, **self._limits)
                notes += [f"The report {fault.cause}." for fault in intake.rejected.first]
            scores.append(_score(scorer, inputs[scorer.input_form]))
        return Scores(scores=scores, notes=list(dict.fromkeys(notes)))

    def warm_up(self) -> None:
        """Load the newest models, which takes a second each, before a caller has to wait for it."""
        names = dict.fromkeys(model.name for model in reversed(list_models(self._store)))
        for name in list(names)[:MODELS_WARMED]:
            with suppress(RoadriskError):  # Whoever asks for that model will be told.
                self._scorers([name])

    def _scorers(self, models: list[str]) -> list[Scorer]:
        """The store is asked each time, so that the very next score is a new model's."""
        stamps = model_stamps(self._store, models)
        return [
            self._kept.get(stamp) or self._open(model, stamp)
            for model, stamp in zip(models, stamps, strict=True)
        ]

    def _open(self, model: str, stamp: tuple[Any, ...]) -> Scorer:
        with self._opening:
            scorer = self._kept.get(stamp) or Scorer(self._store, model)
            if stamp[:1] == (scorer.stored.id,):  # Or else it was trained again just now.
                self._kept[stamp] = scorer
            if len(self._kept) > MODELS_KEPT:
                del self._kept[next(iter(self._kept))]
            return scorer


def _with_text(record: dict[str, object], text: str | None, scorer: Scorer) -> dict[str, object]:
    column = scorer.dataset.roles.text
    if text is None or (record and not scorer.reads_text):
        return record
    if column in record:
        raise RoadriskError(f"Give the narrative as `text` or as {column}, and not as both.")
    return record | scorer.record_of(text)


def _score(scorer: Scorer, rows: pd.DataFrame) -> SeverityScore | DurationScore:
    # What `predict` would put in a DataFrame, which takes a millisecond to build and take apart.
    outputs, stored = scorer.model.outputs(rows) | {"unread": scorer.unread(rows)}, scorer.stored
    row = {name: values[0] for name, values in outputs.items()}
    row |= {"model": stored.name, "version": stored.version, "target": stored.target}
    if stored.target == "duration":
        return DurationScore(**row)
    probabilities = {name: row.pop(f"p_{name}") for name in scorer.model.layout.classes}
    return SeverityScore(**row, probabilities=probabilities)

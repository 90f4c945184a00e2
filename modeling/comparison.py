"""Extractors side by side on the same narratives: the record of it, and the figures in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from featurestore.fields import Field, Kind, Layout
from modeling.agreement import Agreement, agreements, distances
from modeling.coding import CodingCheck
from modeling.scores import Score

DIFFERENCES = 10


@dataclass(frozen=True)
class Contender:
    name: str
    kind: str
    model: str | None
    version: str
    fields: tuple[Field, ...]
    asked: int
    failures: dict[str, int]
    """By cause. `unanswered` counts those that a paused batch never reached."""

    cost_per_thousand: float | None
    """US dollars for a thousand answers, failed calls included. None if it is not known."""

    latency: float | None
    """Mean seconds for a call, or for a student to read one narrative."""

    @property
    def failed(self) -> int:
        return sum(self.failures.values())


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    agreements: tuple[Agreement, ...]
    """For the fields that both have."""


@dataclass(frozen=True)
class Severity:
    """The default severity model on one extractor's answers alone, scored out of fold."""

    extractor: str
    rows: int
    scores: dict[str, Score]
    gains: dict[str, Score]
    """This one's scores minus the first extractor's, paired. Empty for the first."""


@dataclass(frozen=True)
class Difference:
    incident_id: str
    text: str
    """Masked."""

    distance: float
    """Between the two extractors that are furthest apart, from 0 to 1."""

    answers: dict[str, dict[str, Any]]
    """Each extractor's values. They are empty if it found no crash."""


@dataclass(frozen=True)
class ExtractorComparison:
    dataset: str
    description: str
    """Which narratives were put to the extractors, in a sentence."""

    contenders: tuple[Contender, ...]
    rows: int
    """The narratives behind everything below: all answered them, and no student had seen them."""

    seen: int
    """Narratives left out because a student had learned from them."""

    pairs: tuple[Pair, ...]
    severity: tuple[Severity, ...]
    differences: tuple[Difference, ...]
    """The furthest apart first."""

    checks: tuple[CodingCheck, ...]
    notes: tuple[str, ...]
    paused: bool = False
    """A batch stopped early, and `notes` says why."""


@dataclass(frozen=True)
class Answers:
    """One extractor's answers. `frame` has `text`, `is_crash` and the fields, by incident id."""

    name: str
    fields: tuple[Field, ...]
    frame: pd.DataFrame

    def shared_with(self, other: "Answers") -> list[Field]:
        return [field for field in self.fields if field in other.fields]

    def values(self, incident_id: str) -> dict[str, Any]:
        row = self.frame.loc[incident_id]
        plain = {Kind.SCORE: int, Kind.FLAG: bool, Kind.CHOICE: str}
        given = self.fields if row["is_crash"] else ()
        return {field.name: plain.get(field.kind, list)(row[field.name]) for field in given}


def pair_up(sides: Sequence[Answers], seed: int) -> tuple[Pair, ...]:
    """Pairs with nothing to measure, as when their recipes share no field, are left out."""
    pairs = (
        Pair(one.name, other.name, agreements(one.frame, other.frame, one.shared_with(other), seed))
        for one, other in combinations(sides, 2)
    )
    return tuple(pair for pair in pairs if pair.agreements)


def furthest_apart(sides: Sequence[Answers]) -> tuple[Difference, ...]:
    frame = sides[0].frame
    apart = np.zeros(len(frame))
    for one, other in combinations(sides, 2):
        apart = np.maximum(apart, distances(one.frame, other.frame, one.shared_with(other)))
    rows = [row for row in np.argsort(-apart, kind="stable")[:DIFFERENCES] if apart[row] > 0]
    return tuple(
        Difference(id, text, float(distance), {side.name: side.values(id) for side in sides})
        for id, text, distance in zip(
            frame.index[rows], frame["text"].iloc[rows], apart[rows], strict=True
        )
    )


def score_severity(
    tables: Mapping[str, tuple[pd.DataFrame, Layout]], seed: int
) -> tuple[Severity, ...]:
    """The tables hold the same incidents in the same order, so every model gets the same folds."""
    # The learners take a second to import, which a comparison without labels need not wait for.
    from modeling.experiment import prepare
    from modeling.settings import Settings
    from modeling.severity.metrics import HEADLINE
    from modeling.sources import only_sources
    from modeling.splits import FOLDS

    settings = Settings(folds=FOLDS, seed=seed)
    results: list[Severity] = []
    reference: pd.DataFrame | None = None
    for name, (frame, layout) in tables.items():
        experiment = prepare(frame, only_sources(layout, ["answers"]), settings)
        predictions = experiment.held_out(settings)
        gains = {} if reference is None else experiment.gains(predictions, reference, HEADLINE)
        scores = experiment.scores(predictions, HEADLINE)
        results.append(Severity(name, len(predictions), scores, gains))
        reference = predictions if reference is None else reference
    return tuple(results)

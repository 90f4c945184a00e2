"""Rows cleaned, split and screened once, so that any number of models share the same folds."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from featurestore.errors import RoadriskError
from featurestore.fields import Layout
from modeling.cleaning import clean
from modeling.model import fit_predictor
from modeling.predictor import Outputs
from modeling.scores import Score, Statistic, estimate, paired
from modeling.screening import screen, without
from modeling.settings import Settings
from modeling.sources import inputs_of, usable_inputs
from modeling.splits import MIN_TRAINING_ROWS, Drop, Split, clusters, split_rows
from modeling.targets import goal_of

MIN_CLASS_ROWS = 5


@dataclass(frozen=True)
class Scorer:
    """Scores predictions for any of `rows`. A prediction has the index of its row."""

    rows: pd.DataFrame
    layout: Layout
    settings: Settings

    def predictions(self, rows: pd.DataFrame, outputs: Outputs) -> pd.DataFrame:
        actual = rows[goal_of(self.settings).column]
        return pd.DataFrame({"incident_id": rows["incident_id"], "actual": actual, **outputs})

    def scores(self, predictions: pd.DataFrame, only: Collection[str] = ()) -> dict[str, Score]:
        """Every metric, or `only` some."""
        groups = clusters(self.rows.loc[predictions.index])
        return estimate(self._statistics(predictions, only), groups, self.settings.seed)

    def gains(
        self, first: pd.DataFrame, second: pd.DataFrame, only: Collection[str] = ()
    ) -> dict[str, Score]:
        """The first's scores minus the second's, paired on the rows of the second."""
        ours, theirs = (self._statistics(side.loc[second.index], only) for side in (first, second))
        return paired(ours, theirs, clusters(self.rows.loc[second.index]), self.settings.seed)

    def _statistics(self, predictions: pd.DataFrame, only: Collection[str]) -> dict[str, Statistic]:
        every = goal_of(self.settings).statistics(predictions, self.layout)
        return {name: every[name] for name in every if name in only or not only}


@dataclass(frozen=True)
class Experiment(Scorer):
    ledger: tuple[Drop, ...]
    split: Split
    left_out: tuple[dict[str, str], ...]
    """For each fold, the columns that screening its training rows removed, and why."""

    def folds(self) -> Iterator[tuple[pd.DataFrame, pd.DataFrame, Layout]]:
        """Each fold's training rows, its test rows and the inputs that it may use."""
        for fold, left_out in zip(self.split.folds, self.left_out, strict=True):
            yield (
                self.rows.iloc[fold.train],
                self.rows.iloc[fold.test],
                without(self.layout, left_out),
            )

    def held_out(self, settings: Settings) -> pd.DataFrame:
        """The test rows' predictions from the model that these settings describe."""
        parts = []
        for train, test, layout in self.folds():
            predictor = fit_predictor(train, usable_inputs(layout, settings), settings)
            parts.append(self.predictions(test, predictor.outputs(test)))
        return pd.concat(parts).sort_index()


def prepare(frame: pd.DataFrame, layout: Layout, settings: Settings) -> Experiment:
    cleaned, goal = clean(frame, layout, settings), goal_of(settings)
    rows, layout = cleaned.rows, cleaned.layout
    _check_size(rows, layout)
    strata = goal.strata(rows, layout)
    split = split_rows(rows, strata, rows[f"{goal.column}_known_at"], settings)
    left_out = tuple(
        screen(train := rows.iloc[fold.train], layout, goal.strata(train, layout))
        for fold in split.folds
    )
    _check_inputs(layout, {name: why for found in left_out for name, why in found.items()})
    return Experiment(rows, layout, settings, cleaned.ledger + split.dropped, split, left_out)


def _check_inputs(layout: Layout, left_out: dict[str, str]) -> None:
    if not inputs_of(without(layout, left_out)):
        causes = "".join(f" {name} was left out: {why}." for name, why in left_out.items())
        raise RoadriskError(
            f"There is nothing to learn from.{causes} Load the incidents with --text, or name "
            "the columns to use with --features."
        )


def _check_size(rows: pd.DataFrame, layout: Layout) -> None:
    if len(rows) < 2 * MIN_TRAINING_ROWS:
        raise RoadriskError(
            f"Only {len(rows)} incidents have an outcome, and fitting and scoring a model takes "
            f"at least {2 * MIN_TRAINING_ROWS}. Load more."
        )
    if np.all(rows["seen"]):
        raise RoadriskError(
            "The reader learned from every one of these narratives, so no score on them would be "
            "fair. Take a snapshot with another --extractor, or with none."
        )
    if not layout.classes:
        return
    counts = rows["label"].value_counts().reindex(layout.classes, fill_value=0)
    if (counts >= MIN_CLASS_ROWS).sum() < 2:
        listed = ", ".join(f"{count:,} {name}" for name, count in counts.items())
        raise RoadriskError(
            f"A model needs two classes of at least {MIN_CLASS_ROWS} incidents, but these are "
            f"{listed}. Load more incidents, or join classes with --merge."
        )

"""Turning the held-out predictions of a plan's rows into a table."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from modeling.arrays import Ints
from modeling.duration import metrics as duration_metrics
from modeling.experiment import Experiment
from modeling.methods.friedman import friedman
from modeling.methods.tables import DEFAULT, Plan, Row, Table
from modeling.scores import Statistic, estimate, paired
from modeling.severity import metrics as severity_metrics
from modeling.splits import clusters, random_folds
from modeling.targets import as_binary, goal_of

BLOCKS = 10
PAIRED_METRICS = 3
_LOWER_IS_BETTER = severity_metrics.LOWER_IS_BETTER | duration_metrics.LOWER_IS_BETTER


@dataclass(frozen=True)
class Run:
    """One model's outputs for the test rows of every fold, in the order of the folds."""

    options: str
    outputs: pd.DataFrame
    seconds: float


def score_table(
    plan: Plan, runs: Mapping[str, Run], skipped: dict[str, str], experiment: Experiment
) -> Table:
    goal, seed = goal_of(experiment.settings), experiment.settings.seed
    tested = np.concatenate([fold.test for fold in experiment.split.folds])
    rows, layout = experiment.rows.iloc[tested], experiment.layout
    binary = plan.shared.get("framing") == "binary"
    if binary:
        rows, layout = as_binary(rows, layout)
    groups = clusters(rows)

    statistics: dict[str, dict[str, Statistic]] = {}
    for name, run in runs.items():
        outputs = _as_two_classes(run.outputs, *layout.classes) if binary else run.outputs
        found = goal.statistics(outputs.assign(actual=rows[goal.column].array), layout)
        statistics[name] = {metric: found[metric] for metric in plan.metrics if metric in found}
    ours = {metric: statistics[DEFAULT][metric] for metric in plan.metrics[:PAIRED_METRICS]}
    scored = tuple(
        Row(
            name,
            run.options,
            estimate(statistics[name], groups, seed),
            {} if name == DEFAULT else paired(statistics[name], ours, groups, seed),
            run.seconds,
        )
        for name, run in runs.items()
    )

    main = plan.metrics[0]
    test = friedman(
        main,
        {name: found[main] for name, found in statistics.items()},
        _blocks(experiment, groups, goal.strata(rows, layout)),
        lower_is_better=main in _LOWER_IS_BETTER,
    )
    return Table(plan.title, plan.metrics, scored, layout.classes, skipped, test, plan.notes)


def _as_two_classes(outputs: pd.DataFrame, lowest: str, rest: str) -> pd.DataFrame:
    predicted = np.where(outputs["predicted"] == lowest, lowest, rest)
    chance = outputs[f"p_{lowest}"]
    return pd.DataFrame({"predicted": predicted, f"p_{lowest}": chance, f"p_{rest}": 1 - chance})


def _blocks(experiment: Experiment, groups: Ints, strata: Ints) -> Ints:
    """The folds, or the one test period dealt into stratified parts that keep groups whole."""
    folds = experiment.split.folds
    if len(folds) > 1:
        return np.repeat(range(len(folds)), [len(fold.test) for fold in folds])
    blocks = np.empty(len(groups), dtype=np.intp)
    for block, part in enumerate(random_folds(groups, strata, BLOCKS, experiment.settings.seed)):
        blocks[part.test] = block
    return blocks

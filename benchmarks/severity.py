"""The default severity model beside the published recipes, paired on the same rows.

    python -m benchmarks.severity DATA [--repeats N] [--rows N]

Each score is a mean over repeated five-fold splits. An interval resamples the incidents.
"""

import argparse
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.ensemble import StackingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from benchmarks.real_rows import answered_ciss
from modeling.arrays import Floats
from modeling.encoding import FieldEncoder
from modeling.experiment import Experiment, prepare
from modeling.methods.sharing import sharing
from modeling.methods.studies import core_plans
from modeling.scores import Statistic, estimate, paired
from modeling.settings import Settings
from modeling.severity.metrics import HEADLINE, statistics
from modeling.splits import clusters

DEFAULT = "Default"
FIRST_SEED = 42
Runs = dict[str, list[pd.DataFrame]]
"""Each model's held-out predictions, for each repeat."""


def published_variants(rows: int) -> dict[str, dict[str, object]]:
    """The rows of the core study's tables that need no download."""
    features, learners = core_plans(rows)
    named = {f"XGBoost, {name}": options for name, options in features.rows.items()}
    return {
        name: dict(options)
        for name, options in (named | dict(learners.rows)).items()
        if "embeddings" not in options["sources"]
        and (options["learner"] != "catboost" or find_spec("catboost"))
    }


def as_predictions(
    experiment: Experiment, test: pd.DataFrame, chances: Floats, weights: Floats
) -> pd.DataFrame:
    classes = experiment.layout.classes
    outputs = {f"p_{name}": column for name, column in zip(classes, chances.T, strict=True)}
    predicted = np.array(classes)[(chances * weights).argmax(axis=1)]
    return experiment.predictions(test, {"predicted": predicted, **outputs})


def untuned_stack(experiment: Experiment) -> pd.DataFrame:
    """LightGBM on the fields and logistic regression on the answers, stacked out of fold."""
    parts = []
    for train, test, layout in experiment.folds():
        codes = pd.Index(layout.classes).get_indexer(train["label"])
        trees = LGBMClassifier(num_leaves=8, learning_rate=0.04, n_jobs=1, verbose=-1)
        answers = FieldEncoder(layout.answers, onehot=True), StandardScaler()
        members = [
            ("fields", make_pipeline(FieldEncoder(layout.structured), trees)),
            ("answers", make_pipeline(*answers, LogisticRegression(C=0.05))),
        ]
        final = make_pipeline(FunctionTransformer(np.log), LogisticRegression())
        chances = StackingClassifier(members, final).fit(train, codes).predict_proba(test)
        parts.append(as_predictions(experiment, test, chances, np.bincount(codes) ** -0.75))
    return pd.concat(parts).sort_index()


def print_table(runs: Runs, experiment: Experiment, metrics: Sequence[str]) -> None:
    """Each score, and beside it the default's score minus it, with a 95% interval."""

    def averaged(repeats: list[pd.DataFrame]) -> dict[str, Statistic]:
        each = [statistics(predictions, experiment.layout.classes) for predictions in repeats]
        return {
            name: lambda weights, name=name: np.mean([one[name](weights) for one in each])
            for name in metrics
        }

    ours = averaged(runs[DEFAULT])
    groups = clusters(experiment.rows.loc[runs[DEFAULT][0].index])
    print("| Model |", " | ".join(metrics), "|\n|---|" + "---|" * len(metrics))
    print(f"| {DEFAULT} |", " | ".join(map(str, estimate(ours, groups, 0).values())), "|")
    for model in list(runs)[1:]:
        theirs = averaged(runs[model])
        cells = [
            f"{theirs[name](np.ones(len(groups))):.3f}; "
            f"{gain.value:+.3f} ({gain.low:+.3f} to {gain.high:+.3f})"
            for name, gain in paired(ours, theirs, groups, 0).items()
        ]
        print(f"| {model} |", " | ".join(cells), "|")


def on_ciss(data: Path, repeats: int, most: int | None) -> None:
    rows, layout = answered_ciss(data, most)
    runs: Runs = {}
    for seed in range(FIRST_SEED, FIRST_SEED + repeats):
        experiment = prepare(rows, layout, Settings(folds=5, seed=seed))
        found = {DEFAULT: experiment.held_out(experiment.settings)}
        found["Untuned stack"] = untuned_stack(experiment)
        with sharing():
            for name, options in published_variants(len(rows)).items():
                found[name] = experiment.held_out(Settings.parse(seed=seed, **options))
        for name, predictions in found.items():
            runs.setdefault(name, []).append(predictions)
    print(f"{len(rows):,} CISS crashes, five folds, {repeats} repeats")
    print_table(runs, experiment, HEADLINE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with ciss/")
    parser.add_argument("--repeats", type=int, default=1, help="each takes three minutes")
    parser.add_argument("--rows", type=int, help="use only this many CISS crashes")
    options = parser.parse_args()
    on_ciss(options.data, options.repeats, options.rows)


if __name__ == "__main__":
    main()

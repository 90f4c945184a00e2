"""Training a model with an honest score, and scoring it again on new outcomes."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from featurestore.errors import RoadriskError
from featurestore.fields import Layout
from featurestore.wording import counted
from modeling.cleaning import clean
from modeling.evaluation import Comparison, Evaluation, Importance
from modeling.experiment import MIN_CLASS_ROWS, Scorer, prepare
from modeling.model import Model, fit_predictor
from modeling.predictor import Predictor, Progress, silent
from modeling.screening import screen, without
from modeling.settings import Settings
from modeling.sources import has_source, inputs_of, usable_inputs
from modeling.splits import Drop, Split
from modeling.targets import goal_of

EXPLAINED_ROWS = 2000


@dataclass(frozen=True)
class _Trial:
    """What one fitted model made of rows that it had not learned from."""

    predictions: pd.DataFrame
    rivals: dict[str, pd.DataFrame]
    contributions: pd.DataFrame
    notes: tuple[str, ...]


def train(
    frame: pd.DataFrame, layout: Layout, settings: Settings, progress: Progress = silent
) -> tuple[Model, Evaluation]:
    """Score a model on held-out rows, then fit it again on all of them."""
    experiment = prepare(frame, usable_inputs(layout, settings), settings)
    split, rows = experiment.split, experiment.rows
    steps, scored = len(split.folds) + 2, sum(len(fold.test) for fold in split.folds)
    trials = []
    for done, (training, test, inputs) in enumerate(experiment.folds()):
        progress("Fitting and scoring", done, steps)
        predictor = fit_predictor(training, inputs, settings)
        trials.append(_try(predictor, test, experiment, EXPLAINED_ROWS / scored))
        del training, test  # Copies of the rows, which the next fit needs the room of.

    progress("Fitting on all rows", steps - 2, steps)
    # A column that any fold did without was not scored, so the stored model does without it too.
    left_out = screen(rows, experiment.layout, goal_of(settings).strata(rows, experiment.layout))
    for found in experiment.left_out:
        left_out = found | left_out
    inputs = without(experiment.layout, left_out)
    model = Model(settings, inputs, layout.classes, fit_predictor(rows, inputs, settings))

    progress("Working out intervals", steps - 1, steps)
    evaluation = _summarise(model, trials, experiment, split, experiment.ledger)
    progress("Trained", steps, steps)
    return model, replace(evaluation, left_out=left_out)


def evaluate(model: Model, frame: pd.DataFrame) -> Evaluation:
    """Score a stored model. The caller leaves out the incidents that it learned from."""
    cleaned = clean(frame, replace(model.layout, classes=model.labels), model.settings)
    scorer = Scorer(cleaned.rows, cleaned.layout, model.settings)
    test = cleaned.rows[~cleaned.rows["seen"].astype(bool)]
    if test.empty:
        raise RoadriskError(
            "The model's reader learned from every one of these narratives, so no score on them "
            "would be fair. Evaluate it on newer incidents."
        )
    trial = _try(model.predictor, test, scorer, EXPLAINED_ROWS / len(test))
    split = Split("new", (), f"the stored model, scored on {counted(len(test), 'incident')}")
    return _summarise(model, [trial], scorer, split, cleaned.ledger)


def _try(predictor: Predictor, test: pd.DataFrame, scorer: Scorer, explained: float) -> _Trial:
    rivals = {
        name: scorer.predictions(test, outputs)[has_source(test, name)]
        for name, outputs in predictor.rivals(test).items()
    }
    size = min(len(test), max(1, int(explained * len(test))))
    explain = getattr(predictor, "shap_values", predictor.explain)
    why = explain(test.sample(size, random_state=scorer.settings.seed))
    contributions = pd.DataFrame(np.abs(why.values), columns=list(why.names))
    predictions = scorer.predictions(test, predictor.outputs(test))
    return _Trial(predictions, rivals, contributions, getattr(predictor, "notes_", ()))


def _summarise(
    model: Model, trials: list[_Trial], scorer: Scorer, split: Split, ledger: tuple[Drop, ...]
) -> Evaluation:
    predictions = pd.concat(trial.predictions for trial in trials).sort_index()
    if seen := int(scorer.rows["seen"].sum()):
        ledger += (Drop("the reader learned from the text: not scored, answer unused", seen),)
    return Evaluation(
        target=model.settings.target,
        classes=model.layout.classes,
        split=split.kind,
        split_description=split.description,
        test_from=split.test_from,
        rows=len(scorer.rows),
        ledger=ledger,
        inputs=inputs_of(model.layout),
        left_out={},
        predictions=predictions,
        scores=scorer.scores(predictions),
        comparisons=_comparisons(predictions, trials, scorer),
        importance=_importance(trials, model.layout),
        notes=split.notes
        + _notes(model, trials)
        + _small_classes(predictions, model.layout, split),
        rule=model.settings.rule if model.layout.classes else None,
    )


def _comparisons(
    predictions: pd.DataFrame, trials: list[_Trial], scorer: Scorer
) -> tuple[Comparison, ...]:
    comparisons, only = [], goal_of(scorer.settings).headline
    for name in dict.fromkeys(name for trial in trials for name in trial.rivals):
        rival = pd.concat(trial.rivals[name] for trial in trials if name in trial.rivals)
        if len(rival):
            scores, gains = scorer.scores(rival, only), scorer.gains(predictions, rival, only)
            comparisons.append(Comparison(name, len(rival), scores, gains))
    return tuple(comparisons)


def _importance(trials: list[_Trial], layout: Layout) -> tuple[Importance, ...]:
    means = pd.concat(trial.contributions for trial in trials).fillna(0).mean()
    source_of = {name: source for source, names in inputs_of(layout).items() for name in names}
    return tuple(
        Importance(str(name), source_of[str(name)], float(value))
        for name, value in means.sort_values(ascending=False, kind="stable").items()
        if name in source_of
    )


def _notes(model: Model, trials: list[_Trial]) -> tuple[str, ...]:
    own: tuple[str, ...] = getattr(model.predictor, "notes_", ())
    others = dict.fromkeys(note for trial in trials for note in trial.notes if note not in own)
    return own + tuple(f"In scoring, but not in the stored model: {note}" for note in others)


def _small_classes(predictions: pd.DataFrame, layout: Layout, split: Split) -> tuple[str, ...]:
    counts = predictions["actual"].value_counts().reindex(layout.classes, fill_value=0)
    small = [f"{name} ({count})" for name, count in counts.items() if count < 2 * MIN_CLASS_ROWS]
    if not small:
        return ()
    joining = "or join classes with --merge or --framing binary"
    advice = {
        "time": f"Load more incidents, score all of them with --folds 5, {joining}.",
        "folds": f"Load more incidents, {joining}.",
        "new": "Evaluate again when more outcomes are known.",
    }
    return (
        f"Too few of the scored incidents are {' or '.join(small)} to judge how well that is "
        f"predicted. {advice[split.kind]}",
    )

"""`train`, `rebuild` and `ablate`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from roadrisk.cli.command import Output, command, given
from roadrisk.cli.results import ablated_text, scored_text

Out = Annotated[Path | None, Option(metavar="DIR", help="Write report.html into this folder.")]


def _text(metavar: str, help: str) -> object:
    return Option(metavar=metavar, help=help)


@dataclass(frozen=True)
class SplitFlags:
    test_from: Annotated[
        str | None, _text("DATE", "Score on incidents from then on. Default: the latest fifth.")
    ] = None
    folds: Annotated[int | None, _text("N", "Score on stratified folds instead.")] = None
    seed: Annotated[int | None, _text("N", "Default: 42.")] = None
    framing: Annotated[
        str | None, _text("multiclass|binary|cascade", "How to treat the classes.")
    ] = None
    embedding_model: Annotated[
        str | None, _text("NAME", "A Hugging Face model or folder, for embeddings.")
    ] = None
    dictionary: Annotated[
        Path | None, _text("FILE", "Words that text models keep whole, one a line.")
    ] = None


@dataclass(frozen=True)
class TrainFlags(SplitFlags):
    target: Annotated[str | None, _text("severity|duration", "Default: severity.")] = None
    recall: Annotated[
        float | None, _text("SHARE", "Catch this share of the most severe class.")
    ] = None
    costs: Annotated[str | None, _text("LOW,...,HIGH", "What it costs to miss each class.")] = None
    sources: Annotated[
        str | None, _text("NAME,...", "Some of structured, answers, text and embeddings.")
    ] = None
    learner: Annotated[
        str | None,
        _text(
            "NAME",
            "Fit a published pipeline with xgboost, lightgbm, catboost, random_forest, logistic, "
            "gradient_boosting, adaboost, decision_tree, knn, naive_bayes or svr. "
            "Each option below asks for such a pipeline too.",
        ),
    ] = None
    fusion: Annotated[str | None, _text("concatenate|select|blend", "How to join the sources.")] = (
        None
    )
    selector: Annotated[str | None, _text("NAME,...", "importance, chi2 or boruta.")] = None
    resampler: Annotated[str | None, _text("NAME", "smote, adasyn, smotetomek or smoteenn.")] = None
    encoding: Annotated[str | None, _text("label|onehot", "For categories.")] = None
    class_weights: Annotated[str | None, _text("LOW,...,HIGH", "Weights in the loss.")] = None
    fuzzy: Annotated[bool | None, Option("--fuzzy", help="Add fuzzy rules' outputs.")] = None
    early_stopping: Annotated[
        bool | None, Option("--early-stopping", help="Stop boosting on validation rows.")
    ] = None
    search: Annotated[float | None, _text("SECONDS", "Randomised search for each fit.")] = None
    keywords: Annotated[int | None, _text("N", "Duration: how many words to keep.")] = None
    importance_cut: Annotated[
        float | None, _text("SHARE", "Duration: keep inputs up to this share of importance.")
    ] = None


@command
def train(
    snapshot: str,
    name: Annotated[str, Option(metavar="M", help="What to call the model.")],
    flags: TrainFlags,
    out: Out = None,
) -> Output:
    """Train a severity or duration model on a snapshot, and score it on held-out rows."""
    from roadrisk import training

    scored = training.train(snapshot, name, out=out, **given(flags))
    return Output(scored.summary(), scored_text(scored))


@command
def rebuild(model: str, out: Out = None) -> Output:
    """Fit a stored model again from its snapshot, after an erasure or a library upgrade."""
    from roadrisk import training

    scored = training.rebuild(model, out=out)
    return Output(scored.summary(), scored_text(scored))


@command
def ablate(
    snapshot: str,
    flags: SplitFlags,
    study: Annotated[
        Literal["core", "fuzzy", "imbalance", "duration"], Option(help="Whose tables to make.")
    ] = "core",
    budget: Annotated[
        float | None, _text("SECONDS", "Randomised search in all, for the imbalance study.")
    ] = None,
    rows: Annotated[
        int | None, _text("N", "Sample this many incidents. Default: 10,000 for core, or 200,000.")
    ] = None,
    out: Out = None,
) -> Output:
    """Compare the published methods with the default model, on the same folds."""
    from roadrisk import training

    done = training.ablate(snapshot, study=study, budget=budget, rows=rows, out=out, **given(flags))
    return Output(done.ablation.summary() | {"report": done.report}, ablated_text(done))

"""The four reports."""

import pandas as pd

from featurestore.fields import Layout
from modeling.comparison import ExtractorComparison
from modeling.evaluation import Evaluation
from modeling.methods.tables import Ablation
from modeling.reports import charts, findings
from modeling.reports.breakdowns import Bar, break_down, cases, shortened
from modeling.reports.context import Context
from modeling.reports.page import render

CASES = 10
RANKED_CASES = 25
INPUTS = 15


def model_report(
    evaluation: Evaluation, frame: pd.DataFrame, layout: Layout, context: Context
) -> str:
    """`frame` holds the rows that the model was trained or evaluated on."""
    strongest = [each for each in evaluation.importance[:INPUTS] if round(each.value, 3)]
    importance = [
        Bar(each.name, each.value / strongest[0].value, f"{each.value:.3f} ({each.source})")
        for each in strongest
    ]
    parts = _severity if evaluation.target == "severity" else _duration
    return render(
        "model",
        context,
        evaluation=evaluation,
        importance=importance,
        **parts(evaluation, frame, layout),
    )


def ranking_report(frame: pd.DataFrame, layout: Layout, field: str, context: Context) -> str:
    ranked = frame[field].dropna().sort_values(ascending=False, kind="stable")
    name = field.replace("_", " ")
    return render(
        "ranking",
        context,
        findings=findings.of_ranking(ranked, len(frame) - len(ranked)),
        charts=[
            charts.histogram(ranked, "How risk is spread", "Every incident with an answer.", name)
        ],
        breakdowns=break_down(frame, layout, ranked, f"Mean {name}", "mean"),
        cases=cases(
            frame, layout, ranked.head(RANKED_CASES).map(lambda value: f"{name} {value:g}")
        ),
    )


def ablation_report(ablation: Ablation, context: Context) -> str:
    return render(
        "ablation",
        context,
        ablation=ablation,
        findings=findings.of_ablation(ablation),
        verdict=findings.verdict,
    )


def comparison_report(result: ExtractorComparison, context: Context) -> str:
    return render(
        "comparison",
        context,
        result=result,
        findings=findings.of_comparison(result),
        shortened=shortened,
    )


def _severity(evaluation: Evaluation, frame: pd.DataFrame, layout: Layout) -> dict[str, object]:
    rows, classes = evaluation.predictions, list(evaluation.classes)
    worst, chance = classes[-1], rows[f"p_{classes[-1]}"]
    severe = (rows["actual"] == worst).to_numpy()
    plots = (
        (charts.precision_recall, charts.roc, charts.calibration) if 0 < severe.mean() < 1 else ()
    )
    confusion = pd.crosstab(rows["actual"], rows["predicted"])
    # A binary framing has merged every class above the lowest.
    labels = frame["label"].dropna().isin(layout.classes[len(classes) - 1 :])
    top = rows.loc[chance.nlargest(CASES).index]
    verdicts = (
        top[f"p_{worst}"].map("{:.0%}".format) + f" chance of {worst}; it was " + top["actual"]
    )
    return {
        "findings": findings.of_severity(evaluation),
        "charts": [plot(severe, chance.to_numpy()) for plot in plots],
        "confusion": confusion.reindex(index=classes, columns=classes, fill_value=0).T.to_dict(),
        "breakdowns": break_down(frame, layout, labels, f"Share {worst}", "share"),
        "cases": cases(frame, layout, verdicts),
    }


def _duration(evaluation: Evaluation, frame: pd.DataFrame, layout: Layout) -> dict[str, object]:
    rows = evaluation.predictions
    errors = rows["minutes"] - rows["actual"]
    top = rows.nlargest(CASES, "minutes")
    verdicts = top["minutes"].map("{:.0f} minutes".format) + top["actual"].map(
        "; it took {:.0f}".format
    )
    caption = "Left of zero, the incident lasted longer than predicted."
    return {
        "findings": findings.of_duration(evaluation),
        "charts": [
            charts.durations(rows),
            charts.histogram(errors, "Errors", caption, "Predicted minus actual minutes"),
        ],
        "confusion": None,
        "breakdowns": break_down(
            frame, layout, frame["duration"].dropna(), "Median minutes", "median"
        ),
        "cases": cases(frame, layout, verdicts),
    }

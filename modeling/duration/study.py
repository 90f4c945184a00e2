"""The duration study's comparison table, as options of `train`."""

from featurestore.fields import Layout
from modeling.duration.regressors import REGRESSORS
from modeling.methods.tables import Plan
from modeling.sources import sources_of

CUT = 0.6


def plans(layout: Layout) -> tuple[Plan, ...]:
    """Six regressors on each group of inputs, then the forest on the most important inputs."""
    groups: dict[str, tuple[str, ...]] = {
        "structured": ("structured",),
        "text": ("text",),
        "both": ("structured", "text"),
    }
    sources = sources_of(layout)
    if "answers" in sources:
        groups["with LLM answers"] = sources
    rows: dict[str, dict[str, object]] = {
        f"{name}, {group}": {"learner": learner, "sources": inputs}
        for group, inputs in groups.items()
        for learner, name in REGRESSORS.items()
    }
    rows[f"Random forest, {CUT:.0%} of importance"] = {
        "learner": "random_forest",
        "importance_cut": CUT,
    }
    note = (
        "The study's regressors aim at the mean duration, which RMSE and R² reward. The default "
        "model aims at the median, which MAE rewards."
    )
    metrics = ("mae", "rmse", "mape", "r2", "coverage", "width")
    return (Plan("Incident duration, in minutes", metrics, rows, notes=(note,)),)

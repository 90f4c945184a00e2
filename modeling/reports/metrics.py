"""Each metric's name and meaning, in plain words."""

from typing import NamedTuple


class Metric(NamedTuple):
    name: str
    meaning: str


METRICS = {
    "severe_ap": Metric(
        "Severe AP", "How well the most severe class is ranked first. Chance is that class's share."
    ),
    "macro_f1": Metric(
        "Macro-F1", "Hits against misses and false alarms, with classes weighed alike."
    ),
    "log_loss": Metric(
        "Log loss", "How far the probabilities were from the truth. Lower is better."
    ),
    "severe_recall": Metric("Severe recall", "The share of the most severe class that was caught."),
    "severe_precision": Metric("Severe precision", "The share of those alarms that were right."),
    "specificity": Metric("Specificity", "The share of other incidents that raised no such alarm."),
    "accuracy": Metric("Accuracy", "The share given the right class. A common class inflates it."),
    "balanced_accuracy": Metric("Balanced accuracy", "The mean share caught, over the classes."),
    "macro_precision": Metric(
        "Macro precision", "The mean share of right calls, over the classes."
    ),
    "macro_ap": Metric("Macro AP", "The mean average precision, over the classes."),
    "severe_roc_auc": Metric(
        "Severe ROC-AUC", "The chance that a severe incident outranks another. 0.5 is chance."
    ),
    "kappa": Metric("Kappa", "Agreement with the true classes, beyond chance."),
    "severe_brier": Metric(
        "Severe Brier", "Squared error of the severe probability. Lower is better."
    ),
    "brier": Metric("Brier", "Squared error of all the probabilities. Lower is better."),
    "mae": Metric("MAE", "The mean error, in minutes."),
    "rmse": Metric("RMSE", "An error in minutes that weighs large misses more."),
    "mape": Metric("MAPE", "The mean error as a share of the true duration."),
    "r2": Metric("R²", "The share of the variation that is explained."),
    "coverage": Metric("Coverage", "The share that ended within their range. The aim is 0.8."),
    "width": Metric("Range width", "The mean width of that range, in minutes."),
}

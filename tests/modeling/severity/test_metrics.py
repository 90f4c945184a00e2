import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from modeling.severity.metrics import statistics

CLASSES = ("a", "b", "c")


def test_every_metric_agrees_with_scikit_learn_under_weights_and_ties():
    random = np.random.default_rng(0)
    counts = random.integers(1, 4, size=(200, 3))
    chances = counts / counts.sum(axis=1, keepdims=True)
    actual, predicted = random.choice(CLASSES, size=(2, 200))
    weights = random.integers(0, 3, 200).astype(float)
    frame = pd.DataFrame(chances, columns=["p_a", "p_b", "p_c"])
    severe, flagged, each = actual == "c", predicted == "c", actual[:, None] == np.array(CLASSES)

    found = statistics(frame.assign(actual=actual, predicted=predicted), CLASSES)

    def of(metric, *values, **options):
        return metric(*values, sample_weight=weights, **options)

    assert {name: statistic(weights) for name, statistic in found.items()} == pytest.approx(
        {
            "severe_ap": of(metrics.average_precision_score, severe, chances[:, 2]),
            "macro_f1": of(metrics.f1_score, actual, predicted, average="macro"),
            "log_loss": of(metrics.log_loss, actual, chances),
            "severe_recall": of(metrics.recall_score, severe, flagged),
            "severe_precision": of(metrics.precision_score, severe, flagged),
            "specificity": of(metrics.recall_score, ~severe, ~flagged),
            "accuracy": of(metrics.accuracy_score, actual, predicted),
            "balanced_accuracy": of(metrics.balanced_accuracy_score, actual, predicted),
            "macro_precision": of(metrics.precision_score, actual, predicted, average="macro"),
            "macro_ap": of(metrics.average_precision_score, each, chances),
            "severe_roc_auc": of(metrics.roc_auc_score, severe, chances[:, 2]),
            "kappa": of(metrics.cohen_kappa_score, actual, predicted),
            "severe_brier": of(metrics.brier_score_loss, severe, chances[:, 2]),
            "brier": of(metrics.brier_score_loss, actual, chances) / 2,
        }
    )

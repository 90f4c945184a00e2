import numpy as np
import pytest
from sklearn.metrics import f1_score

from featurestore.errors import RoadriskError
from modeling.severity.decision import best_macro_f1, least_cost, likeliest, with_recall


def calibrated(seed, rows=20_000):
    random = np.random.default_rng(seed)
    logits = np.outer(random.normal(size=rows), [0, 1, 2]) - [0, 2.5, 4.5]
    chances = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    return chances, (logits + random.gumbel(size=logits.shape)).argmax(axis=1)


def test_the_macro_f1_rule_matches_the_best_pair_of_cuts_in_hindsight():
    chances, codes = calibrated(1)
    cuts = np.quantile(chances[:, 2], [0.7, 0.8, 0.85, 0.9, 0.95, 0.98])
    rivals = [np.digitize(chances[:, 2], (a, b)) for a in cuts for b in cuts if a < b]

    ours = f1_score(codes, best_macro_f1(calibrated(0)[0]).decide(chances), average="macro")

    assert ours > max(f1_score(codes, rival, average="macro") for rival in rivals) - 0.005
    assert ours > f1_score(codes, chances.argmax(axis=1), average="macro") + 0.03


def test_a_class_that_was_never_met_is_never_predicted():
    chances = np.array([[0.5, 0.0, 0.5], [0.9, 0.0, 0.1], [0.2, 0.0, 0.8]])

    assert 1 not in best_macro_f1(chances).decide(chances)


def test_a_target_recall_holds_on_new_rows():
    chances, codes = calibrated(1)

    predicted = with_recall(likeliest(3), 0.9, *calibrated(0)).decide(chances)

    assert (predicted[codes == 2] == 2).mean() == pytest.approx(0.9, abs=0.03)


def test_a_target_recall_needs_severe_rows():
    with pytest.raises(RoadriskError, match="--merge"):
        with_recall(likeliest(2), 0.9, np.array([[1.0, 0.0]]), np.array([0]))


def test_costs_choose_the_class_that_is_dearest_to_miss():
    rule = least_cost((1, 9), ("minor", "severe"))

    assert rule.decide(np.array([[0.91, 0.09], [0.89, 0.11]])).tolist() == [0, 1]

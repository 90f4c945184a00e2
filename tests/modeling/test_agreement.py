import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import cohen_kappa_score

from featurestore.fields import Field, Kind
from modeling.agreement import GRADES, agreements, distances

RISK, DAMAGE = (Field(name, Kind.SCORE, low=0, high=5) for name in ("risk", "damage"))
PERCENT = Field("percent", Kind.SCORE, low=0, high=100)
MANNER = Field("manner", Kind.CHOICE, ("a", "b", "c"))
FACTORS, QUOTES = Field("factors", Kind.CHOICES, ("x", "y", "z")), Field("quotes", Kind.QUOTES)


def frame(**columns):
    return pd.DataFrame({"is_crash": True} | columns)


def scores(first, second, *fields):
    return {(each.field, each.measure): each.score for each in agreements(first, second, fields)}


def test_kappas_and_rank_correlation_equal_those_of_scikit_learn_and_scipy():
    random = np.random.default_rng(0)
    truth = random.integers(6, size=200)

    def reader(bias):
        risk, damage = (truth + bias + random.integers(-1, 2, (2, 200))).clip(0, 5)
        manner = np.array([*"abc"])[risk // 2]
        return frame(risk=risk, damage=damage, percent=risk**2 + damage, manner=manner)

    one, other = reader(0), reader(1)
    found = scores(one, other, RISK, DAMAGE, PERCENT, MANNER)
    risk, damage = (
        cohen_kappa_score(one[name], other[name], weights="quadratic", labels=range(6))
        for name in ("risk", "damage")
    )
    assert {key: score.value for key, score in found.items()} == pytest.approx(
        {
            ("risk", "quadratic kappa"): risk,
            ("damage", "quadratic kappa"): damage,
            (GRADES, "mean quadratic kappa"): (risk + damage) / 2,
            ("percent", "rank correlation"): spearmanr(one["percent"], other["percent"])[0],
            ("manner", "same answer"): (one["manner"] == other["manner"]).mean(),
            ("manner", "kappa"): cohen_kappa_score(one["manner"], other["manner"]),
        }
    )
    assert all(score.low < score.value < score.high for score in found.values())


def test_lists_agree_by_their_items_and_quotes_by_their_words():
    one = frame(factors=[["x", "y"], [], ["z"]], quotes=[["struck a tree"], ["追撞"], []])
    other = frame(factors=[["y"], [], ["x"]], quotes=[["a large Tree"], ["追撞"], []])
    found = scores(one, other, FACTORS, QUOTES)
    assert found["factors", "F1 of items"].value == pytest.approx(2 / 5)
    assert found["quotes", "F1 of words"].value == pytest.approx(4 / 6)


def test_fields_are_compared_only_where_both_found_a_crash():
    one = frame(is_crash=[True, True, False, False], manner=["a", "b", None, None])
    other = frame(is_crash=[True, True, True, False], manner=["a", "c", "c", None])
    found = scores(one, other, MANNER)
    assert found["manner", "same answer"].counts == "1 of 2"
    assert found["is_crash", "same answer"].counts == "3 of 4"


def test_a_measure_that_the_rows_do_not_define_is_left_out():
    same = frame(risk=[2, 2], percent=[5, 5], manner=["a", "a"])
    assert list(scores(same, same, RISK, PERCENT, MANNER)) == [("manner", "same answer")]
    assert scores(same[:0], same[:0], RISK, PERCENT, MANNER) == {}


def test_distance_is_the_mean_gap_over_fields_and_whole_if_only_one_found_a_crash():
    one = frame(risk=[0, 1, 3], manner=[*"aaa"], factors=[[], ["x"], []], quotes=[["p"], [], []])
    other = frame(
        is_crash=[True, True, False],
        risk=[0, 4, None],
        manner=["a", "b", None],
        factors=[[], ["x", "y"], None],
        quotes=[["q"], [], None],
    )
    apart = distances(one, other, [RISK, MANNER, FACTORS, QUOTES])
    assert apart == pytest.approx([0, (3 / 5 + 1 + 1 / 3) / 3, 1])

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score

from featurestore.fields import Layout
from modeling.severity import source
from modeling.severity.stack import SeverityStack
from modeling.sources import only_sources
from tests.support.frames import CLASSES, make_frame, with_columns, without_answers

FRAME, LAYOUT = make_frame(1200)
LATER, _ = make_frame(1000, seed=1)
NOTHING = Layout(classes=CLASSES)


def fitted(frame, layout=LAYOUT):
    return SeverityStack(layout).fit(frame, frame["label"])


def severe_auc(stack, frame):
    return roc_auc_score(frame["label"] == "severe", stack.predict_proba(frame)[:, -1])


def test_it_works_in_scikit_learns_own_tools():
    stack = SeverityStack(only_sources(LAYOUT, ["answers"]))

    assert cross_val_score(stack, FRAME, FRAME["label"], cv=2, scoring="roc_auc_ovr").min() > 0.65


@pytest.mark.parametrize("name", ["answers", "text"])
def test_having_a_source_is_no_signal_even_if_the_outcome_decided_who_has_it(name):
    random = np.random.default_rng(0)
    frame = FRAME.assign(label=random.permutation(FRAME["label"]))
    lacking = (frame["label"] != "severe").to_numpy() & (random.random(len(frame)) < 0.85)
    frame = without_answers(frame, lacking).assign(text=frame["text"].mask(lacking))

    chances = fitted(frame, only_sources(LAYOUT, [name])).predict_proba(frame)[:, -1]

    assert (frame["label"][~lacking] == "severe").mean() > 0.5
    assert chances[~lacking].mean() == pytest.approx(0.15, abs=0.03)
    assert chances[lacking].mean() == pytest.approx(0.15, abs=0.01)


def test_a_row_without_an_answer_is_scored_as_by_a_model_that_never_had_answers():
    frame = without_answers(FRAME, np.arange(len(FRAME)) % 2 == 0).iloc[:400]
    unanswered = without_answers(LATER, np.ones(len(LATER), dtype=bool))

    both, plain = fitted(frame), fitted(frame, replace(LAYOUT, answers=()))

    assert_allclose(both.predict_proba(unanswered), plain.predict_proba(LATER), atol=1e-9)


def test_a_source_that_only_one_class_has_is_not_used_and_that_is_said():
    frame = without_answers(FRAME, (FRAME["label"] != "severe").to_numpy())

    stack = fitted(frame, only_sources(LAYOUT, ["answers"]))

    assert stack.predict_proba(LATER)[:, -1] == pytest.approx(0.15, abs=0.001)
    assert "no use of the answers source" in stack.notes_[0]


def test_interactions_that_no_field_shows_alone_are_found():
    wet, fast = np.random.default_rng(0).integers(0, 2, size=(2, len(FRAME))).astype(float)
    frame, layout = with_columns(FRAME, NOTHING, wet=wet, fast=fast)
    frame["label"] = np.where((wet != fast) & (FRAME["label"] != "minor"), "severe", "minor")

    assert severe_auc(fitted(frame.iloc[:800], layout), frame.iloc[800:]) > 0.75


def test_given_enough_rows_the_worst_class_can_have_causes_of_its_own(monkeypatch):
    monkeypatch.setattr(source, "ROWS_FOR_OWN_SCORE", 100)
    hurt, worse = np.random.default_rng(0).normal(size=(2, len(FRAME)))
    frame, layout = with_columns(FRAME, NOTHING, hurt=hurt, worse=worse)
    frame["label"] = np.select([worse > 1.2, hurt > 0], ["severe", "moderate"], "minor")
    injured = frame.iloc[1000:].query("label != 'minor'")

    assert severe_auc(fitted(frame.iloc[:1000], layout), injured) > 0.98


@pytest.mark.parametrize("exact", [False, True])
def test_contributions_add_up_to_the_log_odds(exact):
    chances, why = fitted(FRAME.iloc[:300]).predict_explain(LATER.iloc[:50], exact)

    unexplained = np.log(chances[:, -1] / chances[:, 0]) - why.values.sum(axis=1)

    assert np.ptp(unexplained) < 1e-9
    assert np.corrcoef(why.values[:, why.names.index("speed")], LATER["speed"][:50])[0, 1] > 0.9


def test_useless_columns_and_wild_values_leave_probabilities_sound():
    frame, layout = with_columns(FRAME.iloc[:40], NOTHING, blank=np.nan, same=1.0, kind="x")
    wild = frame.assign(blank=1e300, same=-np.inf, kind="new")

    chances = fitted(frame.assign(text="only"), replace(layout, has_text=True)).predict_proba(wild)

    assert_allclose(chances.mean(axis=0), frame["label"].value_counts()[list(CLASSES)] / 40, 0.25)

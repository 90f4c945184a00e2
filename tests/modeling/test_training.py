import json
from dataclasses import replace

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

from featurestore.errors import RoadriskError
from featurestore.fields import Layout
from modeling import model as models
from modeling.settings import Settings
from modeling.training import evaluate, train
from tests.support.frames import CLASSES, make_frame, with_columns, without_answers

FRAME, LAYOUT = make_frame(800, timed=True, answered=0.8)
LATER, _ = make_frame(1500, seed=1)
SMALL = FRAME.iloc[::4]
TWO_FOLDS = Settings(folds=2)


@pytest.fixture(scope="module")
def trained():
    return train(*with_columns(FRAME, LAYOUT, deaths=0.0), TWO_FOLDS)


def test_fusing_beats_each_source_on_the_rows_that_have_it(trained):
    compared = {comparison.name: comparison for comparison in trained[1].comparisons}

    assert list(compared) == ["structured", "answers", "text", "base rate"]
    assert compared["answers"].rows == FRAME["answered"].sum()
    assert all(comparison.gains["log_loss"].high < 0 for comparison in compared.values())


def test_the_evaluation_names_every_input_and_what_was_left_out(trained):
    summary = json.loads(json.dumps(trained[1].summary(), allow_nan=False))

    assert summary["left_out"] == {"deaths": "its name suggests an outcome"}
    assert summary["inputs"] == {
        "structured": ["speed", "road", "lat", "lon", "hour", "weekday"],
        "answers": ["risk", "percent", "mechanism", "factors", "night"],
        "text": ["text"],
    }
    assert {item["name"] for item in summary["importance"][:2]} == {"speed", "text"}


def test_each_row_has_a_held_out_prediction_under_its_own_index(trained):
    predictions = trained[1].predictions

    assert predictions["actual"].tolist() == FRAME["label"].tolist()
    assert predictions["incident_id"].tolist() == FRAME["incident_id"].tolist()


def test_probabilities_are_calibrated_on_new_incidents(trained):
    chances = trained[0].predict(LATER, explain=False)["p_severe"]
    bands = np.digitize(chances, [0.05, 0.2, 0.5])

    observed = (LATER["label"] == "severe").groupby(bands).mean()

    assert observed.tolist() == pytest.approx(chances.groupby(bands).mean().tolist(), abs=0.08)


def test_an_incident_scores_the_same_alone_as_in_any_chunk(trained, monkeypatch):
    rows = FRAME.iloc[:9].drop(columns=["label", "label_known_at", "duration"])
    together = trained[0].predict(rows)
    monkeypatch.setattr(models, "CHUNK", 1)

    assert_frame_equal(trained[0].predict(rows), together)
    assert " ".join(together) == "incident_id predicted p_minor p_moderate p_severe reasons"


def test_reasons_name_what_made_an_incident_risky(trained):
    rows = LATER.iloc[:1].assign(speed=130.0, road="unheard of", text="A car overturned a van")

    [reasons] = trained[0].predict(rows)["reasons"]

    assert "speed 130 raises risk" in reasons
    assert 'the narrative ("overturned' in reasons or 'the narrative ("car overturned' in reasons


def test_a_stored_model_is_scored_on_new_outcomes(trained):
    rows = LATER.iloc[:300].assign(label=LATER["label"].mask(LATER.index < 20))

    evaluation = evaluate(trained[0], rows)

    right = trained[0].predict(rows)["predicted"] == rows["label"]
    assert evaluation.scores["accuracy"].counts == f"{right.sum()} of 280"
    assert [(drop.reason, drop.rows) for drop in evaluation.ledger] == [("no label", 20)]


def test_a_label_that_the_model_never_had_is_named(trained):
    with pytest.raises(RoadriskError, match=r"'fatal' is not among.*--merge"):
        evaluate(trained[0], LATER.replace({"label": {"severe": "fatal"}}))


def test_shuffled_labels_score_at_chance():
    shuffled = FRAME.assign(label=np.random.default_rng(0).permutation(FRAME["label"]))
    shares = np.array([0.6, 0.25, 0.15])

    scores = train(shuffled, LAYOUT, TWO_FOLDS)[1].scores

    assert scores["severe_roc_auc"].low < 0.5 < scores["severe_roc_auc"].high
    assert scores["severe_ap"].value == pytest.approx(0.15, abs=0.04)
    assert scores["log_loss"].value == pytest.approx(-shares @ np.log(shares), abs=0.015)


def test_fifty_noise_columns_do_no_harm(trained):
    random = np.random.default_rng(50)

    def noisy(frame):
        numbers = {f"n{i}": random.normal(size=len(frame)) for i in range(25)}
        kinds = {f"k{i}": random.choice(list("abcdef"), len(frame)) for i in range(25)}
        return with_columns(frame, LAYOUT, **numbers, **kinds)

    model, evaluation = train(*noisy(FRAME), TWO_FOLDS)

    clean, dirty = evaluate(trained[0], LATER).scores, evaluate(model, noisy(LATER)[0]).scores
    assert dirty["log_loss"].value < clean["log_loss"].value + 0.01
    assert dirty["severe_ap"].value > clean["severe_ap"].value - 0.01
    assert all(comparison.gains["log_loss"].high < 0 for comparison in evaluation.comparisons)


def test_it_works_at_the_imbalance_of_the_study():
    frame, layout = make_frame(4000, shares=(0.97, 0.018, 0.012))

    evaluation = train(frame, layout, TWO_FOLDS)[1]

    assert evaluation.scores["severe_ap"].low > 10 * 0.012
    assert evaluation.scores["severe_recall"].total == 48
    assert evaluation.scores["severe_recall"].value > 0.3
    assert evaluation.predictions["p_severe"].mean() == pytest.approx(0.012, abs=0.003)


def test_the_stored_model_also_learns_from_the_test_period():
    latest = np.arange(len(FRAME)) >= 700
    frame = FRAME.assign(road=FRAME["road"].mask(latest & (FRAME["label"] == "severe"), "track"))

    model, evaluation = train(frame, LAYOUT, Settings(sources="structured"))

    chances = [model.predict(LATER.assign(road=road))["p_severe"] for road in ("track", "rural")]
    assert evaluation.split == "time"
    assert chances[0].mean() > chances[1].mean()


def test_rows_that_the_reader_learned_from_are_not_scored_and_their_answers_are_not_used():
    seen = np.arange(len(SMALL)) % 2 == 0
    honest = SMALL.assign(seen=seen)
    flattered = honest.assign(percent=honest["percent"].mask(seen, 90 * (SMALL.label == "severe")))

    first, second = (train(frame, LAYOUT, TWO_FOLDS)[1] for frame in (honest, flattered))

    assert first.predictions.index.tolist() == SMALL.index[~seen].tolist()
    assert_frame_equal(first.predictions, second.predictions)
    assert first.ledger[-1].rows == 100


def test_the_binary_framing_joins_the_higher_classes_in_training_and_afterwards():
    model, evaluation = train(SMALL, LAYOUT, Settings(framing="binary"))

    assert evaluation.classes == ("minor", "moderate_or_severe")
    assert evaluate(model, LATER).scores["severe_recall"].total == 600


def test_the_default_model_can_be_a_cascade():
    model, _ = train(SMALL, LAYOUT, Settings(framing="cascade", sources="answers,text"))

    found = model.predict(LATER)

    assert found.filter(like="p_").sum(axis=1).tolist() == pytest.approx([1] * len(LATER))
    assert (LATER["label"][found["predicted"] == "severe"] == "severe").mean() > 0.3


def test_answers_that_only_the_test_period_has_are_said_to_be_unscored():
    frame = without_answers(SMALL, np.arange(len(SMALL)) < 165)

    note = train(frame, LAYOUT, Settings())[1].notes[0]

    assert note.startswith("In scoring, but not in the stored model: The model makes no use of")


def test_rows_that_share_an_index_are_all_scored():
    evaluation = train(SMALL.set_axis([0] * len(SMALL)), LAYOUT, TWO_FOLDS)[1]

    assert evaluation.predictions["incident_id"].tolist() == SMALL["incident_id"].tolist()


def test_a_class_too_small_to_judge_is_named():
    labels = SMALL["label"].mask((SMALL["label"] == "severe").cumsum() > 1, "minor")
    frame = SMALL.assign(label=labels.mask(SMALL["label"] == "moderate", "moderate"))

    [note] = train(frame, LAYOUT, TWO_FOLDS)[1].notes

    assert note.startswith("Too few of the scored incidents are severe (1)")
    assert "--folds" not in note


@pytest.mark.parametrize(
    ("frame", "layout", "options", "message"),
    [
        (SMALL.iloc[:12], LAYOUT, {}, "Only 12 incidents"),
        (SMALL.assign(label="minor"), LAYOUT, {}, "200 minor, 0 moderate, 0 severe"),
        (SMALL.assign(label=None), LAYOUT, {}, "None of these 200 incidents has a usable label"),
        (SMALL.assign(duration=0.0), LAYOUT, {"target": "duration"}, "usable duration"),
        (SMALL.assign(seen=True), LAYOUT, {}, "learned from every one"),
        (SMALL.assign(group="all"), LAYOUT, {"folds": 5}, "5 unrelated incidents"),
        (SMALL, replace(LAYOUT, classes=()), {}, "--label and --classes"),
        (SMALL, replace(LAYOUT, answers=()), {"sources": "answers"}, "only structured and text"),
        (*with_columns(SMALL, Layout(classes=CLASSES), dead=1.0), {}, "dead was left out"),
        (SMALL, LAYOUT, {"costs": "1,5"}, "one for each of minor, moderate, severe"),
        (SMALL, LAYOUT, {"costs": "1,2,5", "recall": 0.9}, "not both"),
        (SMALL, LAYOUT, {"keywords": 50}, "need --target duration"),
    ],
)
def test_what_cannot_be_trained_is_refused_with_its_cause(frame, layout, options, message):
    with pytest.raises(RoadriskError, match=message):
        train(frame, layout, Settings.parse(**options))

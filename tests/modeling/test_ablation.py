import json
import shlex
import sys
from dataclasses import replace

import pytest

from featurestore.errors import RoadriskError
from modeling import scores
from modeling.ablation import ablate
from modeling.methods import learners, pipelines
from modeling.methods.boruta import BorutaSelector
from modeling.methods.tables import DEFAULT
from modeling.settings import Settings
from modeling.training import train
from tests.support.frames import make_frame

LATER = Settings(test_from="2023-08-01")


@pytest.fixture(autouse=True)
def _small_models(monkeypatch):
    monkeypatch.setattr(learners, "TREES", 8)
    monkeypatch.setattr(scores, "DRAWS", 20)
    monkeypatch.setitem(pipelines.SELECTORS, "boruta", BorutaSelector(trees=10, rounds=3))
    monkeypatch.setitem(sys.modules, "catboost", None)


def rows_of(table):
    return {row.name: row for row in table.rows}


def without_narratives(rows=300):
    frame, layout = make_frame(rows, timed=True, answered=0)
    return frame.assign(text=None), replace(layout, answers=(), has_text=False)


def test_the_core_study_gives_two_tables_paired_with_the_default():
    frame, layout = make_frame(400, timed=True, answered=0.8)
    told = []

    found = ablate(frame, layout, settings=LATER, progress=lambda *step: told.append(step))

    features, by_learner = found.tables
    rows = rows_of(features)
    assert [*rows][:2] == ["A (structured)", "B (LLM answers)"]
    assert {"A+TF-IDF", "A+B concatenated", "A+B selected", "A+B blended", DEFAULT} < rows.keys()
    assert "--embedding-model" in features.skipped["A+BERT"]
    assert "roadrisk[catboost]" in by_learner.skipped["CatBoost, A+B blended"]
    assert len(by_learner.rows) == 3 * 3 + 1
    theirs, ours = (rows[name].scores["severe_ap"].value for name in ("A (structured)", DEFAULT))
    assert rows["A (structured)"].differences["severe_ap"].value == pytest.approx(theirs - ours)
    assert theirs < ours

    assert found.rows == frame["answered"].sum()
    assert found.ledger[0].rows == 400 - found.rows
    assert json.loads(json.dumps(found.summary(), allow_nan=False)) == found.summary()
    assert [done for _, done, _ in told] == list(range(told[-1][2] + 1))


def test_rows_that_need_a_missing_source_are_named_as_skipped():
    features, _ = ablate(*without_narratives(), settings=LATER).tables

    assert [*rows_of(features)] == ["A (structured)", DEFAULT]
    assert "no answers" in features.skipped["A+B blended"]
    assert "no narratives" in features.skipped["A+TF-IDF"]
    assert features.friedman is None


def test_a_rows_options_give_the_same_score_in_train():
    frame, layout = without_narratives()
    table = ablate(frame, layout, "fuzzy", Settings(folds=3, framing="binary")).tables[0]
    row = rows_of(table)["Cost-sensitive fuzzy XGBoost"]
    assert shlex.split(row.options) == [
        *("--learner", "xgboost", "--selector", "chi2,boruta", "--framing", "binary"),
        *("--class-weights", "1,5", "--fuzzy", "--early-stopping"),
    ]
    flags = {"selector": "chi2,boruta", "class_weights": "1,5", "fuzzy": 1, "early_stopping": 1}

    _, alone = train(frame, layout, Settings(folds=3, framing="binary", **flags))

    assert row.scores["log_loss"].value == pytest.approx(alone.scores["log_loss"].value)
    assert table.friedman.blocks == 3
    assert table.friedman.ranks.keys() == rows_of(table).keys()


def test_the_imbalance_study_scores_all_three_framings_on_one_task():
    frame, layout = without_narratives()

    tables = ablate(frame, layout, "imbalance", LATER, budget=0.06).tables

    assert [len(table.rows) for table in tables] == [6 + 1, 4 * 2 + 1, 3 + 1, 2 + 1]
    assert "--search 0.01" in tables[0].rows[0].options
    assert tables[2].classes == ("minor", "moderate_or_severe")
    assert tables[3].classes == layout.classes
    binary, multiclass, cascade, _ = tables[2].rows
    # A cascade's first stage is the binary model.
    assert cascade.scores["brier"].value == pytest.approx(binary.scores["brier"].value)
    hurt = (frame["occurred_at"] >= "2023-08-01") & (frame["label"] != "minor")
    assert multiclass.scores["severe_recall"].total == hurt.sum()


def test_the_duration_study_needs_no_target_option():
    found = ablate(*without_narratives(120), "duration", LATER)

    rows = rows_of(found.tables[0])
    assert found.target == "duration"
    assert rows[DEFAULT].options == "--target duration"
    assert rows["Random forest, structured"].scores["r2"].value > 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"study": "other"}, "core, fuzzy, imbalance, duration"),
        ({"budget": 5}, "--study imbalance"),
        ({"study": "imbalance", "budget": -1}, "from 0 up"),
        ({"study": "imbalance", "settings": Settings(framing="cascade")}, "Leave out --framing"),
        ({"settings": Settings(learner="knn")}, "chooses its own learners"),
    ],
)
def test_options_that_a_study_cannot_use_are_refused(arguments, message):
    with pytest.raises(RoadriskError, match=message):
        ablate(*make_frame(40), **arguments)


def test_of_more_incidents_than_asked_for_a_sample_is_used_and_the_ledger_says_so():
    frame, layout = without_narratives(300)
    frame.loc[:19, "label"] = None

    found = ablate(frame, layout, "fuzzy", LATER, rows=200)

    assert found.rows == 200
    assert [(drop.reason[:24], drop.rows) for drop in found.ledger] == [
        ("not in the sample of 200", 80),
        ("no label", 20),
    ]
    with pytest.raises(RoadriskError, match="--rows"):
        ablate(frame, layout, rows=0)

import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from featurestore.errors import RoadriskError
from modeling import storage
from modeling.methods import pipelines
from modeling.methods.boruta import BorutaSelector
from modeling.methods.learners import SEARCH_SPACES, make_learner
from modeling.model import Model, fit_predictor
from modeling.settings import Settings
from modeling.training import train
from tests.support.frames import CLASSES, LAYOUT, make_frame

TRAINING, _ = make_frame(240, answered=0.9)
NEW = make_frame(150, seed=1, answered=0.9)[0].replace({"road": {"urban": "never seen"}})


def fitted(frame=TRAINING, layout=LAYOUT, **options):
    settings = Settings.parse(**options)
    return Model(settings, layout, layout.classes, fit_predictor(frame, layout, settings))


@pytest.mark.parametrize(
    "options",
    [
        *({"learner": name} for name in SEARCH_SPACES),
        {"learner": "logistic", "fusion": "blend", "resampler": "smoteenn", "encoding": "onehot"},
        {"learner": "logistic", "fusion": "select", "selector": "importance"},
        {"learner": "logistic", "sources": "structured,text", "search": 0.05},
        {"learner": "logistic", "framing": "cascade", "resampler": "adasyn"},
        {"selector": "chi2,boruta", "fuzzy": True, "class_weights": "1,2,5", "early_stopping": 1},
    ],
    ids=str,
)
def test_a_stored_pipeline_ranks_new_incidents_and_gives_reasons(options, monkeypatch):
    if options.get("learner") == "catboost":
        pytest.importorskip("catboost")
    monkeypatch.setitem(pipelines.SELECTORS, "boruta", BorutaSelector(trees=10, rounds=3))
    model = fitted(**options)

    found = storage.loads(storage.dumps(model)).predict(NEW)

    assert found.equals(model.predict(NEW))
    assert found.filter(like="p_").sum(axis=1).to_numpy() == pytest.approx(1)
    assert roc_auc_score(NEW["label"] != "minor", 1 - found["p_minor"]) > 0.65
    assert found["reasons"].str.contains(r"speed \d+ raises risk").any()


@pytest.mark.parametrize("name", SEARCH_SPACES)
def test_a_search_varies_only_settings_that_its_learner_has(name):
    if name == "catboost":
        pytest.importorskip(name)
    learner = make_learner(name)

    assert SEARCH_SPACES[name].keys() <= {*learner.get_params(), "l2_leaf_reg"}


@pytest.mark.parametrize("framing", ["multiclass", "cascade"])
def test_a_high_speed_raises_the_risk_and_an_unknown_one_explains_nothing(framing):
    model = fitted(learner="logistic", framing=framing)

    why = model.predictor.explain(NEW[:3].assign(speed=[120, 20, np.nan]))

    assert np.sign(why.values[:, why.names.index("speed")]).tolist() == [1, -1, 0]


def test_every_option_works_with_no_narrative_and_four_classes():
    frame = TRAINING.assign(text=None, answered=False)
    frame["label"] = frame["label"].mask(frame["speed"] > 100, "fatal")
    layout = replace(LAYOUT, answers=(), has_text=False, classes=(*CLASSES, "fatal"))
    options = {"fusion": "blend", "framing": "cascade", "resampler": "smotetomek", "fuzzy": True}

    model = fitted(frame, layout, learner="lightgbm", class_weights="1,2,3,5", **options)

    assert model.predict(frame[:1].assign(speed=130.0))["predicted"].item() == "fatal"


def test_resampling_and_selection_score_at_chance_on_shuffled_labels():
    frame, layout = make_frame(600)
    frame["label"] = np.random.default_rng(0).permutation(frame["label"])
    settings = Settings(learner="knn", resampler="smote", selector="chi2", folds=3)

    _, evaluation = train(frame, layout, settings)

    assert evaluation.scores["severe_roc_auc"].value == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"class_weights": "1,2"}, "one for each of these 3 classes"),
        ({"learner": "svr"}, "--target duration"),
        ({"learner": "knn", "early_stopping": True}, "--early-stopping needs"),
        ({"sources": "embeddings"}, "--embedding-model"),
        ({"learner": "catboost"}, r"pip install 'roadrisk\[catboost\]'"),
    ],
)
def test_options_that_cannot_work_say_what_to_do(options, message, monkeypatch):
    monkeypatch.setitem(sys.modules, "catboost", None)

    with pytest.raises(RoadriskError, match=message):
        fitted(**options)

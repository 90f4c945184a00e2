import numpy as np
import pandas as pd
import pytest

from featurestore.errors import RoadriskError
from featurestore.fields import Layout
from modeling.duration import importance
from modeling.duration.fitting import fit_duration
from modeling.duration.published import build_regressor
from modeling.duration.regressors import MOST_ROWS, REGRESSORS
from modeling.methods.sharing import sharing
from modeling.model import Model
from modeling.settings import Settings
from modeling.storage import dumps, loads
from tests.support.frames import LAYOUT, make_frame

TRAIN, _ = make_frame(400, timed=True)
TEST, _ = make_frame(400, seed=1)
GUESS = np.abs(TEST["duration"] - TRAIN["duration"].median()).mean()


@pytest.fixture(scope="module", autouse=True)
def _small_and_shared():
    with pytest.MonkeyPatch.context() as patch, sharing():
        patch.setattr(importance, "RANKING_TREES", 10)
        patch.setattr("modeling.duration.regressors.TREES", 20)
        yield


def fit(frame=TRAIN, **options):
    settings = Settings(target="duration", **options)
    return Model(settings, LAYOUT, (), fit_duration(frame, LAYOUT, settings))


@pytest.mark.parametrize("learner", [None, *REGRESSORS])
def test_each_regressor_beats_the_median_and_survives_storage(learner):
    model = fit(learner=learner)
    predicted = model.predict(TEST, explain=False)
    assert np.abs(predicted["minutes"] - TEST["duration"]).mean() < 0.95 * GUESS
    assert 0.68 < TEST["duration"].between(predicted["low"], predicted["high"]).mean() < 0.92
    few = TEST.head(2)
    pd.testing.assert_frame_equal(loads(dumps(model)).predict(few), model.predict(few))


@pytest.mark.parametrize(
    ("sources", "names"),
    [
        ("text", ["text"]),
        ("structured", ["speed", "road", "lat", "lon", "hour", "weekday"]),
        ("answers,text", ["risk", "percent", "mechanism", "factors", "night", "keywords", "text"]),
    ],
)
def test_a_feature_group_reads_only_its_sources(sources, names):
    model = fit(learner="decision_tree", sources=sources)
    assert list(model.predictor.explain(TEST.head(3)).names) == names


def test_contributions_are_minutes_and_name_the_keywords():
    regressor = fit(keywords=5).predictor.regressor
    why = regressor.explain(TEST)
    assert np.ptp(regressor.predict(TEST) - why.values.sum(axis=1)) < 1e-6
    overturned = np.flatnonzero(TEST["text"].str.contains("overturned"))
    assert np.mean([why.words[row][:1] == ["overturned"] for row in overturned]) > 0.9


def test_the_cut_drops_the_inputs_that_do_not_matter():
    model = loads(dumps(fit(learner="decision_tree", importance_cut=0.6)))
    why = model.predictor.explain(TEST)
    used = {name for name, values in zip(why.names, why.values.T, strict=True) if values.any()}
    assert "speed" in used
    assert used.isdisjoint({"lat", "lon", "hour", "weekday", "night"})


def test_a_quadratic_learner_takes_a_sample_and_says_so(monkeypatch):
    monkeypatch.setitem(MOST_ROWS, "knn", 100)
    predictor = fit(learner="knn", sources="structured").predictor
    assert predictor.regressor.regressor_.n_samples_fit_ == pytest.approx(100, abs=1)
    assert "sample of 100" in predictor.notes_[0]


@pytest.mark.parametrize("learner", REGRESSORS)
def test_ten_rows_with_no_text_are_enough_to_fit(learner):
    rows = TRAIN.head(10).assign(text=None)
    predicted = fit(rows, learner=learner).predict(TEST.head(5))
    assert predicted["minutes"].between(rows["duration"].min(), rows["duration"].max()).all()


@pytest.mark.parametrize(
    ("layout", "options", "message"),
    [
        (LAYOUT, {"learner": "logistic"}, "Use decision_tree, knn, svr"),
        (LAYOUT, {"resampler": "smote"}, "--resampler belongs to the severity studies"),
        (Layout(), {"learner": "svr"}, "No input is left"),
    ],
)
def test_what_cannot_be_fitted_is_refused_with_a_way_on(layout, options, message):
    with pytest.raises(RoadriskError, match=message):
        build_regressor(layout, Settings(target="duration", **options))

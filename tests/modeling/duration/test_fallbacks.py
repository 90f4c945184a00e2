import numpy as np
import pandas as pd
import pytest

from modeling.duration.default import DurationRegressor
from modeling.duration.fallbacks import WithFallbacks
from modeling.sources import only_sources, sources_of
from tests.support.frames import LAYOUT, make_frame, without_answers

TRAIN, _ = make_frame(800)
TEST, _ = make_frame(1500, seed=1)
NO_FIELDS = {"speed": np.nan, "road": None, "lat": np.nan, "lon": np.nan}
UNANSWERED = without_answers(TEST, np.ones(len(TEST), dtype=bool))
LACKING = {
    "fields": TEST.assign(**NO_FIELDS),
    "answers": UNANSWERED,
    "fields and answers": UNANSWERED.assign(**NO_FIELDS),
    "text and answers": UNANSWERED.assign(text=None),
}


@pytest.fixture(scope="module")
def model():
    return WithFallbacks(DurationRegressor(LAYOUT)).fit(TRAIN, TRAIN["duration"])


def coverage(model, frame):
    low, _, high = model.predict_range(frame).T
    return frame["duration"].between(low, high).mean()


@pytest.mark.parametrize("lacking", LACKING)
def test_the_interval_holds_for_reports_that_lack_a_source(model, lacking):
    assert coverage(model, LACKING[lacking]) == pytest.approx(0.8, abs=0.04)
    assert coverage(model.models_[0], LACKING[lacking]) < 0.76


def test_a_row_gets_the_same_range_and_reasons_alone_as_among_others(model):
    mixed = pd.concat([frame.iloc[[7]] for frame in (*LACKING.values(), TEST)])
    together = model.explain(mixed)
    assert together.outputs["minutes"] == pytest.approx(model.predict(mixed), abs=0.005)
    assert together.values[0, together.names.index("speed")] == 0
    for row in range(len(mixed)):
        alone = model.explain(mixed.iloc[[row]])
        assert alone.outputs["high"][0] == together.outputs["high"][row]
        assert alone.values[0] == pytest.approx(together.values[row])
        assert alone.words[0] == together.words[row]


def test_a_mix_that_is_common_in_training_needs_no_model_of_its_own():
    frame = TRAIN.head(100).assign(text=TRAIN["text"].head(50))
    regressor = DurationRegressor(only_sources(LAYOUT, ["structured", "text"]))
    fitted = WithFallbacks(regressor).fit(frame, frame["duration"])
    assert [sources_of(model.layout) for model in fitted.models_[1:]] == [("text",)]

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from featurestore.fields import Layout
from modeling.duration import fitting
from modeling.duration.default import DurationRegressor
from modeling.settings import Settings
from modeling.sources import SOURCES, only_sources
from tests.support.frames import LAYOUT, make_frame, with_columns, without_answers

TRAIN, _ = make_frame(1000, timed=True)
TEST, _ = make_frame(2000, seed=1)


def fit(frame=TRAIN, layout=LAYOUT):
    return DurationRegressor(layout).fit(frame, frame["duration"])


def error(model, frame=TEST):
    return np.abs(model.predict(frame) - frame["duration"]).mean()


def covered(model, frame):
    low, _, high = model.predict_range(frame).T
    return frame["duration"].between(low, high)


@pytest.fixture(scope="module")
def model():
    return fit()


@pytest.mark.parametrize("source", SOURCES)
def test_every_source_lowers_the_error(model, source):
    others = only_sources(LAYOUT, set(SOURCES) - {source})
    assert error(model) < 0.93 * error(fit(layout=others))


def test_the_interval_covers_four_fifths_of_new_incidents(model):
    assert covered(model, TEST).mean() == pytest.approx(0.8, abs=0.035)


def test_the_interval_is_wider_where_durations_vary_more():
    def noisy_in_town(frame):
        noise = np.random.default_rng(len(frame)).normal(size=len(frame))
        spread = np.where(frame["road"] == "urban", 0.8, 0.1)
        return frame.assign(duration=30 * np.exp(spread * noise))

    test = noisy_in_town(TEST)
    by_road = covered(fit(noisy_in_town(TRAIN)), test).groupby(test["road"]).mean()
    # One width for all would cover about 45% in town and everything elsewhere.
    assert by_road.between(0.68, 0.9).all()


def test_the_median_is_found_where_durations_lean_in_opposite_ways():
    def leaning(frame):
        random = np.random.default_rng(len(frame))
        slow = random.random(len(frame)) < np.where(frame["road"] == "rural", 0.7, 0.3)
        noise = np.exp(0.1 * random.normal(size=len(frame)))
        return frame.assign(duration=np.where(slow, 60, 6) * noise)

    model = fit(leaning(TRAIN), Layout(structured=LAYOUT.structured[:2]))
    minutes = pd.Series(model.predict(TEST)).groupby(TEST["road"]).median()
    # The mean of the logarithm would give 30 and 12 minutes, which no incident lasts.
    assert minutes[["rural", "urban"]].tolist() == pytest.approx([57, 6.3], rel=0.2)


def test_incidents_left_open_for_months_do_not_spoil_the_rest(model):
    spoiled = fit(TRAIN.assign(duration=TRAIN["duration"].mask(TRAIN.index % 33 == 0, 99_999)))
    assert error(spoiled) < 1.15 * error(model)
    assert spoiled.predict_range(TEST).max() < 3 * TEST["duration"].max()


def test_the_interval_follows_a_recent_change_in_durations():
    frame, _ = make_frame(3000, timed=True)
    frame.loc[2100:, "duration"] *= 1.6
    later = TEST.assign(duration=1.6 * TEST["duration"])
    timed, timeless = fit(frame), fit(frame.assign(occurred_at=pd.NaT))
    assert covered(timed, later).mean() > 0.77 > covered(timeless, later).mean()
    assert error(timed, later) < 0.85 * error(timeless, later)


def test_a_word_can_lengthen_incidents_on_one_road_and_shorten_them_on_another():
    def crossed(frame):
        long = frame["text"].str.contains("struck") == (frame["road"] == "rural")
        # A second word of the same kind, so that the words' one combined effect cannot tell both.
        longer = frame["text"].str.contains("bumped") == (frame["speed"] > 70)
        return frame.assign(duration=10.0 * 2**long * 2**longer)

    assert error(fit(crossed(TRAIN)), crossed(TEST)) < 1


def test_a_new_chinese_abbreviation_is_known_by_its_characters():
    def vehicles(frame, names):
        heavy = np.arange(len(frame)) % 2
        return frame.assign(text=np.array(names)[heavy], duration=10.0 + 50 * heavy)

    model = fit(vehicles(TRAIN, ["小客車追撞", "大貨車追撞"]), Layout(has_text=True))
    light, heavy = model.predict(vehicles(TEST.head(2), ["小客", "大貨"]))
    assert light < 20 < 35 < heavy


def test_the_interval_holds_when_only_the_latest_fold_is_checked():
    frame, _ = make_frame(4000, timed=True)
    model = DurationRegressor(LAYOUT, checked_rows=500).fit(frame, frame["duration"])
    assert covered(model, TEST).mean() == pytest.approx(0.8, abs=0.035)


def test_shuffled_durations_leave_only_the_median():
    shuffled = TRAIN.assign(duration=np.random.default_rng(0).permutation(TRAIN["duration"]))
    guess = np.abs(TEST["duration"] - TRAIN["duration"].median()).mean()
    assert error(fit(shuffled)) == pytest.approx(guess, rel=0.05)


def test_fifty_columns_of_noise_cost_little(model):
    def noisy(frame):
        noise = np.random.default_rng(len(frame)).normal(size=(50, len(frame)))
        return with_columns(frame, LAYOUT, **{f"n{i}": column for i, column in enumerate(noise)})

    assert error(fit(*noisy(TRAIN)), noisy(TEST)[0]) < 1.06 * error(model)


def test_very_many_rows_are_sampled_and_the_user_is_told(monkeypatch):
    monkeypatch.setattr(fitting, "MOST_ROWS", 100)
    settings = Settings(target="duration", sources="structured")
    fitted = fitting.fit_duration(TRAIN, LAYOUT, settings)
    assert fitted.notes_ == ("The regressor learned from a sample of 100 incidents.",)
    assert error(fitted.regressor) > error(fit(layout=only_sources(LAYOUT, ["structured"])))


def test_the_severity_label_is_never_read(model):
    blind = fit(TRAIN.drop(columns=["label", "label_known_at"]))
    assert np.array_equal(blind.predict(TEST.drop(columns="label")), model.predict(TEST))


@pytest.mark.parametrize("exact", [False, True])
def test_contributions_add_up_to_the_prediction_and_name_its_causes(model, exact):
    rows = TEST.head(200)
    ranges, why = model.predict_explain(rows, exact)
    assert ranges == pytest.approx(model.predict_range(rows))
    # At its own median an incident's log-odds are zero, so its inputs undo the usual log-odds.
    curve, middle = model.quantiles_.curve_, np.log1p(ranges[:, 1]) - model.calibration_.shifts[1]
    assert np.abs(why.values.sum(axis=1) + np.interp(middle, curve.marks, curve.usual)).max() < 1e-9
    sizes = pd.Series(np.abs(why.values).mean(axis=0), why.names)
    assert sizes[["speed", "text"]].min() > 5 * sizes[["lat", "hour", "night"]].max()
    overturned = np.flatnonzero(rows["text"].str.contains("overturned"))
    assert np.mean(["overturned" in why.words[row][0] for row in overturned]) > 0.9


def test_a_report_with_almost_nothing_known_gets_an_ordinary_range(model):
    bare = without_answers(TEST.head(1), np.array([True]))
    low, minutes, high = model.predict_range(bare.assign(text=None, road="new", speed=np.nan))[0]
    assert 10 < low < minutes < high < 70


def test_a_blank_in_a_column_that_had_none_is_read_as_its_median(model):
    blank, usual = (TEST.head(5).assign(speed=v) for v in (np.nan, TRAIN["speed"].median()))
    assert np.array_equal(model.predict_range(blank), model.predict_range(usual))


def test_an_absurd_number_is_read_as_the_largest_known(model):
    absurd, fastest = (TEST.head(5).assign(speed=v) for v in (1e300, TRAIN["speed"].max()))
    assert np.array_equal(model.predict_range(absurd), model.predict_range(fastest))


@pytest.mark.parametrize("layout", [LAYOUT, Layout()], ids=["all inputs", "no input"])
@pytest.mark.parametrize("changes", [{}, {"duration": 15.0}, {"text": None, "speed": np.nan}])
def test_ten_rows_are_enough_to_fit(layout, changes):
    frame = TRAIN.head(10).assign(**changes)
    ranges = clone(DurationRegressor(layout)).fit(frame, frame["duration"]).predict_range(frame)
    assert np.all(np.diff(ranges) >= 0)
    assert frame["duration"].min() <= np.median(ranges[:, 1]) <= frame["duration"].max() + 1e-9

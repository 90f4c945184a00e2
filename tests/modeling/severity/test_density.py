import numpy as np

from modeling.settings import Settings
from modeling.severity.density import CrashDensity
from modeling.storage import dumps, loads
from modeling.training import train
from tests.support.frames import make_frame

LONDON, NEAR_IT, SYDNEY = (51.5001, -0.1201), (51.5501, -0.1201), (-33.9, 151.2)


def test_a_training_crash_counts_its_neighbours_and_not_itself():
    places = np.array([LONDON] * 3 + [SYDNEY, (np.nan, 1)])
    expected = [[2] * 3] * 3 + [[0] * 3, [np.nan] * 3]
    np.testing.assert_array_equal(CrashDensity().fit_transform(places), expected)


def test_crashes_five_kilometres_away_count_only_at_the_wider_scales():
    density = CrashDensity()
    density.fit_transform(np.array([LONDON] * 3))
    (close, _, wide), far = density.transform(np.array([NEAR_IT, SYDNEY]))
    assert (close, wide >= 2, far.tolist()) == (0, True, [0, 0, 0])


def test_coordinates_that_are_not_degrees_give_no_density():
    assert np.isnan(CrashDensity().fit_transform(np.array([[525130.0, 180050.0]] * 2))).all()


def test_a_stored_model_tells_lonely_places_from_busy_ones(monkeypatch):
    monkeypatch.setattr("modeling.severity.source.MANY_ROWS", 100)
    frame, layout = make_frame(600)
    random = np.random.default_rng(0)
    towns = random.uniform(0, 50, (30, 2))
    places = np.r_[towns.repeat(10, axis=0), random.uniform(0, 50, (300, 2))]
    frame[["lat", "lon"]], frame["label"] = places, np.repeat(["minor", "severe"], 300)
    model, _ = train(frame, layout, Settings(folds=2, sources="structured"))

    frame[["lat", "lon"]] = places + 0.5
    moved = loads(dumps(model)).predict(frame)
    assert (moved["p_severe"] > 0.8).mean() > 0.9  # A few land beside another town.
    assert moved["reasons"].str.startswith(("lat", "lon")).mean() > 0.9

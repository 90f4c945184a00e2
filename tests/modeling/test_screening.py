from dataclasses import replace

import numpy as np
import pytest

from modeling.experiment import prepare
from modeling.screening import screen
from modeling.settings import Settings
from modeling.targets import Severity
from tests.support.frames import make_frame, with_columns

ROWS = 600
FRAME, LAYOUT = make_frame(ROWS, timed=True)
GRADES = Severity().strata(FRAME, LAYOUT)
NOISE = np.random.default_rng(1).normal(size=ROWS)


def screened(**columns):
    return screen(*with_columns(FRAME, LAYOUT, **columns), GRADES)


@pytest.mark.parametrize(
    "name",
    [
        "Number_of_Casualties",
        "numInjured",
        "clearance_time",
        "SV Was Vehicle Towed?",
        "Did_Police_Officer_Attend_Scene_of_Accident",
        "受傷",
        "事件排除",
        "直接经济损失",
    ],
)
def test_a_name_that_suggests_an_outcome_is_left_out(name):
    assert screened(**{name: NOISE}) == {name: "its name suggests an outcome"}


@pytest.mark.parametrize(
    "name", ["town", "Weather - Severe Wind", "distance_to_hospital", "vertical clearance", "里程"]
)
def test_a_name_that_only_resembles_an_outcome_is_kept(name):
    assert screened(**{name: NOISE}) == {}


@pytest.mark.parametrize(
    "leak",
    [
        GRADES + 0.1 * NOISE,
        np.where(NOISE > 1.7, "c", np.array(["b", "c", "a"])[GRADES]),
        np.where(GRADES == 0, np.nan, NOISE),
        ((GRADES == 2) & (NOISE > 0)).astype(float),
    ],
    ids=["a noisy copy", "recoded, with errors", "blank unless hurt", "marks half of the worst"],
)
def test_a_column_that_gives_the_outcome_away_is_left_out_whatever_its_name(leak):
    assert screened(x7=leak) == {"x7": "it predicts the outcome implausibly well"}


def test_strong_but_honest_predictors_of_a_rare_class_are_kept():
    frame, layout = make_frame(2000, shares=(0.97, 0.018, 0.012))

    assert screen(frame, layout, Severity().strata(frame, layout)) == {}


def test_identifiers_are_left_out_but_distinct_measurements_are_not():
    found = screened(
        row=np.arange(ROWS, dtype=float),
        docket=[f"d{row}" for row in range(ROWS)],
        officerNo=(NOISE * 1e4).round(),
        easting=(4e5 + NOISE * 1e5).round(),
    )

    assert found == dict.fromkeys(["row", "docket", "officerNo"], "it looks like an identifier")


def test_a_mostly_missing_column_is_left_out_unless_it_is_a_tick_box():
    found = screened(rare=np.where(NOISE > 1, NOISE, np.nan), fog=np.where(NOISE > 1, 1, np.nan))

    assert found == {"rare": "over 75% missing"}


def test_a_requested_column_is_never_left_out():
    frame, layout = with_columns(FRAME, LAYOUT, deaths=GRADES.astype(float))

    assert screen(frame, replace(layout, requested=("deaths",)), GRADES) == {}


def test_test_rows_play_no_part_in_screening():
    later = FRAME["occurred_at"] >= "2023-04-01"
    frame, layout = with_columns(FRAME, LAYOUT, x7=np.where(later, GRADES + 10, NOISE))

    assert "x7" in screen(frame, layout, GRADES)
    assert prepare(frame, layout, Settings.parse(test_from="2023-04-01")).left_out == ({},)

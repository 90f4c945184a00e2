import re

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from featurestore.errors import RoadriskError
from featurestore.masking import Masker
from roadrisk.sample import MADE_UP, made_up_crashes
from roadrisk.sample.__main__ import main


@pytest.fixture(scope="module")
def crashes():
    return made_up_crashes(60_000, seed=1)


def test_the_seed_decides_the_crashes():
    pd.testing.assert_frame_equal(made_up_crashes(50, seed=3), made_up_crashes(50, seed=3))
    assert set(made_up_crashes(50, seed=3).narrative).isdisjoint(made_up_crashes(50).narrative)


@settings(max_examples=8, deadline=None, derandomize=True)
@given(rows=st.integers(1, 40), seed=st.integers(0, 2**32))
def test_any_small_sample_is_complete(rows, seed):
    sample = made_up_crashes(rows, seed=seed)
    assert len(sample) == rows
    assert sample.notna().all(axis=None)
    assert set(sample.source) == {MADE_UP}


def test_narratives_are_nearly_all_distinct_and_well_formed(crashes):
    assert crashes.crash_id.is_unique
    assert crashes.occurred_at.is_monotonic_increasing
    assert crashes.narrative.nunique() > 0.999 * len(crashes)
    assert not crashes.narrative.str.contains(r"[{}]|  | [,.]|,[,.]|\.\.").any()
    assert crashes.narrative.str.fullmatch(r"[A-Z].*\.").all()


def test_a_narrative_agrees_with_its_columns(crashes):
    for vehicle in (2, 3):
        named = crashes.narrative.str.contains(f"V{vehicle}|Vehicle #?{vehicle}")
        assert (named == (crashes.vehicles >= vehicle)).all()
    assert set(crashes.severity[crashes.narrative.str.contains("pronounced dead")]) == {"severe"}
    assert set(crashes.weather[crashes.narrative.str.contains("hydroplaned")]) == {"rain"}
    ends = crashes.narrative.str.extract(r"reopened at (\d\d:\d\d)")[0].dropna()
    expected = crashes.occurred_at + pd.to_timedelta(crashes.duration_minutes, unit="min")
    assert ends.tolist() == expected[ends.index].dt.strftime("%H:%M").tolist()


def test_outcomes_follow_the_physics_noisily(crashes):
    severe = crashes.severity == "severe"
    rolled = crashes.narrative.str.contains("quarter turn")
    assert 2 * severe[~rolled].mean() < severe[rolled].mean() < 0.6
    truck = crashes.narrative.str.contains("tractor-trailer")
    assert crashes.duration_minutes[truck].median() > 1.5 * crashes.duration_minutes.median()


def test_masking_finds_work_to_do_and_does_it(crashes):
    private = re.compile(r"\d\d:\d\d|555-01|example\.com|0XXX|Doe|Roe|injur|dead|hospital|concuss")
    texts = [text for text in crashes.narrative[:3000] if private.search(text)]
    assert len(texts) > 500
    masked = [Masker().mask(text).text for text in texts]
    assert [text for text in masked if private.search(text)] == []


@pytest.mark.parametrize("rows", [0, -1, 10**9])
def test_an_impossible_size_is_refused(rows):
    with pytest.raises(RoadriskError, match="Ask for 1 to"):
        made_up_crashes(rows)


def test_the_command_writes_a_file_that_says_it_is_made_up(tmp_path):
    path = tmp_path / "new" / "sample.csv"
    main([str(path), "5"])
    main([str(path), "7"])
    assert pd.read_csv(path).source.tolist() == [MADE_UP] * 7


def test_the_command_does_not_overwrite_real_data(tmp_path, capsys):
    path = tmp_path / "crashes.csv"
    path.write_text("id\n1\n")
    with pytest.raises(SystemExit, match="1"):
        main([str(path)])
    assert path.read_text() == "id\n1\n"
    assert "Choose another name" in capsys.readouterr().err

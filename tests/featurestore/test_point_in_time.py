"""Both kinds of read, against a reference that knows nothing of validity ranges."""

import itertools
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import roadrisk
from roadrisk import RoadriskError
from tests.support.stores import answer_all, crash, load, snapshot_of

START = datetime(2024, 3, 1, 10, tzinfo=UTC)
NAMES = (f"d{number}" for number in itertools.count())


class Row(NamedTuple):
    id: str
    hour: int
    revision: int
    speed: int
    label: str | None

    @property
    def slot(self):
        return self[:3]


def at(hour):
    return START + timedelta(hours=hour)


rows = st.builds(
    Row,
    st.sampled_from("abc"),
    st.integers(0, 4),
    st.integers(1, 3),
    st.integers(0, 2),
    st.sampled_from([None, "minor", "severe"]),
)
files = st.lists(
    st.lists(rows, min_size=1, max_size=8, unique_by=lambda r: r.slot), min_size=1, max_size=3
)
asked = st.lists(st.tuples(st.sampled_from("abcz"), st.integers(-1, 5)), min_size=1, max_size=12)


def stored(loads):
    """Load the files, and give the dataset's name and the reports that should now stand."""
    name, standing, seen = next(NAMES), {}, set()
    for file in loads:
        load(
            *(
                crash(r.id, f"The car struck {r.speed + 2} trees.", at(0), severity=r.label)
                | {"sent": at(r.hour), "v": r.revision, "speed": r.speed}
                for r in file
            ),
            dataset=name,
            reported="sent",
            revision="v",
        )
        for row in file:
            if row not in seen:
                old = standing.get(row.slot, row)
                standing[row.slot] = new = row._replace(label=row.label or old.label)
                seen |= {new, row._replace(label=None)}
    return name, sorted(standing.values(), key=lambda row: row.slot)


def known(reports, id, hour):
    return [row for row in reports if row.id == id and row.hour <= hour]


def trees(text):
    return {"risk": int(text.split()[3]) - 2}


@settings(max_examples=25)
@given(files, asked)
def test_a_join_gives_each_row_the_report_known_at_its_time(store, loads, questions):
    name, reports = stored(loads)
    answer_all(store, dataset=name, read=trees)
    frame = pd.DataFrame(
        [(id, at(hour)) for id, hour in questions], columns=["incident_id", "time"]
    )
    frame.index = frame.index[::-1] // 2
    joined = roadrisk.join(name, frame, extractor="e")

    pd.testing.assert_frame_equal(joined[["incident_id", "time"]], frame)
    so_far = [known(reports, *question) for question in questions]
    expected = [
        (each[-1].speed, each[-1].speed, len(each)) if each else (-1, -1, -1) for each in so_far
    ]
    found = joined[["speed", "risk", "report_count"]].fillna(-1).itertuples(index=False, name=None)
    assert list(found) == expected


@settings(max_examples=25)
@given(files, st.none() | st.integers(0, 5), st.none() | st.integers(0, 5))
def test_a_snapshot_holds_the_decision_times_report_and_the_cut_offs_label(
    store, loads, horizon, cut_off
):
    name, reports = stored(loads)
    options = {
        "horizon": None if horizon is None else f"{horizon}h",
        "as_of": None if cut_off is None else at(cut_off),
    }
    expected = []
    for id in "abc":
        by_cut_off = known(reports, id, 99 if cut_off is None else cut_off)
        choice = by_cut_off[:1] if horizon is None else known(by_cut_off, id, horizon)[-1:]
        labels = [None, *(row.label for row in by_cut_off if row.label)]
        expected += [(id, row.speed, at(row.hour), labels[-1]) for row in choice]

    if expected:
        columns = "incident_id", "speed", "known_at", "label"
        assert snapshot_of(*columns, dataset=name, **options) == expected
    else:
        with pytest.raises(RoadriskError, match="No report"):
            roadrisk.snapshot(name, **options)


def test_a_report_dated_by_day_is_unknown_until_that_day_ends(store):
    load(crash(7, occurred="2024-03-01", speed=30), timezone="Asia/Taipei")
    times = ["2024-03-01 23:59", "2024-03-02", "2024-03-01T16:00:00Z", "2024-03-01T15:59Z", None]
    joined = roadrisk.join("d", pd.DataFrame({"incident_id": 7.0, "time": times}))
    assert joined["speed"].notna().tolist() == [False, True, True, False, False]
    assert joined["hour"].isna().all()


def test_a_horizon_counts_from_the_end_of_an_imprecise_time(store):
    sent = {"2024-03-01": 1, "2024-03-02": 2, "2024-03-03": 3}
    load(*(crash(occurred="2024-03-01", sent=s, speed=v) for s, v in sent.items()), reported="sent")
    assert snapshot_of("speed", "report_count", horizon="1d") == [(2, 2)]


def test_a_duration_is_unknown_until_it_is_over(store):
    load(crash(minutes=90), duration="minutes")
    assert roadrisk.snapshot("d", as_of="2024-03-01 11:29").counts.with_duration == 0
    assert snapshot_of("duration", as_of="2024-03-01 11:30") == [(90,)]


def test_a_time_that_could_be_read_two_ways_is_refused(sqlite_store):
    load(crash())
    with pytest.raises(RoadriskError, match="01/03/2024"):
        roadrisk.join("d", pd.DataFrame({"incident_id": ["a"], "time": ["01/03/2024"]}))


def test_the_command_joins_a_file(store, cli, tmp_path):
    load(crash("007", speed=30))
    (tmp_path / "mine.csv").write_text("Case,When\n007,2024-03-02\n007,2024-02-01\n")
    done = cli(
        "join", "d", "mine.csv", "--id=case", "--time=when", "--text", "--out=out.csv", "--json"
    )
    assert done.json == {"rows": 2, "unknown": 1, "out": "out.csv"}
    written = pd.read_csv("out.csv", dtype=str).fillna("")
    assert written[["Case", "speed", "text"]].to_numpy().tolist() == [
        ["007", "30", "The car struck a tree."],
        ["007", "", ""],
    ]


def test_rows_read_in_many_parts_come_back_in_their_own_order(store, monkeypatch):
    monkeypatch.setattr("featurestore.point_in_time.PART_ROWS", 7)
    load(*(crash(f"it's {n}% \\", speed=n) for n in range(40)))
    wanted = [*range(39, -1, -1), 3, 3, 99]
    ids = [f"it's {n}% \\" for n in wanted]
    joined = roadrisk.join("d", pd.DataFrame({"incident_id": ids, "time": "2025-01-01"}))
    assert joined["speed"].fillna(99).tolist() == wanted
    assert roadrisk.join("d", joined[["incident_id", "time"]][:0]).empty

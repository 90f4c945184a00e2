import csv

import pandas as pd
import pytest

import roadrisk
from featurestore.extractors import Definition, Routing, register
from roadrisk import RoadriskError
from tests.support.stores import FIELDS, answer_all, crash, load, query, snapshot_of

TREE, WALL = "The car struck a tree.", "At night the car struck a wall."


def test_a_snapshot_never_changes(store):
    load(crash())
    first = roadrisk.snapshot("d", "s")
    assert roadrisk.snapshot("d", "s") == first
    load(crash(narrative=WALL), crash("b"), changes="correction")
    with pytest.raises(RoadriskError, match="never changes"):
        roadrisk.snapshot("d", "s")
    assert roadrisk.snapshot_rows("s")["text"].tolist() == [TREE]
    assert roadrisk.snapshot("d", "later").content_hash != first.content_hash


def test_both_stores_agree_whatever_the_databases_collation(sqlite_store, postgres, monkeypatch):
    ids = ["b", "A", "a", "10", "9", "é", "f", "a-c", "a b", "_z", "追"]
    rows = [crash(id, speed=n / 3, road=id) for n, id in enumerate(ids)]
    asked = pd.DataFrame({"incident_id": ids, "time": "2030-01-01"})
    english = postgres.new_database("TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en-US'")
    hashes = set()
    for db, order in ((sqlite_store.name, rows), (english, rows[::-1])):
        monkeypatch.setenv("ROADRISK_DB", db)
        assert (load(*order), load(*rows)) == ((11, 0, 0), (0, 0, 11))
        answer_all(roadrisk.connect())
        hashes.add(roadrisk.snapshot("d", extractor="e").content_hash)
        assert roadrisk.join("d", asked)["road"].tolist() == ids
        in_order = [(id,) for id in sorted(ids)]
        assert query("SELECT incident_id FROM features_e ORDER BY 1") == in_order
        assert snapshot_of("road") == in_order
    assert len(hashes) == 1


def test_rows_without_an_answer_are_kept_and_counted(store):
    load(crash("a"), crash("b", WALL), crash("c", "The truck is red."), crash("d", None))
    answer_all(store, read={TREE: {"risk": 7, "factors": ["speeding"]}, WALL: {}}.get)
    counts = roadrisk.snapshot("d", extractor="e").counts
    assert (counts.rows, counts.answered, counts.unanswered, counts.not_crash) == (4, 1, 3, 1)
    assert snapshot_of("risk", "factors", extractor="e")[:2] == [(7, ["speeding"]), (None, None)]


def test_an_imported_answer_is_no_predictor_where_the_narrative_states_the_outcome(store):
    load(crash("a"), crash("b", "The car struck a wall. The driver was killed."))
    answer_all(store, reads="report", read=lambda text: {"risk": 9})
    assert snapshot_of("risk", extractor="e") == [(9,), (None,)]
    assert roadrisk.snapshot("d", extractor="e").counts.answers_withheld == 1
    assert len(query("SELECT * FROM features_e")) == 2


def test_answers_of_a_recipe_that_keeps_outcomes_are_refused(sqlite_store):
    load(crash())
    answer_all(sqlite_store, reads="audit")
    with pytest.raises(RoadriskError, match="cannot be predictors"):
        roadrisk.snapshot("d", extractor="e")


def test_a_triage_row_shows_who_answered(store):
    texts = [f"The car struck a {thing}." for thing in ("cone", "tree", "deer", "wall")]
    load(*map(crash, "abcd", texts))
    low, at_threshold = {"risk": 49}, {"risk": 50}
    scores = {texts[0]: low, texts[1]: at_threshold, texts[3]: at_threshold}
    student = answer_all(store, "student", read=scores.get)
    teacher = answer_all(store, "teacher", read=lambda t: None if "wall" in t else {"risk": 90})
    routing = Routing(student.id, teacher.id, "risk", 50)
    register(store, "t", Definition("triage", "v-t", {}, FIELDS, routing=routing))

    expected = [("student", 49), ("teacher", 90), ("teacher", 90)]
    assert query("SELECT answered_by, risk FROM features_t ORDER BY incident_id") == expected
    assert snapshot_of("answered_by", "risk", extractor="t") == [*expected, (None, None)]


def test_outcomes_and_ignored_columns_are_not_exported_as_features(sqlite_store):
    load(crash(speed=30, towed="yes", minutes=20), ignore="towed", duration="minutes")
    roadrisk.snapshot("d", out="s.parquet")
    assert list(pd.read_parquet("s.parquet")) == [
        *("incident_id", "occurred_at", "known_at", "group", "text", "label", "duration"),
        *("speed", "hour", "weekday"),
    ]


def test_exported_text_cannot_run_as_a_formula(sqlite_store, cli):
    load(crash("=1+1", "@SUM(A1) the car struck a tree.", **{"=road": "-cmd", "lon": -3.5}), lon="")
    assert cli("snapshot", "d", "--name", "s", "--out", "s.csv").code == 0
    with open("s.csv", encoding="utf-8-sig") as file:  # noqa: PTH123
        [row] = csv.DictReader(file)
    assert (row["incident_id"], row["'=road"], row["lon"]) == ("'=1+1", "'-cmd", "-3.5")
    assert not row["text"].startswith("@")
    shown = cli("sql", "SELECT incident_id, lon FROM incidents_d", "--format", "csv")
    assert shown.out == "incident_id,lon\n'=1+1,-3.5\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"horizon": "30"}, "with its unit"),
        ({"horizon": "2 months"}, "with its unit"),
        ({"as_of": "soon"}, "Cannot read the time"),
        ({"out": "s.txt"}, r"\.csv or \.parquet"),
        ({"extractor": "nobody"}, "no extractor named nobody"),
    ],
)
def test_a_bad_option_is_named_and_leaves_no_snapshot(sqlite_store, options, message):
    load(crash())
    with pytest.raises(RoadriskError, match=message):
        roadrisk.snapshot("d", "s", **options)
    assert query("SELECT count(*) FROM snapshots") == [(0,)]

from datetime import UTC, datetime
from itertools import permutations

import pandas as pd
import pytest

import roadrisk
from roadrisk import RoadriskError
from tests.support.stores import answer_all, crash, load, query, snapshot_of

TREE, WALL = "The car struck a tree.", "The car struck a wall."


def test_the_same_file_again_changes_nothing(store):
    rows = crash("a"), crash("b", WALL), crash("b", WALL)
    assert load(*rows) == (2, 0, 1)
    before = query("SELECT * FROM revisions ORDER BY incident_id")
    assert load(*rows) == (0, 0, 3)
    assert query("SELECT * FROM revisions ORDER BY incident_id") == before


def test_a_changed_row_needs_the_users_word_and_a_refused_load_adds_nothing(store):
    load(crash())
    with pytest.raises(RoadriskError, match=r"incident a.*--changes update"):
        load(*(crash(f"new{n}") for n in range(50)), crash(narrative=WALL))
    assert query("SELECT incident_id, text FROM revisions") == [("a", TREE)]


def test_an_update_is_known_from_its_load_and_leaves_the_first_report(store):
    load(crash())
    started = datetime.now(UTC)
    assert load(crash(narrative=WALL, severity="severe"), changes="update") == (0, 1, 0)
    assert snapshot_of("text", "label") == [(TREE, "severe")]
    [(text, known_at)] = snapshot_of("text", "known_at", horizon="all")
    assert text == WALL
    assert known_at >= started
    assert snapshot_of("text", "label", as_of=started, horizon="all") == [(TREE, "minor")]


def test_a_correction_replaces_its_revision_and_the_old_file_reverts_nothing(store):
    load(crash())
    load(crash(narrative=WALL), changes="correction")
    assert load(crash()) == (0, 0, 1)
    assert query("SELECT text, known_at FROM revisions") == [(WALL, "2024-03-01 10:00:00")]


def test_a_corrected_time_moves_when_the_first_report_was_known(sqlite_store):
    load(crash())
    load(crash(occurred="2024-03-05 08:00"), changes="correction")
    assert query("SELECT known_at FROM revisions") == [("2024-03-05 08:00:00",)]


def test_the_same_reported_time_and_revision_is_a_correction(store):
    load(crash(sent="2024-03-02 09:00", v=1), reported="sent", revision="v")
    load(crash(narrative=WALL, sent="2024-03-02 09:00", v=1))
    assert query("SELECT text FROM revisions") == [(WALL,)]


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
def test_tied_reports_are_ordered_by_revision_and_never_by_the_file(store, order):
    rows = [crash(narrative=(TREE, WALL)[v - 1], sent="2024-03", v=v) for v in order]
    with pytest.raises(RoadriskError, match=r"differ in text.*--revision"):
        load(*rows, reported="sent", revision="")
    assert load(*rows, reported="sent", revision="v") == (1, 1, 0)
    assert query("SELECT text FROM revisions ORDER BY ordinal") == [(TREE,), (WALL,)]


def test_a_label_filled_in_later_is_no_new_incident_and_no_further_report(store):
    load(crash(severity=None), crash(narrative=WALL), id="", ignore="id")
    assert load(crash(severity="severe"), crash(narrative=WALL), id="") == (0, 1, 1)
    assert query("SELECT label, report_count FROM incidents ORDER BY 1") == [
        ("minor", 1),
        ("severe", 1),
    ]
    assert set(snapshot_of("label", as_of="2024-04-01")) == {("minor",), (None,)}


def test_a_correction_reaches_the_report_that_came_before_its_label(sqlite_store):
    load(crash(severity=None), crash("b"))
    load(crash(severity="severe"))
    load(crash(narrative=WALL, severity="severe"), changes="correction")
    assert snapshot_of("text", "label")[0] == (WALL, "severe")
    assert snapshot_of("text", "label", as_of="2024-04-01")[0] == (WALL, None)


def test_a_blank_label_takes_nothing_away(sqlite_store):
    load(crash(severity="severe"))
    assert load(crash(severity=None), crash("b")) == (1, 0, 1)
    load(crash(narrative=WALL, severity=None), crash("b"), changes="update")
    assert query("SELECT label FROM incidents WHERE incident_id = 'a'") == [("severe",)]


def test_a_new_column_completes_the_stored_reports(store):
    load(crash(speed=30))
    assert load(crash(speed=30, weather="rain")) == (0, 1, 0)
    assert snapshot_of("speed", "weather") == [(30, "rain")]
    assert query("SELECT speed, weather FROM incidents_d") == [(30, "rain")]


def test_conflicting_rows_with_no_id_are_refused_with_a_way_on(sqlite_store):
    rows = [crash(speed=30), crash(speed=50)]
    with pytest.raises(RoadriskError, match=r"differ in speed.*--each-row"):
        load(*rows, id="", ignore="id")
    assert load(*rows, id="", ignore="id", each_row=True) == (2, 0, 0)


def test_an_incidents_rows_meet_however_far_apart_the_file_has_them(sqlite_store, monkeypatch):
    monkeypatch.setattr("featurestore.spill.PIECE_ROWS", 100)
    rows = [crash(f"i{n}", v=v, speed=v) for v in (2, 1) for n in range(500)]
    assert load(*rows, revision="v") == (500, 500, 0)
    assert set(snapshot_of("speed")) == {(1,)}


def test_classes_cannot_drop_a_label_that_is_stored(sqlite_store):
    load(crash(severity="severe"))
    with pytest.raises(RoadriskError, match="labelled severe"):
        load(crash("b"), classes="minor,fatal")


def test_a_zone_that_would_double_the_reports_is_refused(sqlite_store):
    load(crash(sent="2024-03-02 09:00"), reported="sent")
    with pytest.raises(RoadriskError, match="--timezone cannot change"):
        load(crash(sent="2024-03-02 09:00"), timezone="Asia/Taipei")


def test_a_new_pattern_leaves_only_the_texts_that_it_changed_unanswered(store, caplog):
    rows = crash("a", "The car struck a tree. Traffic was code purple."), crash("b", WALL)
    load(*rows)
    answer_all(store)
    with caplog.at_level("INFO"):
        assert load(*rows, mask="(?i)code purple") == (0, 0, 2)
    assert "changed the text of 1 stored" in caplog.text
    assert query("SELECT text FROM incidents ORDER BY incident_id") == [(TREE,), (WALL,)]
    assert query("SELECT incident_id FROM features_e") == [("b",)]


def test_a_snapshot_applies_a_newer_releases_masking(sqlite_store):
    load(crash(narrative="The car struck a tree. The driver was killed."))
    with sqlite_store.write() as db:
        db.exec_driver_sql("UPDATE reports SET masked = text, masked_key = 'old'")
        db.exec_driver_sql("UPDATE datasets SET masker_version = 'old'")
    assert snapshot_of("text") == [(TREE,)]


def test_awkward_headers_and_values_stay_data(store):
    odd = {"a\"b'; DROP TABLE reports --": 'x"\\\n,y', "100%s :p": 2.5, "text": "kept", "速度": 80}
    roadrisk.load(pd.DataFrame([crash(**odd)]), "my-data.2024", id="id", text="narrative", label="")
    columns = 'a_b_drop_table_reports, _100_s_p, text_2, "速度"'
    [(first, *rest)] = query(f"SELECT {columns} FROM incidents_my_data_2024")
    assert first.split() == ['x"\\', ",y"]
    assert rest == [2.5, "kept", 80]
    assert snapshot_of("text", "text_column", dataset="my-data.2024") == [(TREE, "kept")]


@pytest.mark.parametrize("order", list(permutations([1, 2, 3])))
def test_an_old_revision_that_is_loaded_late_reverts_nothing(sqlite_store, order):
    rows = {
        1: crash(v=1),
        2: crash(narrative=WALL, v=2),
        3: crash(narrative="The car rolled.", v=3, severity="severe"),
    }
    for version in order:
        load(rows[version], revision="v")
    assert snapshot_of("text", "label") == [(TREE, "severe")]
    assert snapshot_of("text", horizon="1h") == [(TREE,)]
    assert snapshot_of("text", horizon="all") == [("The car rolled.",)]


def test_one_incident_may_have_thousands_of_revisions_and_corrections(sqlite_store):
    times = pd.date_range("2024-03-02", periods=3000, freq="min")
    for lanes, counts in (2, (1, 2999, 0)), (3, (0, 3000, 0)), (2, (0, 0, 3000)):
        assert load(*(crash(at=at, lanes=lanes) for at in times), reported="at") == counts
    assert query("SELECT report_count, lanes FROM incidents_d") == [(3000, 3)]


def test_a_code_that_looks_like_an_exponent_is_no_number_in_a_view(store):
    load(*(crash(n, lanes=str(n)) for n in range(50)), crash("odd", lanes="12E3"))
    assert query("SELECT count(lanes), max(lanes) FROM incidents_d") == [(50, 49)]

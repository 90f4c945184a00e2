from dataclasses import replace

import psycopg
import pytest

import roadrisk
from featurestore.extractors import register
from roadrisk import RoadriskError
from tests.support.stores import answer_all, crash, load, query

TREE, WALL = "The car struck a tree.", "At night the car struck a wall."


@pytest.fixture
def revised(store):
    load(
        crash("a", TREE, sent="2024-03-01 11:00"),
        crash("a", WALL, sent="2024-03-02 11:00"),
        crash("b", TREE, sent="2024-03-03 11:00"),
        reported="sent",
    )
    return answer_all(store)


def test_features_has_a_typed_row_for_each_latest_report(revised):
    columns = "dataset, incident_id, known_at, extractor_version, risk + 1, mechanism"
    assert query(f"SELECT {columns} FROM features_e WHERE night AND is_crash") == [
        ("d", "a", "2024-03-02 11:00:00", "v-e", len(WALL) + 1, "angle")
    ]
    assert query("SELECT count(*) FROM features_e WHERE known_at <= '2024-03-02 11:00:00'") == [
        (1,)
    ]


def test_history_has_every_revision_with_its_range(revised):
    assert query(
        "SELECT risk, known_until FROM history_e WHERE incident_id = 'a' ORDER BY ordinal"
    ) == [
        (len(TREE), "2024-03-02 11:00:00"),
        (len(WALL), None),
    ]


def test_lists_has_a_row_for_each_item(revised):
    assert query("SELECT incident_id, field, value FROM lists_e ORDER BY value") == [
        ("b", "factors", "distraction"),
        ("b", "factors", "speeding"),
    ]


def test_an_unanswered_latest_report_has_no_features(revised):
    load(crash("b", "The car struck a pole.", sent="2024-03-04 11:00"))
    assert query("SELECT incident_id FROM features_e") == [("a",)]


def test_a_stray_word_among_numbers_is_null(store):
    load(*(crash(n, speed="about 30" if n == 0 else "-2.5") for n in range(400)))
    assert query("SELECT count(speed), sum(speed) FROM incidents_d") == [(399, -997.5)]


def test_a_name_is_repointed_only_on_request_and_the_old_version_stays(store, revised):
    other = replace(revised.definition, version="v-2", settings={"model": "x"}, fields=())
    with pytest.raises(RoadriskError, match=r"model was e, and is now x.*--replace"):
        register(store, "e", other)
    register(store, "e", other, replace=True)
    assert query("SELECT * FROM features_e") == []
    assert query('SELECT count(*) FROM "features_e_v-e"') == [(2,)]


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM reports",
        "DROP VIEW incidents",
        "CREATE TABLE copy AS SELECT * FROM reports",
        "SELECT * INTO copy FROM reports",
        "SELECT 1; COMMIT; DELETE FROM reports",
        "WITH gone AS (DELETE FROM reports RETURNING 1) SELECT * FROM gone",
        "VACUUM INTO 'copy.db'",
        "ATTACH 'copy.db' AS copy",
        "PRAGMA journal_mode = DELETE",
        "SELECT nextval('reports_id_seq')",
        "",
    ],
)
def test_sql_cannot_change_anything(store, tmp_path, statement):
    load(crash())
    with pytest.raises(RoadriskError, match="The query failed"):
        roadrisk.sql(statement)
    assert query("SELECT count(*) FROM incidents") == [(1,)]
    assert not (tmp_path / "copy.db").exists()


def test_a_missing_view_lists_those_that_exist(revised):
    with pytest.raises(RoadriskError, match="features_e, history_e"):
        roadrisk.sql("SELECT * FROM features_x")


def test_the_command_prints_the_same_rows_in_each_format(revised, cli):
    sql = """SELECT incident_id, avg(risk) AS risk FROM features_e
             WHERE mechanism LIKE 'a%' GROUP BY 1 ORDER BY 1;"""
    assert cli("sql", sql, "--format", "json").json == [
        {"incident_id": "a", "risk": len(WALL)},
        {"incident_id": "b", "risk": len(TREE)},
    ]
    assert cli("sql", sql, "--format", "csv").out == "incident_id,risk\na,31.0\nb,22.0\n"
    assert cli("sql", sql).out.split()[4:] == ["a", "31.0", "b", "22.0"]
    assert cli("sql", "SELECT 1 AS n WHERE 1 = 0", "--json").json == []


def test_a_view_built_on_ours_survives_a_new_column(postgres_store):
    load(crash(speed=30))
    with psycopg.connect(postgres_store.name) as db:
        db.execute("CREATE VIEW mine AS SELECT speed FROM incidents_d")
    load(crash("b", speed=50, road="urban"))
    assert query("SELECT sum(speed) FROM mine") == [(80,)]
    with pytest.raises(RoadriskError, match="view mine depends"):
        load(crash("c", speed=3), categories="speed")


def test_a_missing_column_says_how_to_list_them(store):
    load(crash())
    with pytest.raises(RoadriskError, match="shows a view's columns"):
        roadrisk.sql("SELECT severity FROM incidents")

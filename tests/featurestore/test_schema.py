from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect

import featurestore.queue.tables  # noqa: F401
import roadrisk
from featurestore import schema
from featurestore.errors import StoreUnavailableError
from featurestore.store import Store, connect
from featurestore.tables import metadata
from roadrisk import RoadriskError
from tests.support.servers import free_port, wait_until
from tests.support.stores import crash, load, query, snapshot_of


def test_the_migrated_schema_is_the_declared_one(store):
    with store.read() as db:
        options = {"version_table": schema.VERSION_TABLE, "compare_type": True}
        assert compare_metadata(MigrationContext.configure(db, opts=options), metadata) == []


def test_a_store_from_a_newer_release_is_refused(store, cli):
    with store.write() as db:
        db.exec_driver_sql(f"UPDATE {schema.VERSION_TABLE} SET version_num = '9999'")
    for command in (["sql", "SELECT 1"], ["migrate"]):
        refused = cli(*command)
        assert refused.code == 1
        assert "format 9999, from a newer release" in refused.err


def test_a_shared_store_waits_for_migrate(postgres_store, monkeypatch):
    monkeypatch.setattr(schema, "VERSIONS", [*schema.VERSIONS, "9000"])
    with pytest.raises(RoadriskError, match="roadrisk migrate"):
        connect()


@pytest.fixture(params=["sqlite", "postgres"])
def empty(request, tmp_path):
    if request.param == "sqlite":
        return tmp_path / "new.db"
    return request.getfixturevalue("postgres").new_database()


def test_a_failed_migration_leaves_nothing_behind(empty, monkeypatch):
    monkeypatch.setattr("featurestore.views.rebuild_views", lambda db: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        connect(empty)
    assert inspect(Store(empty).engine).get_table_names() == []


def test_several_commands_can_create_one_store_at_once(empty):
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda _: len(roadrisk.sql("SELECT * FROM incidents", db=empty)), range(4))
    assert list(found) == [0] * 4


def test_an_unreachable_store_is_named_without_its_password():
    with pytest.raises(StoreUnavailableError, match="Postgres is running") as raised:
        connect(f"postgresql://team:hunter2@127.0.0.1:{free_port()}/roads")
    assert "hunter2" not in str(raised.value)


def test_a_file_that_is_no_store_is_left_as_it_was(tmp_path):
    path = tmp_path / "crashes.csv"
    path.write_text("id,narrative\n" * 100)
    with pytest.raises(RoadriskError, match="not a database"):
        connect(path)
    assert path.read_text() == "id,narrative\n" * 100


def test_another_kind_of_database_is_refused():
    with pytest.raises(RoadriskError, match="SQLite file, or a URL"):
        connect("mysql://127.0.0.1/roads")


def test_a_plain_user_with_an_odd_password_and_local_settings_can_work(postgres, monkeypatch):
    password = "a+b c/@%'"
    postgres.execute(f"CREATE ROLE plain LOGIN PASSWORD $${password}$$")
    postgres.execute("ALTER ROLE plain SET DateStyle = 'SQL, DMY'")
    postgres.execute("ALTER ROLE plain SET TimeZone = 'Asia/Taipei'")
    postgres.execute("CREATE DATABASE plain OWNER plain")
    rules = postgres.data / "pg_hba.conf"
    rules.write_text("host all plain 127.0.0.1/32 password\n" + rules.read_text())
    postgres.execute("SELECT pg_reload_conf()")
    address = f"127.0.0.1:{postgres.port}/plain"

    def asks_for_the_password():
        try:
            psycopg.connect(f"postgresql://plain@{address}").close()
        except psycopg.OperationalError:
            return True

    wait_until(asks_for_the_password, "the new rule")
    monkeypatch.setenv("ROADRISK_DB", f"postgresql://plain:{quote(password, safe='')}@{address}")
    load(crash("a"), crash("b"))
    assert roadrisk.erase("d", "b").purged
    assert snapshot_of("incident_id") == [("a",)]
    assert query("SELECT known_at FROM incidents") == [("2024-03-01 10:00:00",)]

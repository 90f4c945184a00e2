from pathlib import Path

import pytest

import roadrisk
from featurestore.snapshots import get_snapshot
from roadrisk import RoadriskError
from tests.support.provider import JUNK, Provider
from tests.support.stores import answer_all, crash, load, query

SECRETS = [b"zebrawood", b"quillwort", b"marzipan", b"case-7731"]


def stored_bytes(store, request):
    """Every file of the database, and its snapshots as they are once decompressed."""
    if store.is_postgres:
        with store.write() as db:
            db.exec_driver_sql("CHECKPOINT")
        [(oid,)] = query("SELECT oid FROM pg_database WHERE datname = current_database()")
        files = (request.getfixturevalue("postgres").data / "base" / str(oid)).iterdir()
    else:
        files = Path().glob("roadrisk.db*")
    tables = [
        roadrisk.snapshot_rows(name).to_csv() for (name,) in query("SELECT name FROM snapshots")
    ]
    return b"".join(path.read_bytes() for path in files) + "".join(tables).encode()


def test_nothing_of_an_erased_incident_is_left_in_the_stores_bytes(store, request, monkeypatch):
    others = [crash(n, f"The car struck {n} cones.", v=1, road="urban") for n in range(2, 30)]
    theirs = [
        crash(
            "case-7731",
            "The car struck a zebrawood tree. Traffic was code purple.",
            v=1,
            road="marzipan",
        ),
        crash("case-7731", "The car struck a quillwort hedge.", v=2, road="urban"),
    ]
    load(*others, *theirs, revision="v")
    with Provider() as provider:
        monkeypatch.setenv("OPENAI_API_KEY", provider.key)
        echo = type(JUNK)(content="No JSON about the quillwort hedge.")
        provider.rule = lambda request: echo if "quillwort" in str(request.texts) else None
        roadrisk.extract("d", model="openai/test", api_base=provider.url, name="llm", pack=5)
    answer_all(store, read=lambda text: {"factors": [text]})
    load(*others, mask="code purple")
    roadrisk.snapshot("d", "first", extractor="llm")
    roadrisk.snapshot("d", "latest", horizon="all")
    before = stored_bytes(store, request)
    assert [secret for secret in SECRETS if secret in before] == SECRETS
    spent = query("SELECT count(*), sum(input_tokens) FROM costs")

    erased = roadrisk.erase("d", "case-7731")

    after = stored_bytes(store, request)
    assert [secret for secret in SECRETS if secret in after] == []
    assert (erased.incidents, erased.reports, erased.snapshots) == (1, 2, ["first", "latest"])
    assert query("SELECT count(*) FROM features_llm") == [(28,)]
    assert query("SELECT count(*), sum(input_tokens) FROM costs") == spent


def test_a_reload_does_not_restore_an_erased_incident(store):
    rows = crash("a"), crash("b")
    load(*rows)
    roadrisk.erase("d", ["a"])
    assert load(*rows) == (0, 0, 1)
    assert query("SELECT incident_id FROM revisions") == [("b",)]


def test_another_incident_with_the_same_text_keeps_its_answer(store):
    load(crash("a"), crash("b"))
    answer_all(store)
    assert roadrisk.erase("d", "a").answers == 0
    assert query("SELECT incident_id FROM features_e") == [("b",)]


def test_a_rewritten_snapshot_is_the_one_that_the_other_rows_give(sqlite_store):
    load(crash("b"))
    untouched = roadrisk.snapshot("d", "untouched")
    load(crash("a"))
    roadrisk.snapshot("d", "both")
    assert roadrisk.erase("d", "a").snapshots == ["both"]
    rewritten = get_snapshot(sqlite_store, "both")
    assert (rewritten.content_hash, rewritten.counts) == (untouched.content_hash, untouched.counts)


def test_a_mistyped_id_erases_nothing_but_erasing_twice_is_fine(sqlite_store):
    load(crash("a"), crash("b"))
    with pytest.raises(RoadriskError, match="no incident c"):
        roadrisk.erase("d", ["a", "c"])
    assert [roadrisk.erase("d", "a").incidents for _ in range(2)] == [1, 0]


def test_erasing_all_leaves_other_datasets(store, cli):
    load(crash("a"), crash("b"))
    load(crash("a"), dataset="other")
    roadrisk.snapshot("d", "s")
    assert cli("erase", "d").code == 1
    assert cli("erase", "d", "--all", "--json").json["incidents"] == 2
    assert query("SELECT dataset FROM incidents") == [("other",)]
    assert roadrisk.snapshot_rows("s").empty


@pytest.mark.parametrize("others", [[], [crash("b"), crash("c", "The van struck a wall.")]])
def test_the_planners_samples_keep_nothing_erased(store, request, others):
    load(*(crash(f"case-7731-{n}", f"The car struck {n} zebrawood trees.") for n in range(1000)))
    if others:
        load(*others, dataset="other")
    roadrisk.erase("d", all=True)
    after = stored_bytes(store, request)
    assert b"zebrawood" not in after
    assert not others or b"case-7731" not in after


def test_an_answer_goes_with_the_last_incident_that_has_its_text(store, monkeypatch):
    monkeypatch.setattr("featurestore.erasing.SHARE", 1)
    load(crash("a"), crash("b", "The car rolled."), crash("c"))
    load(crash("z", "The car rolled."), dataset="other")
    answer_all(store)
    done = roadrisk.erase("d", all=True)
    assert (done.incidents, done.reports, done.answers) == (3, 3, 1)
    assert query("SELECT incident_id FROM features_e") == [("z",)]

"""Loads that are killed, or that meet one another."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pandas as pd
import pytest

import roadrisk
from roadrisk import RoadriskError, loading
from tests.support.servers import ROOT
from tests.support.stores import ROLES, crash, load, query

KILLED_AFTER_ONE_PIECE = """
import os, signal, sys, roadrisk
from featurestore import spill
from featurestore.appending import Appender
spill.PIECE_ROWS, append = 1000, Appender.append
Appender.append = lambda *given: (append(*given), os.kill(os.getpid(), signal.SIGKILL))
roadrisk.load(sys.argv[1], "d", changes="update")
"""


def test_a_killed_load_leaves_nothing_and_can_be_repeated(store, tmp_path):
    load(crash("0"))
    before = query("SELECT * FROM incidents_d")
    rows = [crash(str(n), "The car rolled.", lanes=2) for n in range(3000)]
    pd.DataFrame(rows).to_csv(file := tmp_path / "more.csv", index=False)
    killed = subprocess.run([sys.executable, "-c", KILLED_AFTER_ONE_PIECE, file], cwd=ROOT)
    assert killed.returncode == -signal.SIGKILL
    assert query("SELECT * FROM incidents_d") == before
    again = roadrisk.load(file, "d", changes="update")
    assert (again.new, again.revised, again.unchanged) == (2999, 1, 0)


@pytest.fixture
def together(monkeypatch):
    """Runs two loads, neither of which stores a row until both have looked at the dataset."""

    def run(*loads):
        barrier, store_rows = Barrier(2, timeout=60), loading.load_reports
        monkeypatch.setattr(loading, "load_reports", lambda *a: (barrier.wait(), store_rows(*a))[1])
        with ThreadPoolExecutor(2) as pool:
            return [pool.submit(each) for each in loads]

    return run


def test_two_loads_at_once_store_each_row_once(store, together):
    rows = [crash(str(n)) for n in range(300)]
    done = together(lambda: load(*rows[:200]), lambda: load(*rows[100:]))
    assert sorted(each.result() for each in done) == [(100, 0, 100), (200, 0, 0)]
    assert query("SELECT count(*), max(ordinal) FROM revisions") == [(300, 1)]


def test_a_load_cannot_undo_the_options_that_another_set_meanwhile(store, together):
    done = together(lambda: load(crash("a"), mask="tree"), lambda: load(crash("b"), mask="car"))
    [refusal] = [each.exception() for each in done if each.exception()]
    assert isinstance(refusal, RoadriskError)
    assert "Another load changed the options" in str(refusal)
    assert query("SELECT count(*) FROM incidents") == [(1,)]


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_several_first_loads_may_create_the_store_at_once(kind, request, tmp_path):
    is_file = kind == "sqlite"
    db = tmp_path / "new.db" if is_file else request.getfixturevalue("postgres").new_database()

    def first_load(name):
        return roadrisk.load(pd.DataFrame([crash()]), name, db=db, **ROLES).new

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(first_load, "abcd")) == [1] * 4

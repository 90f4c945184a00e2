"""Stores that earlier releases wrote open whole."""

import gzip
import json
import subprocess

import pytest

import roadrisk
from featurestore.schema import VERSIONS
from tests.frozen.freeze import FOLDER, contents, crashes


def frozen(name):
    return gzip.decompress((FOLDER / f"{name}.gz").read_bytes())


@pytest.fixture(params=VERSIONS)
def version(request):
    return request.param


@pytest.fixture(params=["sqlite", "postgres"])
def db(request, version, tmp_path):
    if request.param == "sqlite":
        (path := tmp_path / "roadrisk.db").write_bytes(frozen(f"{version}.sqlite"))
        return path
    postgres = request.getfixturevalue("postgres")
    url = postgres.new_database()
    restore = [postgres.bin / "psql", "--quiet", "--set=ON_ERROR_STOP=1", url]
    subprocess.run(restore, input=frozen(f"{version}.sql"), check=True, capture_output=True)
    roadrisk.migrate(db=url)
    return url


def test_a_frozen_store_opens_whole_and_can_be_worked_on(db, version):
    assert contents(db) == json.loads(frozen(f"{version}.json"))
    again = roadrisk.load(crashes(), "d", db=db)
    assert (again.new, again.revised, again.unchanged, again.erased) == (0, 0, 59, 1)
    assert roadrisk.rebuild("m", db=db).evaluation.rows > 50

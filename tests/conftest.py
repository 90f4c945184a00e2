import logging
import os
import sys
from dataclasses import dataclass
from json import loads
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from featurestore.store import connect
from tests.support.servers import ROOT, Postgres, Redis

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_real_store_or_key(monkeypatch):
    for name in list(os.environ):
        if name in ("ROADRISK_DB", "ROADRISK_BROKER", "ROADRISK_TOKEN") or name.endswith(
            "_API_KEY"
        ):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def _notes_reach_caplog():
    """The command line takes over these loggers, for the life of the process."""
    yield
    for package in ("extractor", "featurestore", "modeling", "roadrisk"):
        logger = logging.getLogger(package)
        logger.handlers, logger.propagate = [], True


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def redis():
    with Redis() as server:
        yield server


def _opened(location, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ROADRISK_DB", str(location))
    store = connect()
    yield store
    store.close()


@pytest.fixture
def sqlite_store(monkeypatch, tmp_path):
    yield from _opened(tmp_path / "roadrisk.db", monkeypatch, tmp_path)


@pytest.fixture
def postgres_store(postgres, monkeypatch, tmp_path):
    url = postgres.new_database()
    yield from _opened(url, monkeypatch, tmp_path)
    postgres.start()  # A test may have killed it.
    postgres.drop_database(url)


@pytest.fixture(params=["sqlite", "postgres"])
def store(request):
    return request.getfixturevalue(f"{request.param}_store")


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return loads(self.out)


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    from roadrisk.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["roadrisk", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        code = stop.value.code or 0
        return Result(1, out, err + code) if isinstance(code, str) else Result(code, out, err)

    return run


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(os.environ.get("ROADRISK_TEST_DATA", ROOT.parent / "shared/data"))
    if not folder.is_dir():
        pytest.skip("the real data sets are not here; set ROADRISK_TEST_DATA")
    return folder

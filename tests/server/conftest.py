import shutil
import socket
import threading
from contextlib import ExitStack, closing, contextmanager

import httpx
import pytest
import uvicorn
from sqlalchemy import select

import roadrisk
from featurestore.queue.tables import batches, leases
from roadrisk.sample import made_up_crashes
from roadrisk.server import create_app
from tests.support.provider import Provider
from tests.support.servers import wait_until


def _runners(store):
    held = select(leases).where(leases.c.batch_id == batches.c.id, ~batches.c.on_workers)
    with store.read() as db:
        return db.execute(held).all()


@contextmanager
def _running(app):
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            wait_until(lambda: server.started, "the server")
            # No certificates are needed, and loading them is slow.
            with httpx.Client(base_url=url, timeout=120, trust_env=False, verify=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()
            # A batch shows as done a moment before its runner lets go of the store.
            wait_until(lambda: not _runners(app.state.service.store), "the server's batches")


@pytest.fixture
def serve():
    """Starts a real server over a store, and gives a client of it."""
    with ExitStack() as stack:
        yield lambda store, **options: stack.enter_context(_running(create_app(store, **options)))


@pytest.fixture
def provider(monkeypatch):
    with Provider() as provider:
        monkeypatch.setenv("OPENAI_API_KEY", provider.key)
        yield provider


@pytest.fixture(scope="session")
def _trained_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("trained") / "roadrisk.db"
    with closing(roadrisk.connect(path)) as db:
        roles = {"classes": "minor,moderate,severe", "duration": "duration_minutes"}
        roadrisk.load(made_up_crashes(200), "crashes", db=db, **roles)
        roadrisk.extract("crashes", model="builtin", db=db)
        roadrisk.snapshot("crashes", "s", extractor="builtin", db=db)
        for target in ("severity", "duration"):
            roadrisk.train("s", target, target=target, test_from="2024-07-01", db=db)
    return path


@pytest.fixture
def trained(_trained_file, tmp_path, monkeypatch):
    """The dataset `crashes`, read by `builtin`, with the models `severity` and `duration`."""
    monkeypatch.setenv("ROADRISK_DB", str(shutil.copy(_trained_file, tmp_path)))
    with closing(roadrisk.connect()) as store:
        yield store

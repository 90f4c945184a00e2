"""Binding an address and serving on it."""

import gc
import logging
import os
import socket
from typing import Any

import uvicorn

from featurestore.errors import RoadriskError
from featurestore.store import Db
from roadrisk.server.app import create_app
from roadrisk.server.guard import is_loopback

log = logging.getLogger(__name__)

SHUTDOWN_SECONDS = 8


def serve(host: str = "127.0.0.1", port: int = 8000, *, db: Db = None, **limits: Any) -> None:
    """Serve until interrupted. `limits` are those of `extract`; `max_cost` covers all callers."""
    token = os.environ.get("ROADRISK_TOKEN") or None
    if not token and not is_loopback(host):
        raise RoadriskError(
            f"Other machines could reach {host or 'every address'}, so it needs a token. Set "
            "ROADRISK_TOKEN, for example to the output of `openssl rand -hex 24`."
        )
    app = create_app(db, token=token, **limits)
    config = uvicorn.Config(
        app,
        log_level="warning",
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    with _listen(host, port) as listener:
        app.state.service.scorer.warm_up()
        shown = f"[{host}]" if ":" in host else host
        log.info("Serving at http://%s:%s. Its API is at /docs.", shown, listener.getsockname()[1])
        # Searching the libraries' objects for cycles would stall a request for 100 ms.
        gc.freeze()
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise RoadriskError(
            f"Cannot listen on {host} port {port}: {error.strerror}. Give another --port or --host."
        ) from None
    # Connections inherit it. Without it, a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener

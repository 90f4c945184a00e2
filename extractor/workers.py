"""Celery workers.

The store is the record, so a message says only "there is work": it holds no text, key or batch,
and losing or repeating one does no harm. Its task works through all the waiting batches side by
side, which keeps the calls flowing and lets a small batch overtake a large one. A worker with
an idle process checks the store on a timer, and sends the message itself.
"""

import logging
import os
import re
import socket
import ssl
import threading
import warnings
from contextlib import closing, suppress
from multiprocessing.sharedctypes import RawValue

from celery import Celery, signals
from celery.exceptions import SecurityWarning
from celery.worker.state import active_requests
from kombu.exceptions import KombuError
from kombu.utils.url import parse_url
from redis import RedisError

from extractor.jobs import start_all_batches
from extractor.runner import GRACE
from featurestore.errors import RoadriskError, StoreUnavailableError
from featurestore.queue.batches import waiting_for_workers
from featurestore.queue.workers import sign_in, sign_out
from featurestore.store import Store, connect

log = logging.getLogger(__name__)

TASK = "roadrisk.work"
CHECK_SECONDS = 1.0

_SETTINGS = {
    "task_default_queue": "roadrisk",
    "task_ignore_result": True,
    # Acknowledged on receipt, and only when a process is free. Celery can exit if Redis dies
    # while it holds messages, and it runs a long task twice, or a fatal one for ever, if it may
    # deliver it again.
    "task_acks_late": False,
    "worker_disable_prefetch": True,
    "worker_enable_prefetch_count_reduction": False,
    "worker_enable_remote_control": False,
    "broker_connection_max_retries": None,
    "broker_transport_options": {"socket_timeout": 10, "socket_connect_timeout": 5},
    "worker_hijack_root_logger": False,
    "worker_redirect_stdouts": False,
}


class Broker:
    def __init__(self, store: Store) -> None:
        if not store.is_postgres:
            raise RoadriskError(
                "Workers share a Postgres store, and this one is SQLite. Use `roadrisk extract`, "
                "or set ROADRISK_DB to postgresql://USER:PASSWORD@HOST:5432/DATABASE."
            )
        url = _broker_url()
        # These two outrank a CELERY_BROKER_URL that was meant for another application.
        settings = _SETTINGS | {"broker_read_url": url, "broker_write_url": url}
        if url.startswith("rediss://"):  # Celery would accept any certificate.
            settings["broker_use_ssl"] = {"ssl_cert_reqs": ssl.CERT_REQUIRED}
        self.app = Celery("roadrisk", broker=url, set_as_current=False, changes=settings)
        self.address = url.rpartition("@")[2].partition("?")[0]

    def wake_a_worker(self) -> bool:
        """False if Redis is away."""
        try:
            with self.app.connection_for_write(transport_options={"max_retries": 0}) as connection:
                self.app.send_task(TASK, connection=connection, retry=False, ignore_result=True)
        except (KombuError, RedisError):
            return False
        return True


def _broker_url() -> str:
    url = os.environ.get("ROADRISK_BROKER", "")
    with suppress(ValueError):  # Its message may quote the password.
        if url.startswith(("redis://", "rediss://")):
            parts = parse_url(url)
            if parts["hostname"] and re.fullmatch(r"\d*", parts["virtual_host"] or ""):
                return url
    raise RoadriskError(
        "Set ROADRISK_BROKER to a Redis URL: redis://HOST:6379/0, or redis://:PASSWORD@HOST:6379/0 "
        "with any / ? or # in the password written as %2F, %3F or %23."
    )


def run_worker(processes: int) -> None:
    """Until SIGTERM or Ctrl-C, which let the calls in flight finish."""
    store = connect()
    broker = Broker(store)
    stopping = RawValue("b", False)  # Not an Event, whose lock a killed process could take along.
    stopped = threading.Event()

    def work() -> None:
        # A store of its own: connections made before the fork belong to the parent.
        with closing(Store()) as own:
            job = start_all_batches(own)
            while not job.wait(0.1):
                if stopping.value:
                    job.stop.within(GRACE)

    def begin_stopping(**_: object) -> None:
        stopping.value = True

    # Celery's own warning advises an option that only its command line has.
    warnings.simplefilter("ignore", SecurityWarning)
    if os.name == "posix" and os.geteuid() == 0:
        log.warning("This worker is running as root, which it does not need. Use another user.")
    broker.app.task(work, name=TASK, shared=False)
    name = f"{socket.gethostname()}-{os.getpid()}"
    timer = threading.Thread(
        target=_keep_checking, args=(store, broker, name, processes, stopped), daemon=True
    )
    signals.worker_ready.connect(lambda **_: timer.start(), weak=False)
    signals.worker_shutting_down.connect(begin_stopping, weak=False)
    worker = broker.app.Worker(
        hostname=f"roadrisk@{name}",
        concurrency=processes,
        quiet=True,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    try:
        worker.start()
    finally:
        stopped.set()
        with suppress(StoreUnavailableError), store.write() as db:
            sign_out(db, name)
    if worker.exitcode and not stopping.value:
        raise RoadriskError("The worker has stopped. The lines above say why.")


def _keep_checking(
    store: Store, broker: Broker, name: str, processes: int, stopped: threading.Event
) -> None:
    log.info("Worker %s is listening for batches in %s.", name, store.name)
    while not stopped.is_set():
        with suppress(StoreUnavailableError):
            with store.read() as db:
                idle = processes - len(active_requests) if waiting_for_workers(db) else 0
            if all(broker.wake_a_worker() for _ in range(idle)):
                with store.write() as db:
                    sign_in(db, name)
        stopped.wait(CHECK_SECONDS)

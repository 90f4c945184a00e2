"""Private Postgres and Redis servers on loopback, started from the machine's own binaries."""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import psutil
import psycopg
import redis

ROOT = Path(__file__).parents[2]


def find_program(name):
    folders = [
        os.environ.get("PATH", ""),
        *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True),
        ROOT / ".cache/servers/bin",
    ]
    if found := shutil.which(name, path=os.pathsep.join(map(str, folders))):
        return Path(found).resolve() if name == "initdb" else Path(found)
    raise RuntimeError(f"{name} is missing. Run `make servers`, or install Postgres and Redis.")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, what, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


class Server:
    user = None

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="roadrisk-"))
        self.port = free_port()
        self.process = None

    def start(self):
        if self.process is None:
            with (self.folder / "log").open("ab") as log:
                self.process = subprocess.Popen(
                    self.command(), stdout=log, stderr=log, cwd=self.folder, user=self.user
                )
            wait_until(self._ready, type(self).__name__)

    def _ready(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        return self.answers()

    def kill(self):
        """As a power cut would."""
        if self.process is not None:
            parent = psutil.Process(self.process.pid)
            parent.suspend()
            children = parent.children(recursive=True)
            for process in (parent, *children):
                process.kill()
            self.process.wait()
            self.process = None
            wait_until(lambda: not any(map(_is_alive, children)), "the server's children to end")

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder)


def _is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Postgres(Server):
    def __init__(self, *, durable=False):
        super().__init__()
        self.bin = find_program("initdb").parent
        self.data = self.folder / "data"
        self.url = f"postgresql://tester@127.0.0.1:{self.port}/postgres"
        self.durable = durable
        if os.geteuid() == 0:  # Postgres refuses to run as root.
            self.user = pwd.getpwnam("nobody").pw_uid
            os.chown(self.folder, self.user, -1)
        options = [
            "--username=tester",
            "--auth=trust",
            "--encoding=UTF8",
            "--locale=C",
            "--no-sync",
        ]
        subprocess.run(
            [self.bin / "initdb", *options, self.data],
            check=True,
            capture_output=True,
            cwd=self.folder,
            user=self.user,
        )

    def command(self):
        settings = [
            f"port={self.port}",
            "listen_addresses=127.0.0.1",
            "unix_socket_directories=",
            f"fsync={'on' if self.durable else 'off'}",
        ]
        return [self.bin / "postgres", "-D", self.data, *(f"--{each}" for each in settings)]

    def answers(self):
        try:
            psycopg.connect(self.url).close()
        except psycopg.OperationalError:
            return False
        return True

    def execute(self, sql):
        with psycopg.connect(self.url, autocommit=True) as db:
            db.execute(sql)

    def new_database(self, options=""):
        name = f"test_{uuid.uuid4().hex}"
        self.execute(f"CREATE DATABASE {name} {options}")
        return f"{self.url.rpartition('/')[0]}/{name}"

    def drop_database(self, url):
        self.execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")


class Redis(Server):
    """It saves nothing, so it comes back empty after a kill."""

    def __init__(self):
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        options = ["--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        return [find_program("redis-server"), *options]

    def answers(self):
        try:
            socket.create_connection(("127.0.0.1", self.port)).close()
        except OSError:
            return False
        with redis.Redis.from_url(self.url) as client:
            return client.ping()

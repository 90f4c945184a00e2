"""Narratives to extract, and real roadrisk processes to do it."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import pandas as pd
from sqlalchemy import update

import roadrisk
from featurestore.queue.tables import leases
from tests.support.provider import answer_for
from tests.support.servers import ROOT, wait_until
from tests.support.stores import query


def narrative(number):
    """Masking leaves it as it is."""
    word = "".join("bcdfghklmn"[int(digit)] + "a" for digit in str(number))
    return f"The car left the road and struck a {word} tree."


def load_narratives(numbers, dataset="d", **options):
    numbers = range(numbers) if isinstance(numbers, int) else numbers
    texts = [narrative(number) for number in numbers]
    frame = pd.DataFrame({"id": [str(number) for number in numbers], "narrative": texts})
    roadrisk.load(frame, dataset, id="id", text="narrative", **options)
    return texts


def assert_answered(numbers, dataset="d", extractor="test"):
    """Exactly these incidents have an answer, and each has the provider's for its own text."""
    numbers = range(numbers) if isinstance(numbers, int) else numbers
    rows = query(
        f"SELECT incident_id, severe_percent FROM features_{extractor} WHERE dataset = '{dataset}'"
    )
    expected = [(str(n), answer_for(narrative(n))["severe_percent"]) for n in numbers]
    assert sorted(rows) == sorted(expected)


def expire_leases(store):
    """Spares a test the wait for a dead process's lease to run out."""
    with store.write() as db:
        db.execute(update(leases).values(until=0))


class Command:
    """`roadrisk ...` in a process group of its own, with its output in a file."""

    def __init__(self, folder, *arguments):
        self._log = folder / f"{arguments[0]}-{len(list(folder.glob('*.log')))}.log"
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "roadrisk", *map(str, arguments)],
                stdout=log,
                stderr=log,
                cwd=folder,
                env=os.environ | {"PYTHONPATH": str(ROOT)},
                start_new_session=True,
                # A shell that starts the tests in the background makes them ignore Ctrl-C.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )

    @property
    def output(self):
        return self._log.read_text()

    def wait_until(self, condition, what):
        def met():
            alive = self.process.poll() is None
            result = condition()
            assert result or alive, self.output
            return result

        return wait_until(met, what, seconds=200)

    def send(self, signal_number):
        """To the whole group, as a terminal does."""
        os.killpg(self.process.pid, signal_number)

    def wait(self):
        return self.process.wait(200)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(ProcessLookupError):
            self.send(signal.SIGKILL)
        self.process.wait()

"""Two workers, a real LLM and psql. It runs only when asked to:

    ROADRISK_TEST_MODEL=hosted_vllm/NAME ROADRISK_TEST_API_BASE=http://127.0.0.1:8000/v1 \
        pytest -s tests/roadrisk/extraction/test_real_provider.py
"""

import os
import subprocess

import pandas as pd
import pytest

import roadrisk
from tests.support.servers import find_program

# Read now, because every test starts with no key in its environment.
MODEL = os.environ.get("ROADRISK_TEST_MODEL")
KEYS = {name: value for name, value in os.environ.items() if name.endswith("_API_KEY")}


@pytest.mark.skipif(not MODEL, reason="set ROADRISK_TEST_MODEL to call a real provider")
@pytest.mark.timeout(3600)
def test_two_workers_put_real_narratives_through_a_real_llm(team, shared_data, launch, monkeypatch):
    for name, key in KEYS.items():
        monkeypatch.setenv(name, key)
    crashes = pd.read_csv(shared_data / "ciss/crashes.csv", usecols=["case_id", "narrative"])
    roadrisk.load(crashes.sample(20, random_state=0), "d", id="case_id", text="narrative")
    for worker in [launch("worker"), launch("worker")]:
        worker.wait_until(lambda: roadrisk.status().workers == 2, "both workers")

    api_base = os.environ.get("ROADRISK_TEST_API_BASE")
    status = roadrisk.enqueue("d", model=MODEL, api_base=api_base, name="llm", wait=True)

    sql = "SELECT incident_id, perceived_risk, severe_percent, mechanism FROM features_llm"
    psql = [find_program("psql"), os.environ["ROADRISK_DB"], "--no-psqlrc", "-At", "-c", sql]
    rows = subprocess.run(psql, check=True, capture_output=True, text=True).stdout.splitlines()
    print(status.summary(), status.warning or "", *rows, sep="\n")
    assert (status.state, status.answered + status.failed) == ("done", 20)
    assert len(rows) == status.answered >= 15  # A weak model may ramble past its cap on a few.

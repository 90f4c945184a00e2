"""Freeze a small store of the current format: `python -m tests.frozen.freeze`.

Run it once for each new format, and never again for one that has been released.
"""

import gzip
import json
import os
import subprocess
import tempfile
from pathlib import Path

import roadrisk
from featurestore.schema import VERSIONS
from roadrisk.sample import made_up_crashes
from tests.support.provider import JUNK, Provider
from tests.support.servers import Postgres

FOLDER = Path(__file__).parent
QUERIES = {
    "revisions": "SELECT incident_id, ordinal, known_at, label FROM revisions ORDER BY 1, 2",
    "fields": "SELECT incident_id, weather, lanes FROM incidents_d ORDER BY 1",
    "answers": "SELECT extractor_version, severe_percent FROM history_llm ORDER BY incident_id, 2",
    "lists": "SELECT incident_id, field, value FROM lists_llm ORDER BY 1, 2, 3",
    "failures": "SELECT incident_id, cause FROM failures",
    "costs": "SELECT sum(texts) FROM costs",
}


def crashes():
    first = made_up_crashes(60, seed=1).drop(columns="duration_minutes")
    first["severity"] = first["severity"].replace("moderate", "severe")
    return first.assign(sent=first["occurred_at"])


def contents(db):
    found = {name: roadrisk.sql(sql, db=db).to_numpy().tolist() for name, sql in QUERIES.items()}
    snapshot = roadrisk.snapshot_rows("s", db=db)[["incident_id", "text", "severe_percent"]]
    return json.loads(
        json.dumps(found | {"snapshot": snapshot.to_numpy().tolist()}).replace("NaN", "null")
    )


def fill(db):
    roadrisk.load(crashes(), "d", db=db, reported="sent", classes="minor,severe")
    later = crashes()[:1].assign(sent="2030-01-01 00:00", narrative="The car struck a gate.")
    roadrisk.load(later, "d", db=db)
    with Provider() as provider:
        os.environ["OPENAI_API_KEY"] = provider.key
        provider.rule = lambda request: JUNK if "a gate" in request.texts[0] else None
        roadrisk.extract("d", db=db, model="openai/test", api_base=provider.url, name="llm")
    roadrisk.erase("d", "S0000060", db=db)
    roadrisk.snapshot("d", "s", extractor="llm", db=db)
    roadrisk.train("s", "m", db=db, folds=2, sources="structured,answers")
    return contents(db)


def main():
    stem = FOLDER / VERSIONS[-1]
    with tempfile.TemporaryDirectory() as folder, Postgres() as postgres:
        store, url = roadrisk.connect(Path(folder, "roadrisk.db")), postgres.new_database()
        expected = fill(store)
        assert fill(url) == expected
        store.close()
        dump = [postgres.bin / "pg_dump", "--no-owner", "--inserts", url]
        files = {
            ".sqlite.gz": Path(store.name).read_bytes(),
            ".sql.gz": subprocess.run(dump, check=True, capture_output=True).stdout,
            ".json.gz": json.dumps(expected).encode(),
        }
    for suffix, content in files.items():
        stem.with_suffix(suffix).write_bytes(gzip.compress(content))


if __name__ == "__main__":
    main()

"""Loading a caller's reports, and starting the batch that reads them."""

import hashlib
import os
import threading
from typing import Any

import orjson
import pandas as pd

from featurestore.datasets import Dataset, get_dataset
from featurestore.errors import RoadriskError
from featurestore.extractors import StoredExtractor, get_extractor
from featurestore.intake import open_intake
from featurestore.queue.batches import Limits, State
from featurestore.queue.figures import BatchStatus, batch_status
from featurestore.roles import Roles
from featurestore.store import Store
from roadrisk import extraction
from roadrisk.loading import load
from roadrisk.planning import with_price
from roadrisk.server.columns import Columns, required_columns
from roadrisk.server.schemas import Submission, Submitted

REMEMBERED = 10_000


class Submitter:
    def __init__(self, store: Store, limits: dict[str, Any]) -> None:
        self._store, self._limits = store, limits
        self._begin = extraction.start
        if os.environ.get("ROADRISK_BROKER"):
            from extractor.workers import Broker

            Broker(store)  # It refuses a setup that cannot work, before any caller meets it.
            self._begin = extraction.enqueue
        self._batches: dict[bytes, int] = {}
        self._one_at_a_time = threading.Lock()

    def submit(self, submission: Submission) -> Submitted:
        dataset = get_dataset(self._store, submission.dataset)
        extractor = get_extractor(self._store, submission.extractor)
        # Whatever would refuse the batch must do so before any report is stored.
        extraction.estimate(dataset.name, db=self._store, ids=(), extractor=extractor.name)
        with_price(self._store, extractor.asked, Limits(**self._limits), len(submission.reports))
        frame = _table(dataset, submission)
        ids = _checked_ids(dataset, frame)
        with self._one_at_a_time:
            loaded = load(frame, dataset.name, db=self._store, changes=submission.changes)
            batch = self._batch(dataset, extractor, ids, is_repeat=not loaded.new + loaded.revised)
        return Submitted(
            new=loaded.new,
            revised=loaded.revised,
            unchanged=loaded.unchanged,
            erased=loaded.erased,
            incident_ids=ids,
            batch=batch,
        )

    def _batch(
        self, dataset: Dataset, extractor: StoredExtractor, ids: list[str], is_repeat: bool
    ) -> BatchStatus:
        """A second batch would ask for nothing twice, but would go on if the first is cancelled."""
        wanted = [dataset.id, dataset.masker_version, extractor.id, sorted(set(ids))]
        key = hashlib.sha256(orjson.dumps(wanted)).digest()
        if is_repeat and key in self._batches:
            earlier = batch_status(self._store, self._batches[key])
            is_under_way = earlier.state in (State.RUNNING, "waiting")
            if is_under_way or (earlier.state == State.DONE and not earlier.undone):
                return earlier
        batch = self._begin(
            dataset.name, db=self._store, ids=ids, extractor=extractor.name, **self._limits
        )
        self._batches[key] = batch.id
        if len(self._batches) > REMEMBERED:
            del self._batches[next(iter(self._batches))]
        return batch


def _table(dataset: Dataset, submission: Submission) -> pd.DataFrame:
    records = list(map(Columns([dataset]).respell, submission.reports))
    frame = pd.DataFrame(records, dtype=object)
    if absent := [name for name in required_columns(dataset) if name not in frame]:
        raise RoadriskError(
            f"Reports of {dataset.name} need {', '.join(absent)}. Give null for an unknown value."
        )
    return frame


def _checked_ids(dataset: Dataset, frame: pd.DataFrame) -> list[str]:
    """Each report's incident, once all are known to load and to leave the dataset as it is."""
    intake = open_intake(frame, Roles(), dataset.roles, dataset.fields)
    intake.name, intake.unit = "the request", "report"
    ids: dict[int, str] = {}
    for chunk in intake.chunks():
        ids.update(
            zip(*chunk.reports.select(["line", "incident_id"]).to_pydict().values(), strict=True)
        )
    faults = {fault.line: fault.cause for fault in intake.rejected.first}
    for line in range(1, len(frame) + 1):
        if line not in ids:
            cause = faults.get(line, "is blank")
            raise RoadriskError(f"Report {line:,} {cause}. Nothing was stored; mend it and resend.")
    changed = [field.name for field in intake.fields if field not in dataset.fields]
    changed += [name for name, value in intake.roles if value != getattr(dataset.roles, name)]
    if changed:
        raise RoadriskError(
            f"These reports would change how {dataset.name} is read ({', '.join(changed)}), which "
            "only `roadrisk load` may do. Write their values as the stored ones are written."
        )
    return list(ids.values())

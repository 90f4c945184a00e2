"""A stored model, with everything that turns a report into its inputs as training did."""

import logging
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from featurestore.answers import Answer
from featurestore.datasets import Dataset, get_dataset
from featurestore.errors import RoadriskError
from featurestore.extractors import get_extractor
from featurestore.features import Features
from featurestore.fields import Field
from featurestore.frames import column_type, to_frame, typed
from featurestore.intake import Chunk, Intake, Readable, open_intake
from featurestore.masking import Masker
from featurestore.models import get_model, read_artifact
from featurestore.remasking import refresh_masking
from featurestore.roles import Roles, column_key
from featurestore.snapshots import get_snapshot
from featurestore.store import Store
from featurestore.training_rows import Timing, stream_rows
from modeling import storage
from modeling.arrays import Mask
from modeling.sources import has_source
from roadrisk.extraction import extract, read_texts
from roadrisk.reporting import IMPORTED_NOTICE

log = logging.getLogger(__name__)


class NoReadingError(RoadriskError):
    """The extractor cannot answer for now: its provider is away, or the budget is spent."""


class Scorer:
    """Slow to make and quick to use, so a server keeps one for each model."""

    def __init__(self, store: Store, model: str) -> None:
        self.store = store
        self.stored = get_model(store, model)
        self.snapshot = get_snapshot(store, self.stored.snapshot_id)
        try:
            self.model = storage.loads(read_artifact(store, self.stored))
        except storage.UnloadableModelError as error:
            raise RoadriskError(
                f"{str(error).rstrip('.')}. Run `roadrisk rebuild {model}` to fit it again."
            ) from None
        lineage = self.snapshot.lineage
        self.dataset = get_dataset(store, lineage.dataset)
        self._checked = set(self.dataset.fields)
        self.masker = Masker(lineage.mask, lineage.any_language)
        self.extractor = (
            get_extractor(store, lineage.extractor_id)
            if lineage.extractor_id and self.model.layout.answers
            else None
        )
        if self.snapshot.layout.has_text and self.masker.version != lineage.masker_version:
            log.info(
                "This release masks text by newer rules than %s was trained under. "
                "Train it on a new snapshot to get their full benefit.",
                model,
            )

    @property
    def can_read(self) -> bool:
        """Whether its extractor can answer for a text that has no stored answer."""
        readers = (self.extractor, *self.extractor.readers) if self.extractor else ()
        return all(each.definition.kind != "imported" for each in readers)

    @property
    def reads_text(self) -> bool:
        return bool((self.model.layout.has_text or self.extractor) and self.dataset.roles.text)

    @property
    def input_form(self) -> Hashable:
        """Scorers with the same one can score each other's `new_rows`."""
        reader, sources = self.extractor and self.extractor.id, self.snapshot.lineage.columns
        columns = self.snapshot.layout.structured, tuple(sources.items())
        return self.dataset.id, self.masker.version, reader, columns

    def record_of(self, text: str) -> dict[str, str]:
        if not self.reads_text:
            raise RoadriskError(f"{self.stored.name} reads no narrative. Give it columns.")
        if not text.strip():
            raise RoadriskError("The text is blank. Give the narrative.")
        return {str(self.dataset.roles.text): text}

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        predictions = self.model.predict(rows)
        if self.extractor:
            predictions["unread"] = self.unread(rows)
        return predictions

    def unread(self, rows: pd.DataFrame) -> Mask:
        """The rows that are scored without the answer that their narrative needed."""
        return has_source(rows, "text") & ~has_source(rows, "answers") & bool(self.extractor)

    def open(self, source: Readable, roles: Roles | None = None) -> Intake:
        if not self.can_read:
            raise RoadriskError(f"{self.stored.name}: {IMPORTED_NOTICE}")
        known = self.dataset
        return open_intake(source, roles or Roles(), known.roles, known.fields, scoring=True)

    def new_rows(self, intake: Intake, **limits: Any) -> pd.DataFrame:
        """Reports that the store does not hold, in their own order."""
        rows = pa.concat_tables(map(self._inputs, intake.chunks()))
        texts = [text and self.masker.mask(text).text for text in rows["text"].to_pylist()]
        columns = dict(zip(rows.column_names, rows.columns, strict=True))
        del columns["reported_at"], columns["revision"]
        columns["text"] = pa.array([text or None for text in texts], pa.string())
        columns["report_count"] = pa.array(_report_counts(rows))
        answers = self._answers(texts, limits)
        columns["answered"] = pa.array([bool(each and each.is_crash) for each in answers])
        columns["seen"] = pa.array([bool(each and each.seen) for each in answers])
        for field in self.snapshot.layout.answers if self.extractor else ():
            values = pa.array([each.values.get(field.name) if each else None for each in answers])
            columns[field.name] = values.cast(column_type(field))
        return to_frame(pa.table(columns))

    def stored_rows(
        self,
        name: str,
        timing: Timing,
        wanted: Callable[[pd.DataFrame], Mask] | None = None,
        **limits: Any,
    ) -> Iterator[pd.DataFrame]:
        """Any dataset's incidents, in parts. Those that lack an answer get one, and come last."""
        dataset, lineage = get_dataset(self.store, name), self.snapshot.lineage
        if self.snapshot.layout.has_text and set(dataset.roles.mask or ()) != set(lineage.mask):
            raise RoadriskError(
                f"{name} is masked with other patterns than {self.stored.name} was trained under "
                f"({', '.join(lineage.mask) or 'none'}). Load it with the same --mask, or train "
                "on a new snapshot."
            )
        refresh_masking(self.store, dataset)
        features = self._features(dataset)

        def read(ids: list[str] | None) -> Iterator[pd.DataFrame]:
            for rows in map(to_frame, stream_rows(self.store, dataset, features, timing, ids)):
                yield rows[wanted(rows)] if wanted else rows

        reader, waiting = self.extractor if self.can_read else None, []
        for rows in read(None):
            if reader:
                lacking = rows["text"].notna() & rows["is_crash"].isna()
                waiting += rows["incident_id"][lacking].tolist()
                rows = rows[~lacking]
            if len(rows):
                yield rows
        if reader and waiting:
            batch = extract(name, db=self.store, extractor=reader.name, ids=waiting, **limits)
            if batch.pause:
                raise RoadriskError(batch.summary())
            yield from filter(len, read(waiting))

    def _features(self, dataset: Dataset) -> Features:
        keys = {column_key(field.name): key for key, field in dataset.keyed_fields().items()}
        sources, absent = self.snapshot.lineage.columns, []
        inputs: dict[str, Field] = {}
        for field in self.snapshot.layout.structured:
            if field.name in sources:
                key = keys.get(column_key(sources[field.name]))
                if key is None and field in self.model.layout.structured:
                    absent.append(sources[field.name])
                inputs[key or f"absent{len(inputs)}"] = field
        if absent:
            log.info("%s lacks %s, which count as unknown.", dataset.name, ", ".join(absent))
        return replace(Features.of(dataset, self.extractor), inputs=inputs)

    def _inputs(self, chunk: Chunk) -> pa.Table:
        reports, sources = chunk.reports, self.snapshot.lineage.columns
        names = ("incident_id", "text", "occurred_at", "reported_at", "revision")
        columns = {name: reports[name] for name in names}
        columns |= {name: reports[name].cast(pa.float64()) for name in ("hour", "weekday")}
        for field in self.snapshot.layout.structured:
            if field.name in sources:
                values = chunk.fields[sources[field.name]]
                # The intake has checked a field that is still of this kind, and casting is quicker.
                is_checked = field in self._checked
                columns[field.name] = (
                    values.cast(column_type(field)) if is_checked else typed(values, field)
                )
        return pa.table(columns)

    def _answers(self, texts: list[str | None], limits: dict[str, Any]) -> list[Answer | None]:
        if not self.extractor:
            return [None] * len(texts)
        try:
            return read_texts(self.store, self.extractor, texts, **limits)
        except RoadriskError as error:
            raise NoReadingError(str(error)) from None


def in_order(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """The parts as one frame, by incident id."""
    frames = list(parts) or [pd.DataFrame({"incident_id": []})]
    return pd.concat(frames).sort_values("incident_id", ignore_index=True)


def _report_counts(rows: pa.Table) -> np.ndarray[Any, Any]:
    """Each row's place among the revisions of its incident that came with it."""
    order = ["incident_id", "reported_at", "revision"]
    if len(rows["incident_id"].unique()) == len(rows):
        return np.ones(len(rows))
    frame = rows.select(order).to_pandas()
    place = frame.groupby(order, dropna=False).ngroup()
    return np.asarray(place.groupby(frame["incident_id"], dropna=False).rank(method="dense"))

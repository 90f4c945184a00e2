"""Features for a user's own (id, time) rows, each as it was known at that time."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from featurestore.arrow import TIME
from featurestore.datasets import Dataset
from featurestore.dialect.backend import Query
from featurestore.errors import RoadriskError
from featurestore.extractors import StoredExtractor
from featurestore.features import Features
from featurestore.fields import CLOCK_FIELDS
from featurestore.frames import to_frame
from featurestore.store import Store
from featurestore.tables import reports, valid_at

PART_ROWS = 20_000

_HAS_ZONE = r"[T ]\d.*(?:Z|[+-]\d\d(?::?\d\d)?)$"


def features_at(
    store: Store,
    dataset: Dataset,
    extractor: StoredExtractor | None,
    ids: pd.Series,
    times: pd.Series,
    *,
    text: bool = False,
) -> pd.DataFrame:
    """A row for each id and time, in order. It is empty where nothing was known yet."""
    features = Features.of(dataset, extractor)
    moments = pa.array(to_utc(times, dataset.roles.timezone), TIME, safe=False)
    asked = pa.table({"id": _as_ids(ids), "time": moments})

    def read(rows: pa.Array) -> pa.Table:
        # In the order of their ids, each page of the index and of reports is fetched only once.
        rows = rows.take(pc.sort_indices(asked["id"].take(rows)))
        queries = (
            _query(store, dataset, features, asked.take(rows.slice(start, PART_ROWS)), start, text)
            for start in range(0, len(rows) or 1, PART_ROWS)
        )
        found = pa.concat_tables(map(features.unpack, store.stream(*queries)))
        return found.set_column(0, "row", rows.take(found["position"].cast(pa.int64())))

    # While the database finds a part of one half, a part of the other is being unpacked.
    middle = len(asked) // 2
    halved = pc.partition_nth_indices(asked["id"].combine_chunks(), pivot=middle)
    halves = [halved[:middle], halved[middle:]] if middle else [halved]
    with ThreadPoolExecutor(2) as pool:
        found = pa.concat_tables(pool.map(read, halves))
        columns = dict(zip(found.column_names, found.columns, strict=True))
        del found  # So that each column is freed as soon as it has been put in order.
        sources = pc.inverse_permutation(
            columns.pop("row").cast(pa.int64()), max_index=len(asked) - 1
        )
        names = [name for name in columns if name not in ("seen", "answered", "is_crash")]
        ordered = list(pool.map(lambda name: columns.pop(name).take(sources), names))
    return to_frame(pa.table(ordered, names))


def _query(
    store: Store, dataset: Dataset, features: Features, asked: pa.Table, start: int, text: bool
) -> Query:
    pairs = store.backend.pairs(*(column.combine_chunks() for column in asked.columns))
    source = pairs.join(
        reports,
        (reports.c.dataset_id == dataset.id)
        & (reports.c.incident_id == pairs.c.id)
        & valid_at(reports, pairs.c.time),
    )
    columns = [(pairs.c.position + (start - 1)).label("position"), reports.c.known_at]
    columns += reports.c[CLOCK_FIELDS] if dataset.roles.time else [reports.c.report_count]
    columns += [reports.c.masked.label("text")] if text else []
    return features.select(source, reports, *columns)


def to_utc(times: pd.Series, zone: str | None) -> pd.Series:
    """Times without a zone are in this one. Text must be ISO 8601, which is unambiguous."""
    if pd.api.types.is_datetime64_any_dtype(times):
        if times.dt.tz is None:
            # Of an hour that a clock change repeats, the earlier reading can know less.
            earlier = np.ones(len(times), dtype=bool)
            times = times.dt.tz_localize(
                zone or UTC, ambiguous=earlier, nonexistent="shift_backward"
            )
        return pd.Series(times.dt.tz_convert(UTC))
    texts = times.astype("str").str.strip()
    parsed = pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce").dt.as_unit("us")
    if len(bad := texts[parsed.isna() & texts.notna() & (texts != "")]):
        raise RoadriskError(
            f"Cannot read the time {bad.iloc[0]!r}. Write it as 2024-03-01 or 2024-03-01 14:30, "
            "with an offset such as +08:00 unless it is in the dataset's time zone."
        )
    local = to_utc(parsed.dt.tz_localize(None), zone)
    return parsed.where(texts.str.contains(_HAS_ZONE, na=False), local)


def one_time(time: str | datetime, zone: str | None) -> datetime:
    parsed = to_utc(pd.Series([time]), zone).iloc[0]
    if pd.isna(parsed):
        raise RoadriskError("The time is blank. Write it as 2024-03-01 or 2024-03-01 14:30.")
    moment: datetime = parsed.to_pydatetime()
    return moment


def _as_ids(ids: pd.Series) -> pa.Array:
    if pd.api.types.is_float_dtype(ids) and (ids.dropna() % 1 == 0).all():
        ids = ids.astype("Int64")  # pandas makes floats of whole numbers that have a gap.
    text = pa.chunked_array(pa.array(ids.astype("str"))).cast(pa.string()).combine_chunks()
    return pc.utf8_trim_whitespace(text)

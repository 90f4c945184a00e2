"""Reading features: by SQL, or as they were known at given times."""

from pathlib import Path

import pandas as pd

from featurestore import point_in_time
from featurestore.datasets import get_dataset
from featurestore.extractors import get_extractor
from featurestore.intake import find_column, read_table
from featurestore.names import unused
from featurestore.querying import plain_value, run_query
from featurestore.remasking import refresh_masking
from featurestore.store import Db, connect


def sql(query: str, *, db: Db = None) -> pd.DataFrame:
    """Run one read-only query over the views."""
    with run_query(connect(db), query) as (names, rows):
        return pd.DataFrame([tuple(map(plain_value, row)) for row in rows], columns=names)


def join(
    dataset: str,
    rows: pd.DataFrame | str | Path,
    *,
    id: str = "incident_id",
    time: str = "time",
    extractor: str | None = None,
    text: bool = False,
    db: Db = None,
) -> pd.DataFrame:
    """Add to each row the features that were known about its incident at its time.

    The rows keep their order, index and duplicates. `text` adds the masked narrative.
    """
    if not isinstance(rows, pd.DataFrame):
        rows = read_table(rows)
    headers = [str(column) for column in rows.columns]
    ids, times = (
        rows.iloc[:, headers.index(find_column(name, headers, role, "The table of rows"))]
        for role, name in (("id", id), ("time", time))
    )
    store = connect(db)
    stored = get_dataset(store, dataset)
    reader = get_extractor(store, extractor) if extractor else None
    if text:
        refresh_masking(store, stored)
    features = point_in_time.features_at(store, stored, reader, ids, times, text=text)
    taken = {*rows.columns, *features.columns}
    clashes = {name: unused(name, taken) for name in features.columns if name in rows.columns}
    return pd.concat([rows, features.rename(columns=clashes).set_axis(rows.index)], axis=1)

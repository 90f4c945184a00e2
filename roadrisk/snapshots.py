"""Taking and reading snapshots."""

from datetime import datetime
from pathlib import Path

import pandas as pd
import pyarrow as pa

from featurestore.datasets import get_dataset
from featurestore.export import check_destination, write_pieces
from featurestore.extractors import get_extractor
from featurestore.frames import to_frame
from featurestore.point_in_time import one_time
from featurestore.remasking import refresh_masking
from featurestore.snapshots import Snapshot, exported_parts, get_snapshot
from featurestore.snapshotting import take_snapshot
from featurestore.store import Db, connect
from featurestore.training_rows import Timing
from featurestore.wording import counted


def snapshot(
    dataset: str,
    name: str | None = None,
    *,
    extractor: str | None = None,
    horizon: str | None = None,
    as_of: str | datetime | None = None,
    out: str | Path | None = None,
    db: Db = None,
) -> Snapshot:
    """Freeze a training table: each incident's first report, and its latest outcome.

    `horizon` takes the latest report within that span of the incident (`30m`, `6h`, `all`).
    `as_of` leaves out everything that became known later. `out` is a .csv or .parquet file.
    """
    if out:
        check_destination(out)
    store = connect(db)
    refresh_masking(store, get_dataset(store, dataset))
    stored = get_dataset(store, dataset)
    reader = get_extractor(store, extractor) if extractor else None
    timing = Timing(horizon, None if as_of is None else one_time(as_of, stored.roles.timezone))
    taken = take_snapshot(store, name, stored, reader, timing)
    if out:
        write_pieces(exported_parts(store, taken), out)
    return taken


def snapshot_rows(name: str, *, db: Db = None) -> pd.DataFrame:
    """A snapshot's ids, times, masked text, outcomes and features."""
    store = connect(db)
    return to_frame(pa.concat_tables(exported_parts(store, get_snapshot(store, name))))


def describe_snapshot(taken: Snapshot) -> str:
    counts, lineage = taken.counts, taken.lineage
    lines = [
        f"Snapshot {taken.name}: {counted(counts.rows, 'incident')}, "
        f"{counts.labelled:,} with a label"
        + (f" and {counts.with_duration:,} with a duration" if counts.with_duration else "")
        + f". Content hash {taken.content_hash[:16]}."
    ]
    if lineage.extractor:
        lacking = f", and {counts.unanswered:,} without" if counts.unanswered else ""
        lines.append(f"{counts.answered:,} with an answer from {lineage.extractor}{lacking}.")
    elif counts.with_text:
        lines.append("It holds no answers, because no --extractor was named.")
    asides = {
        "in which the reader found no crash": counts.not_crash,
        "whose imported answer is left out, as the text states an outcome": counts.answers_withheld,
        "that the reader learned from, and that training will not score on": counts.seen,
    }
    lines += [f"{counted(n, 'narrative')} {what}." for what, n in asides.items() if n]
    return "\n".join(lines)

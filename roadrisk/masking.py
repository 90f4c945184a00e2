"""Show what masking makes of a file's narratives, without storing or sending anything."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import pandas as pd

from featurestore.errors import RoadriskError
from featurestore.export import check_destination, write_table
from featurestore.intake import Readable, find_column
from featurestore.intake.formats import open_source
from featurestore.masking import Masker
from roadrisk.progress import progress_bar

_COLUMNS = {"line": "int64", "masked": "str", "stated_outcome": "bool", "withheld": "bool"}


def mask(
    source: Readable,
    text: str,
    *,
    out: str | Path | None = None,
    mask: str | Sequence[str] = (),
    any_language: bool = False,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Mask the column `text`, and return a row for each of the source's, in order.

    `masked` is what a model would read. The source's own columns are left out, so that the
    result is safe to pass on. With `out`, it is also written there as CSV or Parquet.
    """
    masker = Masker([mask] if isinstance(mask, str) else mask, any_language)
    if out is not None:
        _refuse_to_overwrite(source, check_destination(out))
    table = open_source(source, sheet)
    column = find_column(text, table.columns, "text", table.name)
    rows = []
    with progress_bar() as progress:
        for batch in table.batches():
            table.refuse_broken(batch)
            for line, narrative in zip(batch.lines, batch.cells[column].to_pylist(), strict=True):
                masked = masker.mask(narrative or "")
                rows.append((line, masked.text, masked.audit is not None, masked.withheld))
            progress("Masking", len(rows), 0)
    frame = pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)
    if out is not None:
        write_table(frame, out)
    return frame


def _refuse_to_overwrite(source: Readable, out: Path) -> None:
    if isinstance(source, str | PathLike) and Path(source).expanduser().resolve() == out.resolve():
        raise RoadriskError(f"Writing to {out} would replace the original. Name another file.")

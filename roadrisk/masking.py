"""Show what masking makes of a file's narratives, without storing or sending anything."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd
import pyarrow as pa

from featurestore.errors import RoadriskError
from featurestore.export import check_destination, write_pieces
from featurestore.intake import Readable, find_column
from featurestore.intake.formats import open_source
from featurestore.masking import Masker
from roadrisk.progress import progress_bar

_SCHEMA = pa.schema(
    {
        "line": pa.int64(),
        "masked": pa.string(),
        "stated_outcome": pa.bool_(),
        "withheld": pa.bool_(),
    }
)


@dataclass
class Tally:
    rows: int = 0
    stated_outcome: int = 0
    empty: int = 0
    withheld: int = 0

    def count(self, piece: pa.Table) -> pa.Table:
        withheld = sum(piece["withheld"].to_pylist())
        self.rows += len(piece)
        self.stated_outcome += sum(piece["stated_outcome"].to_pylist())
        self.empty += piece["masked"].null_count - withheld
        self.withheld += withheld
        return piece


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
    if out is not None:
        _check_out(source, out)
    table = pa.concat_tables(_pieces(source, text, mask, any_language, sheet))
    if out is not None:
        write_pieces([table], out)
    frame: pd.DataFrame = table.to_pandas()
    return frame


def write_masked(
    source: Path, text: str, out: Path, mask: Sequence[str], any_language: bool, sheet: str | None
) -> Tally:
    """Like `mask` for a file of any size: it holds one batch at a time, and gives only counts."""
    _check_out(source, out)
    tally = Tally()
    write_pieces(map(tally.count, _pieces(source, text, mask, any_language, sheet)), out)
    return tally


def _pieces(
    source: Readable, text: str, mask: str | Sequence[str], any_language: bool, sheet: str | None
) -> Iterator[pa.Table]:
    masker = Masker([mask] if isinstance(mask, str) else mask, any_language)
    table = open_source(source, sheet)
    column = find_column(text, table.columns, "text", table.name)
    yield _SCHEMA.empty_table()  # A file without rows still gets its columns.
    done = 0
    with progress_bar() as progress:
        for batch in table.batches():
            table.refuse_broken(batch)
            rows = [masker.mask(narrative or "") for narrative in batch.cells[column].to_pylist()]
            texts, withheld = [row.text for row in rows], [row.withheld for row in rows]
            stated = [row.audit is not None for row in rows]
            yield pa.table([batch.lines, texts, stated, withheld], schema=_SCHEMA)
            done += len(rows)
            progress("Masking", done, 0)


def _check_out(source: Readable, out: str | Path) -> None:
    out = check_destination(out)
    if isinstance(source, str | PathLike) and Path(source).expanduser().resolve() == out.resolve():
        raise RoadriskError(f"Writing to {out} would replace the original. Name another file.")

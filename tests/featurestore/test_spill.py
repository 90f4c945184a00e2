from io import BytesIO

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from featurestore import spill

IDS = st.text("aB1é追😀", min_size=1, max_size=2)


@given(st.lists(st.lists(IDS, min_size=1, max_size=40), min_size=1, max_size=5))
def test_rows_come_back_sorted_and_no_incident_is_split(monkeypatch, chunks):
    monkeypatch.setattr(spill, "BLOCK_ROWS", 3)
    monkeypatch.setattr(spill, "PIECE_ROWS", 5)
    lines = iter(range(1000))
    rows = [[{"incident_id": each, "line": next(lines)} for each in chunk] for chunk in chunks]
    pieces = list(spill.Spill(map(pa.Table.from_pylist, rows), BytesIO()).pieces())
    given = [row for chunk in rows for row in chunk]
    assert pa.concat_tables(pieces).to_pylist() == sorted(given, key=lambda r: r["incident_id"])
    distinct = [len(piece["incident_id"].unique()) for piece in pieces]
    assert sum(distinct) == len({row["incident_id"] for row in given})

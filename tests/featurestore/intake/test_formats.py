import csv
import gzip
import json
import os
import tempfile
import threading
import zipfile
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from featurestore.errors import RoadriskError
from featurestore.intake import limits, read_table
from tests.support.intake import read, read_text, write

TABLE = "id,narrative,lanes\n007,V1 struck V2.,2\n8,V1 rolled.,3\n"
HEADER = ["id", "occurred_at", "narrative", "severity", "km", "lanes", "towed"]
ROW = st.tuples(
    st.from_regex(r"\A0[0-9]{1,5}\Z"),
    st.datetimes(datetime(1990, 1, 1), datetime(2040, 1, 1)).map(
        lambda moment: moment.replace(second=30, microsecond=0, fold=0)
    ),
    st.text('ab é追,;|\t"\n', max_size=30).map("V1 {} V2".format),
    st.sampled_from(["minor", "Severe", None]),
    st.none() | st.integers(-(10**8), 10**8).map(lambda n: n / 1000),
    st.none() | st.integers(0, 5000),
    st.booleans(),
)


def workbook(name="crashes.xlsx", **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(name)
    return Path(name)


def delimited(rows, separator, encoding="utf-8"):
    with Path("crashes.txt").open("w", newline="", encoding=encoding) as file:
        csv.writer(file, delimiter=separator).writerows([HEADER, *rows])
    return Path("crashes.txt")


def zipped(name, members):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, content in members.items():
            archive.writestr(member, content)
    return Path(name)


@settings(max_examples=20)
@given(st.lists(ROW, min_size=1, max_size=6))
def test_a_table_reads_the_same_in_every_format(rows):
    roles = {"classes": "minor,severe", "label": "severity", "id": "id", "text": "narrative"}
    frame = pd.DataFrame(rows, columns=HEADER)
    expected = read(frame, **roles)
    assert expected["incident_id"] == [row[0] for row in rows]
    assert expected["occurred_at"] == [row[1].replace(tzinfo=UTC) for row in rows]
    assert expected["text"] == [row[2] for row in rows]
    assert expected["label"] == [row[3] and row[3].lower() for row in rows]
    assert [km and float(km) for km in expected.fields["km"]] == [row[4] for row in rows]
    assert expected.fields["lanes"] == [None if row[5] is None else str(row[5]) for row in rows]

    def same(source, **options):
        assert read(source, **roles, **options).content == expected.content

    same(delimited(rows, "\t", "utf-16"))
    same(delimited(rows, ",", "utf-8-sig"))
    same(zipped("crashes.zip", {"a.csv": delimited(rows, ",").read_bytes()}))
    european = [(*row[:4], row[4] and str(row[4]).replace(".", ","), *row[5:]) for row in rows]
    same(delimited(european, ";"), decimal_comma=True)
    same(workbook(crashes=[HEADER, *rows]))
    records = (json.dumps(dict(zip(HEADER, row, strict=True)), default=str) for row in rows)
    same(write("\n".join(records), "crashes.jsonl"))
    frame.to_parquet("crashes.parquet")
    same("crashes.parquet")
    same(frame.convert_dtypes())
    same(frame.astype(object))


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "The driver’s van hit señor Núñez at 45°."),
        ("gb18030", "两车在高速公路上追尾，护栏损坏。"),
        ("cp950", "兩輛小客車追撞，佔用內線車道。"),
        ("utf-16", "兩輛 cars é"),
        ("utf-8", "ÉÉ"),
    ],
)
def test_an_encoding_is_found_however_late_it_shows(encoding, text):
    path = write("id,narrative\n" + "1,V1 struck V2.\n" * 5000 + f"2,{text}\n", encoding=encoding)
    assert read_table(path)["narrative"].iloc[-1] == text


def test_a_file_in_two_encodings_is_refused():
    start = "id,narrative\n1,兩輛小客車追撞\n" + "1,V1 struck V2.\n" * 5000
    Path("mixed.csv").write_bytes(start.encode() + "2,señor\n".encode("cp1252"))
    with pytest.raises(RoadriskError, match="Save it again as UTF-8"):
        read("mixed.csv")


def test_the_format_comes_from_the_content_and_not_the_name():
    Path("table.xlsx").write_bytes(gzip.compress(TABLE.encode()))
    assert read("table.xlsx")["incident_id"] == ["007", "8"]


def test_a_zip_may_hold_notes_beside_its_table():
    members = {"README.txt": "Notes", "__MACOSX/._a.csv": "x", "data/a.csv": TABLE}
    assert read(zipped("a.zip", members))["incident_id"] == ["007", "8"]


def test_a_zip_of_several_tables_is_refused_with_their_names():
    with pytest.raises(RoadriskError, match=r"a\.csv, b\.csv"):
        read(zipped("a.zip", {"a.csv": TABLE, "b.csv": TABLE}))


def test_no_unpacked_copy_outlives_the_read(monkeypatch, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    assert len(read_table(zipped("a.zip", {"a.csv": TABLE}))) == 2
    assert not list(scratch.iterdir())


def test_a_pipe_is_read():
    os.mkfifo("pipe")
    writer = threading.Thread(target=write, args=(TABLE, "pipe"))
    writer.start()
    assert read("pipe")["incident_id"] == ["007", "8"]
    writer.join()


def test_a_file_that_unpacks_far_beyond_its_size_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 1_000_000)
    bomb = b"0" * 5_000_000
    Path("a.gz").write_bytes(gzip.compress(bomb))
    book = zipped("a.xlsx", {"[Content_Types].xml": bomb})
    for path in ("a.gz", zipped("a.zip", {"a.csv": bomb}), book):
        with pytest.raises(RoadriskError, match="more than the limit"):
            read(path)


def test_a_stray_cell_far_from_the_table_is_refused_before_it_fills_the_memory():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "id", "stray"
    book.save("far.xlsx")
    with pytest.raises(RoadriskError, match="1,048,576 rows and 16,384 columns"):
        read("far.xlsx")


def test_too_many_columns_are_refused():
    with pytest.raises(RoadriskError, match="1,001 columns"):
        read_text(",".join(f"c{n}" for n in range(1001)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf\r\n\r\n", "is empty"),
        (b"id,narrative,severity\n", "no rows"),
        (b"1,2024-01-05,dry\n2,2024-01-06,wet\n", "Add a header row"),
        (gzip.compress(TABLE.encode(), mtime=0)[:-12], "Cannot read"),
        (b"PK\x03\x04 cut short", "Cannot read"),
        (b"PAR1 cut short", "Cannot read"),
        (b"\xd0\xcf\x11\xe0 cut short", "Cannot read"),
        (b"\x89PNG\r\n\x1a\n\x81\x8d\xff\x90", "not a table"),
        (b'[{"id": 1}, {"id"', "not valid JSON"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(content, message):
    Path("broken").write_bytes(content)
    with pytest.raises(RoadriskError, match=message):
        read("broken")


@given(st.binary(max_size=60) | st.text('a1,;"\n\r \t{}:[', max_size=60).map(str.encode))
def test_any_bytes_are_read_or_refused_and_never_crash(content):
    Path("any").write_bytes(content)
    try:
        outcome = len(read("any")["line"])
    except RoadriskError as error:
        outcome = str(error).count("any")
    assert outcome >= 1


def test_a_missing_file_or_a_folder_is_named():
    with pytest.raises(RoadriskError, match=r"no file absent\.csv"):
        read("absent.csv")
    with pytest.raises(RoadriskError, match="is a folder"):
        read(".")


def test_the_largest_sheet_is_read_unless_another_is_named():
    path = workbook(notes=[["id"], ["n"]], data=[["id", "a", "b"], [1, 2, 3], [4, 5, 6]])
    assert read(path)["incident_id"] == ["1", "4"]
    assert read(path, sheet="NOTES")["incident_id"] == ["n"]
    with pytest.raises(RoadriskError, match="one of: notes, data"):
        read(path, sheet="other")


def test_sheets_of_like_tables_are_not_silently_left_out():
    path = workbook(jan=[["id", "a"], [1, 2]], feb=[["ID", "a"], [2, 2], [3, 2]])
    with pytest.raises(RoadriskError, match=r"jan, feb.*--sheet"):
        read(path)


def test_a_remembered_sheet_need_not_be_in_a_later_workbook():
    first = read(workbook(jan=[["id", "a"], [1, 2]]), sheet="jan")
    assert read(workbook(feb=[["id", "a"], [2, 2]]), first)["incident_id"] == ["2"]


def test_a_sheets_rows_keep_their_numbers_under_a_title():
    rows = [[], [None, "Crashes"], [], [None, "id", "date", "lanes"], [None, 1, "never", 2], []]
    result = read(workbook(data=[*rows, [None, 2, date(2024, 1, 5), 3]]), time="date")
    assert (list(result.rejected), result["line"]) == ([5], [7])


def test_a_sheets_times_and_durations_are_read():
    rows = [
        ["id", "date", "time", "duration"],
        [1, date(2024, 1, 5), time(7, 5), timedelta(hours=25)],
    ]
    result = read(workbook(data=rows))
    assert (result.times(), result["duration"]) == (["2024-01-05 07:05:00"], [1500])


@pytest.mark.parametrize(("midnights", "hour"), [(1, 0), (10, None)])
def test_a_sheets_midnights_are_times_unless_there_are_too_many(midnights, hour):
    times = [datetime(2024, 1, 5)] * midnights + [datetime(2024, 1, 5, 9, 30)] * 30
    assert read(workbook(data=[["id", "time"], *enumerate(times)]))["hour"][0] == hour


def test_json_records_may_differ_in_their_keys_and_bad_lines_are_named():
    lines = ['{"id": 1, "a": NaN}', "", '{"id": 2', "[3]", '{"b": {"c": [1]}, "id": 4, "a": 2.5}']
    result = read(write("\n".join(lines)))
    assert result.fields == {"a": [None, "2.5"], "b": [None, '{"c": [1]}']}
    assert (result["line"], list(result.rejected)) == ([1, 5], [3, 4])
    assert result.rejected[3].endswith("at column 8")


def test_a_json_key_may_first_come_late_and_a_long_id_keeps_its_digits(monkeypatch):
    monkeypatch.setattr("featurestore.intake.json_records._BATCH_RECORDS", 1)
    result = read(write('{"id": 123456789012345678901}\n{"id": 2, "lanes": 3}'))
    assert result["incident_id"] == ["123456789012345678901", "2"]
    assert result.fields == {"lanes": [None, "3"]}


def test_a_json_array_is_read():
    assert read(write('[\n {"id": "07"},\n {"id": 8}\n]'))["incident_id"] == ["07", "8"]


def test_parquet_types_become_plain_values():
    table = {
        "id": pa.array([1.0, 20150100000001.0]),
        "small": pa.array([0.1, None], pa.float32()),
        "money": [Decimal("12.50"), Decimal("1.234")],
        "light": pa.array(["dark ", None]).dictionary_encode(),
        "seen": pa.array([datetime(2024, 1, 5), None]),
        "tags": [["a"], None],
    }
    pyarrow.parquet.write_table(pa.table(table), "a.parquet")
    result = read("a.parquet", time="")
    assert result["incident_id"] == ["1", "20150100000001"]
    assert result.fields == {
        "small": ["0.1", None],
        "money": ["12.5", "1.234"],
        "light": ["dark", None],
        "seen": ["2024-01-05", None],
        "tags": ['["a"]', None],
    }


@pytest.mark.parametrize(
    "values", [[" a\r\nb", "", "é"], [1.234, 5.0, 1e-7, float("nan")], [True, False], [7], [2**70]]
)
def test_a_value_reads_alike_among_its_own_type_and_among_others(values):
    def column(*more):
        cells = pd.Series([*values, None, *more], dtype=object)
        return read(pd.DataFrame({"id": 1, "x": cells}), id="id", text="").fields["x"]

    assert column(b"other") == [*column(), "other"]


def test_a_dataframes_named_index_is_a_column_and_the_frame_is_untouched():
    frame = pd.DataFrame({"lanes": [2, 3], 7: ["a", None]}, pd.Index(["x", "y"], name="id"))
    before = frame.copy()
    result = read(frame)
    assert (result["incident_id"], result.fields["7"]) == (["x", "y"], ["a", None])
    pd.testing.assert_frame_equal(frame, before)


def test_read_table_gives_every_row_in_order_or_refuses():
    table = read_table(write('id,note\n2,"a\nb"\n2,\n01,N/A\n'))
    assert table.fillna("?").to_numpy().tolist() == [["2", "a\nb"], ["2", "?"], ["01", "N/A"]]
    with pytest.raises(RoadriskError, match="line 3"):
        read_table(write("id,note\n1,a\n2,b,c\n3,d\n"))

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from featurestore.errors import RoadriskError
from tests.support.intake import read, read_text


def read_times(*values, **roles):
    return read(pd.DataFrame({"id": range(len(values)), "at": values}), time="at", **roles)


@pytest.mark.parametrize(
    "text",
    [
        "2024-01-31 18:45",
        "2024-01-31T18:45:00.000",
        "2024-01-31 1845",
        "2024-01-31T18.45.00",
        "2024/1/31 18:45",
        "31/01/2024 18:45",
        "31.01.2024, 18:45",
        "1/31/24 6:45 PM",
        "1/31/2024 06:45:00 p.m.",
        "Wed, 31 Jan 2024 18:45:00 GMT",
        "January 31st, 2024 at 6:45pm",
        "31-JAN-24 18h45",
        "2024年1月31日18时45分",
        "2024/1/31 下午 06:45:00",
        "113/01/31 18:45",
        "２０２４－０１－３１ １８：４５",
        "202401311845",
        "20240131T184500Z",
        "45322.78125",
        "1706726700",
        "1706726700000",
    ],
)
def test_a_time_is_read_however_it_is_written(text):
    result = read_times(text, "2024-01-31 18:45")
    assert result.times() == result.times("occurred_until") == ["2024-01-31 18:45:00"] * 2
    assert (result["hour"][0], result["weekday"][0]) == (18, 2)


@pytest.mark.parametrize(
    ("text", "first", "last", "weekday"),
    [
        ("2024-02-05", "2024-02-05", "2024-02-05", 0),
        ("20240205", "2024-02-05", "2024-02-05", 0),
        ("45327", "2024-02-05", "2024-02-05", 0),
        ("FEB-2024", "2024-02-01", "2024-02-29", None),
        ("Feb-24", "2024-02-01", "2024-02-29", None),
        ("02/2024", "2024-02-01", "2024-02-29", None),
        ("2024-02", "2024-02-01", "2024-02-29", None),
        ("2024", "2024-01-01", "2024-12-31", None),
    ],
)
def test_a_date_keeps_its_precision_and_is_known_at_its_end(text, first, last, weekday):
    result = read_times(text, reported="at")
    assert result.times() == [f"{first} 00:00:00"]
    assert result.times("occurred_until") == [f"{last} 23:59:59.999999"]
    assert result["reported_at"] == result["occurred_until"]
    assert (result["hour"], result["weekday"]) == ([None], [weekday])


def test_midnight_is_a_time_and_a_bare_date_is_not():
    assert read_times("2024-01-05 00:00", "2024-01-05", "1/15/2024 12:05 AM")["hour"] == [
        0,
        None,
        0,
    ]


def test_typed_midnights_are_dates_only_if_the_whole_column_is():
    midnight, morning = pd.Timestamp("2024-01-05"), pd.Timestamp("2024-01-05 09:00")
    assert read_times(midnight)["hour"] == [None]
    assert read_times(midnight, midnight)["hour"] == [None, None]
    assert read_times(midnight, morning)["hour"] == [0, 9]


@pytest.mark.parametrize(
    ("header", "row", "expected", "hour"),
    [
        ("Date,Time", "2024-01-31,7:05", "2024-01-31 07:05:00", 7),
        ("Time,Date", "7:05,2024-01-31", "2024-01-31 07:05:00", 7),
        ("a,b", "2024-01-31,705", "2024-01-31 07:05:00", 7),
        ("date,time", "1/31/2024 12:00:00 AM,1899-12-30 07:05:00", "2024-01-31 07:05:00", 7),
        ("date,time", "2024-01-31,", "2024-01-31 00:00:00", None),
        ("date,time", "2024-01-31,7", "2024-01-31 07:00:00", 7),
        ("date,hour", "2024-01-31,7", "2024-01-31 07:00:00", 7),
        ("date,time", "JAN-2024,7:05", "2024-01-01 00:00:00", 7),
        ("年,月,日,時,分", "2024.0,1,31,7,5", "2024-01-31 07:05:00", 7),
        ("day,month,year", "5,Jan,2024", "2024-01-05 00:00:00", None),
        ("year,month,crash_time", "2024,1,0705", "2024-01-01 00:00:00", 7),
        ("a,b,c,d,e", "2024,1,31,,5", "2024-01-31 00:00:00", None),
    ],
)
def test_a_time_may_be_split_over_columns(header, row, expected, hour):
    result = read_text(f"id,{header}\nx,{row}\n", time=header)
    assert (result.times(), result["hour"], result.fields) == ([expected], [hour], {})


def test_a_time_of_day_does_not_narrow_a_month():
    result = read_text("id,date,time\n1,JUN-2025,12:23\n")
    assert result.times("occurred_until") == ["2025-06-30 23:59:59.999999"]
    assert result["weekday"] == [None]


@given(
    st.lists(st.integers(0, 10**8), min_size=1, max_size=4),
    st.sampled_from(["America/Chicago", "Asia/Kolkata", "Europe/London"]),
    st.sampled_from(["UTC", "Asia/Taipei", "America/St_Johns"]),
)
def test_hour_and_weekday_are_local_whatever_offset_was_written(seconds, zone, written_in):
    instants = [datetime.fromtimestamp(1.6e9 + second, UTC) for second in seconds]
    local = [instant.astimezone(ZoneInfo(zone)) for instant in instants]
    written = [instant.astimezone(ZoneInfo(written_in)) for instant in instants]
    for values in (written, [time.isoformat() for time in written]):
        result = read_times(*values, timezone=zone)
        assert result["occurred_at"] == instants
        assert result["hour"] == [time.hour for time in local]
        assert result["weekday"] == [time.weekday() for time in local]


def test_with_no_zone_the_hour_is_the_one_written():
    result = read_times("2024-01-31T01:00:00+08:00")
    assert (result.times(), result["hour"], result["weekday"]) == (
        ["2024-01-30 17:00:00"],
        [1],
        [2],
    )


def test_local_times_are_placed_in_utc_across_changes_of_the_clocks():
    times = "2024-07-01 12:00", "2024-10-27 01:30", "2024-03-31 01:30", "2024-07-01"
    result = read_times(*times, timezone="Europe/London")
    assert result.times()[:3] == [
        "2024-07-01 11:00:00",
        "2024-10-27 00:30:00",
        "2024-03-31 01:00:00",
    ]
    assert result.times("occurred_until")[3] == "2024-07-01 22:59:59.999999"
    assert result["hour"] == [12, 1, 1, None]


@pytest.mark.parametrize(
    "text", ["2024-02-30", "soon", "2024-01-05 25:00", "13/13/2024", "0001-01-01", "23-01-05", "7"]
)
def test_a_bad_time_rejects_its_row_and_a_blank_one_does_not(text):
    result = read_times("2024-01-05", text, None, "Unknown", day_first=True)
    assert list(result.rejected) == [2]
    assert result.times() == ["2024-01-05 00:00:00", None, None]


def test_dates_that_could_run_either_way_are_refused_until_told():
    with pytest.raises(RoadriskError, match=r"01/02/2024.*--day-first or --month-first"):
        read_times("01/02/2024", "03/04/2024")
    assert read_times("01/02/2024", day_first=True).times() == ["2024-02-01 00:00:00"]
    assert read_times("01/02/2024", day_first=False).times() == ["2024-01-02 00:00:00"]


def test_the_last_row_settles_the_order_of_the_first(small_chunks):
    result = read_times(*["2024-06-01"] * 20, *["01/02/2024"] * 50, "13/02/2024")
    assert result.chunks > 2
    assert result.times()[20] == "2024-02-01 00:00:00"


def test_a_proved_order_is_remembered_and_is_not_overturned_silently():
    first = read_times("13/02/2024")
    assert read_times("01/02/2024", after=first).times() == ["2024-02-01 00:00:00"]
    with pytest.raises(RoadriskError, match="have had the day first"):
        read_times("01/02/2024", "02/13/2024", after=first)


def test_dates_that_run_both_ways_are_refused_with_an_example_of_each():
    with pytest.raises(RoadriskError, match=r"13/02/2024 in row 1 .* 02/14/2024 in row 2"):
        read_times("13/02/2024", "02/14/2024")
    assert list(read_times("13/02/2024", "02/14/2024", day_first=True).rejected) == [2]

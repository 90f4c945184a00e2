import pytest

from featurestore.errors import RoadriskError
from tests.support.intake import read_text


def read_labels(*values, **roles):
    rows = "".join(f"{n},{value}\n" for n, value in enumerate(values))
    return read_text("id,severity\n" + rows, **roles)


def test_labels_match_their_class_in_any_spelling():
    result = read_labels("MINOR", " minor.", "Ｓevere", "", "N/A", classes="minor,Severe")
    assert result["label"] == ["minor", "minor", "Severe", None, None]
    assert read_labels("3.0", "1", classes="3,2,1")["label"] == ["3", "1"]
    assert read_labels("TRUE", classes=[False, True])["label"] == ["True"]


def test_labels_can_be_merged_or_left_unlabelled(caplog):
    caplog.set_level("INFO")
    options = {"classes": "minor,severe", "merge": "Fatal=severe", "unlabelled": "Unknown"}
    assert read_labels("fatal", "UNKNOWN", "minor", **options)["label"] == ["severe", "", "minor"]
    assert "1 minor, 1 severe, and 1 with no label" in caplog.text


def test_unknown_labels_stop_the_load_and_are_all_listed(small_chunks):
    with pytest.raises(
        RoadriskError, match=r"Unknown \(2\), Fatal \(1\), first in line 3.*--merge"
    ):
        read_labels(
            "minor", "Unknown", *["minor"] * 200, "unknown", "Fatal", classes="minor,severe"
        )


def test_a_merge_must_end_in_a_class():
    with pytest.raises(RoadriskError, match="not one of --classes"):
        read_labels("minor", classes="minor,severe", merge="Fatal=sever")


@pytest.mark.parametrize(
    ("values", "classes"),
    [
        (["Slight"] * 200 + ["Fatal", "SERIOUS"], ("slight", "serious", "fatal")),
        (["K", "A", "O", "C"], ("O", "C", "A", "K")),
        (["A1", "A3"], ("A3", "A1")),
        (["重伤", "死亡", "轻伤"], ("轻伤", "重伤", "死亡")),
    ],
)
def test_classes_on_a_known_scale_are_put_in_order(small_chunks, values, classes):
    assert read_labels(*values).intake.roles.classes == classes


@pytest.mark.parametrize(
    "values", [("1", "2"), ("minor", "severe", "Unknown"), ("minor", "slight")]
)
def test_any_other_order_is_asked_for(values):
    with pytest.raises(RoadriskError, match=rf"{values[-1]} \(1\).*--classes"):
        read_labels(*values)


@pytest.mark.parametrize(
    ("column", "text"),
    [
        ("duration", "90"),
        ("duration", "90 min"),
        ("duration", "1h 30m"),
        ("duration", "1:30"),
        ("duration", "0 days 01:30:00"),
        ("duration", "1小時30分"),
        ("Duration (hours)", "1.5"),
        ("duration_s", "5400"),
    ],
)
def test_durations_become_minutes(column, text):
    assert read_text(f"id,{column}\n1,{text}\n")["duration"] == [90]


def test_a_bad_duration_rejects_its_row_unless_it_is_a_missing_code():
    text = "id,duration\n1,5\n2,-1\n3,long\n4,1e+20\n"
    assert list(read_text(text).rejected) == [3, 4, 5]
    assert read_text(text, missing="-1,long")["duration"] == [5, None, None]


def test_a_duration_runs_from_the_start_to_the_end():
    ends = ["2024-03-31 03:00", "00:10", "0010", "2024-04-01", "", "2024-03-30 22:00"]
    rows = "".join(f"{n},2024-03-30 23:30,{end}\n" for n, end in enumerate(ends))
    result = read_text("id,a,b\n" + rows, time="a", end="b", timezone="Europe/London")
    assert result["duration"] == [150, 40, 40, None, None]  # The clocks went forward at one.
    assert (result.rejected, result.fields) == ({7: "ends before it starts"}, {})


def test_an_end_that_shares_the_starts_date_may_fall_after_midnight():
    result = read_text("id,date,a,b\n1,2024-01-05,23:30,00:10\n", time="date,a", end="date,b")
    assert result["duration"] == [40]


def test_a_former_label_never_becomes_an_input():
    text = "id,severity,grade,lanes\n1,minor,low,2\n"
    first = read_text(text, classes="minor,severe")
    later = read_text(text, first, label="grade", classes="low,high").intake
    assert [field.name for field in later.roles.inputs(later.fields)] == ["lanes"]


def test_outcomes_may_come_and_go_with_later_files():
    bare = "id,lanes\n1,2\n"
    labelled = read_text("id,lanes,severity\n1,2,minor\n2,2,fatal\n", read_text(bare))
    assert (labelled["label"], list(labelled.fields)) == (["minor", "fatal"], ["lanes"])
    assert read_text(bare, labelled, label="severity")["label"] == [None]

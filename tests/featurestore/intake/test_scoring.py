import pandas as pd
import pytest

from featurestore.errors import RoadriskError
from tests.support.intake import read, read_text, write

ROWS = pd.DataFrame(
    {
        "id": ["b", "a", "b", None],
        "Date": ["01/02/2024", "never", "01/02/2024", None],
        "Time": ["07:05", "07:05", None, None],
        "narrative": ["V1 spun.", None, "V1 spun.", None],
        "LANES": [2.0, "many", -1, None],
        "extra": [1, 2, 3, None],
    }
)


@pytest.fixture
def dataset():
    text = "id,date,time,narrative,lanes,light,severity\n1,13/01/2024,9:00,V1 slid.,2,dark,minor\n"
    return read_text(text, classes="minor,severe", missing="-1")


def test_every_row_is_kept_in_order_with_bad_values_missing(dataset):
    result = read(ROWS, dataset, scoring=True)
    assert result["incident_id"] == ["b", "a", "b", None]
    assert result.times() == ["2024-02-01 07:05:00", None, "2024-02-01 00:00:00", None]
    assert result.fields == {"lanes": ["2", None, None, None], "light": [None] * 4}
    assert list(result.rejected) == [2, 4]


@pytest.mark.parametrize("row", range(len(ROWS)))
def test_a_report_reads_alone_as_it_does_among_others(dataset, row):
    reports, fields, _ = read(ROWS, dataset, scoring=True).content
    for alone in (ROWS.iloc[[row]], ROWS.iloc[row].to_dict()):
        result = read(alone, dataset, scoring=True)
        assert result.fields == {name: values[row : row + 1] for name, values in fields.items()}
        assert result.content[0] == {n: v and v[row : row + 1] for n, v in reports.items()}


def test_outcomes_are_never_read(dataset):
    result = read({"narrative": "V1 spun.", "severity": "unheard of"}, dataset, scoring=True)
    assert (result["label"], list(result.fields)) == ([None], ["lanes", "light"])


def test_rows_without_their_id_column_are_numbered(dataset, small_chunks):
    result = read(pd.DataFrame({"narrative": ["V1 spun."] * 25}), dataset, scoring=True)
    assert result["incident_id"] == [str(n) for n in range(1, 26)]


def test_a_date_without_its_time_column_still_gives_the_weekday(dataset):
    result = read({"date": "2024-01-05"}, dataset, scoring=True)
    assert (result["weekday"], result["hour"]) == ([4], [None])


def test_a_file_is_not_scored_without_its_narratives_or_with_a_row_left_out(dataset):
    with pytest.raises(RoadriskError, match="no column narrative"):
        read(write("id,story\n1,V1 spun.\n"), dataset, scoring=True)
    with pytest.raises(RoadriskError, match="line 3"):
        read(write("id,narrative\n1,a\n2,b,c\n3,d\n"), dataset, scoring=True)

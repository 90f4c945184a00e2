import json

import pandas as pd
import pytest

from featurestore.errors import RoadriskError
from featurestore.intake import limits
from roadrisk.masking import mask

REPORTS = pd.DataFrame(
    {
        "Driver": ["Ann Example", "b", "c", "d", "e"],
        "Crash Narrative": [
            "V1 hit a wall, killing the driver.",
            None,
            "El conductor murió en el lugar.",
            "=1+1 the van rolled over, lane 7.",
            "No injuries.",
        ],
    }
)


@pytest.fixture
def reports(tmp_path):
    REPORTS.to_csv(tmp_path / "reports.csv", index=False)
    return tmp_path / "reports.csv"


def test_mask_writes_every_row_in_order_and_no_other_column(cli, reports, tmp_path):
    out = tmp_path / "masked.csv"
    result = cli(
        "mask", reports, "--text", "crash narrative", "--out", out, "--mask", r"lane \d", "--json"
    )
    written = pd.read_csv(out, keep_default_na=False)
    assert written.to_dict("list") == {
        "line": [2, 3, 4, 5, 6],
        "masked": ["V1 hit a wall.", "", "", "'=1+1 the van rolled over.", ""],
        "stated_outcome": [True, False, False, True, True],
        "withheld": [False, False, True, False, False],
    }
    counts = {"rows": 5, "stated_outcome": 3, "empty": 2, "withheld": 1}
    assert json.loads(result.out) == counts | {"out": str(out)}


def test_withheld_text_names_the_option_that_keeps_it(cli, reports, tmp_path):
    command = ["mask", reports, "--text", "Crash Narrative", "--out", tmp_path / "out.csv"]
    assert "--any-language" in cli(*command).out
    assert "0 withheld" in cli(*command, "--any-language").out
    assert "murió" in (tmp_path / "out.csv").read_text("utf-8")


def test_a_dataframe_is_masked_without_a_file():
    assert (
        mask(REPORTS, "Crash Narrative", mask="the van")["masked"][3] == "=1+1 rolled over, lane 7."
    )


def test_a_missing_column_is_named_with_the_ones_there_are(reports):
    with pytest.raises(RoadriskError, match=r"no column story.*Driver, Crash Narrative"):
        mask(reports, "story")


def test_the_original_is_never_overwritten(reports):
    before = reports.read_bytes()
    with pytest.raises(RoadriskError, match="replace the original"):
        mask(reports, "Crash Narrative", out=reports)
    assert reports.read_bytes() == before


def test_a_file_without_rows_gives_only_the_header(cli, tmp_path):
    (tmp_path / "none.csv").write_text("id,narrative\n")
    cli("mask", tmp_path / "none.csv", "--text", "narrative", "--out", tmp_path / "out.csv")
    assert list(pd.read_csv(tmp_path / "out.csv")) == [
        "line",
        "masked",
        "stated_outcome",
        "withheld",
    ]


def test_counts_and_order_hold_across_batches(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "BATCH_ROWS", 4)
    texts = ["V1 hit a wall, killing the driver.", "No injuries.", "V1 hit a tree."] * 3
    pd.DataFrame({"narrative": texts}).to_parquet(tmp_path / "many.parquet")
    out = tmp_path / "out.parquet"
    result = cli("mask", tmp_path / "many.parquet", "--text", "narrative", "--out", out, "--json")
    counts = {"rows": 9, "stated_outcome": 6, "empty": 3, "withheld": 0}
    assert json.loads(result.out) == counts | {"out": str(out)}
    expected = ["V1 hit a wall.", "", "V1 hit a tree."] * 3
    assert list(pd.read_parquet(out)["masked"].fillna("")) == expected

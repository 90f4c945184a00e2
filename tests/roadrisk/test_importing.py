import json

import pandas as pd
import pytest
from sqlalchemy import select

from featurestore.errors import RoadriskError
from featurestore.extractors import find_extractor, get_extractor
from featurestore.tables import answers as saved
from featurestore.tables import reports as loaded
from roadrisk.importing import import_answers
from roadrisk.loading import load

ANSWER = {
    "perceived_risk": 4,
    "injury_probability": 3,
    "vehicle_damage": 4,
    "traffic_impact": 0,
    "severe_percent": 35,
    "mechanism": "fixed_object",
    "factors": [],
    "keywords": ["struck a tree"],
}
CRASHES = pd.DataFrame(
    {
        "case": ["007", "8", "9", "10"],
        "story": [*["The car struck a tree. The driver was killed."] * 2, "The van rolled.", None],
    }
)


@pytest.fixture
def crashes(sqlite_store):
    load(CRASHES, "crashes", id="case", text="story")
    return sqlite_store


def jsonl(path, *rows):
    path.write_text("\n".join(row if isinstance(row, str) else json.dumps(row) for row in rows))
    return path


def stored(store, name="theirs"):
    query = select(loaded.c.ordinal, saved.c.fields).order_by(loaded.c.dataset_id)
    query = query.where(saved.c.key == loaded.c.report_key)
    with store.read() as db:
        rows = db.execute(query.where(saved.c.extractor_id == get_extractor(store, name).id))
        return pd.DataFrame([{"ordinal": ordinal, **fields} for ordinal, fields in rows])


def test_answers_belong_to_their_report_even_where_texts_are_equal(store, cli, tmp_path):
    load(CRASHES, "crashes", id="case", text="story")
    rows = ANSWER | {"case": "007"}, ANSWER | {"case": 8, "severe_percent": 9}
    file = jsonl(tmp_path / "a.jsonl", *rows, {"case": 9, "is_crash": False})
    first = cli("import-answers", "crashes", file, "--as", "theirs", "--json")
    assert (first.code, first.json["new"], first.json["no_crash"]) == (0, 3, 1)
    query = "select incident_id, severe_percent from features_theirs order by 1"
    assert cli("sql", query, "--format", "csv").out.split()[1:] == ["007,35", "8,9", "9,"]
    again = cli("import-answers", "crashes", file, "--as", "theirs")
    assert "0 new (0 with no crash), 3 unchanged, 0 rejected" in again.out


def test_bad_rows_are_named_by_line_and_the_rest_are_kept(crashes, cli, tmp_path):
    rows = [{"case": 8}, {"case": 9, "vehicle_damage": 6}, {"case": 7}, {"case": 10}, {}]
    rows = [ANSWER | row for row in [*rows, {"case": 8, "mechanism": "fire"}]]
    file = jsonl(tmp_path / "a.jsonl", *rows, "{broken")
    result = cli("import-answers", "crashes", file, "--as", "theirs")
    causes = ["vehicle_damage must", "no incident", "no narrative", "blank id", "differs", "JSON"]
    for number, (line, cause) in enumerate(
        zip(result.out.splitlines()[1:], causes, strict=True), 2
    ):
        assert line.startswith(f"  line {number} ")
        assert cause in line
    assert result.code == 1
    assert stored(crashes).mechanism.tolist() == ["fixed_object"]


def test_a_view_can_be_exported_and_imported_again(store, cli, tmp_path):
    load(CRASHES, "crashes", id="case", text="story")
    rows = ANSWER | {"case": 8}, {"case": 9, "is_crash": False}
    import_answers("crashes", jsonl(tmp_path / "a.jsonl", *rows), "theirs")
    exported = cli("sql", "select * from features_theirs", "--format", "csv").out
    (tmp_path / "b.csv").write_text(exported)
    again = import_answers("crashes", tmp_path / "b.csv", "theirs")
    assert (again.unchanged, again.rejected.count) == (2, 0)


def test_a_quote_cannot_bring_back_what_masking_removed(crashes):
    answer = ANSWER | {"case": "8", "keywords": ["driver was killed", "struck a tree"]}
    import_answers("crashes", pd.DataFrame([answer]), "theirs")
    assert list(stored(crashes).keywords[0]) == ["struck a tree"]


def test_a_file_for_another_recipe_stores_nothing_and_leaves_the_name_free(crashes):
    answers = pd.DataFrame([ANSWER | {"case": "8"}]).drop(columns="severe_percent")
    with pytest.raises(RoadriskError, match=r"severe_percent is missing.*--recipe"):
        import_answers("crashes", answers, "theirs")
    assert find_extractor(crashes, "theirs") is None
    assert import_answers("crashes", answers, "theirs", recipe="paper").new == 1
    assert import_answers("crashes", answers, "theirs").unchanged == 1


def test_a_file_without_the_id_column_is_refused_by_its_name(crashes):
    with pytest.raises(RoadriskError, match="no column case"):
        import_answers("crashes", pd.DataFrame([ANSWER]), "theirs")


def test_one_name_spans_datasets_and_two_names_stay_apart(crashes):
    load(CRASHES, "later", id="case", text="story")
    for dataset, name, percent in [("crashes", "a", 1), ("later", "a", 2), ("crashes", "b", 3)]:
        answer = ANSWER | {"incident_id": "8", "severe_percent": percent}
        import_answers(dataset, pd.DataFrame([answer]), name)
    assert stored(crashes, "a").severe_percent.tolist() == [1, 2]
    assert stored(crashes, "b").severe_percent.tolist() == [3]


@pytest.mark.parametrize(("which", "ordinal"), [({}, 2), ({"version": 1}, 1)])
def test_an_answer_goes_to_the_latest_report_unless_it_names_one(sqlite_store, which, ordinal):
    stories = ["The car struck a tree.", "The car struck a tree and caught fire."]
    reports = pd.DataFrame({"case": "1", "version": [1, 2], "story": stories, "on": "2024-01-02"})
    load(reports, "crashes", id="case", text="story", revision="version", reported="on")
    import_answers("crashes", pd.DataFrame([ANSWER | {"case": "1"} | which]), "theirs")
    assert stored(sqlite_store).ordinal.tolist() == [ordinal]


def test_the_ciss_answers_import_whole(sqlite_store, shared_data):
    answers = shared_data / "ciss" / "answers.jsonl"
    ids = {str(json.loads(line)["case_id"]) for line in answers.read_text().splitlines()}
    table = pd.read_csv(
        shared_data / "ciss/crashes.csv", usecols=["case_id", "narrative"], dtype=str
    )
    load(table[table.case_id.isin(ids)], "ciss", id="case_id", text="narrative")
    result = import_answers("ciss", answers, "theirs")
    assert (result.new, result.rejected.count) == (2996, 0)

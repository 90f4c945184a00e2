import pandas as pd
import pytest

from extractor.students.lessons import divide
from featurestore.answers import read_answers
from featurestore.datasets import get_dataset
from featurestore.errors import RoadriskError
from featurestore.extractors import get_extractor, read_weights
from roadrisk.distilling import distill
from roadrisk.extraction import extract
from roadrisk.importing import import_answers
from roadrisk.loading import load
from roadrisk.querying import sql
from tests.support.lessons import CHINESE, ENGLISH, RECIPE, lessons


def teach(dataset="crashes", count=250, language=ENGLISH, ending="", recipe=RECIPE, seed=0):
    texts, answers = zip(*lessons(count, language, seed), strict=True)
    ids = [f"c{number}" for number in range(count)]
    texts = [text + ending for text in texts]
    load(pd.DataFrame({"id": ids, "narrative": texts}), dataset, id="id", text="narrative")
    import_answers(dataset, pd.DataFrame(answers).assign(id=ids), "teacher", recipe=recipe)
    return texts


@pytest.mark.parametrize(
    ("store", "language"), [("sqlite", CHINESE), ("postgres", ENGLISH)], indirect=["store"]
)
def test_a_student_reports_held_out_agreement_and_is_an_extractor_with_a_view(store, language):
    texts = teach(language=language)
    result = distill("teacher", "pupil")
    learned, held_out = divide(texts)
    assert (result.learned, result.held_out, result.declined) == (len(learned), len(held_out), 0)
    scores = {(each.field, each.measure): each.score for each in result.agreements}
    assert scores["force", "quadratic kappa"].value > 0.9
    assert scores["struck", "same answer"].value > 0.9
    assert 0 < scores["struck", "same answer"].total <= len(held_out) - result.near_copies

    assert extract("crashes", extractor="pupil").answered == 250
    ids = [f"c{row}" for row in range(250)]
    rows = read_answers(store, get_extractor(store, "pupil"), get_dataset(store, "crashes"), ids)
    seen = set(rows.index[rows["seen"].astype(bool)])
    assert seen >= {f"c{row}" for row in learned}
    assert len(seen) == len(learned) + result.near_copies
    view = sql("select distinct extractor_version from features_pupil")
    assert view.to_numpy().tolist() == [[result.version]]


def test_a_large_teacher_is_sampled_before_its_texts_are_read(store, monkeypatch):
    monkeypatch.setattr("roadrisk.distilling.MAX_CONSIDERED", 60)
    teach(count=100)
    result = distill("teacher", "pupil")
    assert result.learned + result.held_out == 60


def test_distilling_again_changes_nothing_until_there_are_new_answers(sqlite_store, cli, tmp_path):
    teach(count=60)
    first = cli("distill", "teacher", "--as", "pupil", "--out", "w.npz", "--json").json
    stored = read_weights(sqlite_store, get_extractor(sqlite_store, "pupil").id)
    assert (tmp_path / "w.npz").read_bytes() == stored
    again = cli("distill", "teacher", "--as", "pupil")
    assert f"version {first['version']}" in again.out
    assert "quadratic kappa" in again.out

    teach("later", count=60, seed=1)
    assert "--replace" in cli("distill", "teacher", "--as", "pupil").err
    second = cli("distill", "teacher", "--as", "pupil", "--replace", "--json").json
    assert second["learned"] + second["held_out"] == 120
    assert second["version"] != first["version"]


def test_a_declined_text_is_a_failure_with_its_own_cause(sqlite_store):
    teach(count=60)
    distill("teacher", "pupil")
    texts = ["A car hit a deer and stopped.", "Stir the butter into the flour and bake it well."]
    load(pd.DataFrame({"id": ["a", "b"], "narrative": texts}), "new", id="id", text="narrative")
    extract("new", extractor="pupil")
    assert sql("select incident_id, cause from failures").to_numpy().tolist() == [["b", "declined"]]


def test_imported_answers_that_may_rest_on_a_stated_outcome_teach_nothing(sqlite_store):
    teach(count=60)
    teach("hurt", count=60, ending=" The driver was killed.", seed=1)
    result = distill("teacher", "pupil")
    assert result.learned + result.held_out == 60


def test_the_student_of_an_audit_reads_outcomes_too_and_so_predicts_nothing(sqlite_store):
    audit = RECIPE.model_copy(update={"keeps_outcomes": True})
    teach(count=60, ending=" The driver was killed.", recipe=audit)
    distill("teacher", "pupil")
    assert get_extractor(sqlite_store, "pupil").definition.reads == "audit"


@pytest.mark.parametrize(
    ("name", "advice"),
    [("pupil", "Extract or import more"), ("builtin", "Change --as"), ("teacher", "Change --as")],
)
def test_too_few_answers_or_a_misleading_name_is_refused(sqlite_store, name, advice):
    teach(count=12)
    with pytest.raises(RoadriskError, match=advice):
        distill("teacher", name, replace=True)


def test_weights_that_cannot_be_written_are_refused_before_a_student_is_stored(sqlite_store):
    teach(count=40)
    with pytest.raises(RoadriskError, match="a folder that exists"):
        distill("teacher", "pupil", out="missing/weights.npz")
    with pytest.raises(RoadriskError, match="no extractor named pupil"):
        get_extractor(sqlite_store, "pupil")

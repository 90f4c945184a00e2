import shutil

import pandas as pd
import pytest

import roadrisk
from featurestore.models import get_model, read_report, update_model
from featurestore.store import connect
from roadrisk import RoadriskError
from roadrisk.sample import made_up_crashes
from tests.support.provider import Provider
from tests.support.stores import answer_all, query

CRASHES = made_up_crashes(500, seed=5).rename(columns={"lanes": "hour"})
OLD, NEW = CRASHES[:400], CRASHES[400:]
ROLES = {"id": "crash_id", "text": "narrative", "time": "occurred_at", "label": "severity"}
ROLES |= {"duration": "duration_minutes", "mask": "(?i)code purple", "timezone": "Asia/Taipei"}
CHANCES = ["p_minor", "p_moderate", "p_severe"]


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    store = connect(tmp_path_factory.mktemp("trained") / "roadrisk.db")
    roadrisk.load(OLD, "d", db=store, **ROLES)
    roadrisk.extract("d", model="builtin", db=store)
    roadrisk.snapshot("d", "s", extractor="builtin", db=store)
    roadrisk.train("s", "m", db=store)
    roadrisk.train("s", "minutes", target="duration", db=store)
    store.close()
    return store.name


@pytest.fixture
def trained(template, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(template, "roadrisk.db")


@pytest.mark.parametrize("model", ["m", "minutes"])
def test_a_file_scores_as_its_rows_do_once_stored_and_adds_nothing(trained, cli, model):
    NEW.drop(columns=["severity", "duration_minutes"]).to_csv("new.csv", index=False)
    assert cli("predict", model, "new.csv", "--out", "file.csv").code == 0
    assert query("SELECT count(*) FROM incidents") == [(400,)]
    roadrisk.load(NEW, "d")
    assert cli("predict", model, "d", "--out", "stored.csv").code == 0

    from_file, stored = pd.read_csv("file.csv"), pd.read_csv("stored.csv")
    outputs = ["predicted", *CHANCES] if model == "m" else ["minutes", "low", "high"]
    assert list(from_file) == ["incident_id", *outputs, "reasons", "unread"]
    pd.testing.assert_frame_equal(from_file, stored[400:].reset_index(drop=True))


def test_a_file_to_score_may_name_its_columns_otherwise(trained, cli, tmp_path):
    NEW.head(3).rename(columns={"narrative": "story"}).to_csv("new.csv", index=False)
    (tmp_path / "roles.yaml").write_text("text: story")
    scored = cli("predict", "m", "new.csv", "--roles", "roles.yaml", "--json").json
    expected = roadrisk.predict("m", NEW.head(3))["p_severe"]
    assert [row["p_severe"] for row in scored] == pytest.approx(expected.tolist())


def test_a_stated_outcome_does_not_move_a_prediction(trained):
    text = "The car left the road at speed, struck a tree and rolled over."
    plain, told = (
        roadrisk.predict("m", text=each)[CHANCES]
        for each in (text, f"{text} The driver was killed. Traffic was code purple.")
    )
    pd.testing.assert_frame_equal(plain, told)
    gentle = roadrisk.predict("m", text="A car bumped the car ahead at low speed in a queue.")
    assert gentle["p_severe"][0] < plain["p_severe"][0]


def test_a_narrative_that_got_no_answer_is_marked_and_leaves_work_undone(trained, cli):
    scored = cli(
        "predict", "m", "--text", "Whisk the eggs with sugar, and bake the cake.", "--json"
    )
    assert (scored.code, scored.json[0]["unread"]) == (1, True)


def test_an_unseen_category_counts_as_unknown(trained):
    unseen, blank = (roadrisk.predict("m", NEW.assign(weather=each)) for each in ("ash", None))
    pd.testing.assert_frame_equal(unseen[CHANCES], blank[CHANCES])


def test_evaluate_scores_only_incidents_that_the_model_did_not_learn_from(trained):
    with pytest.raises(RoadriskError, match="Load newer outcomes"):
        roadrisk.evaluate("m", "d")
    roadrisk.load(NEW, "d")
    roadrisk.load(CRASHES.assign(crash_id=range(500)), "renumbered", **ROLES)
    for dataset in ("d", "renumbered"):
        assert len(roadrisk.evaluate("m", dataset).evaluation.predictions) == 100

    start = str(NEW["occurred_at"].iloc[60])
    scored = roadrisk.evaluate("m", "d", start=start).evaluation.predictions
    expected = roadrisk.predict("m", NEW[60:])
    assert scored["p_severe"].tolist() == pytest.approx(expected["p_severe"].tolist())


def test_incidents_that_lacked_an_answer_get_one_and_keep_their_place(trained):
    roadrisk.load(NEW.assign(crash_id=OLD["crash_id"][:100].array + "b"), "d")

    scored = roadrisk.predict("m", "d")

    assert scored["incident_id"].tolist()[:3] == ["S0000001", "S0000001b", "S0000002"]
    assert len(scored) == 500
    assert not scored["unread"].any()


def test_predict_explains_a_class_that_is_not_the_likeliest_and_its_advice_works(trained, cli):
    def differing(rows):
        return sum(f"p_{row['predicted']}" != max(CHANCES, key=row.get) for row in rows)

    scored = cli("predict", "m", "d", "--json")
    assert f"differ for {differing(scored.json)} incidents" in scored.err
    assert "--costs 1,1,1" in scored.err

    roadrisk.train("s", "m", costs="1,1,1")
    scored = cli("predict", "m", "d", "--json")
    assert differing(scored.json) == 0
    assert "likeliest" not in scored.err


def test_a_dataset_masked_otherwise_is_refused(trained):
    roadrisk.load(NEW, "other", **ROLES | {"mask": None})
    with pytest.raises(RoadriskError, match="same --mask"):
        roadrisk.predict("m", "other")


def test_an_unloadable_model_is_rebuilt_by_the_command_that_its_error_names(trained, cli):
    before, store = roadrisk.predict("m", NEW), connect()
    update_model(store, get_model(store, "m"), artifact=b"from another library version")
    assert "roadrisk rebuild m" in cli("predict", "m", "d").err
    assert cli("rebuild", "m").code == 0
    pd.testing.assert_frame_equal(roadrisk.predict("m", NEW), before)


def test_training_again_keeps_the_earlier_version(trained):
    before = roadrisk.predict("m", NEW)
    assert roadrisk.train("s", "m", framing="binary").version == 2
    assert "p_moderate_or_severe" in roadrisk.predict("m", NEW)
    pd.testing.assert_frame_equal(roadrisk.predict("m@1", NEW), before)


def test_erasing_names_the_models_and_drops_reports_that_may_quote_the_incident(trained):
    store = connect()
    assert read_report(store, get_model(store, "m"))
    assert roadrisk.erase("d", OLD["crash_id"][0]).models == ["m@1", "minutes@1"]
    assert read_report(store, get_model(store, "m")) is None
    assert roadrisk.rebuild("m").evaluation.rows == 399


def test_a_model_on_imported_answers_says_that_it_cannot_read_new_text(trained):
    store = connect()
    stored = answer_all(store, "theirs", reads="report")
    with store.write() as db:
        db.exec_driver_sql(f"UPDATE extractors SET kind = 'imported' WHERE id = {stored.id}")
    roadrisk.snapshot("d", "imported", extractor="theirs")
    assert "cannot read new text" in " ".join(roadrisk.train("imported", "i").context.notices)
    assert len(roadrisk.predict("i", "d")) == 400
    with pytest.raises(RoadriskError, match="cannot read new text"):
        roadrisk.predict("i", NEW)


def test_an_llm_is_paid_once_for_a_new_text_and_reads_it_masked(trained, monkeypatch):
    with Provider() as provider:
        monkeypatch.setenv("OPENAI_API_KEY", provider.key)
        roadrisk.extract("d", model="openai/test", api_base=provider.url, name="llm", pack=20)
        roadrisk.snapshot("d", "paid", extractor="llm")
        roadrisk.train("paid", "paid")
        provider.requests.clear()
        for _ in range(2):
            roadrisk.predict("paid", text="The van struck a pole. The driver was killed.")
        assert [list(request.texts) for request in provider.requests] == [
            ["The van struck a pole."]
        ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["m"], "Name one dataset or file"),
        (["m", "nowhere"], "no dataset named nowhere"),
        (["m", "nowhere.csv"], "no file nowhere.csv"),
        (["m@7", "d"], "no model named m@7"),
        (["m", "--text", " "], "is blank"),
    ],
)
def test_a_mistake_is_named(trained, cli, arguments, message):
    assert message in cli("predict", *arguments).err

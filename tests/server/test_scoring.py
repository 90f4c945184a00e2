import pandas as pd

import roadrisk
from featurestore.browsing import model_stamps
from featurestore.models import save_model, update_model
from roadrisk.sample import made_up_crashes
from tests.support.provider import BAD_KEY
from tests.support.stores import crash, load

TEXT = "V1 crossed the centre line at speed and struck V2 head-on."


def score(client, *models, **body):
    reply = client.post("/api/score", json={"models": models, **body})
    assert reply.status_code == 200, reply.text
    return reply.json()


def as_predictions(scores):
    flat = [s | {f"p_{k}": p for k, p in s.get("probabilities", {}).items()} for s in scores]
    return pd.DataFrame(flat)


def test_online_scores_equal_predicts_of_a_file_and_of_stored_incidents(trained, serve, tmp_path):
    crashes = made_up_crashes(12, seed=7).astype({"occurred_at": str})
    crashes.loc[0, "narrative"] += " The driver was killed."
    crashes.loc[1, "narrative"] = None
    crashes.loc[2, "weather"] = "never seen"
    crashes.loc[3, "lanes"] = None
    crashes.loc[4, "narrative"] = "Whisk the eggs with the sugar, and bake the cake for an hour."
    crashes.to_csv(file := tmp_path / "new.csv", index=False)
    roles = {"classes": "minor,moderate,severe", "duration": "duration_minutes"}
    roadrisk.load(file, "later", **roles)
    client = serve(trained)
    reports = crashes.astype(object).where(crashes.notna(), None).to_dict("records")
    online = [score(client, "severity", "duration", report=report)["scores"] for report in reports]
    for place, model in enumerate(["severity", "duration"]):
        scores = as_predictions(pair[place] for pair in online)
        assert scores["unread"].tolist() == [row == 4 for row in range(12)]
        assert scores["reasons"].all()
        for source in (file, "later"):
            expected = roadrisk.predict(model, source).drop(columns="incident_id")
            pd.testing.assert_frame_equal(scores[expected.columns], expected, rtol=1e-9)
    assert len(roadrisk.sql("SELECT * FROM incidents WHERE dataset = 'crashes'")) == 200


def test_a_narrative_alone_is_scored_as_predicts_text(trained, serve):
    [online] = score(serve(trained), "severity", text=TEXT)["scores"]
    [expected] = roadrisk.predict("severity", text=TEXT).to_dict("records")
    assert online["probabilities"] == {c: expected[f"p_{c}"] for c in online["probabilities"]}
    assert list(online["probabilities"]) == ["minor", "moderate", "severe"]


def test_the_next_score_is_a_retrained_or_rebuilt_models(trained, serve):
    client = serve(trained)
    [first] = score(client, "severity", text=TEXT)["scores"]
    roadrisk.train("s", "severity", sources="structured", test_from="2024-07-01")
    report = {"speed_limit_mph": 70}
    second, pinned = score(client, "severity", "severity@1", report=report, text=TEXT)["scores"]
    assert (first["version"], second["version"], pinned["version"]) == (1, 2, 1)
    assert second["probabilities"] != pinned["probabilities"]

    roadrisk.erase("crashes", [f"S{number:07}" for number in range(1, 20)])
    assert "rebuild severity@2" in client.get("/models/severity@2").json()["detail"]
    roadrisk.rebuild("severity")
    [rebuilt] = score(client, "severity", report=report)["scores"]
    assert rebuilt["version"] == 2
    assert rebuilt["probabilities"]["severe"] == roadrisk.predict("severity", report)["p_severe"][0]
    assert rebuilt["probabilities"] != second["probabilities"]


def test_a_models_stamp_changes_with_all_that_decides_its_scores(store):
    def save():
        return save_model(store, "m", taken.id, target="t", settings={}, summary={}, artifact=b"1")

    load(crash())
    taken = roadrisk.snapshot("d")
    first, stamps = save(), []
    for change in (
        lambda: None,
        lambda: update_model(store, first, summary={"rows": 1}),
        lambda: load(crash(), day_first=True),
        save,
    ):
        change()
        stamps += model_stamps(store, ["m"])
    assert len(set(stamps)) == 4
    assert model_stamps(store, ["m@1", "m@2", "m@3", "m@x"]) == [*stamps[2:], (), ()]


def test_an_llm_is_asked_once_for_masked_text_within_the_budget(trained, serve, provider):
    roadrisk.extract("crashes", model="openai/test", api_base=provider.url, limit=60, price="1,1")
    roadrisk.snapshot("crashes", "llm", extractor="test")
    roadrisk.train("llm", "llm", sources="answers", test_from="2024-07-01")
    provider.requests.clear()
    body = {"models": ["llm"], "text": f"{TEXT} The driver was killed."}

    broke = serve(trained, max_cost=0).post("/api/score", json=body)
    assert (broke.status_code, "--max-cost" in broke.text, provider.asked()) == (503, True, {})
    client = serve(trained)
    assert score(client, "llm", text=body["text"]) == score(client, "llm", text=body["text"])
    assert provider.asked() == {TEXT: 1}

    provider.always(BAD_KEY)
    refused = client.post("/api/score", json=body | {"text": "The van struck a wall."})
    assert (refused.status_code, provider.key in refused.text) == (503, False)


def test_mistakes_in_a_report_are_named(trained, serve, tmp_path):
    client = serve(trained)
    for body, status, words in [
        ({}, 422, "Give a narrative"),
        ({"text": " "}, 422, "blank"),
        ({"report": {"narative": TEXT}}, 422, "no column narative"),
        ({"report": {"narrative": TEXT}, "text": TEXT}, 422, "not as both"),
        ({"report": str(tmp_path)}, 422, "valid dictionary"),
        ({"text": TEXT, "out": "scores.csv"}, 422, "Extra inputs"),
        ({"text": TEXT, "models": ["severity@9"]}, 404, "no model named severity@9"),
    ]:
        reply = client.post("/api/score", json={"models": ["severity"]} | body)
        assert (reply.status_code, words in reply.text) == (status, True), reply.text
    undated = score(client, "severity", text=TEXT, report={"occurred_at": "soon"})
    assert "'soon'" in undated["notes"][0]
    assert undated["scores"] == score(client, "severity", text=TEXT)["scores"]

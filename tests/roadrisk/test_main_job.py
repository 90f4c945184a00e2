import pandas as pd
import pytest

import roadrisk
from roadrisk import RoadriskError
from roadrisk.sample import made_up_crashes
from tests.support.provider import BAD_KEY, Provider
from tests.support.stores import query

ROLES = ["--id", "crash_id", "--text", "narrative", "--time", "occurred_at"]
LABELS = ["--label", "severity", "--classes", "minor,moderate,severe"]
CRASHES = made_up_crashes(300, seed=3).drop(columns="duration_minutes")


@pytest.fixture
def provider(monkeypatch):
    with Provider() as server:
        monkeypatch.setenv("OPENAI_API_KEY", server.key)
        yield server


def test_one_command_gives_features_a_model_and_a_report(store, cli, provider, tmp_path):
    CRASHES.to_csv("My Crashes.csv", index=False)
    command = ["run", "My Crashes.csv", *ROLES, *LABELS, "--model", "openai/test", "--as", "llm"]
    command += ["--api-base", provider.url, "--pack", "10", "--out", "out"]
    first = cli(*command, "--json")
    assert first.code == 0, first.err
    assert query("SELECT count(*) FROM features_llm WHERE dataset = 'my_crashes'") == [(300,)]
    assert "These crashes are made up" in (tmp_path / "out/report.html").read_text("utf-8")
    assert set(first.json["train"]["inputs"]) == {"structured", "answers", "text"}

    calls, again = len(provider.requests), cli(*command)
    assert len(provider.requests) == calls
    assert "my_crashes@2" in again.out
    assert "severe_ap" not in again.out  # No accuracy figure comes from made-up crashes.
    assert query("SELECT count(*) FROM snapshots") == [(1,)]


def test_a_file_with_no_labels_is_ranked(sqlite_store, cli):
    CRASHES.drop(columns="severity").head(60).to_csv("crashes.csv", index=False)
    ran = cli("run", "crashes.csv", *ROLES, "--model", "builtin")
    assert ran.code == 0, ran.err
    assert "not an LLM" in ran.out
    ranking = pd.read_csv("roadrisk-out/ranking.csv")
    scores = dict(query("SELECT incident_id, severe_percent FROM features_builtin"))
    assert ranking["incident_id"].map(scores).tolist() == sorted(scores.values(), reverse=True)


def test_a_file_with_no_text_needs_no_model(sqlite_store):
    ran = roadrisk.run(CRASHES.drop(columns="narrative"), id="crash_id", label="severity")
    assert ran.batch is None
    assert list(ran.result.evaluation.inputs) == ["structured"]


def test_builtin_is_never_chosen_silently(sqlite_store):
    with pytest.raises(RoadriskError, match="--model"):
        roadrisk.run(CRASHES.head(20), id="crash_id", text="narrative", label="")


@pytest.mark.parametrize("mistake", [{"folds": 1}, {"horizon": "soon"}, {"test_from": "then"}])
def test_a_mistake_in_a_late_option_is_found_before_any_call(sqlite_store, provider, mistake):
    with pytest.raises(RoadriskError):
        roadrisk.run(CRASHES, model="openai/test", api_base=provider.url, **mistake)
    assert not provider.requests


def test_a_pause_stops_the_job_before_it_trains(sqlite_store, provider):
    provider.always(BAD_KEY)
    with pytest.raises(RoadriskError, match="carries on from here"):
        roadrisk.run(CRASHES, model="openai/test", api_base=provider.url)
    assert query("SELECT count(*) FROM models") == [(0,)]

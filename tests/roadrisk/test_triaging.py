import pandas as pd
import pytest

from featurestore.errors import RoadriskError
from roadrisk.extraction import extract
from roadrisk.extractors import choose_extractor
from roadrisk.loading import load
from roadrisk.querying import sql
from roadrisk.sample import made_up_crashes
from roadrisk.triaging import triage
from tests.support.provider import Provider, answer_for

UNFAMILIAR = "Stir the butter into the flour and bake it well."


@pytest.fixture
def provider(store, monkeypatch):
    texts = [*made_up_crashes(39)["narrative"], UNFAMILIAR]
    load(pd.DataFrame({"id": range(40), "narrative": texts}), "crashes", id="id", text="narrative")
    with Provider() as provider:
        monkeypatch.setenv("OPENAI_API_KEY", provider.key)
        choose_extractor(store, model="openai/test", api_base=provider.url, name="llm")
        yield provider


def test_the_llm_is_asked_only_about_the_risky_share_and_the_unfamiliar(provider, cli):
    options = ["--student", "builtin", "--teacher", "llm", "--share", "0.25", "--as", "mixed"]
    made = cli("triage", "crashes", *options, "--json").json
    assert (made["texts"], made["unscored"], provider.requests) == (40, 1, [])
    assert 7 <= made["sent"] <= 10

    assert not extract("crashes", extractor="mixed").undone
    assert provider.asked().total() == made["sent"]
    assert UNFAMILIAR in provider.asked()
    rows = sql(
        "select m.answered_by, m.severe_percent, b.severe_percent as first_guess "
        "from features_mixed m left join features_builtin b using (incident_id)"
    )
    kept = rows["first_guess"].fillna(100) < made["threshold"]
    assert list(rows["answered_by"]) == ["builtin" if each else "llm" for each in kept]
    assert list(rows["severe_percent"][kept]) == list(rows["first_guess"][kept])
    expected = sorted(answer_for(text)["severe_percent"] for text in provider.asked())
    assert sorted(rows["severe_percent"][~kept]) == expected


@pytest.mark.parametrize("store", ["sqlite"], indirect=True)
def test_the_threshold_is_part_of_the_version(provider):
    def version(share, name):
        return triage("crashes", name, student="builtin", teacher="llm", share=share).version

    assert version(0.5, "half") == version(0.5, "half") != version(0.2, "fifth")
    with pytest.raises(RoadriskError, match="threshold was"):
        version(0.2, "half")


@pytest.mark.parametrize("store", ["sqlite"], indirect=True)
def test_readers_that_do_not_fit_together_are_refused(store, provider):
    choose_extractor(store, model="openai/test", api_base=provider.url, recipe="paper", name="few")
    for options, advice in [
        ({"student": "llm"}, "cannot be the --student"),
        ({"teacher": "builtin"}, "cannot be the --teacher"),
        ({"teacher": "few"}, "different recipes"),
        ({"share": 50}, "such as 0.5"),
    ]:
        with pytest.raises(RoadriskError, match=advice):
            triage("crashes", "mixed", **{"student": "builtin", "teacher": "llm"} | options)

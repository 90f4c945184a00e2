from dataclasses import replace

import pandas as pd
import pytest

from extractor.students import NOTICE
from extractor.students.lessons import divide
from featurestore.errors import RoadriskError
from modeling.reports.findings import of_comparison
from roadrisk.comparing import compare
from roadrisk.distilling import distill
from roadrisk.extraction import extract
from roadrisk.importing import import_answers
from roadrisk.loading import load
from roadrisk.querying import sql
from roadrisk.sample import made_up_crashes
from roadrisk.triaging import triage
from tests.support.lessons import RECIPE, lessons
from tests.support.provider import BAD_KEY, JUNK, Provider


@pytest.fixture
def provider(sqlite_store, monkeypatch):
    crashes = made_up_crashes(30)[["crash_id", "narrative", "source"]]
    load(crashes, "crashes", id="crash_id", text="narrative")
    with Provider() as provider:
        monkeypatch.setenv("OPENAI_API_KEY", provider.key)
        yield provider


def two_readers():
    """`good` follows the rules that the labels do. `poor` gives each text another's answer."""
    texts, answers = zip(*lessons(150), strict=True)
    good = pd.DataFrame(answers).assign(id=[f"c{number:03}" for number in range(150)])
    crashes = good[["id"]].assign(
        narrative=texts,
        severity=(good["force"] >= 4).map({True: "severe", False: "minor"}),
        coded=good["rolled"].map({True: "Y", False: "N"}),
    )
    crashes.loc[0, "coded"] = "N" if good["rolled"][0] else "Y"
    roles = {"label": "severity", "classes": "minor,severe", "ignore": "coded"}
    load(crashes, "crashes", id="id", text="narrative", **roles)
    import_answers("crashes", good, "good", recipe=RECIPE)
    real = good[good["is_crash"]]
    poor = real.sample(frac=1, random_state=0).assign(id=real["id"].to_numpy())
    import_answers("crashes", poor[:120], "poor", recipe=RECIPE)
    return (
        good[good["id"].isin(poor["id"][:120])].set_index("id"),
        poor[:120].set_index("id"),
        texts,
    )


def test_stored_extractors_are_compared_on_what_both_were_given(store):
    good, poor, _ = two_readers()
    result = compare("crashes", ["good", "poor"], against=["rolled=coded"])
    assert [(each.name, each.asked, each.failed) for each in result.contenders] == [
        ("good", 120, 0),
        ("poor", 120, 0),
    ]
    [pair] = result.pairs
    struck = next(each.score for each in pair.agreements if each.field == "struck")
    assert (struck.hits, struck.total) == ((good["struck"] == poor["struck"]).sum(), 120)

    first, second = result.severity
    assert first.scores["severe_ap"].value > 0.95
    assert first.gains == {}
    assert second.gains["severe_ap"].high < -0.3

    apart = result.differences[0]
    assert apart.answers["poor"]["force"] == poor["force"][apart.incident_id]
    assert apart.distance == max(each.distance for each in result.differences) > 0.7
    assert [each.incident_id for each in result.checks[0].disagreements] == ["c000"]


def test_a_large_dataset_is_sampled_unless_more_is_asked_for(sqlite_store, monkeypatch):
    monkeypatch.setattr("roadrisk.comparing.MOST_MEASURED", 40)
    two_readers()
    plain = compare("crashes", ["good", "poor"])
    assert (plain.rows, plain.description[:25]) == (40, "A sample of 40 of the 120")
    assert compare("crashes", ["good", "poor"], sample=50).rows == 50
    checked = compare("crashes", ["good", "poor"], against="rolled=coded")
    assert (checked.rows, checked.checks[0].rows) == (40, 120)


def test_what_a_student_learned_from_is_neither_sampled_nor_scored(sqlite_store):
    *_, texts = two_readers()
    made = distill("good", "pupil")
    fair = len(divide(texts)[1]) - made.near_copies
    whole = compare("crashes", ["good", "pupil"])
    assert (whole.rows, whole.seen) == (fair, 150 - fair)
    assert whole.contenders[1].cost_per_thousand == 0
    sampled = compare("crashes", ["good", "pupil"], sample=10)
    assert (sampled.rows, sampled.seen, sampled.severity) == (10, 0, ())
    assert "Too few" in sampled.notes[0]


def test_models_read_one_seeded_sample_once_and_show_failures_and_cost(provider):
    def run(**options):
        models = ["openai/one", "openai/two", "builtin"]
        return compare("crashes", models=models, api_base=provider.url, price="2,4", **options)

    def junk_for_the_first_text(request):
        return JUNK if request.texts == provider.requests[0].texts and not spared else None

    spared, provider.rule = False, junk_for_the_first_text
    compare("crashes", models="openai/one", api_base=provider.url, price="2,4", sample=8)
    spared, sample = True, set(provider.asked())
    result = run(sample=8)
    assert len(sample) == 8
    assert set(provider.asked()) == sample
    assert [each.failures for each in result.contenders] == [{"invalid": 1}, {}, {}]
    assert (result.rows, len(result.pairs)) == (7, 3)
    assert {each.score.value for each in result.pairs[0].agreements} == {1}
    assert NOTICE in result.notes

    calls = sql("select input_tokens, output_tokens from costs where extractor = 'two'")
    dollars = (2 * calls["input_tokens"] + 4 * calls["output_tokens"]).sum() / 1e6
    assert result.contenders[1].cost_per_thousand == pytest.approx(dollars / 8 * 1000)
    assert result.contenders[1].latency > 0

    provider.requests.clear()
    run(sample=8)
    assert provider.requests == []
    run(sample=8, seed=1)
    assert set(provider.asked()) - sample


def test_a_paused_model_is_reported_and_the_others_are_still_compared(provider, cli):
    provider.always(BAD_KEY)
    models = ["--model", "openai/one", "--model", "builtin", "--api-base", provider.url]
    result = cli("compare", "crashes", *models, "--sample", 5)
    assert result.code == 1
    assert "5 of 5 (unanswered 5)" in result.out
    assert "one answered nothing" in result.out
    assert "All answered 5 distinct narratives" in result.out


def test_one_budget_holds_for_all_the_models(provider):
    options = {"sample": 20, "api_base": provider.url, "price": "1000,0"}
    each = compare("crashes", models="openai/one", **options).contenders[0].cost_per_thousand / 50
    provider.requests.clear()
    result = compare("crashes", models=["openai/a", "openai/b"], max_cost=1.5 * each, **options)
    assert result.paused
    assert result.contenders[0].failed == 0
    assert 20 <= len(provider.requests) <= 30


def test_a_triage_costs_its_share_of_its_teacher(provider):
    compare("crashes", models="openai/one", api_base=provider.url, price="2,4")
    made = triage("crashes", "mixed", student="builtin", teacher="one")
    compare("crashes", "builtin")
    whole, mixed = compare("crashes", ["one", "mixed"]).contenders
    assert mixed.cost_per_thousand == pytest.approx(whole.cost_per_thousand * made.sent / 30)


def test_out_gets_the_report_and_every_disagreement(sqlite_store, cli, tmp_path):
    two_readers()
    result = cli("compare", "crashes", "good", "--against", "rolled=CODED", "--out", "o")
    assert "1 disagreement." in result.out
    assert list(pd.read_csv(tmp_path / "o/disagreements.csv")["incident_id"]) == ["c000"]
    assert "c000" in (tmp_path / "o/report.html").read_text("utf-8")


def test_the_report_leads_with_agreement_and_invents_no_disagreement(sqlite_store, tmp_path):
    good, poor, _ = two_readers()
    compare("crashes", ["good", "poor"], out="o")
    same = (good["struck"] == poor["struck"]).sum()
    page = (tmp_path / "o/report.html").read_text("utf-8")
    assert f"Between good and poor, struck is the same in {same} of 120" in page

    result = compare("crashes", "good", against="rolled=coded")
    agreed = replace(result, checks=(replace(result.checks[0], disagreements=(), rows=1),))
    assert of_comparison(agreed)[-1] == "good never disagrees with coded, on 1 incident."


@pytest.mark.parametrize("keeps_outcomes", [False, True])
def test_a_model_is_asked_what_its_rival_was_unless_that_shows_outcomes(provider, keeps_outcomes):
    fields = [{"name": "skidded", "type": "flag", "ask": "Did a vehicle skid?"}]
    recipe = {"fields": fields, "keeps_outcomes": keeps_outcomes}
    extract("crashes", model="openai/one", api_base=provider.url, recipe=recipe, name="mine")
    result = compare("crashes", "mine", models="openai/two", api_base=provider.url, sample=5)
    mine, theirs = (each.fields for each in result.contenders)
    assert (mine == theirs) != keeps_outcomes
    assert bool(result.pairs) != keeps_outcomes
    assert any("no field in common" in note for note in result.notes) == keeps_outcomes


def test_mistakes_are_refused_before_any_call(provider):
    for options, advice in [
        ({"models": []}, "--api-base once for each"),
        ({"models": [], "api_base": []}, "Name the extractors"),
        ({"models": ["openai/one", "anthropic/two"]}, "--api-base once for each of the 2"),
        ({"against": "mechanism"}, "FIELD=COLUMN"),
        ({"against": "mechanism=manner"}, "no coded column named manner. It has: source"),
        ({"against": "mechanism:rollover=source"}, "yes and no for a flag or an option"),
        ({"sample": 0}, "--sample"),
        ({"model": "builtin"}, "Did you mean models"),
    ]:
        with pytest.raises(RoadriskError, match=advice):
            compare("crashes", **{"models": "openai/one", "api_base": provider.url} | options)
    assert provider.requests == []

import asyncio
import subprocess
import sys

import pandas as pd
import pytest
from sqlalchemy import func, select

import roadrisk
from extractor.students import Student
from featurestore.queue.tables import calls, work
from roadrisk import RoadriskError
from roadrisk.extraction import read_texts, start
from roadrisk.extractors import choose_extractor
from tests.support.batches import assert_answered, load_narratives, narrative
from tests.support.provider import JUNK, QUOTA, Reply, answer_for
from tests.support.servers import wait_until
from tests.support.stores import query


def load_table(dataset="d", options=(), **columns):
    roadrisk.load(pd.DataFrame(columns), dataset, id="id", text="text", **dict(options))


def test_each_text_is_asked_once_and_a_second_run_makes_no_calls(store, provider, llm):
    texts = load_narratives(30)
    first, second = roadrisk.extract("d", **llm), roadrisk.extract("d", **llm)
    assert_answered(30)
    assert provider.asked() == dict.fromkeys(texts, 1)
    assert (first.answered, first.reused, first.undone) == (30, 0, False)
    assert (second.answered, second.reused, second.usage.calls) == (0, 30, 0)
    with store.read() as db:
        assert db.scalar(select(func.count()).select_from(work)) == 0
        settings, reply = db.execute(select(calls.c.settings, calls.c.reply)).first()
    assert settings["temperature"] == 0
    assert "severe_percent" in reply


def test_equal_texts_are_asked_once_and_the_rest_are_counted(store, provider, llm):
    texts = [narrative(1), narrative(1), None, "The driver was injured.", "There was no crash."]
    load_table(id=list("abcde"), text=texts)
    status = roadrisk.extract("d", **llm)
    assert len(provider.requests) == status.answered == 2
    assert (status.blank, status.no_crash, status.undone) == (2, 1, False)
    rows = query("SELECT incident_id, is_crash FROM features_test ORDER BY 1")
    assert rows == [("a", True), ("b", True), ("e", False)]


def test_text_that_masking_cannot_cover_is_not_sent(sqlite_store, provider, flags, cli):
    load_table(id=["a"], text=["El conductor perdió el control y resultó herido en el accidente."])
    result = cli("extract", "d", *flags)
    assert (result.code, provider.requests) == (1, [])
    assert "--any-language" in result.err


def test_a_failure_is_recorded_once_and_only_retry_asks_again(store, provider, llm, cli):
    texts = load_narratives(6)
    provider.rule = lambda request: JUNK if request.texts == [texts[2]] else None
    status = roadrisk.extract("d", **llm)
    assert (status.answered, status.failures, status.undone) == (5, {"invalid": 1}, True)
    assert query("SELECT incident_id, extractor, cause FROM failures") == [("2", "test", "invalid")]
    with store.read() as db:
        assert db.scalar(select(work.c.reply)) == JUNK.content
    assert "The reply is not valid" in cli("status", status.id).out

    provider.always(None)
    provider.requests.clear()
    assert roadrisk.extract("d", **llm).failures == {"invalid": 1}
    assert provider.requests == []
    assert cli("retry", status.id).code == 0
    assert provider.asked() == {texts[2]: 1}
    assert_answered(6)
    assert query("SELECT * FROM failures") == []


def test_a_reply_that_the_store_would_refuse_is_still_recorded(postgres_store, provider, llm):
    load_narratives(1)
    provider.always(Reply(content="half\0way"))
    assert roadrisk.extract("d", **llm).failures == {"invalid": 1}


def test_a_sample_is_the_same_for_all_extractors_and_is_kept_as_it_grows(store, provider, llm):
    load_narratives(40)
    roadrisk.extract("d", **llm, limit=5)
    roadrisk.extract("d", **llm | {"model": "openai/other"}, limit=5)
    assert list(provider.asked().values()) == [2] * 5
    larger = roadrisk.extract("d", **llm, limit=8)
    assert (larger.reused, larger.answered) == (5, 3)
    assert roadrisk.extract("d", **llm, limit=8, seed=1).answered > 0


def test_ids_limit_it_to_those_incidents(store, llm):
    load_narratives(10)
    roadrisk.extract("d", **llm, ids=["3", "7", "unknown"])
    assert_answered([3, 7])


def test_packs_are_full_and_never_hold_two_revisions_of_one_incident(store, provider, llm):
    # Incident 0 also has the first text of incident 1, which then belongs to both.
    reports = [(incident, narrative(10 * incident + r)) for incident in range(12) for r in range(5)]
    reports.append((0, narrative(10)))
    ids, texts = zip(*reports, strict=True)
    load_table(id=ids, text=texts, version=range(len(ids)), options={"revision": "version"})
    status = roadrisk.extract("d", **llm, pack=4)
    assert (status.answered, status.extractor) == (60, "test_pack4")
    for request in provider.requests:
        incidents = [incident for incident, text in reports if text in request.texts]
        assert len(incidents) == len(set(incidents))
    assert len(provider.requests) <= 20


def test_a_dry_run_shows_the_masked_prompt_and_changes_nothing(sqlite_store, provider, flags, cli):
    load_table(id=["a", "b"], text=[f"{narrative(1)} The driver was injured.", narrative(2)])
    dry_run = ["extract", "d", *flags, "--dry-run", "--price", "2,10", "--pack", "2"]
    shown, plan = cli(*dry_run).out, cli(*dry_run, "--json").json
    assert narrative(1) in shown
    assert "was injured" not in shown
    assert (plan["texts"], plan["calls"]) == (2, 1)
    tokens_in, tokens_out = plan["input_tokens"], plan["output_tokens"]
    assert plan["cost"] == pytest.approx((2 * tokens_in + 10 * tokens_out) / 1e6)
    overview = roadrisk.status()
    assert (provider.requests, overview.extractors, overview.batches) == ([], [], [])


def test_a_change_of_masking_asks_again_only_for_what_it_changed(store, provider, llm, caplog):
    load_narratives(5)
    roadrisk.extract("d", **llm)
    provider.requests.clear()
    caplog.set_level("INFO")
    load_narratives(5, mask="fa tree")
    assert roadrisk.extract("d", **llm).answered == 1
    assert "has 1 text to read: 1 call," in caplog.text
    assert "fa tree" not in provider.requests[0].texts[0]


def test_a_batch_never_resumes_with_texts_from_before_a_change_of_masking(store, provider, llm):
    load_narratives(5)
    provider.always(QUOTA)
    paused = roadrisk.extract("d", **llm)
    load_narratives(5, mask="fa tree")
    with pytest.raises(RoadriskError, match="masking has changed"):
        roadrisk.retry(paused.id)


def test_the_user_hears_of_a_model_that_scores_all_alike(sqlite_store, provider, flags, cli):
    load_narratives(12)
    assert "same scores" not in cli("extract", "d", *flags).err
    provider.always(Reply(content=answer_for("x")))
    assert "same scores" in cli("extract", "d", *flags, "--temperature", "1", "--as", "dull").err


def test_builtin_says_what_it_is_and_imports_no_llm_library(sqlite_store, tmp_path):
    text = "V1 was traveling north and departed the road to the right, where it struck a tree."
    load_table(id=["a"], text=[text])
    script = "import sys, roadrisk; print(roadrisk.extract('d', model='builtin').answered, "
    script += "{'litellm', 'celery', 'sklearn'} & set(sys.modules))"
    script = "import logging; logging.basicConfig(level='INFO'); " + script
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.strip() == "1 set()", done.stderr
    assert "not an LLM" in done.stderr


def test_a_text_that_breaks_its_reader_fails_by_itself(sqlite_store, monkeypatch):
    texts, read = load_narratives(6), Student.read_texts

    def fragile(self, given):
        return 1 / 0 if texts[4] in given else read(self, ["V1 struck V2."] * len(given))

    monkeypatch.setattr(Student, "read_texts", fragile)
    status = roadrisk.extract("d", model="builtin")
    assert (status.answered, status.failures) == (5, {"crashed": 1})
    assert query("SELECT incident_id FROM failures") == [("4",)]


def test_it_works_inside_a_running_event_loop_as_in_a_notebook(sqlite_store, llm):
    async def cell():
        return roadrisk.extract("d", **llm)

    load_narratives(2)
    assert asyncio.run(cell()).answered == 2


def test_overlapping_batches_share_their_calls(store, provider, llm):
    provider.latency = 0.1
    load_narratives(range(40), "one")
    load_narratives(range(20, 60), "two")
    batches = [start("one", **llm), start("two", **llm)]
    wait_until(lambda: all(roadrisk.status(b.id).state == "done" for b in batches), "both batches")
    assert_answered(range(40), "one")
    assert_answered(range(20, 60), "two")
    assert list(provider.asked().values()) == [1] * 60


def test_loose_texts_go_through_the_same_stored_answers(store, provider, llm):
    load_narratives(1)
    roadrisk.extract("d", **llm)
    extractor = choose_extractor(store, extractor="test")
    provider.rule = lambda request: JUNK if request.texts == [narrative(2)] else None
    texts = [narrative(1), narrative(0), None, narrative(2), narrative(1)]
    for _ in range(2):
        answers = read_texts(store, extractor, texts)
        assert [answer and answer.values["keywords"] for answer in answers] == [
            answer_for(text)["keywords"] if text not in (None, narrative(2)) else None
            for text in texts
        ]
    assert provider.asked() == {narrative(0): 1, narrative(1): 1, narrative(2): 3}
    with pytest.raises(RoadriskError, match="--max-cost"):
        read_texts(store, extractor, [narrative(3)], max_cost=0, price=(1, 1))

import threading
import time

import pytest
from sqlalchemy import select

import roadrisk
from extractor.jobs import start_all_batches
from featurestore.queue import leads
from featurestore.queue.tables import leases, metadata, work
from roadrisk import RoadriskError
from roadrisk.extraction import start
from tests.support.batches import assert_answered, load_narratives
from tests.support.provider import (
    BAD_KEY,
    GARBLED,
    HANG,
    JUNK,
    QUOTA,
    RESET,
    SERVER_ERROR,
    UNKNOWN_MODEL,
    Provider,
    rate_limit,
)
from tests.support.servers import wait_until
from tests.support.stores import query

PRICE = (1000, 1000)


def billed(provider):
    return (provider.counts["input_tokens"] + provider.counts["output_tokens"]) / 1000


def no_leases(store):
    with store.read() as db:
        return not db.execute(select(leases)).all()


def test_a_budget_counts_wasted_calls_and_retry_raises_it(store, provider, llm):
    texts = load_narratives(20)
    provider.latency = 0.02
    provider.rule = lambda request: JUNK if request.texts[0] in texts[::4] else None
    status = roadrisk.extract("d", **llm, price=PRICE, max_cost=20, max_tokens=200)
    assert (status.state, status.undone) == ("paused", True)
    assert f"roadrisk retry {status.id} --max-cost" in status.pause
    assert 16 < billed(provider) <= 20
    assert status.usage.spent == pytest.approx(billed(provider))
    assert query("SELECT sum(cost) FROM costs")[0][0] == pytest.approx(billed(provider))

    provider.always(None)
    assert roadrisk.retry(status.id).state == "paused"
    assert billed(provider) <= 20
    assert roadrisk.retry(status.id, max_cost=100).state == "done"
    assert_answered(20)


def test_a_budget_counts_calls_in_flight(sqlite_store, provider, llm):
    load_narratives(20)
    provider.always(HANG)
    # Each could cost about 7 dollars, and one that times out may have.
    status = roadrisk.extract("d", **llm, price=PRICE, max_cost=15, timeout=1)
    assert (status.state, status.usage.calls) == ("paused", 2)
    assert len(provider.requests) <= 2


def test_batches_with_one_purse_share_its_budget(store, provider, llm):
    limits = {"price": PRICE, "max_cost": 12, "max_tokens": 200, "purse": "shared"}
    load_narratives(range(8), "one")
    load_narratives(range(8, 16), "two")
    batches = [start(dataset, **llm, **limits) for dataset in ("one", "two")]
    wait_until(lambda: all(roadrisk.status(b.id).finished for b in batches), "both batches")
    assert 9 < billed(provider) <= 12


def test_a_budget_needs_a_price_and_remembers_it(sqlite_store, provider, llm):
    load_narratives(2)
    with pytest.raises(RoadriskError, match="--price INPUT,OUTPUT"):
        roadrisk.extract("d", **llm, max_cost=1)
    assert provider.requests == []
    roadrisk.extract("d", **llm, price="1,2", limit=1)
    assert roadrisk.extract("d", **llm, max_cost=1).limits.price == (1, 2)


def test_tpm_spaces_requests_by_their_tokens(sqlite_store, provider, llm):
    load_narratives(8)
    plan = roadrisk.estimate("d", **llm)
    tokens = plan.input_tokens + plan.output_tokens
    began = time.time()
    roadrisk.extract("d", **llm, tpm=30 * tokens)  # Two seconds for all eight.
    assert provider.requests[-1].at - began > 2 * 7 / 8


def test_waiting_in_a_slow_servers_queue_is_no_timeout(sqlite_store, provider, llm):
    load_narratives(5)
    with Provider(latency=0.7, slots=1) as slow:
        status = roadrisk.extract("d", **llm | {"api_base": slow.url}, timeout=2.5)
    assert (status.answered, status.usage.calls) == (5, 5)
    assert slow.most_in_flight >= 4  # The fourth had its reply after 2.8 s.


def test_retry_after_stops_every_request_for_that_long(sqlite_store, provider, llm):
    load_narratives(12)
    provider.always(rate_limit(2))
    batch = start("d", **llm)
    wait_until(lambda: roadrisk.status(batch.id).usage.calls, "a refusal")
    provider.always(None)
    wait_until(lambda: roadrisk.status(batch.id).state == "done", "the batch")
    refused = [request.at for request in provider.requests if request.status == 429]
    assert min(r.at for r in provider.requests if r.status == 200) > min(refused) + 2
    assert len(refused) <= 8


def test_a_worker_that_stands_by_hands_its_texts_back_and_later_goes_on(team, provider, llm):
    load_narratives(80)
    provider.latency = 0.5
    batch = roadrisk.enqueue("d", **llm)
    worker = start_all_batches(team)
    wait_until(lambda: provider.requests, "a request")

    def holds_nothing():
        with team.write() as db:
            leads.take(db, batch.id)
            leads.renew(db, batch.id)
            return not db.scalar(select(work.c.id).where(work.c.lease_id.is_not(None)))

    wait_until(holds_nothing, "it to hand its texts back")
    assert roadrisk.status(batch.id).answered == len(provider.requests) < 80
    with team.write() as db:
        leads.pass_on(db, batch.id)
    assert worker.wait(90)
    assert_answered(80)
    assert len(provider.requests) == 80


@pytest.mark.parametrize(
    ("reply", "fix"),
    [(BAD_KEY, "OPENAI_API_KEY"), (QUOTA, "Add credit"), (UNKNOWN_MODEL, "Check --model")],
)
def test_trouble_for_every_text_pauses_at_once_and_retry_resumes(
    sqlite_store, provider, flags, cli, reply, fix
):
    load_narratives(50)
    provider.always(reply)
    paused = cli("extract", "d", *flags)
    assert paused.code == 1
    assert fix in paused.out
    assert "roadrisk retry 1" in paused.out
    assert len(provider.requests) <= 8
    assert fix in cli("status").out
    with sqlite_store.read() as db:
        stored = [db.execute(select(table)).all() for table in metadata.tables.values()]
    assert provider.key not in f"{stored}{paused}"
    provider.always(None)
    assert cli("retry", 1).code == 0
    assert_answered(50)


def test_every_text_gets_its_answer_through_a_storm_of_faults(store, provider, llm):
    texts, faults = load_narratives(30), [HANG, RESET, SERVER_ERROR, GARBLED, JUNK]

    def rule(request):
        number, attempt = texts.index(request.texts[0]), provider.asked()[request.texts[0]]
        if number == 0:
            return SERVER_ERROR
        if number == 1 and attempt <= 6:  # More than one turn's attempts.
            return RESET
        return faults[number % 5] if attempt == 1 and number < 12 else None

    provider.rule = rule
    status = roadrisk.extract("d", **llm, timeout=2)
    assert status.failures == {"unavailable": 1}
    assert_answered(range(1, 30))
    provider.always(None)
    assert roadrisk.extract("d", **llm).answered == 1


def test_a_provider_that_never_answers_pauses_the_batch(sqlite_store, provider, llm, monkeypatch):
    monkeypatch.setattr("extractor.watch.FIRST_PATIENCE", 0.3)
    load_narratives(200)
    provider.always(SERVER_ERROR)
    status = roadrisk.extract("d", **llm)
    assert (status.state, status.pending) == ("paused", 200)
    assert "--api-base" in status.pause


def test_cancel_stops_a_batch_and_keeps_the_answers_in_flight(store, provider, llm, cli):
    load_narratives(200)
    provider.latency = 0.5
    batch = start("d", **llm)
    wait_until(lambda: provider.requests, "a request")
    assert cli("cancel", batch.id).code == 0
    wait_until(lambda: no_leases(store), "the runner to stop")
    assert len(query("SELECT 1 FROM features_test")) == len(provider.requests) < 100
    assert roadrisk.status(batch.id).state == "cancelled"
    with store.read() as db:
        assert db.execute(select(metadata.tables["work"])).all() == []
    assert "was cancelled" in cli("retry", batch.id).err
    assert "no batch 99" in cli("cancel", 99).err


def test_a_text_erased_in_mid_flight_leaves_no_trace(store, provider, llm):
    texts, erased = load_narratives(2), threading.Event()
    provider.rule = lambda request: None if erased.wait(60) else SERVER_ERROR
    batch = start("d", **llm, pack=2, name="test")
    wait_until(lambda: provider.requests, "the request")
    roadrisk.erase("d", ids=["1"])
    erased.set()
    wait_until(lambda: no_leases(store), "the runner to stop")
    assert provider.asked() == dict.fromkeys(texts, 1)
    assert_answered([0])
    with store.read() as db:
        assert len(db.execute(select(metadata.tables["answers"])).all()) == 1
        assert db.scalars(select(metadata.tables["calls"].c.reply)).all() == [None]
    status = roadrisk.status(batch.id)
    assert (status.total, status.answered, status.usage.calls) == (1, 1, 1)

"""Faults that need real processes to kill."""

import base64
import json
import signal
import ssl
import time

import psutil
import pytest
from redis import Redis
from sqlalchemy import select

import roadrisk
from extractor.workers import Broker
from featurestore.queue.tables import leases
from tests.support.batches import assert_answered, expire_leases, load_narratives
from tests.support.provider import HANG
from tests.support.servers import wait_until
from tests.support.stores import query


def done(batch):
    return lambda: roadrisk.status(batch.id).state == "done"


def repeated(provider):
    return {text for text, times in provider.asked().items() if times > 1}


def hang_after(provider, count):
    provider.rule = lambda request: HANG if len(provider.requests) > count else None


def unanswered(provider):
    return {request.texts[0] for request in provider.requests if request.status is None}


def test_after_ctrl_c_or_kill_only_calls_in_flight_are_repeated(
    sqlite_store, provider, flags, llm, launch
):
    load_narratives(90)
    hang_after(provider, 30)
    first = launch("extract", "d", *flags)
    first.wait_until(lambda: unanswered(provider) and provider.counts["answered"] == 30, "calls")
    first.send(signal.SIGINT)
    assert first.wait() != 0
    assert "Repeat the command" in first.output
    assert "Traceback" not in first.output
    stopped = roadrisk.status(1)
    assert (stopped.state, stopped.answered) == ("stopped", 30)

    hang_after(provider, len(provider.requests) + 30)
    second = launch("extract", "d", *flags)
    second.wait_until(lambda: roadrisk.status(1).answered == 60, "more answers")
    second.send(signal.SIGKILL)
    second.wait()
    provider.always(None)
    assert roadrisk.extract("d", **llm).answered == 30  # It waits for the lease to run out.
    assert_answered(90)
    assert repeated(provider) <= unanswered(provider)


def test_enqueue_says_what_it_lacks(sqlite_store, flags, cli):
    load_narratives(1)
    for command in (["enqueue", "d", *flags], ["worker"]):
        assert "this one is SQLite" in cli(*command).err
    assert roadrisk.status().batches == []


def test_a_broker_that_may_lose_messages_for_good_is_refused(postgres_store, cli, monkeypatch):
    monkeypatch.setenv("ROADRISK_BROKER", "filesystem://")
    assert "redis://HOST" in cli("worker").err


def test_a_password_that_breaks_the_brokers_url_is_not_shown(postgres_store, monkeypatch):
    monkeypatch.setenv("ROADRISK_BROKER", "redis://:hunter/2@127.0.0.1:1/0")
    with pytest.raises(roadrisk.RoadriskError, match="%2F") as refusal:
        Broker(postgres_store)
    assert "hunter" not in str(refusal.value)


def test_only_the_named_broker_is_used_and_its_certificate_is_checked(postgres_store, monkeypatch):
    monkeypatch.setenv("ROADRISK_BROKER", "rediss://127.0.0.1:1/0")
    monkeypatch.setenv("CELERY_BROKER_URL", "redis://127.0.0.1:2/0")
    app = Broker(postgres_store).app
    for unopened in (app.connection_for_read(), app.connection_for_write()):
        assert (unopened.port, unopened.ssl) == (1, {"ssl_cert_reqs": ssl.CERT_REQUIRED})


def test_limits_hold_across_workers_and_a_small_batch_overtakes(
    team, redis, provider, flags, llm, launch, cli
):
    load_narratives(3000)
    load_narratives(range(5000, 5005), "small")
    limits = ["--rpm", "1200", "--price", "1000,1000", "--max-cost", "150", "--max-tokens", "200"]
    enqueued = cli("enqueue", "d", *flags, *limits)
    assert (enqueued.code, enqueued.out) == (0, "1\n")
    assert "No worker is listening" in enqueued.err
    assert "No worker is listening" in cli("status").out
    with Redis.from_url(redis.url) as client:
        [message] = client.lrange("roadrisk", 0, -1)
    assert b"[[], {}," in base64.b64decode(json.loads(message)["body"])

    workers = [launch("worker"), launch("worker")]
    workers[0].wait_until(lambda: roadrisk.status(1).state == "paused", "the budget to be spent")
    spent = (provider.counts["input_tokens"] + provider.counts["output_tokens"]) / 1000
    assert 140 < spent <= 150
    wait_until(lambda: roadrisk.status().workers == 2, "both workers")

    provider.requests.clear()
    began = time.time()
    roadrisk.retry(1, max_cost=10_000)
    workers[0].wait_until(lambda: len(provider.requests) >= 60 and holders(team) == 2, "both")
    for number, request in enumerate(list(provider.requests)):
        assert request.at - began >= number / 20
    assert cli("enqueue", "small", "--extractor", "test", "--wait").code == 0
    assert_answered(range(5000, 5005), "small")
    assert roadrisk.status(1).pending > 1000

    provider.latency = 0.5
    wait_until(lambda: provider.in_flight, "calls in flight")
    workers[0].process.terminate()
    workers[1].send(signal.SIGINT)
    assert [worker.wait() for worker in workers] == [0, 0]
    assert len(query("SELECT 1 FROM features_test")) == provider.counts["answered"]
    assert (repeated(provider), unanswered(provider)) == (set(), set())
    assert roadrisk.status().workers == 0


def holders(store):
    with store.read() as db:
        return len(db.execute(select(leases)).all())


def test_a_worker_outlives_redis_and_postgres(team, redis, postgres, provider, llm, launch):
    load_narratives(100)
    load_narratives(range(100, 110), "later")
    provider.latency = 0.2
    worker = launch("worker")
    batch = roadrisk.enqueue("d", **llm, rpm=1800)
    worker.wait_until(lambda: provider.counts["answered"] >= 10, "the first answers")
    with Redis.from_url(redis.url) as client:
        # So no visibility timeout can deliver the running task again.
        assert client.keys("unacked*") in ([], [b"unacked_mutex"])
    redis.kill()
    postgres.kill()
    worker.wait_until(lambda: "is waiting for it" in worker.output, "it to miss Postgres")
    postgres.start()
    worker.wait_until(done(batch), "the batch, with Redis still away")
    assert_answered(100)

    later = roadrisk.enqueue("later", **llm)
    redis.start()  # Empty.
    worker.wait_until(done(later), "a batch whose message was lost")
    assert_answered(range(100, 110), "later")
    assert repeated(provider) == set()
    assert len(query("SELECT 1 FROM costs")) >= 110


def test_another_worker_finishes_what_a_killed_one_held(team, provider, llm, launch):
    load_narratives(60)
    hang_after(provider, 20)
    first = launch("worker")
    batch = roadrisk.enqueue("d", **llm, price=(1, 1), max_cost=10)
    first.wait_until(
        lambda: roadrisk.status(batch.id).answered == 20 and provider.in_flight, "calls"
    )
    first.process.kill()
    wait_until(lambda: not provider.in_flight, "its child to die with it")
    provider.always(None)
    expire_leases(team)
    launch("worker").wait_until(done(batch), "the batch")
    assert_answered(60)
    assert repeated(provider) == unanswered(provider)
    [(lost,)] = query("SELECT cost FROM costs WHERE status = 'lost'")
    assert lost >= len(unanswered(provider)) * 4096 / 1e6


def test_only_the_narrative_that_keeps_killing_its_worker_is_blamed(team, provider, llm, launch):
    """Each new child is also forked from a parent whose own connections are in use."""
    poison, killed = load_narratives(12)[5], []
    worker = launch("worker")

    def rule(request):
        if request.texts == [poison]:
            [child] = psutil.Process(worker.process.pid).children()
            child.kill()
            killed.append(child)
            return HANG
        return None

    provider.rule = rule
    batch = roadrisk.enqueue("d", **llm)
    for crashes in range(1, 5):
        worker.wait_until(lambda n=crashes: len(killed) >= n, "the next crash")
        expire_leases(team)
    worker.wait_until(done(batch), "the batch")
    assert query("SELECT incident_id, cause FROM failures") == [("5", "crashed")]
    assert_answered(set(range(12)) - {5})
    assert provider.asked()[poison] == 4

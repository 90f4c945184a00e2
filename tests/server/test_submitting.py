from concurrent.futures import ThreadPoolExecutor

import pytest

import roadrisk
from featurestore.datasets import get_dataset
from featurestore.extractors import Definition, register
from tests.support.batches import Command, assert_answered, load_narratives, narrative
from tests.support.provider import JUNK
from tests.support.servers import wait_until
from tests.support.stores import FIELDS, crash, load, query


def set_up(provider, **options):
    load_narratives([0])
    roadrisk.extract("d", model="openai/test", api_base=provider.url, **options)


def submit(client, numbers):
    reports = [{"id": number, "narrative": narrative(number)} for number in numbers]
    body = {"dataset": "d", "extractor": "test", "reports": reports}
    reply = client.post("/api/batches", json=body)
    assert reply.status_code == 202, reply.text
    return reply.json()


def ending(client, submitted):
    def ended():
        batch = client.get(f"/api/batches/{submitted['batch']['id']}").json()
        return batch["state"] not in ("running", "waiting") and batch

    return wait_until(ended, "the batch")


def test_submitted_narratives_are_read_and_no_others(store, serve, provider):
    set_up(provider)
    load_narratives([9])
    client = serve(store)
    submitted = submit(client, [2, 1])
    assert (submitted["new"], submitted["incident_ids"]) == (2, ["2", "1"])
    batch = ending(client, submitted)
    assert (batch["state"], batch["answered"], batch["on_workers"]) == ("done", 2, False)
    assert_answered([0, 1, 2])
    assert [each["id"] for each in client.get("/api/batches").json()] == [2, 1]


def test_repeats_store_and_ask_nothing_twice_even_after_a_restart(store, serve, provider):
    set_up(provider)
    client = serve(store)
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: submit(client, [1, 2]), range(4)))
    assert sorted(reply["new"] for reply in replies) == [0, 0, 0, 2]
    assert {reply["batch"]["id"] for reply in replies} == {2}
    ending(client, replies[0])
    again = submit(serve(store), [1, 2])
    assert (again["unchanged"], again["batch"]["reused"], again["batch"]["total"]) == (2, 2, 0)
    assert provider.asked() == {narrative(number): 1 for number in range(3)}
    assert query("SELECT count(*) FROM revisions") == [(3,)]


def test_workers_read_a_submission(postgres_store, redis, serve, provider, monkeypatch, tmp_path):
    set_up(provider)
    monkeypatch.setenv("ROADRISK_BROKER", redis.url)
    client = serve(postgres_store)
    submitted = submit(client, [1, 2])
    assert (submitted["batch"]["state"], submitted["batch"]["on_workers"]) == ("waiting", True)
    assert 'roadrisk_queue_depth{extractor="test"} 2.0' in client.get("/metrics").text
    with Command(tmp_path, "worker"):
        assert ending(client, submitted)["answered"] == 2
    assert_answered([0, 1, 2])


def test_cancelling_drops_what_is_pending_and_a_repeat_takes_it_up(sqlite_store, serve, provider):
    set_up(provider)
    client = serve(sqlite_store, max_cost=0, price="1,1")
    submitted = submit(client, [1, 2])
    assert ending(client, submitted)["state"] == "paused"
    batch = client.post("/api/batches/2/cancel").json()
    assert (batch["state"], batch["dropped"], batch["pending"]) == ("cancelled", 2, 0)
    client = serve(sqlite_store)
    assert ending(client, submit(client, [1, 2]))["answered"] == 2


def test_max_cost_bounds_all_requests_together(store, serve, provider):
    set_up(provider, price="1000,0")
    one_call = roadrisk.status().spent
    client = serve(store, max_cost=(budget := 0.004 + 4 * one_call))
    batches = [submit(client, [2 * n, 2 * n + 1]) for n in range(1, 7)]
    states = [ending(client, each)["state"] for each in batches]
    assert 0 < roadrisk.status().spent - one_call <= budget
    assert "paused" in states


def test_max_cost_refuses_a_model_without_a_price_before_storing(sqlite_store, serve, provider):
    set_up(provider)
    body = {"dataset": "d", "extractor": "test", "reports": [{"id": 1, "narrative": narrative(1)}]}
    reply = serve(sqlite_store, max_cost=1).post("/api/batches", json=body)
    assert (reply.status_code, "needs a price" in reply.text) == (422, True)
    assert query("SELECT incident_id FROM incidents") == [("0",)]


def test_failures_cost_and_latency_reach_the_metrics_and_pages(sqlite_store, serve, provider):
    set_up(provider, price="2,4")
    provider.rule = lambda request: JUNK if narrative(2) in request.texts else None
    client = serve(sqlite_store)
    batch = ending(client, submit(client, [1, 2]))
    [(cause, count)] = batch["failures"].items()
    assert count == 1
    lines = client.get("/metrics").text.splitlines()
    metrics = dict(line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
    assert metrics[f'roadrisk_failures{{cause="{cause}",extractor="test"}}'] == "1.0"
    assert metrics['roadrisk_answers{extractor="test"}'] == "2.0"
    assert metrics['roadrisk_http_request_seconds_count{route="submit",status="202"}'] == "1.0"
    [(tokens_in, tokens_out)] = query("SELECT sum(input_tokens), sum(output_tokens) FROM costs")
    cost = float(metrics['roadrisk_llm_cost_dollars_total{extractor="test"}'])
    assert cost == pytest.approx((2 * tokens_in + 4 * tokens_out) / 1e6)
    assert float(metrics['roadrisk_llm_latency_seconds_sum{extractor="test"}']) > 0
    assert f"{cause.replace('_', ' ')} 1" in client.get("/").text
    assert "An example" in client.get("/batches/2").text


@pytest.fixture
def post(sqlite_store, serve):
    load(crash(lanes=2))
    roadrisk.extract("d", model="builtin")
    client = serve(sqlite_store)
    given = {"dataset": "d", "extractor": "builtin"}

    def post(*reports, **more):
        reply = client.post("/api/batches", json=given | {"reports": reports} | more)
        if reply.is_success:
            ending(client, reply.json())
        return reply

    return post


def test_a_changed_report_needs_its_meaning(post):
    changed = crash(narrative="The car rolled over.", lanes=2)
    assert "changes" in post(changed).json()["detail"]
    assert post(changed, changes="update").json()["revised"] == 1
    assert query("SELECT text FROM revisions ORDER BY ordinal") == [
        ("The car struck a tree.",),
        ("The car rolled over.",),
    ]


def test_a_refused_submission_changes_nothing(post, sqlite_store, tmp_path):
    register(sqlite_store, "old", Definition("imported", "v", {}, FIELDS, "report"))
    before, good = get_dataset(sqlite_store, "d"), crash("b")
    (file := tmp_path / "more.csv").write_text("id,narrative,occurred\nc,A crash.,2024-01-01\n")
    options = ["model", "api_base", "recipe", "roles_file", "mask", "db", "max_cost", "text"]
    refused = [
        *((post(good, **{name: str(file)}), 422, "Extra inputs") for name in options),
        (post(reports=str(file)), 422, "valid list"),
        (post(good, extractor="openai/test"), 404, "no extractor named"),
        (post(good, extractor="old"), 422, "cannot read new text"),
        (post(good, dataset="new"), 404, "no dataset named"),
        (post(good | {"mask": ".*"}), 422, "no column mask"),
        (post(good | {"Narrative": "Another."}), 422, "narrative twice"),
        (post({"id": "b", "narrative": "A crash."}), 422, "need occurred"),
        (post(good, crash("c", occurred="soon")), 422, "Report 2 has occurred 'soon'"),
        (post(good, {}), 422, "Report 2 is blank"),
        (post(crash("b", occurred="25/12/2024")), 422, "day_first"),
        (post(*(crash(f"n{n}", lanes=f"lane {n}") for n in range(99))), 422, "read (lanes)"),
    ]
    for reply, status, words in refused:
        assert (reply.status_code, words in reply.text) == (status, True), reply.text
    assert query("SELECT incident_id FROM revisions") == [("a",)]
    assert get_dataset(sqlite_store, "d") == before


def test_columns_may_be_spelt_loosely_and_ids_are_derived(sqlite_store, serve):
    roadrisk.load({"Crash Narrative": "The van struck a wall."}, "d", text="Crash Narrative")
    roadrisk.extract("d", model="builtin")
    client = serve(sqlite_store)
    reports = [{"crash_narrative": "The car struck a tree."}]
    body = {"dataset": "d", "extractor": "builtin", "reports": reports}
    submitted = client.post("/api/batches", json=body).json()
    ending(client, submitted)
    [incident] = submitted["incident_ids"]
    features = client.get("/api/features", params={"dataset": "d", "incident": incident}).json()
    assert features["text"] == "The car struck a tree."
    assert client.get("/api/catalogue").json()["datasets"][0]["columns"] == ["Crash Narrative"]

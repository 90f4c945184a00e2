import pytest
from sqlalchemy import select

from featurestore.answers import Answer, save_answers
from featurestore.keys import text_key
from featurestore.queue import allowances, leases
from featurestore.queue.batches import Limits, cancel_batch, finish_batch, get_batch
from featurestore.queue.enqueueing import create_batch_of_texts
from featurestore.queue.figures import batch_status, extractor_figures
from featurestore.queue.results import CallRecord, Results, save_results
from featurestore.queue.tables import work
from featurestore.tables import answers
from tests.support.batches import expire_leases
from tests.support.stores import answer_all, crash, load


@pytest.fixture
def new_batch(store):
    load(crash())
    extractor = answer_all(store, read=lambda text: None)

    def create(*texts):
        batch_id = create_batch_of_texts(store, extractor, texts, Limits())
        with store.read() as db:
            return get_batch(db, batch_id)

    return create


def claim(store, batch, count=10):
    lease = leases.Lease(batch.id)
    with store.write() as db:
        leases.renew(db, lease)
        leases.take(db, lease, items := leases.offer(db, batch, count))
    return lease, items


def texts(items):
    return [item.text for item in items]


def test_work_is_held_by_one_lease_whichever_batches_want_it(store, new_batch):
    first, second = new_batch("a", "b"), new_batch("b", "c")
    assert texts(claim(store, first)[1]) == ["a", "b"]
    assert texts(claim(store, second)[1]) == ["c"]


def test_only_an_expired_lease_is_reclaimed_and_its_holder_hears_of_it(store, new_batch):
    batch = new_batch("a", "b")
    dead, _ = claim(store, batch, 1)
    expire_leases(store)
    alive, _ = claim(store, batch, 1)
    with store.write() as db:
        leases.reclaim(db, most_crashes=4)
        assert (leases.renew(db, dead), leases.renew(db, alive)) == (False, True)
    assert [(item.text, item.crashes) for item in claim(store, batch)[1]] == [("a", 1)]


def test_the_first_answer_wins_and_both_calls_count(store, new_batch):
    batch = new_batch("a")
    _, [item] = claim(store, batch)
    for risk in (1, 2):
        call = CallRecord("ok", {item.id: item.key}, 10, 5, cost=0.25, latency=risk)
        results = Results({item.id: Answer(item.key, {"risk": risk})}, calls=[call])
        with store.write() as db:
            save_results(db, batch, results)
    with store.read() as db:
        assert db.scalars(select(answers.c.fields)).all() == [{"risk": 1}]
    [figures] = extractor_figures(store)
    assert (figures.answers, figures.usage.spent, figures.usage.latency) == (1, 0.5, 1.5)


def test_a_text_answered_while_its_batch_was_being_made_is_not_asked(store, new_batch):
    batch = new_batch("a")
    with store.write() as db:
        save_answers(db, batch.extractor_id, [Answer(text_key("a"), {})])
    assert claim(store, batch)[1] == []
    with store.write() as db:
        finish_batch(db, batch.id, batch.extractor_id)
        assert get_batch(db, batch.id).state == "done"
    assert batch_status(store, batch.id).answered == 1


def test_cancelling_leaves_what_another_batch_wants(store, new_batch):
    first, second = new_batch("a", "b"), new_batch("b", "c")
    cancel_batch(store, first)
    with store.read() as db:
        assert sorted(db.scalars(select(work.c.text))) == ["b", "c"]
    assert (batch_status(store, first.id).dropped, batch_status(store, second.id).pending) == (2, 2)


def test_one_process_passes_a_retry_after_to_the_others(store):
    with store.write() as db:
        assert allowances.share_hold(db, "model", 300) == 0
        assert allowances.share_hold(db, "model", 0) == pytest.approx(300, abs=60)
        assert allowances.book(db, "model", Limits(rpm=1000), [1], 0) == []
        assert allowances.share_hold(db, "another", 0) == 0


def test_tokens_beyond_the_estimate_delay_later_requests(store):
    pace = Limits(tpm=60_000)
    with store.write() as db:
        allowances.share_hold(db, "model", 0)
        delays = allowances.book(db, "model", pace, [250] * 10, 0)
        assert delays == pytest.approx([0, 0.25, 0.5], abs=0.01)
        assert allowances.book(db, "model", pace, [1], overrun=600_000) == []


def test_no_minute_holds_more_tokens_than_the_limit(store, monkeypatch):
    monkeypatch.setattr(allowances, "BOOKING_SECONDS", 600)
    with store.write() as db:
        allowances.share_hold(db, "model", 0)
        delays = allowances.book(db, "model", Limits(tpm=10_000), [1400] * 20, 0)
    assert sum(delay <= 60 for delay in delays) == 7  # Eight would be 11,200 tokens.

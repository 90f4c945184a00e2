from extractor.lead import Lead
from extractor.pacing import Rate


def refused():
    rate = Rate()
    rate.send(1)
    rate.refused(sent_at=1, now=1.1, retry_after=1)
    return rate


def standing_by(store, *leads, leaving=False):
    with store.write() as db:
        return [lead.is_anothers(db, leaving) for lead in leads]


def test_all_work_until_one_is_refused_and_then_only_it(store):
    calm, first, second = Lead(1, Rate()), Lead(1, refused()), Lead(1, refused())
    assert standing_by(store, calm) == [False]
    assert standing_by(store, first, second, calm, first) == [False, True, True, False]
    assert standing_by(store, Lead(2, Rate())) == [False]


def test_a_leader_that_stops_is_succeeded(store):
    first, second, third = (Lead(1, refused()) for _ in range(3))
    standing_by(store, first)
    standing_by(store, first, leaving=True)
    assert standing_by(store, second, third) == [False, True]


def test_the_others_join_in_for_good_once_refusals_have_stopped(store):
    rate = refused()
    first, second = Lead(1, rate), Lead(1, refused())
    assert standing_by(store, first, second) == [False, True]
    for second_of_run in range(2, 600):
        rate.send(second_of_run)
    assert standing_by(store, first, second, first) == [False, False, False]

from contextlib import closing
from weakref import WeakSet

import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractor.backlog import Backlog
from featurestore.queue.leases import Item


@pytest.fixture(autouse=True)
def alone_in_the_process(monkeypatch):
    """An earlier test's batch may still be winding down."""
    monkeypatch.setattr("extractor.backlog._in_this_process", WeakSet())


def item(number, crashes=0, incident=None):
    return Item(number, f"key{number}", "text", crashes, 0, incident)


def claim(backlog, offered):
    chosen = backlog.choose(offered, wanted=len(offered) + 1)
    backlog.add(chosen)
    return len(chosen)


@given(st.lists(st.sampled_from([None, "a", "b", "c", "d"])), st.integers(1, 5))
def test_packs_hold_each_text_once_and_no_incident_twice(incidents, size):
    with closing(Backlog(size)) as backlog:
        claim(backlog, [item(n, incident=incident) for n, incident in enumerate(incidents)])
        packs = list(iter(backlog.next_pack, []))
    assert sorted(each.id for pack in packs for each in pack) == list(range(len(incidents)))
    for pack in packs:
        distinct = {each.incident_id for each in pack} - {None}
        assert len(pack) == 1 or len(pack) == len(distinct) <= size


def test_suspects_are_narrowed_down_before_they_are_tried_alone():
    taken = []
    for crashes in range(4):
        with closing(Backlog(1)) as backlog:
            taken.append(claim(backlog, [item(n, crashes) for n in range(100)]))
    assert taken == [100, 32, 1, 1]


def test_a_suspect_has_the_process_to_itself_whichever_batch_it_is_in():
    with closing(Backlog(1)) as ordinary, closing(Backlog(1)) as suspect:
        assert claim(ordinary, [item(1)]) == 1
        assert claim(suspect, [item(2, crashes=2)]) == 0
        ordinary.forget([1])
        assert claim(ordinary, [item(3)]) == 0
        assert claim(suspect, [item(2, crashes=2)]) == 1
        assert claim(suspect, [item(4)]) == 0
        suspect.forget([2])
        assert claim(suspect, [item(4)]) == claim(ordinary, [item(3)]) == 1

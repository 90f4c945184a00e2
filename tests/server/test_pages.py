import re
import threading

import pytest

import roadrisk
from featurestore import browsing
from featurestore.extractors import Definition, Routing, get_extractor, register
from roadrisk.server.rendering import struck_out
from tests.support.servers import wait_until
from tests.support.stores import FIELDS, answer_all, by_length, crash, load

CRASHES = [
    crash("tree", "The car struck a tree.", "2024-03-01 00:30"),
    crash(
        "night", "The car rolled over at night on a bend.", "2024-03-02 23:30", severity="severe"
    ),
    crash("wall", "The van hit a wall at 100% speed.", "2024-03-03 10:00"),
    crash("unread", "The bus stalled.", "2024-03-04 10:00"),
]


def listed(client, **filters):
    reply = client.get("/incidents", params=filters)
    assert reply.status_code == 200, reply.text
    return re.findall(r'&amp;id=(\w+)"', reply.text)


@pytest.fixture(autouse=True)
def _patient(monkeypatch):
    monkeypatch.setattr("roadrisk.server.rankings.PATIENCE", 60)


@pytest.fixture
def client(store, serve):
    load(*CRASHES, timezone="Asia/Taipei")
    answer_all(store, read=lambda text: None if "bus" in text else by_length(text))
    answer_all(store, "idle", read=lambda text: None)
    return serve(store)


def test_incidents_are_ranked_by_risk_and_filtered(client):
    for filters, expected in [
        ({}, ["night", "wall", "tree", "unread"]),
        ({"least": "", "has": "", "start": "", "words": ""}, ["night", "wall", "tree", "unread"]),
        ({"extractor": "idle"}, ["unread", "wall", "night", "tree"]),
        ({"least": 33}, ["night", "wall"]),
        ({"label": "severe"}, ["night"]),
        ({"start": "2024-03-01", "end": "2024-03-02"}, ["night", "tree"]),
        ({"start": "2024-03-03"}, ["wall", "unread"]),
        ({"has": "factors=speeding"}, ["tree"]),
        ({"has": ["night=0", "mechanism=angle"]}, ["wall", "tree"]),
        ({"has": "mechanism=rollover"}, []),
        ({"words": "THE CAR"}, ["night", "tree"]),
        ({"words": "%"}, ["wall"]),
        ({"words": "car", "label": "minor"}, ["tree"]),
    ]:
        assert listed(client, **filters) == expected, filters


def test_pages_and_searches_reach_the_end_of_the_ranking(client, monkeypatch):
    monkeypatch.setattr("roadrisk.server.rankings.PAGE_ROWS", 1)
    monkeypatch.setattr("roadrisk.server.rankings.SEARCHED_FIRST", 2)
    pages = [listed(client, words="the", page=number) for number in range(1, 6)]
    assert pages == [["night"], ["wall"], ["tree"], ["unread"], []]
    assert listed(client, words="bus") == ["unread"]
    assert 'rel="next"' in client.get("/incidents?page=3").text
    assert 'rel="next"' not in client.get("/incidents?page=4").text


def test_a_slow_ranking_is_made_in_the_background_and_hides_the_erased(client, monkeypatch):
    scans, may_scan, scan = [], threading.Event(), browsing.ranking_rows
    monkeypatch.setattr("roadrisk.server.rankings.PATIENCE", 0)
    monkeypatch.setattr("roadrisk.server.rankings.REST", 10**5)
    monkeypatch.setattr(
        browsing, "ranking_rows", lambda *args: scans.append(may_scan.wait(60)) or scan(*args)
    )
    assert "Refresh" in client.get("/incidents").headers
    may_scan.set()
    assert wait_until(lambda: listed(client), "the ranking") == ["night", "wall", "tree", "unread"]
    roadrisk.erase("d", ["night"])
    assert listed(client) == ["wall", "tree", "unread"]
    assert len(scans) == 1


def test_an_incident_shows_each_revision_with_its_own_answer(client, store):
    load(crash("tree", "The car struck a big tree.", "2024-02", lanes=2), changes="update")
    assert "Occurred 2024-02." in client.get("/incident?dataset=d&id=tree").text
    newer, older = client.get("/incident?dataset=d&id=tree").text.split("<section>")[1:]
    assert ("Revision 2 of 2" in newer, "big tree" in newer, "v-e" in newer) == (True, True, False)
    assert "2 <small>was blank" in newer
    assert ("<b>22</b>" in older, "v-e" in older, "v-idle" in older) == (True, True, False)
    assert listed(client)[-2:] == ["unread", "tree"]
    assert client.get("/incident?dataset=d&id=other").status_code == 404


def test_a_triage_shows_who_answered(client, store):
    teacher = answer_all(store, "teacher", read=lambda text: by_length(text) | {"risk": 5})
    routing = Routing(get_extractor(store, "e").id, teacher.id, "risk", 30)
    register(store, "both", Definition("triage", "v-both", {}, FIELDS, routing=routing))
    assert listed(client, extractor="both") == ["tree", "unread", "wall", "night"]
    assert "answered by e<" in client.get("/incident?dataset=d&id=tree").text
    assert "answered by teacher<" in client.get("/incident?dataset=d&id=night").text


def test_a_dataset_whose_incidents_are_all_erased_lists_none(client):
    roadrisk.erase("d", all=True)
    assert listed(client, has="factors=speeding", words="car", start="2024-01-01") == []


def test_an_empty_store_and_one_without_text_have_pages(sqlite_store, serve):
    client = serve(sqlite_store)
    assert {client.get(path).status_code for path in ("/", "/incidents", "/models")} == {200}
    roadrisk.load({"id": "a", "lanes": 2}, "d", id="id")
    assert listed(client) == ["a"]
    assert "lanes" in client.get("/incident?dataset=d&id=a").text


@pytest.mark.parametrize(
    ("text", "masked", "shown"),
    [
        (
            "It hit a <b>, killing one.",
            "It hit a <b>.",
            "It hit a &lt;b&gt;<del>, killing one</del>.",
        ),
        ("At 10:05 the van slid.", "The van slid.", "<del>At 10:05</del> the van slid."),
        ("追撞，1人受傷", "追撞", "追撞<del>，1人受傷</del>"),
        ("One died.", None, "<del>One died.</del>"),
    ],
)
def test_what_masking_removed_is_struck_out(text, masked, shown):
    assert struck_out(text, masked) == shown

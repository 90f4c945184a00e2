from tests.support.stores import answer_all, crash, load

FIRST, SECOND = "The car struck a tree.", "The car rolled over at night."


def test_features_are_those_known_at_the_time(store, serve):
    load(
        crash("a/../b", FIRST, sent="2024-03-01 10:05", lanes=2),
        crash("a/../b", SECOND, sent="2024-03-01 12:00", lanes=None),
        crash("a/../b", "The car caught fire.", sent="2099-01-01 00:00", lanes=4),
        reported="sent",
        timezone="Asia/Taipei",
    )
    answer_all(store)
    client = serve(store)

    def features(**more):
        asked = {"dataset": "d", "incident": "a/../b", "extractor": "e"} | more
        return client.get("/api/features", params=asked)

    clock = {"hour": 10, "weekday": 4, "mechanism": "angle"}
    first = features(as_of="2024-03-01 11:59").json()
    assert (first["text"], first["known_at"]) == (FIRST, "2024-03-01T02:05:00Z")
    assert first["features"] == clock | {
        "report_count": 1,
        "lanes": 2,
        "risk": 22,
        "night": 0,
        "factors": ["speeding", "distraction"],
    }
    now = features().json()
    assert (now["extractor_version"], now["answered_by"]) == ("v-e", "e")
    later = {"report_count": 2, "lanes": None, "risk": 29, "night": 1, "factors": []}
    assert now["features"] == clock | later
    assert features(as_of="2024-03-01T04:00:00Z").json()["text"] == SECOND
    assert features(as_of="2024-03-01 10:04").status_code == 404
    assert features(incident="z").status_code == 404
    assert features(as_of="2024-13-45").status_code == 422


def test_a_report_without_an_answer_has_null_fields(store, serve):
    load(crash())
    answer_all(store, read=lambda text: None)
    reply = serve(store).get("/api/features?dataset=d&incident=a&extractor=e").json()
    assert (reply["answered_by"], reply["features"]["risk"]) == (None, None)


def test_a_lost_database_is_a_503_until_it_is_back(postgres_store, postgres, serve):
    load(crash())
    client = serve(postgres_store)
    paths = ["/health", "/metrics", "/", "/incidents", "/api/features?dataset=d&incident=a"]
    assert {client.get(path).status_code for path in paths} == {200}
    postgres.kill()
    assert {client.get(path).status_code for path in paths} == {503}
    assert client.post("/api/score", json={"models": ["m"], "text": "A crash."}).status_code == 503
    assert "127.0.0.1" not in client.get("/health").text
    postgres.start()
    assert {client.get(path).status_code for path in paths} == {200}

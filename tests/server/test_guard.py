import signal
import socket

import httpx
import pytest

from tests.support.batches import Command

TOKEN = "0123456789abcdef"


def test_without_a_token_only_loopback_names_are_served(sqlite_store, serve):
    client = serve(sqlite_store)
    for host in ("localhost:8000", "LOCALHOST", "127.0.0.1", "[::1]:8000"):
        assert client.get("/", headers={"Host": host}).status_code == 200
    for host in ("site.invalid", "localhost.site.invalid:8000", "127.0.0.1.site.invalid", ""):
        assert client.get("/", headers={"Host": host}).status_code == 403


def test_a_token_guards_everything_but_health(sqlite_store, serve):
    client = serve(sqlite_store, token=TOKEN)
    wrong = ["", "Bearer", f"Bearer {TOKEN}0", f"Token {TOKEN}", "Basic !", b"Bearer \xe9"]
    for path in ("/", "/incidents", "/docs", "/openapi.json", "/metrics", "/api/batches"):
        for value in wrong:
            assert client.get(path, headers={"Authorization": value}).status_code == 401
        assert client.get(path, headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
        assert client.get(path, auth=("me", TOKEN), headers={"Host": "team"}).status_code == 200
    assert client.get("/health").json() == {"status": "ok"}


def test_requests_that_another_site_made_are_refused(sqlite_store, serve):
    client = serve(sqlite_store)
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    for method, headers, status in [
        ("POST", {"Origin": "http://site.invalid"}, 403),
        ("POST", {"Origin": "null"}, 403),
        ("POST", {"Sec-Fetch-Site": "same-site"}, 403),
        ("POST", link, 403),
        ("GET", link | {"Sec-Fetch-Dest": "iframe"}, 403),
        ("GET", link, 404),
        ("POST", {"Origin": str(client.base_url)}, 404),
    ]:
        path = "/api/batches/1" + "/cancel" * (method == "POST")
        assert client.request(method, path, headers=headers).status_code == status, headers


def test_malformed_requests_get_a_clear_refusal(sqlite_store, serve):
    client = serve(sqlite_store)

    def with_value(value):
        return b'{"models": ["m"], "report": {"lanes": %s}}' % value

    for body, status, words in [
        (b"", 422, "required"),
        (b"{", 400, "not valid JSON"),
        (b"[" * 1_000_000, 400, "not valid JSON"),
        (with_value(b"[" * 900 + b"]" * 900), 422, "Give a string"),
        (with_value(b"NaN"), 400, "not valid JSON"),
        (with_value(b"1e999"), 400, "not valid JSON"),
        (with_value(b"9" * 5000), 400, "not valid JSON"),
        (with_value(b"9" * 30), 422, "too large"),
        (with_value(rb'"\ud800"'), 400, "not valid JSON"),
        (with_value(b'"\xff"'), 400, "not valid JSON"),
        (with_value(rb'"a\u0000"'), 422, "NUL"),
        (with_value(b'"%s"' % (b"a" * 100_001)), 422, "100,000 characters"),
        (b"{%s}" % b",".join(b'"%d":0' % key for key in range(2000)), 422, "Give only models"),
        (b" " * 10_000_001, 413, "10 MB"),
        ((b" " * 1_000_000 for _ in range(11)), 413, "10 MB"),
    ]:
        json = {"Content-Type": "application/json"}
        reply = client.post("/api/score", content=body, headers=json)
        assert (reply.status_code, words in reply.json()["detail"]) == (status, True), reply.text
    as_form = client.post(
        "/api/score", content=with_value(b"2"), headers={"Content-Type": "text/plain"}
    )
    assert as_form.status_code == 415


def test_malformed_addresses_get_a_4xx(store, serve):
    client = serve(store)
    for path, status in [
        ("/api/features?dataset=d%00&incident=a", 400),
        ("/models/m%00", 400),
        ("/models/%ed%a0%80@%ff", 404),
        (f"/api/batches/{10**30}", 404),
        (f"/batches/{'9' * 5000}", 422),
        ("/incidents?page=0", 422),
        ("/incidents?end=9999-12-31", 422),
    ]:
        assert client.get(path).status_code == status, path


@pytest.mark.parametrize(("rest", "status"), [(10**12, b"413"), (100, b"408")])
def test_a_body_that_never_comes_is_not_waited_for(sqlite_store, serve, monkeypatch, rest, status):
    monkeypatch.setattr("roadrisk.server.bodies.MOST_SECONDS", 0.1)
    with socket.create_connection(("127.0.0.1", serve(sqlite_store).base_url.port)) as line:
        line.sendall(
            b"POST /api/score HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            b"Content-Length: %d\r\n\r\n{" % rest
        )
        assert line.recv(12).split()[1] == status


def test_serve_refuses_a_setup_that_is_unsafe_or_cannot_work(sqlite_store, cli, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = ["--port", taken.getsockname()[1]]
        assert "needs a token" in cli("serve", "--host", "0.0.0.0", *port).err
        assert "Give another --port" in cli("serve", *port).err
        monkeypatch.setenv("ROADRISK_BROKER", "redis://127.0.0.1")
        assert "Workers share a Postgres store" in cli("serve", *port).err
        monkeypatch.setenv("ROADRISK_TOKEN", "short")
        assert "16 or more" in cli("serve", *port).err


def test_the_command_serves_on_loopback_until_interrupted(sqlite_store, tmp_path, monkeypatch):
    monkeypatch.setenv("ROADRISK_TOKEN", TOKEN)
    with Command(tmp_path, "serve", "--port", 0) as command:
        command.wait_until(lambda: "/docs" in command.output, "its address")
        url = command.output.split()[2].rstrip(".")
        assert url.startswith("http://127.0.0.1:")
        assert httpx.get(url, trust_env=False, timeout=60).status_code == 401
        command.send(signal.SIGINT)
        command.wait()
        assert "Traceback" not in command.output

import threading
from contextlib import contextmanager
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pandas as pd
import pytest

import roadrisk
from featurestore.answers import Answer, save_answers
from featurestore.extractors import get_extractor
from featurestore.keys import text_key
from tests.support.browser import browser_page

TOKEN = "0123456789abcdef"
MARKUP = '<img src=x onerror="document.title=1">'


@pytest.fixture(scope="module")
def page():
    with browser_page() as page:
        yield page


@pytest.fixture
def paused(trained, provider):
    options = {"model": "openai/test", "api_base": provider.url, "price": "1,1", "max_cost": 0}
    return roadrisk.extract("crashes", **options).id


@contextmanager
def another_site(folder, html):
    (folder / "index.html").write_text(html)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as site:
        threading.Thread(target=site.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{site.server_port}/"
        site.shutdown()


def test_a_person_with_the_token_can_use_every_page(page, trained, paused, serve):
    masked = f"The truck {MARKUP} rolled over and fell off a bridge."
    report = {"crash_id": f"x/{MARKUP}", "occurred_at": "2025-01-01", "weather": MARKUP}
    roadrisk.load(report | {"narrative": f"{masked} The driver was killed."}, "crashes")
    builtin = get_extractor(trained, "builtin")
    values = {field.name: field.high for field in builtin.definition.fields}
    values |= {"mechanism": "rollover", "factors": [], "keywords": ["rolled over", MARKUP]}
    with trained.write() as db:
        save_answers(db, builtin.id, [Answer(text_key(masked), values)])
    url = serve(trained, token=TOKEN).base_url
    credentials = {"username": "me", "password": TOKEN}
    page = page.context.browser.new_page(http_credentials=credentials)
    requested, complaints = set(), []
    page.on("request", lambda request: requested.add(request.url.split("/")[2]))
    page.on("console", lambda message: complaints.append(message.text))

    page.goto(str(url))
    assert "200 of 200 answered" in page.inner_text("tbody")
    page.get_by_role("link", name=str(paused), exact=True).click()
    page.get_by_role("button", name="Cancel").click()
    assert page.inner_text(".tag.cancelled") == roadrisk.status(paused).state == "cancelled"

    page.get_by_role("link", name="Incidents").click()
    page.get_by_label("Mechanism").select_option("mechanism=rollover")
    page.get_by_role("button", name="Show").click()
    page.wait_for_url("**rollover**")
    stored = roadrisk.sql("SELECT * FROM features_builtin WHERE mechanism = 'rollover'")
    shown = pd.Series(page.locator(".score b").all_inner_texts()).astype(int)
    assert shown.tolist() == sorted(stored["severe_percent"], reverse=True)

    page.locator("tbody a").first.click()
    page.wait_for_url("**/incident?*")
    assert page.title() == f"Incident x/{MARKUP} · roadrisk"
    assert page.inner_text("del").strip(" .") == "The driver was killed"
    assert page.locator("mark").all_inner_texts() == [MARKUP, "rolled over"]
    assert page.locator("img").count() == 0

    page.get_by_role("link", name="API").click()
    assert "/api/score" in page.inner_text("#score")
    page.get_by_role("link", name="Models", exact=True).click()
    page.get_by_role("link", name="severity@1").click()
    assert "Lineage" in page.inner_text("body:has(.finding)")
    assert (requested, complaints) == ({url.netloc.decode()}, [])
    page.close()


def test_another_site_can_neither_drive_nor_read_it(page, trained, paused, serve, tmp_path):
    url = str(serve(trained).base_url)
    html = f"""
        <iframe src="{url}/incidents"></iframe>
        <form method="post" action="{url}/batches/{paused}/cancel"><button>Go</button></form>
    """
    attempts = f"""async () => {{
        const outcome = (promise) => promise.then((reply) => reply.text(), () => "refused");
        return [
            await outcome(fetch("{url}/api/catalogue")),
            await outcome(fetch("{url}/api/batches/{paused}/cancel", {{method: "POST"}})),
        ];
    }}"""
    with another_site(tmp_path, html) as site:
        page.goto(site)
        assert page.evaluate(attempts) == ["refused", "refused"]
        assert "S0000" not in page.frames[1].content()
        page.get_by_role("button").click()
        assert "Another web site" in page.inner_text(".notice")
    assert roadrisk.status(paused).state == "paused"

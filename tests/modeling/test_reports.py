import re
from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markupsafe import Markup

from modeling.reports import findings
from modeling.reports.context import Context
from modeling.reports.marking import marked
from modeling.reports.metrics import METRICS
from modeling.reports.pages import model_report, ranking_report
from modeling.scores import Score
from modeling.settings import Settings
from modeling.training import train
from tests.support.browser import browser_page
from tests.support.frames import make_frame

HOSTILE = "<script>document.title='run'</script><img src=x> 小客車追撞大貨車"
CONTEXT = Context("<i>Title</i>", {"Dataset": "<b>d</b>"})


@pytest.fixture(scope="module")
def trained():
    frame, layout = make_frame(300)
    frame["text"] += " " + HOSTILE
    frame["keywords"] = [["追撞", "<img src=x>"]] * len(frame)
    return frame, layout, train(frame, layout, Settings(folds=2))[1]


def test_a_browser_shows_narratives_as_text_and_fetches_nothing(trained, tmp_path):
    frame, layout, evaluation = trained
    path = tmp_path / "report.html"
    path.write_text(model_report(evaluation, frame, layout, CONTEXT), "utf-8")
    with browser_page() as page:
        fetched = []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(path.as_uri())
        assert page.title() == page.locator("h1").inner_text() == "<i>Title</i>"
        assert page.locator("dd").last.inner_text() == "<b>d</b>"
        assert HOSTILE in page.locator(".case").first.inner_text()
        assert page.locator(".case").first.locator("mark").all_inner_texts() == [
            "<img src=x>",
            "追撞",
        ]
        drawn = page.evaluate("[...document.images].filter(i => i.naturalWidth).map(i => i.alt)")
        assert drawn == ["Precision and recall", "ROC", "Calibration", "By hour"]
        cells = [int(cell) for cell in page.locator(".heat td").all_inner_texts()]
    assert [url for url in fetched if not url.startswith("data:")] == [path.as_uri()]
    rows = evaluation.predictions
    assert cells[2] == ((rows["actual"] == "minor") & (rows["predicted"] == "severe")).sum()


def test_the_finding_counts_the_severe_incidents_in_the_riskiest_tenth(trained):
    actual = ["severe", "minor", "severe", "severe"] + ["minor"] * 16
    rows = pd.DataFrame({"actual": actual, "p_severe": range(20, 0, -1)})
    lines = findings.of_severity(replace(trained[2], predictions=rows))
    assert "50% were “severe” (1 of 2), against 15% of all" in lines[0]


def test_a_model_at_chance_is_called_so_first(trained):
    scores = trained[2].scores | {"severe_roc_auc": Score(0.55, 0.48, 0.62)}
    assert "better than chance" in findings.of_severity(replace(trained[2], scores=scores))[0]


@pytest.mark.parametrize(
    ("metric", "low", "high", "expected"),
    [("severe_ap", 0.01, 0.2, 1), ("severe_ap", -0.01, 0.2, 0), ("mae", 0.01, 0.2, -1)],
)
def test_a_difference_counts_only_if_its_interval_excludes_zero(metric, low, high, expected):
    assert findings.verdict(metric, Score(0.1, low, high)) == expected


def test_every_score_of_both_targets_is_explained(trained):
    frame, layout, severity = trained
    duration = train(frame, layout, Settings(target="duration", folds=2))[1]
    assert {*severity.scores, *duration.scores} == set(METRICS)
    assert f"off by {duration.scores['mae'].value:.1f} minutes" in model_report(
        duration, frame, layout, CONTEXT
    )


def test_a_ranking_lists_the_highest_score_first(trained):
    frame, layout, _ = trained
    frame = frame.assign(percent=range(len(frame)))
    first = re.search(
        r'class="case">\s*<p><b>(.*?)</b>', ranking_report(frame, layout, "percent", CONTEXT)
    )
    assert first[1] == frame["incident_id"].iloc[-1]


@given(st.text("ab<&>\"' 撞"), st.lists(st.text("ab<&>.* 撞", max_size=3)))
def test_marking_adds_nothing_but_marks(text, phrases):
    assert re.sub("</?mark>", "", str(marked(text, phrases))) == str(Markup.escape(text))

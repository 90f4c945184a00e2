import json
import subprocess
import sys

import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from extractor.reading import Cause, Reading
from extractor.students import builtin, weights
from extractor.students.lessons import divide
from featurestore.masking import Masker
from roadrisk.sample import made_up_crashes
from tests.support.servers import ROOT

DEFINITION, WEIGHTS = builtin()
read = weights.loads(WEIGHTS, DEFINITION.fields).read_text


def test_it_is_small_and_reads_without_litellm_or_a_learner():
    assert len(WEIGHTS) < 5_000_000
    script = """import sys
from extractor.students import builtin, weights
definition, data = builtin()
assert weights.loads(data, definition.fields).read_text("A car hit a tree.").values
print(*{"litellm", "pandas", "scipy", "sklearn"} & sys.modules.keys())"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, cwd=ROOT, check=True)
    assert not done.stdout.strip()


@pytest.mark.parametrize(
    ("text", "mechanism"),
    [
        ("Two cars collided head-on on the highway.", "head_on"),
        ("Rear-end collision at a stop light.", "rear_end"),
        ("A car ran a red light and T-boned a pickup.", "angle"),
        ("A truck hit a pedestrian in the crosswalk.", "pedestrian_or_cyclist"),
        ("The driver lost control on ice and hit a tree.", "fixed_object"),
        ("Truck overturned.", "rollover"),
        ("Car hit a deer.", "animal"),
    ],
)
def test_it_reads_what_a_new_user_would_type(text, mechanism):
    assert read(text).values["mechanism"] == mechanism


def test_a_harder_crash_gets_a_higher_chance():
    texts = [
        "Minor fender bender in a parking lot.",
        "V1 departed the road and its front struck a utility pole.",
        "A sedan crossed the median at high speed and hit a truck head-on.",
    ]
    mild, middling, grave = (read(text).values["severe_percent"] for text in texts)
    assert mild < 6 < middling < 35 < grave


@pytest.mark.parametrize(
    "text",
    [
        "The stock market crashed on Monday and prices fell across the board.",
        "He hit the ball over the left field fence in the ninth inning.",
        "The patient was admitted with chest pain.",
        "Le véhicule V1 a quitté la route et a percuté un arbre.",
        "国道1号北上车辆追撞",
        "[REDACTED, MAY CONTAIN CONFIDENTIAL BUSINESS INFORMATION]",
    ],
)
def test_it_declines_what_is_no_english_crash_narrative(text):
    assert read(text).cause is Cause.DECLINED


def test_it_reads_every_narrative_of_the_demo_and_has_seen_none():
    masked = (Masker().mask(text).text for text in made_up_crashes(200)["narrative"])
    assert [(type(each), each.seen) for each in map(read, masked)] == [(Reading, False)] * 200


def test_its_weights_were_built_from_the_everyday_examples_by_this_code():
    lines = (ROOT / "examples/builtin/everyday.jsonl").read_text().splitlines()
    rows = [json.loads(line) for line in lines]
    learned, _ = divide([row["narrative"] for row in rows])
    pairs = [(read(rows[row]["narrative"]), rows[row]["mechanism"]) for row in learned]
    same = [
        each.seen and each.values["mechanism"] == taught
        for each, taught in pairs
        if isinstance(each, Reading)
    ]
    assert sum(same) > 0.9 * len(learned)


def test_it_agrees_with_its_teacher_on_held_out_crashes_and_knows_the_rest(shared_data):
    crashes = pd.read_csv(shared_data / "ciss/crashes.csv", usecols=["case_id", "narrative"])
    rows = pd.read_json(shared_data / "ciss/answers.jsonl", lines=True).merge(crashes)
    learned, held_out = divide(rows["narrative"].tolist())
    assert sum(read(text).seen for text in rows["narrative"][learned[:300]]) >= 297

    rows = rows.iloc[held_out]
    readings = [*map(read, rows["narrative"])]
    assert sum(each.seen for each in readings) < 0.04 * len(rows)
    ours = pd.DataFrame([each.values for each in readings], rows.index)
    grades = ["perceived_risk", "injury_probability", "vehicle_damage", "traffic_impact"]
    kappas = [cohen_kappa_score(ours[name], rows[name], weights="quadratic") for name in grades]
    # Floors a little under the figures in docs/distillation.md.
    assert sum(kappas) / 4 > 0.78
    assert (ours["mechanism"] == rows["mechanism"]).mean() > 0.87
    assert ours["severe_percent"].corr(rows["severe_percent"], method="spearman") > 0.84

import re
from dataclasses import fields

import pandas as pd
import pytest

from featurestore.datasets import find_dataset, get_dataset
from featurestore.errors import RoadriskError
from featurestore.intake import open_intake
from featurestore.roles import Roles
from roadrisk.cli.loading import RoleFlags
from roadrisk.loading import load
from tests.support.intake import write
from tests.support.servers import ROOT

CRASHES = """\
ref,when,story,grade,lanes
007,13/01/2024 07:05,V1 struck the back of V2.,Low,2
008,14/01/2024 08:05,V1 left the road and rolled.,HIGH,3
"""
FLAGS = ["--id=ref", "--time=when", "--text=story", "--label=grade", "--classes=low,high"]


def counts(result):
    return result.new, result.revised, result.unchanged, result.rejected


def test_the_same_table_again_changes_nothing_in_any_form(store, cli):
    first = cli("load", write(CRASHES), "--dataset", "d", *FLAGS)
    assert (first.code, first.out) == (0, "d: 2 new, 0 revised, 0 unchanged, 0 rejected.\n")
    frame = pd.read_csv("crashes.csv", dtype={"ref": str}, parse_dates=["when"], dayfirst=True)
    assert counts(load(frame.rename(columns=str.upper).iloc[::-1, ::-1], "d")) == (0, 0, 2, 0)


def test_a_later_file_needs_no_flags(sqlite_store, cli):
    cli("load", write(CRASHES), "--dataset", "d", *FLAGS)
    later = write("ref,when,story,lanes,light\n009,01/02/2024,V1 hit a pole.,2,dark\n")
    assert cli("load", later, "--dataset", "d", "--json").json["new"] == 1
    assert [field.name for field in get_dataset(sqlite_store, "d").fields] == ["lanes", "light"]


def test_bad_rows_are_named_the_rest_load_and_mending_completes_the_load(sqlite_store, cli):
    text = CRASHES + "009,30/02/2024,V1 hit a pole.,low,2\n"
    result = cli("load", write(text), "--dataset", "d", *FLAGS)
    assert result.code == 1
    assert "2 new, 0 revised, 0 unchanged, 1 rejected" in result.out
    assert "line 4 has when '30/02/2024', which is no day of the calendar" in result.out
    assert counts(load(write(text.replace("30/02", "28/02")), "d")) == (1, 0, 2, 0)


def test_a_refused_file_leaves_nothing_behind(sqlite_store, cli):
    result = cli("load", write(CRASHES + "009,,V1 spun.,Unknown,2\n"), "--dataset", "d", *FLAGS)
    assert (result.code, result.out) == (1, "")
    assert '--unlabelled "Unknown"' in result.err
    assert find_dataset(sqlite_store, "d") is None


def test_a_changed_row_is_revised_once_the_user_says_how(sqlite_store, cli):
    cli("load", write(CRASHES), "--dataset", "d", *FLAGS)
    changed = write(CRASHES.replace("rolled", "spun"))
    assert "--changes" in cli("load", changed, "--dataset", "d").err
    assert (
        cli("load", changed, "--dataset", "d", "--changes", "update", "--json").json["revised"] == 1
    )


def test_conflicting_rows_with_no_id_load_with_each_row(sqlite_store):
    frame = pd.DataFrame({"narrative": ["V1 hit a pole."] * 3, "lanes": [2, 3, 3]})
    with pytest.raises(RoadriskError, match="--each-row"):
        load(frame, "d")
    assert counts(load(frame, "d", each_row=True)) == (2, 0, 1, 0)


def test_flags_come_before_the_roles_file(sqlite_store, cli):
    roles = write("id: ref\ntext: story\nignore: lanes\n", "roles.yaml")
    cli("load", write(CRASHES), "--dataset", "d", "--roles", roles, "--ignore", "grade")
    stored = get_dataset(sqlite_store, "d").roles
    assert (stored.id, stored.ignore) == (("ref",), ("grade",))


def test_every_role_is_a_flag_and_is_documented():
    assert {flag.name for flag in fields(RoleFlags)} == {
        *Roles.model_fields,
        "roles_file",
        "changes",
    }
    documented = set(re.findall(r"`--([a-z-]+)", (ROOT / "docs/files.md").read_text("utf-8")))
    assert {role.replace("_", "-") for role in Roles.model_fields} <= documented


@pytest.mark.parametrize(
    ("name", "rows", "labelled", "inputs"),
    [
        ("ciss", 14_530, 12_083, 11),
        ("sgo", 2_295, 2_209, 13),
        ("stats19", 140_056, 140_056, 14),
        ("taiwan", 26_739, 24_054, 21),
    ],
)
def test_the_examples_read_every_row_of_the_real_data(shared_data, name, rows, labelled, inputs):
    script = (ROOT / f"examples/{name}.sh").read_text("utf-8")
    file = shared_data / re.search(r'\}/(\S+)"', script)[1]
    intake = open_intake(file, Roles.from_file(ROOT / f"examples/{name}.yaml"))
    labels = [label for chunk in intake.chunks() for label in chunk.reports["label"].to_pylist()]
    assert (len(labels), sum(map(bool, labels))) == (rows, labelled)
    assert len(intake.roles.inputs(intake.fields)) == inputs

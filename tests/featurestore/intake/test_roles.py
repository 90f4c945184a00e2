from hashlib import blake2b

import pytest

from featurestore.errors import RoadriskError
from featurestore.roles import Roles
from tests.support.intake import read_text, write

STORY = "V1 was going north when it struck the back of V2"


def test_obvious_roles_are_proposed_and_printed(caplog):
    caplog.set_level("INFO")
    read_text(
        "CaseID,Crash Date,Crash Time,Report Date,what happened,Injury Severity,Lat,Lng,lanes\n"
        f"1,2024-01-05,07:05,2024-01-09,{STORY},Fatal,51.5,-0.1,2\n"
        f"2,2024-01-06,08:05,2024-01-09,{STORY} again,Slight,51.5,-0.1,2\n"
    )
    assert (
        "--id CaseID --time 'Crash Date,Crash Time' --label 'Injury Severity' "
        "--text 'what happened' --lat Lat --lon Lng --classes slight,fatal"
    ) in caplog.text


@pytest.mark.parametrize(
    ("text", "role"),
    [
        (f"id,a,b\n1,{STORY},{STORY}\n", "text"),
        ("case_id,report_id\n1,2\n", "id"),
        ("id,a,b\n1,2024-01-05,2024-01-06\n", "time"),
        ("id,severity,max_severity\n1,minor,minor\n", "label"),
    ],
)
def test_an_unclear_role_is_asked_for_with_the_columns(text, role):
    columns = text.split("\n")[0].replace(",", ", ")
    with pytest.raises(RoadriskError, match=f"--{role} with its name.*columns are: {columns}"):
        read_text(text)
    assert not getattr(read_text(text, **{role: ""}).intake.roles, role)


def test_the_label_is_the_column_that_holds_the_classes():
    assert read_text("id,road,kind\n1,A1,b\n", classes="a,b").intake.roles.label == "kind"


def test_a_row_number_or_an_ignored_column_is_not_proposed():
    roles = read_text("index,severity\n1,minor\n", ignore="severity").intake.roles
    assert (roles.id, roles.label) == (None, None)


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"text": "narative"}, "Did you mean narrative. Its columns are: id, narrative, a, b"),
        ({"ignore": "c"}, "no column c for --ignore"),
        ({"missing": "c=9"}, "no column c for --missing"),
        ({"duration": "a", "features": "a,b"}, "a is an outcome"),
        ({"features": "a", "ignore": "A"}, "both --features and --ignore"),
        ({"lat": "a"}, "--lat and --lon"),
        ({"end": "a"}, "--time too"),
        ({"id": "id", "each_row": True}, "not both"),
        ({"classes": "low,high"}, "Pass --label"),
        ({"classes": "low,LOW"}, "two or more different classes"),
        ({"timezone": "Mars"}, "--timezone cannot be 'Mars'"),
        ({"mask": "(open"}, "not a regular expression"),
        ({"lable": "a"}, "Did you mean label"),
    ],
)
def test_a_mistaken_option_is_explained(roles, message):
    with pytest.raises(RoadriskError, match=message):
        read_text("id,narrative,a,b\n1,V1 spun.,2,3\n", **roles)


def test_a_later_file_must_have_the_narrative_but_may_rename_it():
    first = read_text("id,narrative\n1,V1 spun.\n")
    with pytest.raises(RoadriskError, match="no column narrative for --text"):
        read_text("id,story\n2,V1 slid.\n", first)
    assert read_text("id,story\n2,V1 slid.\n", first, text="story")["text"] == ["V1 slid."]


def test_ignored_columns_are_kept_but_are_not_inputs():
    intake = read_text("id,a,b,c\n1,2,3,4\n", ignore="B", group="c").intake
    assert [field.name for field in intake.fields] == ["a", "b"]
    assert [field.name for field in intake.roles.inputs(intake.fields)] == ["a"]


def test_a_roles_file_leaves_every_value_as_typed():
    path = write("classes: [no, 01]\nday-first: true\nignore: a, b\n", "roles.yaml")
    assert Roles.from_file(path) == Roles(classes=("no", "01"), day_first=True, ignore=("a", "b"))


def test_ids_of_several_columns_cannot_run_together():
    result = read_text("a,b\nx|y,z\nx,y|z\n07,1\n", id="a,b")
    assert result["incident_id"] == ["x\\|y|z", "x|y\\|z", "07|1"]


def test_a_blank_rounded_or_endless_id_rejects_its_row():
    result = read_text(f"id,a\n,1\n2.01501E+12,1\n{'9' * 201},1\n5,1\n", id="id")
    assert (list(result.rejected), result["incident_id"]) == ([2, 3, 4], ["5"])


def test_revisions_are_numbers_and_a_missing_group_joins_no_rows():
    result = read_text("id,v,g\n1,10,5.0\n2,v2,N/A\n3,last,5\n", revision="v", group="g")
    assert (result["revision"], result["group"], list(result.rejected)) == (
        [10, 2],
        ["5", None],
        [4],
    )


def test_with_no_id_an_incident_is_its_time_and_text():
    content = b".text\x1fV1 spun.\x1e.time\x1f86400000000\x1e"
    expected = ["r" + blake2b(content, digest_size=10).hexdigest()]
    first = read_text("time,narrative,severity,a\n1970-01-02,V1 spun.,,1\n")
    later = read_text("a,Narrative,time,severity\n2,V1 spun.,2 Jan 1970,minor\n", classes="minor,x")
    assert first["incident_id"] == later["incident_id"] == expected


def test_with_no_time_or_text_an_incident_is_its_fields_and_not_its_outcome():
    ids = read_text("a,b,duration\n1,2,5\n1,2,9\n2,1,5\n")["incident_id"]
    assert ids[0] == ids[1] != ids[2]
    assert read_text("b,new,a\n2.0,,1\n")["incident_id"] == ids[:1]


def test_each_row_tells_apart_rows_that_differ_anywhere_whatever_the_roles():
    text = "narrative,duration\nV1 spun.,5\nV1 spun.,5.0\nV1 spun.,9\n"
    ids = read_text(text, each_row=True)["incident_id"]
    assert ids[0] == ids[1] != ids[2]
    assert read_text(text, each_row=True, duration="")["incident_id"] == ids


@pytest.mark.parametrize(
    ("first", "later"),
    [({"id": "a"}, {"id": "b"}), ({}, {"id": "a"}), ({}, {"each_row": True}), ({}, {"text": "b"})],
)
def test_what_identifies_an_incident_cannot_change(first, later):
    text = "a,b,narrative\n1,2,V1 spun.\n"
    with pytest.raises(RoadriskError, match="cannot change"):
        read_text(text, read_text(text, **first), **later)

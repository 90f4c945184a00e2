import pytest
from hypothesis import given
from hypothesis import strategies as st

from featurestore.errors import RoadriskError
from tests.support.intake import read_text

HEADER, FIRST, SECOND = "id,narrative,lanes\n", '1,"V1 hit V2, hard.",2\n', "2,V1 rolled.,3\n"
PLAIN = HEADER + FIRST + SECOND

SAVED_OTHERWISE = {
    "Windows line ends": PLAIN.replace("\n", "\r\n"),
    "old Mac line ends": PLAIN.replace("\n", "\r"),
    "no last line end": PLAIN.strip(),
    "titles": "Crashes, by county\n\nExported:,2024-01-05\n" + PLAIN,
    "a padded title": "Crashes,,\n,,\n" + PLAIN,
    "comments": "# Exported: today\n" + HEADER + FIRST + "# checked\n" + SECOND,
    "a hint of the separator": "\ufeffsep=,\n" + PLAIN,
    "group names": "Details,,Road\n" + PLAIN,
    "units": HEADER + ",,(m)\n" + FIRST + SECOND,
    "blank rows": HEADER + "\n" + FIRST + "   \n,,\n" + SECOND + ",,\n\n\n",
    "totals": PLAIN + "Total,,5\n",
    "two files joined": HEADER + FIRST + HEADER + SECOND,
    "a spare separator on each row": PLAIN.replace("\n", ",\n"),
    "a spare separator below the header": HEADER + (FIRST + SECOND).replace("\n", ",\n"),
    "a spare separator on the header": HEADER.replace("\n", ",\n") + FIRST + SECOND,
    "spaces after separators": 'id, narrative, lanes\n1, "V1 hit V2, hard.", 2\n2, V1 rolled., 3\n',
    "semicolons": "id;narrative;lanes\n1;V1 hit V2, hard.;2\n2;V1 rolled.;3\n",
    "bars": "id|narrative|lanes\n1|V1 hit V2, hard.|2\n2|V1 rolled.|3\n",
    "an untidy header": '" I\nD",NARRATIVE ,lanes\n' + FIRST + SECOND,
    "untidy cells": HEADER + '1.0," V1\xa0hit V2, hard.\0",2.0\n2 ,V1 rolled.,３\n',
}


@pytest.mark.parametrize("text", SAVED_OTHERWISE.values(), ids=SAVED_OTHERWISE)
def test_the_way_a_file_was_saved_changes_nothing(text):
    result = read_text(text, id="id", text="narrative")
    assert result["incident_id"] == ["1", "2"]
    assert result["text"] == ["V1 hit V2, hard.", "V1 rolled."]
    assert (result.fields, result.rejected) == ({"lanes": ["2", "3"]}, {})


def test_a_lone_column_keeps_the_commas_in_its_sentences():
    result = read_text("narrative\nV1 braked, then slid.\nV1 hit V2, hard.\n")
    assert result["text"] == ["V1 braked, then slid.", "V1 hit V2, hard."]


def test_unnamed_and_repeated_headings_get_names_of_their_own():
    result = read_text(",id,road,Road\n0,1,a,b\n")
    assert result.fields == {"column 1": ["0"], "road": ["a"], "Road (2)": ["b"]}


def test_a_row_of_data_is_not_taken_for_totals():
    assert read_text("damage,id,narrative\nTotal,1,V1 burned.\n").fields == {"damage": ["Total"]}


PIECES = {
    "good": ("1,a,b\n", 1),
    "tall": ('1,"a\r\nb\nc",d\n', 3),
    "blank": ("\n", 1),
    "wide": ("1,a,b,c\n", 1),
    "tall and short": ('1,"a\nb"\n', 2),
}


@given(st.lists(st.tuples(st.sampled_from(list(PIECES)), st.integers(1, 25)), max_size=12))
def test_every_row_is_known_by_the_line_on_which_it_starts(small_chunks, runs):
    kinds = ["good"] * 400 + [kind for kind, count in runs for _ in range(count)]
    line, kept, bad = 3, [], []
    for kind in kinds:
        if kind != "blank":
            (kept if kind in ("good", "tall") else bad).append(line)
        line += PIECES[kind][1]
    result = read_text("Title\nid,x,y\n" + "".join(PIECES[kind][0] for kind in kinds), id="id")
    assert result.chunks > 1
    assert result["line"] == kept
    assert (list(result.rejected), result.intake.rejected.count) == (bad[:20], len(bad))


def test_a_row_with_an_unquoted_separator_is_rejected_with_the_remedy():
    result = read_text(PLAIN + "3,V1 braked, then slid.,2\n")
    assert result["incident_id"] == ["1", "2"]
    assert "4 cells where the table has 3; put quotation marks" in result.rejected[4]


@pytest.mark.parametrize("rest", ["3,2,V1 slid.\n", '3,2,"V1 slid."\n4,2,V2 spun.\n'])
def test_an_unclosed_quote_cannot_swallow_the_rows_after_it(rest):
    with pytest.raises(RoadriskError, match=r"line 3 of crashes\.csv is not closed"):
        read_text('id,lanes,narrative\n1,2,V1 spun.\n2,2,"V1 rolled.\n' + rest)


def test_a_stray_quote_inside_a_cell_is_text():
    result = read_text('id,narrative\n1,V1 hit a 6" curb.\n2,"a,\nb,"\n')
    assert result["text"] == ['V1 hit a 6" curb.', "a,\nb,"]


@pytest.mark.parametrize("rows_before", [0, 2000])
def test_a_row_past_the_limit_is_refused(small_chunks, rows_before):
    with pytest.raises(RoadriskError, match="longer than the limit"):
        read_text("id,narrative\n" + "1,a\n" * rows_before + "2," + "a" * 2000 + "\n3,b\n")

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from extractor.students.tokens import _TOKEN, Role, tokenise


def words(tokens):
    spans = zip(tokens.starts, tokens.ends, tokens.roles, strict=True)
    return [tokens.text[start:end] for start, end, role in spans if role != Role.END]


def codes(text):
    return tokenise([text]).codes.tolist()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Vehicle #1 impacted V2's rear", "Unit one hit vehicle 2 back"),
        ("V1 northbound, V2 south bound", "V1 east, V2 westerly"),
        ("a head-on collision", "A HEAD ON crash"),
        ("flipped four times", "overturns 4 times"),
    ],
)
def test_other_words_for_the_same_crash_are_the_same_tokens(one, other):
    assert codes(one) == codes(other)


def test_headings_tell_following_from_crossing_from_oncoming():
    assert len({tuple(codes(f"V1 north, V2 {way}")) for way in ("north", "east", "south")}) == 3


def test_each_numbered_vehicle_counts_once():
    texts = ["V1 hit Vehicle two, then vehicle #1 hit V3 and a van.", "", "V2 spun."]
    assert tokenise(texts).vehicles.tolist() == [3, 0, 1]


def test_spans_point_into_the_text_as_written():
    text = "İt was Straße 9，V1追撞。"
    assert words(tokenise(["A, b", text])) == [
        *("A", "b"),
        *("İt", "was", "Straße", "9", "，", "V1", "追", "撞", "。"),
    ]


def test_headings_start_afresh_in_each_text():
    together = tokenise(["V1 north, V2 east", "V1 south"]).codes.tolist()
    assert together == codes("V1 north, V2 east") + codes("V1 south")


PARTS = "v veh vehicle unit 1 two nine north east west bound head on side swipe guard rail hit and"
PARTS += " run pile up car 12 # - . ,"


@given(st.lists(st.sampled_from([*PARTS.split(), ""]), max_size=8).map(" ".join))
@example("hit and run, side swipe, guard rail, pile up, north east bound, unit # - nine")
def test_cutting_a_text_into_pieces_never_cuts_a_token(text):
    assert words(tokenise([text])) == [match[0] for match in _TOKEN.finditer(text)]

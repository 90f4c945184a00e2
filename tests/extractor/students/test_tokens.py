import pytest

from extractor.students.tokens import tokenise


def codes(text):
    return tokenise(text).codes.tolist()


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
    assert tokenise("V1 hit Vehicle two, then vehicle #1 hit V3 and a van.").vehicles == 3


def test_spans_point_into_the_text_as_written():
    text = "İt was Straße 9，V1追撞。"
    words = [text[start:end] for start, end in tokenise(text).spans]
    assert words == ["İt", "was", "Straße", "9", "，", "V1", "追", "撞", "。"]

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from featurestore.errors import RoadriskError
from featurestore.fields import Kind
from tests.support.intake import read, read_text


def read_column(*values, name="x", **roles):
    return read(pd.DataFrame({"id": range(len(values)), name: values}), text="", time="", **roles)


SPELLINGS = {
    "5": ["5.0", "+5", "５", "5E+00", "5,0", "$5", "5 mph"],
    "-0.5": ["-.5", "−0.50", "(0.5)", "0.5-", "-5e-1"],
    "1234.5": ["1,234.5", "1.234,5", "1 234,5", "1'234.5"],
    "0.3": ["0.30000000000000004"],
    "0.00001": ["1e-05"],
    "true": ["TRUE", "True"],
    "2024-01-05 07:05": ["2024-01-05T07:05:00"],
    "é": ["e\u0301"],
    None: ["", " ", "N/A", "NaN", "#DIV/0!", "inf", "NULL", "-"],
}


@pytest.mark.parametrize(("value", "spellings"), SPELLINGS.items())
def test_equal_values_are_spelt_alike(value, spellings):
    assert read_column(*spellings, name="x_mph").fields["x_mph"] == [value] * len(spellings)


def test_codes_and_words_are_left_as_written():
    values = ["007", "12E3", "None", "Dry", "1,2,3", "5 km", "12345678901234567890"]
    assert read_column(*values).fields["x"] == values


@given(st.lists(st.floats(-1e18, 1e18) | st.integers(-(10**12), 10**12), min_size=1, max_size=5))
def test_numbers_keep_their_value_whether_loaded_or_scored(numbers):
    loaded = read_column(*numbers)
    assert loaded.kinds == {"x": Kind.NUMBER}
    cast = pa.array(loaded.fields["x"]).cast(pa.float64()).to_pylist()
    assert cast == pytest.approx(numbers, rel=1e-14, abs=1e-300)
    assert read_column(*map(str, numbers), after=loaded, scoring=True).fields == loaded.fields


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id;x\n1;1,234\n2;0,5\n", "1.234"),
        ("id;x\n1;1.234\n2;0,5\n", "1234"),
        ("id;x\n1;1.234\n2;0.5\n", "1.234"),
        ("id;x;y\n1;1.234;12,5\n", "1234"),
        ("id;x;y\n1;1.234;12,5\n2;51.50553;1,5\n", "1.234"),
        ('id,x\n1,"1,234"\n', "1234"),
        ("id,x\n1,1.234\n", "1.234"),
        ("id;x\n" + "1;1,234\n" * 300 + "2;0,5\n", "1.234"),
    ],
)
def test_the_files_other_numbers_settle_the_decimal_mark(small_chunks, text, expected):
    assert read_text(text, id="id").fields["x"][0] == expected


def test_a_mark_that_nothing_settles_is_asked_for():
    text = "id;x\n1;1,234\n"
    with pytest.raises(RoadriskError, match=r"1,234.*--decimal-comma or --decimal-point"):
        read_text(text)
    assert read_text(text, decimal_comma=False).fields["x"] == ["1234"]
    told = read_text(text, decimal_comma=True)
    assert told.fields["x"] == read_text(text, told).fields["x"] == ["1.234"]


def test_a_typed_number_is_never_taken_for_thousands():
    assert read_column(1.234, "12,5", decimal_comma=True).fields["x"] == ["1.234", "12.5"]


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (["1"] * 40 + ["two", "three"] * 20, Kind.CATEGORY),
        (["1"] * 40 + ["007"], Kind.CATEGORY),
        (["1"] * 40 + ["about 30"], Kind.NUMBER),
        ([None] * 40 + ["dry"], Kind.CATEGORY),
        (["Dark, with street lamps present and lit at the time"] * 40, Kind.CATEGORY),
        ([None] * 40 + [f"The driver of car {n} died at the scene" for n in range(9)], Kind.TEXT),
    ],
)
def test_a_columns_kind_is_judged_on_all_its_values(small_chunks, values, kind):
    result = read_column(*values)
    assert result.chunks > 1
    assert (result.kinds["x"], result.fields["x"]) == (kind, values)


def test_a_stray_word_in_a_number_column_is_pointed_out(caplog):
    caplog.set_level("INFO")
    read_column("20", "30", "about 30")
    assert "'about 30'" in caplog.text


def test_a_later_file_adds_fields_and_keeps_the_names_and_kinds_of_the_rest():
    first = read_text("id,Speed Limit,road,spare\n1,30,A1,\n")
    later = read_text("id,new,ROAD,speed_limit,spare\n2,x,5,fast,Y\n" + "3,,,,Y\n" * 50, first)
    assert list(later.kinds.items()) == [
        ("Speed Limit", Kind.NUMBER),
        ("road", Kind.CATEGORY),
        ("spare", Kind.CATEGORY),
        ("new", Kind.CATEGORY),
    ]
    assert later.fields["road"][0] == "5"


def test_a_few_odd_rows_do_not_change_a_known_kind():
    first = read_text("id,speed,road\n1,30,A1\n")
    rows = "".join(f"{n},unknown,the lane {n} behind the old mill by the river\n" for n in range(9))
    assert read_text("id,speed,road\n" + rows, first).kinds == first.kinds


def test_codes_are_categories_by_name_or_by_declaration_until_it_is_withdrawn():
    text = "id,light_code,force,lanes,road\n1,4,12,2,A1\n"
    first = read_text(text, categories="force,road")
    assert list(first.kinds.values()) == ["category", "category", "number", "category"]
    assert list(read_text(text, first, categories="").kinds.values()) == [
        *["number"] * 3,
        "category",
    ]


def test_missing_codes_apply_to_every_field_or_to_one_column():
    text = (
        "id,lat,lon,a,b,date,time\n-1,-1,-1,-1.0,99,2024-01-05,9999\n2,5,5,99,-1,2024-01-05,1210\n"
    )
    result = read_text(text, missing="-1,B=99,time=9999")
    assert result.fields == {
        "lat": ["-1", "5"],
        "lon": ["-1", "5"],
        "a": [None, "99"],
        "b": [None, None],
    }
    assert (result["incident_id"], result["hour"]) == (["-1", "2"], [None, 12])

import pytest

from featurestore.wording import counted, dollars, time_taken


def test_a_noun_agrees_with_its_number():
    assert [counted(n, "call") for n in (0, 1, 1200)] == ["0 calls", "1 call", "1,200 calls"]


@pytest.mark.parametrize(
    ("amount", "shown"),
    [
        (0, "$0.00"),
        (0.0000731234, "$0.0000731"),
        (0.05, "$0.05"),
        (0.090181, "$0.0902"),
        (0.09999, "$0.10"),
        (1234.5, "$1,234.50"),
    ],
)
def test_a_sum_is_short_and_never_rounded_to_nothing(amount, shown):
    assert dollars(amount) == shown


def test_a_long_time_is_in_seconds():
    assert [time_taken(0.0031), time_taken(186.5122)] == ["3.1 ms", "186.5 s"]

import pytest

from featurestore.errors import RoadriskError
from modeling.duration.options import DurationOptions


def test_a_dictionary_file_may_be_plain_or_in_jiebas_form(tmp_path):
    path = tmp_path / "terms.txt"
    path.write_text("# Places\n龙潭坡隧道 30 ns\n\nroute 66\n匝道口\n", "utf-8-sig")
    assert DurationOptions.parse(dictionary=path).dictionary == ("龙潭坡隧道", "route 66", "匝道口")


def test_a_missing_dictionary_is_named(tmp_path):
    with pytest.raises(RoadriskError, match=r"--dictionary .* one term a line"):
        DurationOptions.parse(dictionary=tmp_path / "absent.txt")

import numpy as np
import pandas as pd
from numpy import nan
from numpy.testing import assert_array_equal

from featurestore.fields import Field, Kind
from modeling.encoding import MAX_LEVELS, FieldEncoder

FIELDS = (
    Field("speed", Kind.NUMBER),
    Field("road", Kind.CATEGORY),
    Field("keywords", Kind.QUOTES),
    Field("factors", Kind.CHOICES, ("ice", "fog")),
)
KNOWN = pd.DataFrame(
    {
        "speed": [50.0, nan, 90.0],
        "road": ["urban", "Rural", None],
        "keywords": [["hit"], [], None],
        "factors": [["fog"], [], None],
    }
)


def test_fields_become_numbers_and_missing_stays_missing():
    encoder = FieldEncoder(FIELDS).fit(KNOWN)

    assert_array_equal(
        encoder.transform(KNOWN), [[50, 1, 0, 1], [nan, 0, 0, 0], [90, nan, nan, nan]]
    )
    assert list(encoder.get_feature_names_out()) == ["speed", "road", "factors=ice", "factors=fog"]
    assert encoder.categorical_.tolist() == [False, True, False, False]


def test_case_is_ignored_and_an_unseen_category_is_missing():
    encoder = FieldEncoder(FIELDS[1:2], onehot=True).fit(KNOWN)

    matrix = encoder.transform(pd.DataFrame({"road": ["RURAL", "Urban", "track"]}))

    assert_array_equal(matrix, [[1, 0], [0, 1], [nan, nan]])


def test_only_the_commonest_categories_are_told_apart():
    roads = pd.DataFrame({"road": [f"r{number}" for number in range(400)] + ["z"] * 2})

    codes = FieldEncoder(FIELDS[1:2]).fit_transform(roads)[:, 0]

    assert len(np.unique(codes[~np.isnan(codes)])) == MAX_LEVELS
    assert not np.isnan(codes[-1])


def test_values_are_summed_by_field():
    encoder = FieldEncoder(FIELDS).fit(KNOWN)

    assert encoder.by_field(np.array([[1.0, 2, 3, 4]])).tolist() == [[1, 2, 0, 7]]

import numpy as np
import pandas as pd
import pytest

from featurestore.fields import Field, Kind
from modeling.methods.structured import StructuredFeatures
from tests.support.frames import make_frame

FIELDS = (Field("speed", Kind.NUMBER), Field("road", Kind.CATEGORY))
ROWS = pd.DataFrame({"speed": [20, 30, 40, 60, np.nan], "road": ["a", "c", "c", "b", None]})


def encoded(encoder, frame):
    return pd.DataFrame(encoder.transform(frame), columns=encoder.get_feature_names_out())


def test_gaps_take_the_training_median_and_mode_and_all_is_scaled():
    encoder = StructuredFeatures(FIELDS).fit(ROWS)
    new = pd.DataFrame({"speed": [np.nan, 50, 900], "road": ["never seen", "a", None]})

    found = encoded(encoder, new)

    # The median is 35 on a range of 20 to 60. The 95th percentile is 56.
    assert found["speed"].tolist() == pytest.approx([15 / 36, 30 / 36, 1])
    assert found["road"].tolist() == [1, 0, 1]


def test_one_hot_gives_an_unseen_category_the_commonest_one():
    encoder = StructuredFeatures(FIELDS, encoding="onehot").fit(ROWS)

    found = encoded(encoder, pd.DataFrame({"speed": [30.0], "road": ["never seen"]}))

    assert found.iloc[0, 1:].to_dict() == {"road=a": 0, "road=b": 0, "road=c": 1}
    assert encoder.origins_ == ["speed", "road", "road", "road"]


def test_a_tick_or_blank_column_keeps_its_meaning():
    ticks = pd.DataFrame({"fire": [1, np.nan, np.nan, 1]})

    found = StructuredFeatures([Field("fire", Kind.NUMBER)]).fit_transform(ticks)

    assert found[:, 0].tolist() == [1, 0, 0, 1]


def test_time_slots_and_weekends_change_at_their_boundaries():
    times = pd.DataFrame({"hour": [0, 5, 6, 17, 18, 23.0], "weekday": [0, 3, 4, 5, 6, 0.0]})
    encoder = StructuredFeatures([Field(name, Kind.NUMBER) for name in times]).fit(times)

    found = encoded(encoder, times)

    assert found["(time slot)"].tolist() == [0, 0, 0.5, 0.5, 1, 1]
    assert found["(weekend)"].tolist() == [0, 0, 0, 1, 1, 0]


def test_the_cluster_tells_two_towns_apart():
    frame, layout = make_frame(200)
    encoder = StructuredFeatures(layout.structured, layout.coordinates).fit(frame)
    towns = frame[:2].assign(lat=[51.5, 53.4], lon=-1.0)

    assert encoded(encoder, towns)["(cluster)"].nunique() == 2


def test_one_hot_gives_the_smaller_clusters_one_column():
    places = pd.DataFrame({"lat": np.arange(40.0).repeat(10), "lon": 0.0})
    encoder = StructuredFeatures((), ("lat", "lon"), "onehot").fit(places)

    assert encoded(encoder, places).sum().tolist() == [0, *[10] * 30, 100]

import pandas as pd
import pytest

from featurestore.datasets import get_dataset
from featurestore.errors import RoadriskError
from featurestore.extractors import get_extractor
from featurestore.models import get_model
from featurestore.snapshots import get_snapshot


@pytest.mark.parametrize("get", [get_dataset, get_extractor, get_model, get_snapshot])
def test_a_thing_given_in_place_of_its_name_is_refused(sqlite_store, get):
    with pytest.raises(RoadriskError, match="name, not a DataFrame"):
        get(sqlite_store, pd.DataFrame())

import io
import zipfile
from dataclasses import replace
from fractions import Fraction

import pytest
from pandas.testing import assert_frame_equal

from featurestore.fields import Kind
from modeling import storage
from modeling.settings import Settings
from modeling.storage import UnloadableModelError, dumps, loads
from modeling.training import train
from tests.support.frames import make_frame

FRAME, LAYOUT = make_frame(150, timed=True, answered=0.8)


@pytest.fixture(scope="module")
def model():
    return train(FRAME, LAYOUT, Settings(recall=0.8))[0]


def test_a_loaded_model_predicts_exactly_as_before(model):
    loaded = loads(dumps(model))

    assert_frame_equal(loaded.predict(FRAME), model.predict(FRAME), check_exact=True)
    assert loaded.settings == model.settings
    assert loaded.layout.structured[0].kind is Kind.NUMBER


def test_the_default_model_stores_no_word_of_a_narrative(model):
    with zipfile.ZipFile(io.BytesIO(dumps(model))) as archive:
        content = b"".join(archive.read(name) for name in archive.namelist())

    assert b"motorway" in content
    assert b"overturned" not in content


def test_a_type_that_is_not_on_the_list_is_refused(model):
    with pytest.raises(UnloadableModelError, match="Fraction"):
        loads(dumps(replace(model, predictor=Fraction(1, 2))))


def test_damaged_bytes_are_refused(model):
    with pytest.raises(UnloadableModelError):
        loads(dumps(model)[:-100])


def test_a_model_from_another_release_is_refused(model, monkeypatch):
    data = dumps(model)
    monkeypatch.setattr(storage, "FORMAT", storage.FORMAT + 1)

    with pytest.raises(UnloadableModelError, match="another release"):
        loads(data)


def test_a_model_that_loads_but_no_longer_works_is_refused(model):
    outgrown = loads(dumps(model))
    del outgrown.predictor.classifier.intercept_

    with pytest.raises(UnloadableModelError, match="intercept_"):
        loads(dumps(outgrown))

import pytest

from featurestore.intake import limits


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def small_chunks(monkeypatch):
    """A few hundred short rows then make many chunks."""
    monkeypatch.setattr(limits, "BATCH_ROWS", 10)
    monkeypatch.setattr(limits, "ROW_BYTES", 400)

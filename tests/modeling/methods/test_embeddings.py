import sys

import pandas as pd
import pytest

from featurestore.errors import RoadriskError
from modeling import storage
from modeling.methods.embeddings import TextEmbeddings, load_encoder
from modeling.settings import Settings
from modeling.training import train
from tests.support.frames import make_frame

WORDS = ["nudged", "bumped", "struck", "crushed", "overturned", "追", "尾", "翻", "车"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A real BERT with random weights, small enough to build here."""
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("bert")
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    vocabulary = {token: place for place, token in enumerate(tokens)}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "max_position_embeddings": 32}
    config = transformers.BertConfig(
        vocab_size=len(tokens), num_hidden_layers=1, num_attention_heads=1, **sizes
    )
    transformers.BertModel(config).save_pretrained(folder)
    return str(folder)


def test_padding_changes_no_embedding_and_a_long_text_is_cut(folder):
    together = load_encoder(folder).embed(["追尾", "翻车" * 100])
    load_encoder.cache_clear()

    assert load_encoder(folder).embed(["追尾"])[0] == pytest.approx(together[0], abs=1e-5)


def test_a_row_without_text_gets_the_mean_of_the_training_rows(folder):
    texts = pd.DataFrame({"text": [*WORDS, None]})

    reduced = TextEmbeddings(folder, components=3).fit_transform(texts)

    assert reduced[-1] == pytest.approx(reduced[:-1].mean(axis=0))
    assert reduced[:-1].std(axis=0).min() > 0.1


def test_a_stored_model_learns_from_embeddings(folder):
    frame, layout = make_frame(200)
    frame["label"] = (
        frame["text"].str.contains("crushed|overturned").map({True: "severe", False: "minor"})
    )
    settings = Settings(learner="logistic", sources="embeddings", embedding_model=folder, folds=2)

    model, evaluation = train(frame, layout, settings)

    assert evaluation.scores["severe_ap"].value > 0.95
    assert storage.loads(storage.dumps(model)).predict(frame).equals(model.predict(frame))


def test_a_folder_without_a_model_is_named(folder, tmp_path):
    with pytest.raises(RoadriskError, match=f"Cannot load the embedding model '{tmp_path}'"):
        load_encoder(str(tmp_path))


def test_without_the_extra_the_error_gives_the_install_command(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "transformers", None)

    with pytest.raises(RoadriskError, match=r"pip install 'roadrisk\[embeddings\]'"):
        load_encoder(str(tmp_path))

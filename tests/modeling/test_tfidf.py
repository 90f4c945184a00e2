import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from sklearn.feature_extraction.text import TfidfVectorizer

from modeling import tfidf
from modeling.tfidf import TextEncoder
from tests.support.frames import make_frame


def texts(*narratives):
    return pd.DataFrame({"text": pd.Series(narratives, dtype="str")})


def test_texts_are_as_alike_as_scikit_learn_finds_them(monkeypatch):
    monkeypatch.setattr(tfidf, "CHUNK", 16)
    frame, _ = make_frame(60)
    reference = TfidfVectorizer(ngram_range=(1, 2), min_df=3, binary=True, stop_words=["for"])

    ours, theirs = TextEncoder().fit_transform(frame), reference.fit_transform(frame["text"])

    assert_allclose((ours @ ours.T).toarray(), (theirs @ theirs.T).toarray())


def test_a_missing_or_unknown_text_is_a_row_of_zeros():
    encoder = TextEncoder().fit(texts("car", "car", "car"))

    assert encoder.transform(texts(None, "tram", "Car")).toarray().tolist() == [[0], [0], [1]]


def test_the_strongest_words_are_those_that_push_in_the_given_direction():
    encoder = TextEncoder().fit(texts(*["翻覆", "scraped", "car"] * 3))
    weights = np.array([2.0, -1.0]) @ encoder.transform(texts("翻覆", "scraped"))

    assert encoder.strongest("car scraped 翻覆", weights, +1) == ["翻覆"]
    assert encoder.strongest("car scraped 翻覆", weights, -1) == ["scraped"]
    assert encoder.strongest(None, weights, +1) == []

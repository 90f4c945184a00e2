import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.utils import murmurhash3_32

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

    assert_allclose((ours @ ours.T).toarray(), (theirs @ theirs.T).toarray(), rtol=1e-5)


def test_a_missing_or_unknown_text_is_a_row_of_zeros():
    encoder = TextEncoder().fit(texts("car", "car", "car"))

    assert encoder.transform(texts(None, "tram", "Car")).toarray().tolist() == [[0], [0], [1]]


def test_the_strongest_words_are_those_that_push_in_the_given_direction():
    encoder = TextEncoder().fit(texts(*["翻覆", "scraped", "car"] * 3))
    weights = np.array([2.0, -1.0]) @ encoder.transform(texts("翻覆", "scraped"))

    asked = texts("car scraped 翻覆", None, "car scraped 翻覆", "翻覆")

    found = encoder.strongest(asked, weights, np.array([0.5, 1, -2, 0]))

    assert found == [["翻覆"], [], ["scraped"], []]


def test_the_strongest_terms_are_at_most_three_and_share_no_word(monkeypatch):
    monkeypatch.setattr(tfidf, "CHUNK", 2)
    frame = texts(*["van struck tree, rolled; burned badly"] * 3)
    encoder = TextEncoder().fit(frame)
    pushes = {"struck tree": 9, "tree": 8, "van struck": 7, "burned": 6, "van": 5, "rolled": 4}
    hashes = {murmurhash3_32(term): push for term, push in pushes.items()}
    weights = np.array([hashes.get(each, 0.0) for each in encoder.hashes_])

    assert encoder.strongest(frame, weights, np.ones(3)) == [["struck tree", "burned", "van"]] * 3


def test_a_phrase_of_the_dictionary_is_one_term_and_no_pair_spans_two_texts():
    frame = texts(*["hard shoulder", "", "closed"] * 3)

    found = TextEncoder(["hard shoulder"]).fit(frame).hashes_

    assert set(found) == {murmurhash3_32("hard shoulder"), murmurhash3_32("closed")}

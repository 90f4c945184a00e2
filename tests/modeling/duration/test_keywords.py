import numpy as np
import pandas as pd
import pytest

from modeling.duration.keywords import KeywordFeatures
from modeling.duration.text import text_lengths


def incidents(phrases, extra_minutes):
    """Texts that hold each phrase or not, at random, and the durations that follow."""
    random = np.random.default_rng(0)
    held = random.random((300, len(phrases))) < 0.4
    texts = ["，".join(np.array(phrases)[row]) for row in held]
    return pd.DataFrame({"text": texts}), 20 + held @ extra_minutes + random.normal(size=300)


@pytest.mark.parametrize(
    ("phrases", "keywords"),
    [
        (["on the ramp", "a fire", "was overturned", "two cars", "rain"], ["overturned", "fire"]),
        (["匝道", "起火", "侧翻", "两辆小客车", "下雨"], ["侧翻", "起火"]),
    ],
)
def test_the_words_that_lengthen_incidents_rank_first(phrases, keywords):
    fitted = KeywordFeatures(2).fit(*incidents(phrases, [0, 30, 60, 0, 0]))
    assert fitted.get_feature_names_out().tolist() == keywords
    new = pd.DataFrame({"text": [keywords[1], "other words", None]})
    assert fitted.transform(new).tolist() == [[0, 1], [0, 0], [0, 0]]


def test_a_term_of_the_users_dictionary_can_be_a_keyword():
    frame, minutes = incidents(["龙潭坡隧道", "追尾", "下雨"], [60, 0, 0])
    fitted = KeywordFeatures(1, ["龙潭坡隧道"]).fit(frame, minutes)
    assert fitted.get_feature_names_out().tolist() == ["龙潭坡隧道"]


def test_texts_that_share_no_word_give_no_column():
    frame = pd.DataFrame({"text": ["one", "two", None, "three"]})
    assert KeywordFeatures().fit_transform(frame, [1, 2, 3, 4]).shape == (4, 0)


def test_length_ignores_the_punctuation_that_masking_may_leave():
    lengths = text_lengths(pd.DataFrame({"text": ["2车追尾", "2车追尾,,( ),", None]}))
    np.testing.assert_array_equal(lengths, [4, 4, np.nan])

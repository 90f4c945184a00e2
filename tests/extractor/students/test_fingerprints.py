import pytest

from extractor.students.fingerprints import Fingerprints

TEXT = (
    "V1 was heading north on a wet two-lane road near Mill Farm. The driver braked for a fallen "
    "branch and lost control. V1 left the road to the right, and its front struck a stone wall."
)
MESSAGE = "國1北向62.9K小貨車追撞小客車，佔用外線，回堵2K"
LEARNED = Fingerprints.learn([TEXT, MESSAGE, "Car hit deer."])


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        TEXT.upper().replace(". ", ".\n"),
        TEXT.replace(" near Mill Farm", ""),
        TEXT + " Police were called at 10:45.",
        MESSAGE.removesuffix("，回堵2K"),
        "Car hit deer",
    ],
)
def test_a_learned_text_is_recognised_with_a_little_more_or_less_masked(text):
    assert LEARNED.match(text)


@pytest.mark.parametrize(
    "text",
    [
        "V1 was heading north on a two-lane road. The front of V1 struck the back of V2.",
        " ".join(sorted(TEXT.split())),
        MESSAGE.replace("62.9", "118.4"),
        "Car hit tree.",
        "",
    ],
)
def test_another_crash_in_like_words_is_not(text):
    assert not LEARNED.match(text)

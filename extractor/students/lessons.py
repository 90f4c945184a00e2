"""Which of a teacher's texts a student learns from, and which are held out to test it."""

import re
import zlib
from collections import Counter
from collections.abc import Sequence

from featurestore.keys import text_key

MIN_TEXTS = 20
MAX_LEARNED = 10_000
MAX_HELD_OUT = 2_000
MAX_CONSIDERED = 13_000
"""Enough of a larger teacher's texts to fill both sides."""

_HOLD_OUT_ONE_IN = 5
_LETTERS = re.compile(r"[^\W\d_]+")


def divide(texts: Sequence[str]) -> tuple[list[int], list[int]]:
    """The places of the texts to learn from, and of those held out.

    A text's letters decide its side, which therefore stays the same as more answers arrive.
    Texts that differ only in numbers are spread over both, or a whole template could go unlearned.
    """
    letters = ["".join(_LETTERS.findall(text.casefold())) for text in texts]
    alike = Counter(letters)
    learned: list[int] = []
    held_out: list[int] = []
    for place in sorted(range(len(texts)), key=lambda place: text_key(texts[place])):
        decider = letters[place] if alike[letters[place]] == 1 else texts[place]
        (learned if zlib.crc32(decider.encode()) % _HOLD_OUT_ONE_IN else held_out).append(place)
    return learned[:MAX_LEARNED], held_out[:MAX_HELD_OUT]

"""Which of a teacher's texts a student learns from, and which are held out to test it."""

import hashlib
import re
import zlib
from collections.abc import Sequence

MIN_TEXTS = 20
MAX_LEARNED = 10_000
MAX_HELD_OUT = 2_000
_HOLD_OUT_ONE_IN = 5
_LETTERS = re.compile(r"[^\W\d_]")


def divide(texts: Sequence[str]) -> tuple[list[int], list[int]]:
    """The places of the texts to learn from, and of those held out.

    A text's letters alone decide its side. So it keeps that side as more answers arrive, and
    texts that differ only in numbers or punctuation are on the same one.
    """
    learned: list[int] = []
    held_out: list[int] = []
    for place in sorted(
        range(len(texts)), key=lambda i: hashlib.sha256(texts[i].encode()).digest()
    ):
        letters = "".join(_LETTERS.findall(texts[place].casefold()))
        (learned if zlib.crc32(letters.encode()) % _HOLD_OUT_ONE_IN else held_out).append(place)
    return learned[:MAX_LEARNED], held_out[:MAX_HELD_OUT]

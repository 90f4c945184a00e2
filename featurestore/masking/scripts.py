"""Chinese rules are written once, in Simplified characters, and widened to Traditional ones."""

import re

import opencc

from featurestore.masking.phrases import Phrases

HAN = Phrases(r"\p{Han}")


def _variants() -> dict[str, str]:
    """Each Simplified character that has Traditional forms, with those forms after it."""
    characters = "".join(map(chr, range(0x4E00, 0xA000)))
    variants = {"着": "着著"}  # OpenCC leaves this one to the word that it is in.
    # One to a line, so that no two are read as a word.
    simplified = opencc.OpenCC("t2s").convert("\n".join(characters)).split()
    for simple, character in zip(simplified, characters, strict=True):
        if simple != character:
            variants[simple] = variants.get(simple, simple) + character
    return variants


VARIANTS = _variants()
_PART = re.compile(r"\[(?:\\.|[^\]])*\]|\\.|[^\x00-\x7f]")


def both_scripts(pattern: str) -> str:
    """Widen a pattern so that each character also matches its Traditional forms."""

    def widen(match: re.Match[str]) -> str:
        widened = "".join(VARIANTS.get(character, character) for character in match[0])
        return f"[{widened}]" if match[0] in VARIANTS else widened

    return _PART.sub(widen, pattern)

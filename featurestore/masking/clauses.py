"""Split English into sentences and clauses, keeping every character."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_END = re.compile(
    r"""[.!?](?:[.!?"')\]]{0,4}+(?:\s+|$)|(?<=[a-z]{2}\.)(?=[A-Z][a-z]))|[。！？\n]"""
)
_ABBREVIATION = re.compile(
    r"(?i:\b(?:mrs?|ms|approx|vs|poss|susp|est|sgt|ofc|e\.g|i\.e|(?:to|at|of) (?:st|mt|ft))\. )"
    r"|(?i:\b(?:no|veh|hwy|rte?)\. \d)"
    r"|(?i:\b(?:[a-z]|st|rd|ave|blvd|dr|hwy|inc|co|ft|veh|inj|drvr|ped|hosp|dept|jr))\. [a-z(]"
)
_JOINT = re.compile(
    r"\([^()]{0,300}\)"  # Nothing is split inside brackets.
    r"|(?P<mark>[,;:](?!\d) ?|[，；]| ?[–—] ?| --? | )"
    r"(?:(?P<word>and|but|however|although|though|yet|while|when|after|before|because|until|where"
    r"|who|whom|whose|which|that|then|so|as(?! a result| well)|as well as|due to|as a result of|&) "
    r"|(?<=[^\w ] )|(?<=[^\w ])"
    r"|(?=(?:killing|injuring|causing|resulting|leaving|sending|sustaining|suffering|requiring) ))",
    re.IGNORECASE,
)


class Clause(NamedTuple):
    """A stretch of a sentence, with the mark and the connecting word that come before it."""

    mark: str
    word: str
    text: str

    def __str__(self) -> str:
        return f"{self.mark}{self.word} {self.text}" if self.word else self.mark + self.text


def split_sentences(text: str) -> Iterator[str]:
    start = 0
    for end in _END.finditer(text):
        stop = end.start()
        near = _ABBREVIATION.finditer(text, max(0, stop - 7), stop + 3)
        if not any(found.start() < stop < found.end() - 1 for found in near):
            yield text[start : end.end()]
            start = end.end()
    yield text[start:]


def split_clauses(sentence: str) -> Iterator[Clause]:
    mark, word, start = "", "", 0
    for joint in _JOINT.finditer(sentence):
        if joint["mark"]:
            yield Clause(mark, word, sentence[start : joint.start()])
            mark, word, start = joint["mark"], joint["word"] or "", joint.end()
    yield Clause(mark, word, sentence[start:])

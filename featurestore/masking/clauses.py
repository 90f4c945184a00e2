"""Split English into sentences and clauses, keeping every character."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# It opens with one class of characters, which the search can skip to.
_END = re.compile(
    r"""[.!?。！？\n](?:(?<![.!?]) ?|[.!?"')\]]{0,4}+(?:\s+|$)|(?<=[a-z]{2}\.)(?=[A-Z][a-z]))"""
)
_BEFORE_ANYTHING = {"mr", "mrs", "ms", "approx", "vs", "poss", "susp", "est", "sgt", "e.g", "i.e"}
_BEFORE_A_NUMBER = {"no", "veh", "hwy", "rt", "rte"}
_BEFORE_A_NAME = ("by dr", "to st", "at st", "of st", "to mt", "at mt", "to ft")
_BEFORE_LOWER_CASE = re.compile("st|rd|ave|blvd|dr|hwy|inc|ft|veh|drvr|ped|inj")
_JOINT = re.compile(
    r"\([^()]{0,300}\)|\[[^\[\]]{0,100}\]"  # Nothing is split inside brackets.
    r"| (?:collision|crash) between (?:an?|the) (?:[\w'-]+ ){1,3}and(?= )"
    r"|(?P<mark>[,;:](?!\d) ?|[，；]| ?[–—] ?| --? | ?// ?| [/|] | )"
    r"(?:(?P<word>(?:and|but|however|although|though|yet|while|when|after|before|because|until|where"
    r"|(?<!has )(?<!had )(?<!have )since|who|whom|whose|which|during which|for which|in which"
    r"|that|then(?<!was then)|so|as(?! a result| well)|as well as|due to"
    r"|as a result of|resulting from|&),?) "
    r"|(?<=[,;:–—/|-] )(?<!\w/ )|(?<=[,;:，；–—/])"
    r"|(?=(?:killing|injuring|causing|resulting|leaving|sending|sustaining|suffering|requiring"
    r"|prompting|necessitating|claiming|costing|inflicting|aggravating|rendering) ))"
)


class Clause(NamedTuple):
    """A stretch of a sentence, with the mark and the connecting word that come before it."""

    mark: str
    word: str
    text: str

    @property
    def is_relative(self) -> bool:
        return self.word.lower() in ("who", "whom", "whose", "which", "that")

    def __str__(self) -> str:
        return f"{self.mark}{self.word} {self.text}" if self.word else self.mark + self.text


def split_sentences(text: str) -> Iterator[str]:
    start = 0
    for end in _END.finditer(text):
        if not (end[0] == ". " and _abbreviates(text, end.start())):
            yield text[start : end.end()]
            start = end.end()
    yield text[start:]


def _abbreviates(text: str, stop: int) -> bool:
    before, after = text[max(0, stop - 7) : stop].lower(), text[stop + 2 : stop + 3]
    word = before.rpartition(" ")[2]
    return (
        word in _BEFORE_ANYTHING
        or before.endswith(_BEFORE_A_NAME)
        or (word in _BEFORE_A_NUMBER and after.isdigit())
        or (after.islower() and (word.endswith("]") or bool(_BEFORE_LOWER_CASE.fullmatch(word))))
    )


def split_clauses(sentence: str) -> Iterator[Clause]:
    mark, word, start = "", "", 0
    # Bytes change case without changing length, and a search that ignores case is far slower.
    for joint in _JOINT.finditer(sentence.encode().lower().decode()):
        if joint["mark"]:
            yield Clause(mark, word, sentence[start : joint.start()])
            mark, word, start = joint["mark"], sentence[slice(*joint.span("word"))], joint.end()
    yield Clause(mark, word, sentence[start:])

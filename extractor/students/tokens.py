"""A narrative as the tokens that a student counts, each with its place in the text.

Stored weights depend on every rule here and in lexicon.txt: a change needs a new `weights.FORMAT`.
"""

import re
import zlib
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, lru_cache
from importlib.resources import files
from itertools import chain

import numpy as np

from extractor.students.arrays import Codes, Ints

HAN = r"\u3400-\u9fff\U00020000-\U0003134f"
_NUMERALS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_TOKEN = re.compile(
    r"(?=[^ ])(?:"  # Fails at a space at once, without trying each alternative.
    rf"(?:v|veh|vehicle|unit)[ #.-]{{0,3}}(?P<vehicle>[1-9]|{'|'.join(_NUMERALS)})"
    r"(?:['’]?s)?(?![a-z\d])"
    r"|(?P<compass>north|east|south|west)(?:[ -]?(?:east|west))?(?:[ -]?bound|erly|ward)?\b"
    r"|(?P<joined>head[ -]on|side[ -]swip\w+|guard[ -]rail|hit[ -]and[ -]run|pile[ -]up)s?\b"
    r"|(?P<stop>[.!?;](?!\d)|[。！？；，])"
    rf"|(?P<han>[{HAN}])|\d+|[^\W\d_{HAN}]+)",
    re.IGNORECASE,
)
_COMPASS = ("north", "east", "south", "west")
_HEADINGS = ("<ahead>", "<across>", "<opposite>", "<across>")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|es|e|(?<!s)s)$")


class Role(IntEnum):
    WORD = 0
    HAN = 1  # One Chinese character.
    NUMBER = 2
    VEHICLE = 3
    FILLER = 4
    STOP = 5  # The end of a sentence.


@dataclass(frozen=True, slots=True)
class Tokens:
    codes: Codes
    """Hashes of stems, with synonyms merged."""

    roles: Ints
    spans: list[tuple[int, int]]
    vehicles: int
    """How many numbered vehicles the text names."""


def tokenise(text: str) -> Tokens:
    """A heading becomes its angle to the first one: that tells a head-on from a rear-end."""
    entries, spans = [], []
    vehicles: set[int] = set()
    first_heading = None
    for match in _TOKEN.finditer(text):
        if (kind := match.lastgroup) is None:
            entries.append(_entry(match[0]))
        elif kind == "vehicle":
            vehicles.add(_entry(match[kind])[0])
            entries.append(_entry("vehicle"))
        elif kind == "compass":
            heading = _COMPASS.index(match[kind].casefold())
            first_heading = heading if first_heading is None else first_heading
            entries.append((code_of(_HEADINGS[(heading - first_heading) % 4]), Role.WORD))
        elif kind == "joined":
            entries.append(_entry(re.sub("[ -]", "", match[kind])))
        elif kind == "han":
            entries.append((code_of(match[0]), Role.HAN))
        else:
            entries.append((code_of("."), Role.STOP))
        spans.append(match.span())
    codes, roles = np.fromiter(chain.from_iterable(entries), np.int64).reshape(-1, 2).T
    return Tokens(codes.astype(np.uint32), roles.astype(np.intp), spans, len(vehicles))


def code_of(word: str) -> int:
    return zlib.crc32(word.encode())


@lru_cache(maxsize=20_000)
def _entry(word: str) -> tuple[int, Role]:
    word = word.casefold()
    if word in _NUMERALS:
        word = str(_NUMERALS.index(word) + 1)
    stem = _ENDING.sub("", word)
    name = _lexicon().get(stem, stem)
    if name == "filler":
        return code_of(word), Role.FILLER
    role = Role.VEHICLE if name == "vehicle" else Role.NUMBER if word.isdigit() else Role.WORD
    return code_of(name), role


@cache
def _lexicon() -> dict[str, str]:
    """The name of the group that each listed stem belongs to."""
    lines = files(__package__).joinpath("lexicon.txt").read_text("utf-8").splitlines()
    groups = [line.split(":") for line in lines if line and not line.startswith("#")]
    return {
        _ENDING.sub("", word): name for name, words in groups for word in [name, *words.split()]
    }

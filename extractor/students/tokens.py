"""Narratives as the tokens that a student counts, each with its place in the text.

Stored weights depend on every rule here and in lexicon.txt: a change needs a new `weights.FORMAT`.
"""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

import numpy as np

from extractor.students.arrays import Coder, Codes, Ints, Mask, Owned, run_starts

HAN = r"\u3400-\u9fff\U00020000-\U0003134f"
_NUMERALS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_TOKEN = re.compile(
    rf"(?:v|veh|vehicle|unit)[ #.-]{{0,3}}(?P<vehicle>[1-9]|{'|'.join(_NUMERALS)})"
    r"(?:['’]?s)?(?![a-z\d])"
    r"|(?P<compass>north|east|south|west)(?:[ -]?(?:east|west))?(?:[ -]?bound|erly|ward)?\b"
    r"|(?P<joined>head[ -]on|side[ -]swip\w+|guard[ -]rail|hit[ -]and[ -]run|pile[ -]up)s?\b"
    r"|(?P<stop>[.!?;](?!\d)|[。！？；，])"
    rf"|(?P<han>[{HAN}])|\d+|[^\W\d_{HAN}]+"
)
# A space that no token can span. Each piece between two of these is worked out only once.
_BREAK = re.compile(
    rf" (?![ #.1-9-]|{'|'.join(_NUMERALS)}|east|west|bound|on|swip|rail|and|run|up)"
)
_COMPASS = ("north", "east", "south", "west")
_HEADINGS = np.array([*map(zlib.crc32, [b"<ahead>", b"<across>", b"<opposite>", b"<across>"])])
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|es|e|(?<!s)s)$")


class Role:
    """Plain numbers, which NumPy compares far sooner than an enum's members."""

    WORD = 0
    HAN = 1  # One Chinese character.
    NUMBER = 2
    VEHICLE = 3
    FILLER = 4
    STOP = 5  # The end of a sentence.
    END = 6  # Follows each text, with the code 0.
    # These two never leave this module.
    COMPASS = 7
    BREAK = 8


_END = np.array([0, Role.END, 0, 0, 0], np.uint32).tobytes()


@dataclass(frozen=True, slots=True)
class Tokens:
    """Those of several texts, end to end."""

    codes: Codes
    """Hashes of stems, with synonyms merged."""

    roles: Codes
    owners: Ints
    """The number of each token's text."""

    text: str
    """All the texts with a space between, which `starts` and `ends` point into."""

    starts: Ints
    ends: Ints
    vehicles: Ints
    """How many numbered vehicles each text names."""

    def where(self, wanted: Mask) -> Owned:
        places = np.flatnonzero(wanted)
        return Owned(self.owners[places], self.codes[places])


def tokenise(texts: Sequence[str]) -> Tokens:
    # The one letter whose lower case is longer would shift every place after it.
    pieces = (_BREAK.split(text.replace("İ", "I").lower()) for text in texts)
    table = np.frombuffer(b"".join([_CODER.join(each) + _END for each in pieces]), np.uint32)
    table = table.reshape(-1, 5)
    kept = np.flatnonzero(table[:, 1] != Role.BREAK)
    ends = table[:, 4].cumsum(dtype=np.intp)[kept]
    codes, roles, numbers, lengths, _ = table.take(kept, axis=0).T.copy()
    last = roles == Role.END
    owners = last.cumsum() - last

    # A heading becomes its angle to the text's first: that tells a head-on from a rear-end.
    compass = np.flatnonzero(roles == Role.COMPASS)
    headings, opens = codes[compass], run_starts(owners[compass])
    codes[compass] = _HEADINGS[(headings - headings[opens][opens.cumsum() - 1]) % 4]
    roles[compass] = Role.WORD

    numbered = np.flatnonzero(numbers)
    named = Owned(owners[numbered], numbers[numbered]).distinct()
    vehicles = np.bincount(named.owners, minlength=len(texts))
    return Tokens(codes, roles, owners, " ".join(texts), ends - lengths, ends, vehicles)


def _encode(piece: str) -> list[int]:
    """For each token: its code, role, vehicle's number, length, and how much further it ends."""
    table: list[int] = []
    end = 0
    for match in _TOKEN.finditer(piece):
        number = 0
        if (kind := match.lastgroup) is None:
            entry = _entry(match[0])
        elif kind == "vehicle":
            entry, number = _entry("vehicle"), _entry(match[kind])[0]
        elif kind == "compass":
            entry = _COMPASS.index(match[kind]), Role.COMPASS
        elif kind == "joined":
            entry = _entry(re.sub("[ -]", "", match[kind]))
        elif kind == "han":
            entry = code_of(match[0]), Role.HAN
        else:
            entry = code_of("."), Role.STOP
        table += *entry, number, len(match[0]), match.end() - end
        end = match.end()
    return [*table, 0, Role.BREAK, 0, 0, len(piece) + 1 - end]


_CODER = Coder(_encode)


def code_of(word: str) -> int:
    return zlib.crc32(word.encode())


@lru_cache(maxsize=20_000)
def _entry(word: str) -> tuple[int, int]:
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

"""Telling each simulated crash in words, by expanding the grammar in phrases.yaml.

A phrase is expanded once for all the rows that need it, which makes a million rows take seconds.
"""

import re
from collections.abc import Iterable, Mapping
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import yaml
from numpy.random import Generator
from numpy.typing import NDArray

_SLOT = re.compile(r"\{(\w+)\}")
_CHUNK_ROWS = 50_000
_COMPASS = ["north", "east", "south", "west"]

Rows = NDArray[np.intp]


class _Fact(NamedTuple):
    """One thing known of every crash: row i has the value `values[codes[i]]`."""

    codes: Rows
    values: list[str]


def write_narratives(crashes: pd.DataFrame, random: Generator) -> "pd.Series[str]":
    phrases = yaml.safe_load(files(__package__).joinpath("phrases.yaml").read_text("utf-8"))
    grammar = _Grammar(phrases, _facts(crashes, random), random)
    chunks = np.split(np.arange(len(crashes)), range(_CHUNK_ROWS, len(crashes), _CHUNK_ROWS))
    texts = pa.chunked_array([grammar.expand(phrases["narrative"], rows) for rows in chunks])
    return pd.Series(texts, dtype="str")


def _facts(crashes: pd.DataFrame, random: Generator) -> dict[str, _Fact]:
    """The simulation's columns, and the choices that must hold throughout one narrative."""

    def coded(column: "pd.Series[Any]") -> _Fact:
        codes, values = pd.factorize(column)
        return _Fact(codes, [str(value).lower() for value in values])

    def clock(minutes: Iterable[int]) -> _Fact:
        times = [f"{minute // 60:02}:{minute % 60:02}" for minute in range(1440)]
        return _Fact(np.asarray(minutes) % 1440, times)

    rows = len(crashes)
    unspoken = ["occurred_at", "latitude", "longitude", "delta_v", "duration_minutes"]
    facts = {name: coded(crashes[name]) for name in crashes.columns.drop(unspoken)}
    style = random.choice(3, rows, p=[0.7, 0.2, 0.1])
    for n in (1, 2, 3):
        facts[f"v{n}"] = _Fact(style, [f"V{n}", f"Vehicle {n}", f"Vehicle #{n}"])
    heading = random.integers(4, size=rows)
    for turn, name in enumerate(["ahead", "rightward", "opposite", "leftward"]):
        facts[name] = _Fact((heading + turn) % 4, _COMPASS)
    minute = crashes["occurred_at"].dt.hour * 60 + crashes["occurred_at"].dt.minute
    return facts | {
        "side": _Fact(random.integers(2, size=rows), ["left", "right"]),
        "resting_on": coded(crashes["quarter_turns"] % 4),
        "start": clock(minute),
        "end": clock(minute + crashes["duration_minutes"]),
    }


class _Grammar:
    def __init__(
        self, phrases: Mapping[str, Any], facts: Mapping[str, _Fact], random: Generator
    ) -> None:
        self._phrases, self._facts, self._random = phrases, facts, random
        self._words = {name: pa.array(fact.values) for name, fact in facts.items()}

    def expand(self, phrase: Any, rows: Rows) -> pa.Array:
        """One text for each of the rows. phrases.yaml describes the forms of a phrase."""
        match phrase:
            case str():
                return self._fill(phrase, rows)
            case {"by": name, **cases}:
                fact = self._facts[name]
                named = {str(value).lower(): case for value, case in cases.items()}
                options = [named.get(value, named.get("else", "")) for value in fact.values]
                return self._branch(options, fact.codes[rows], rows)
            case {"chance": chance, "say": said}:
                return self._branch(["", said], self._random.random(len(rows)) < chance, rows)
            case _:
                return self._branch(
                    phrase, self._random.integers(len(phrase), size=len(rows)), rows
                )

    def _fill(self, template: str, rows: Rows) -> pa.Array:
        parts = _SLOT.split(template)
        if len(parts) == 1:
            return pa.repeat(template, len(rows))
        parts[1::2] = [
            self._words[name].take(self._facts[name].codes[rows])
            if name in self._facts
            else self.expand(self._phrases[name], rows)
            for name in parts[1::2]
        ]
        return pc.binary_join_element_wise(*parts, "")

    def _branch(self, options: list[Any], picks: NDArray[Any], rows: Rows) -> pa.Array:
        if all(isinstance(option, str) and "{" not in option for option in options):
            return pa.array(options).take(picks.astype(np.intp))
        texts, order, done = [], np.empty(len(rows), np.intp), 0
        for number, option in enumerate(options):
            (chosen,) = np.nonzero(picks == number)
            if len(chosen):
                texts.append(self.expand(option, rows[chosen]))
                order[chosen] = np.arange(done, done + len(chosen))
                done += len(chosen)
        return pa.concat_arrays(texts).take(order)

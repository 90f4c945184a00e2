"""The masker: the order in which the rules apply, and their version."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import re2

from featurestore.errors import RoadriskError
from featurestore.masking import chinese, english
from featurestore.masking.identifiers import cut_identifiers
from featurestore.masking.language import is_covered
from featurestore.masking.names import replace_names
from featurestore.masking.phrases import Phrases, replace_spans
from featurestore.masking.scripts import VARIANTS
from featurestore.masking.seams import CUT, GAP, close_cuts, normalise
from featurestore.masking.timestamps import cut_timestamps

_CLASS_OR_ESCAPE = re.compile(r"\[(?:\\.|[^\]])*\]|\\u[0-9a-fA-F]{4}|\\.")


class Masked(NamedTuple):
    text: str | None
    """The masked narrative. None if nothing is left of it, or it is withheld."""
    audit: str | None
    """The narrative with its outcomes kept. None if it states none, so that `text` serves."""
    withheld: bool
    """Its language is not covered, so its outcomes could not be found."""


class Masker:
    """Removes outcomes, timestamps, identifiers and whatever the extra `patterns` match."""

    def __init__(self, patterns: Iterable[str] = (), any_language: bool = False) -> None:
        patterns = sorted(set(patterns))
        self._patterns = [_compile(pattern) for pattern in patterns]
        self._any_language = any_language
        settings = repr((_rules_digest(), patterns, any_language))
        self.version = hashlib.sha256(settings.encode()).hexdigest()[:12]

    def mask(self, text: str) -> Masked:
        anonymous = self._anonymise(normalise(text))
        covered = is_covered(anonymous)
        if not (covered or self._any_language):
            return Masked(None, None, withheld=True)
        halfway = anonymous if anonymous.isascii() else chinese.remove_outcomes(anonymous, covered)
        masked, in_english = english.remove_outcomes(halfway, covered)
        # A user's pattern counts as an outcome: most are there because they give one away.
        states_outcome = in_english or halfway != anonymous or GAP in anonymous
        audit = _finish(close_cuts(anonymous.replace(GAP, CUT))) if states_outcome else None
        return Masked(_finish(masked), audit, withheld=False)

    def _anonymise(self, text: str) -> str:
        if self._patterns:
            # Each sees the whole text, so that neither their order nor an overlap matters.
            spans = sorted(span for pattern in self._patterns for span in pattern.spans(text))
            text = replace_spans(text, spans, GAP)
        return close_cuts(replace_names(cut_timestamps(cut_identifiers(text))))


def _finish(text: str) -> str | None:
    if "\n" in text or "  " in text:
        text = " ".join(text.split())  # Or a missing paragraph would show.
    return text if any(map(str.isalnum, text)) else None


def _compile(pattern: str) -> Phrases:
    phrases = Phrases(_CLASS_OR_ESCAPE.sub(_as_in_python, pattern))
    try:
        matches_nothing = phrases.spans("")
    except re2.error:
        raise RoadriskError(
            f"The masking pattern {pattern!r} is not a regular expression that RE2 accepts. "
            "Check its brackets, and write it without look-arounds or back-references."
        ) from None
    if matches_nothing:
        raise RoadriskError(
            f"The masking pattern {pattern!r} matches empty text. Make it need a character."
        )
    return phrases


def _as_in_python(part: re.Match[str]) -> str:
    r"""RE2 has no \uXXXX, and its \w would pass over Chinese without a word."""
    text = re.sub(r"\\u([0-9a-fA-F]{4})", r"\\x{\1}", part[0])
    return r"[\pL\pN_]" if text == r"\w" else text.replace(r"\w", r"\pL\pN_")


@cache
def _rules_digest() -> str:
    """A hash of this package's source, so that no change of rule can keep an old version."""
    sources = [path.read_text("utf-8") for path in sorted(Path(__file__).parent.glob("*.py"))]
    return hashlib.sha256("".join([*sources, *VARIANTS.values()]).encode()).hexdigest()

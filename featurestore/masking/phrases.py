"""Lists of patterns, searched by RE2 in one pass whose time is linear in the text."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import re2

Match = Any  # RE2 keeps its match class private.

_OPTIONS = re2.Options()
_OPTIONS.log_errors = False


def either(lines: str) -> str:
    """One group that matches any line. A line that starts with `# ` is a comment."""
    stripped = (line.strip() for line in lines.splitlines())
    return f"(?:{'|'.join(line for line in stripped if line and not line.startswith('# '))})"


def words(lines: str) -> str:
    """Like `either`, for whole words in any case."""
    return rf"(?i:\b{either(lines)}\b)"


class Phrases:
    """A pattern, and the look-alikes inside which it does not count. Compiled on first use."""

    def __init__(self, pattern: str, unless: "Phrases | None" = None) -> None:
        self.pattern = pattern
        self._unless = unless

    @cached_property
    def _regex(self) -> Any:
        return re2.compile(self.pattern, _OPTIONS)

    @cached_property
    def _screen(self) -> Any:
        # A set only says whether there is a match, five times sooner than a search says where.
        screen = re2.Set.SearchSet(_OPTIONS)
        screen.Add(self.pattern)
        screen.Compile()
        return screen

    def occur_in(self, text: str) -> bool:
        if not self._screen.Match(text):
            return False
        visible = self._hide_look_alikes(text)
        return visible is text or bool(self._screen.Match(visible))

    def spans(self, text: str) -> list[tuple[int, int]]:
        if not self._screen.Match(text):
            return []
        return [match.span() for match in self._regex.finditer(self._hide_look_alikes(text))]

    def replace(self, text: str, by: str | Callable[[Match], str]) -> str:
        """The text with each match replaced, or the very same object if there is none."""
        if not self._screen.Match(text):
            return text
        parts, end = [], 0
        for match in self._regex.finditer(self._hide_look_alikes(text)):
            start, stop = match.span()
            if stop > start:
                parts += text[end:start], by if isinstance(by, str) else by(match)
                end = stop
        return "".join([*parts, text[end:]])

    def _hide_look_alikes(self, text: str) -> str:
        if self._unless is None:
            return text
        return self._unless.replace(text, lambda match: "~" * len(match[0]))

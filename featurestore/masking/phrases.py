"""Lists of patterns, searched by RE2 in one pass whose time is linear in the text."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import re2

Match = Any  # RE2 keeps its match class private.

_OPTIONS = re2.Options()
_OPTIONS.log_errors = False
# A ceiling on the states that a search remembers. With the default, long lists forget theirs.
_OPTIONS.max_mem = 32 << 20


def either(lines: str) -> str:
    """One group that matches any line.

    A line that starts with `# ` is a comment, and one indented twice continues the line above.
    """
    stripped = (line.strip() for line in lines.replace("\n" + " " * 8, "").splitlines())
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
        # RE2 works in bytes, and counting characters here takes half the time of its own way.
        data = self._hide_look_alikes(text).encode()
        spans, position, read = [], 0, 0
        for match in self._regex.finditer(data):
            first, last = match.span()
            start = position + len(data[read:first].decode())
            position, read = start + len(data[first:last].decode()), last
            spans.append((start, position))
        return spans

    def replace(self, text: str, by: str) -> str:
        return replace_spans(text, self.spans(text), by)

    def rewrite(self, text: str, by: Callable[[Match], str]) -> str:
        if not self._screen.Match(text):
            return text
        matches = self._regex.finditer(self._hide_look_alikes(text))
        return _splice(text, ((match.start(), match.end(), by(match)) for match in matches))

    def _hide_look_alikes(self, text: str) -> str:
        """The text at the same length with its look-alikes struck out, or the same object."""
        if self._unless is None or not (spans := self._unless.spans(text)):
            return text
        return _splice(text, ((start, stop, "~" * (stop - start)) for start, stop in spans))


def replace_spans(text: str, spans: list[tuple[int, int]], by: str) -> str:
    """Replace sorted spans, which may overlap."""
    return _splice(text, [(start, stop, by) for start, stop in spans]) if spans else text


def _splice(text: str, changes: Iterable[tuple[int, int, str]]) -> str:
    parts: list[str] = []
    end = 0
    for start, stop, new in changes:
        if stop > max(start, end):
            parts += text[end:start], new
            end = stop
    return "".join([*parts, text[end:]])

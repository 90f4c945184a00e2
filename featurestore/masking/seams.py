"""Clean a text before masking, and close it up afterwards so that no cut shows."""

import re

from featurestore.masking.phrases import Phrases

# Both marks are control characters, which `normalise` keeps out of the text itself.
CUT = "\x01"
"""Stands where something was removed, until `close_cuts` mends the punctuation around it."""
GAP = "\x02"
"""Stands for an outcome or a user's pattern: the words that only led up to it go as well."""

_PLAIN: dict[int, str | None] = {
    **dict.fromkeys([*range(0x20), *range(0x7F, 0xA1), *range(0x2000, 0x200B), 0x202F], " "),
    **dict.fromkeys([0xAD, *range(0x200B, 0x2010), 0x2060, 0xFEFF, 0xFFFD]),
    **dict.fromkeys([*range(0x202A, 0x202F), *range(0xD800, 0xE000)]),
    **dict.fromkeys([0x0A, 0x0D, 0x2028, 0x2029], "\n"),
    **{code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F) if chr(code - 0xFEE0).isalnum()},
    **{ord(wide): plain for wide, plain in zip("．／－＋＠＄　’‑", "./-+@$ '-", strict=True)},
}
_WIDE = Phrases("[０-９Ａ-Ｚａ-ｚ．／－＋＠＄’‑\ufffd]")
_WRAPPED = re.compile(
    r"(?:,|\b(?:an?|the|was|were|is|of|to|and|by|in|at|with|no|for|from|his|her|their))$", re.I
)
_STRAY_STOPS = re.compile(r"\.(?: \.(?!\w))+")
_PAUSES = ",;:，；：、"
_STOPS = ".!?。！？\n"
_OPENERS, _CLOSERS = "([（【", ")]）】"
_DANGLING = re.compile(
    r"(?:(?:^|[ ,]+)(?:at|on|of|by|in|to|for|from|with|and|or|is|was|the|an?|about))+$", re.I
)
_REACH = 60


def normalise(text: str) -> str:
    """Drop stray characters, narrow full-width letters, and keep only meaningful line breaks."""
    if not text.isprintable() or (not text.isascii() and _WIDE.occur_in(text)):
        text = text.translate(_PLAIN)
    if "  " in text:
        text = " ".join(filter(None, text.split(" ")))
    if ". ." in text:
        text = _STRAY_STOPS.sub(".", text)
    if "\n" not in text:
        return text.strip()
    parts: list[str] = []
    for line in filter(None, map(str.strip, text.split("\n"))):
        if parts:
            wrapped = line[0].islower() or _WRAPPED.search(parts[-1][-6:])
            parts.append(" " if wrapped else "\n")
        parts.append(line)
    return "".join(parts)


def close_cuts(text: str) -> str:
    """Remove every CUT, with the brackets, punctuation and connectives that it strands."""
    if CUT not in text:
        return text
    done = []
    left, *rest = text.split(CUT)
    for number, right in enumerate(rest, 1):
        if number < len(rest) and not right.strip():
            continue
        # Only the last few words can change, and setting the others aside keeps this linear.
        done.append(left[:-_REACH])
        left = _join(left[-_REACH:], right)
    return "".join([*done, left]).strip()


def capitalise(text: str) -> str:
    return text[:1].upper() + text[1:]


def _join(before: str, after: str) -> str:
    left, right = before.rstrip(" "), after.lstrip(" ")
    if left and right and left[-1] in _OPENERS and right[0] in _CLOSERS:
        return _join(left[:-1], right[1:])
    space = " " if left != before or right != after else ""
    if not left or left[-1] in _STOPS:
        space = "" if not left or left[-1] in "\n。！？" else space
        return left + space + capitalise(right.lstrip(_PAUSES + _STOPS + " -"))
    if left[-1] in _OPENERS:
        return left + right.lstrip(_PAUSES + " ")
    if not right or right[0] in _PAUSES + _STOPS + _CLOSERS:
        left = left.rstrip(_PAUSES + " -")
        if left[-1:].isascii():
            left = _DANGLING.sub("", left)
        return left + right if left and left[-1] not in _STOPS else _join(left + " ", right)
    return left + space + right

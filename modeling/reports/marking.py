"""A narrative as HTML, with its keywords marked."""

import re
from collections.abc import Iterable

from markupsafe import Markup


def marked(text: str, phrases: Iterable[str]) -> Markup:
    longest_first = sorted(filter(None, set(phrases)), key=lambda phrase: (-len(phrase), phrase))
    if not longest_first:
        return Markup.escape(text)
    pieces = re.split(f"({'|'.join(map(re.escape, longest_first))})", text, flags=re.IGNORECASE)
    return Markup().join(
        Markup("<mark>{}</mark>").format(piece) if position % 2 else piece
        for position, piece in enumerate(pieces)
    )

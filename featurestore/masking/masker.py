"""The masker: the order in which the rules apply, and their version."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass

from featurestore.errors import RoadriskError

_OUTCOME = re.compile(r"(?i)injur|kill|fatal|died|pronounced|hospital|transported|[傷伤亡]|排除")
_CLAUSE = re.compile(r"(?<=[.!?] )|(?<=[。，])")


@dataclass(frozen=True, slots=True)
class Masked:
    text: str | None
    audit: str | None
    withheld: bool


class Masker:
    def __init__(self, patterns: Iterable[str] = (), any_language: bool = False) -> None:
        patterns = tuple(patterns)
        try:
            self._patterns = [re.compile(pattern) for pattern in patterns]
        except re.error as error:
            raise RoadriskError(f"Bad masking pattern: {error}.") from None
        self.version = hashlib.sha256(repr((patterns, any_language)).encode()).hexdigest()[:12]

    def mask(self, text: str) -> Masked:
        kept = "".join(part for part in _CLAUSE.split(text) if not _OUTCOME.search(part))
        for pattern in self._patterns:
            kept = pattern.sub("", kept)
        return Masked(kept.strip() or None, text if kept != text else None, False)

"""The options of the duration study. This module imports no learner."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field

from featurestore.options import Options

# A line of a jieba dictionary: a Chinese word, its frequency and perhaps its part of speech.
_JIEBA_ENTRY = re.compile(r"^(\S*[\u3400-\u9fff]\S*)\s+\d+(?:\s+[a-z]+)?$")


def _read_terms(value: object) -> object:
    """A file's lines. Settings keep the terms, so a stored model does not need the file."""
    if not isinstance(value, str | Path):
        return value
    try:
        lines = Path(value).read_text("utf-8-sig").splitlines()
    except (OSError, UnicodeDecodeError) as error:
        raise ValueError(f"it must be a UTF-8 file with one term a line ({error})") from None
    terms = (line.strip() for line in lines)
    return [_JIEBA_ENTRY.sub(r"\1", term) for term in terms if term and not term.startswith("#")]


class DurationOptions(Options):
    dictionary: Annotated[tuple[str, ...], BeforeValidator(_read_terms)] = ()
    """Words and phrases that text models keep whole: a list, or a file with one a line."""

    keywords: Annotated[int, Field(ge=1, le=300)] | None = None
    """How many words the published pipeline keeps, by out-of-bag importance. The study kept 50."""

    importance_cut: Annotated[float, Field(gt=0, le=1)] | None = None
    """Keep the strongest inputs up to this share of all importance. The study found 0.6 enough."""

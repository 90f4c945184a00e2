"""Filling the pages' templates. Everything that goes in is escaped."""

import math
import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from difflib import SequenceMatcher
from itertools import groupby
from typing import Any
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from starlette.responses import HTMLResponse

from extractor.students import NOTICE
from featurestore.browsing import Report
from featurestore.fields import Field, Kind
from featurestore.wording import dollars
from modeling.reports.marking import marked
from roadrisk.extractors import BUILTIN

LONGEST_COMPARED = 20_000
"""Comparing two texts takes time in the square of their length."""

# How much of "2024-03-01 14:30" a period of up to so many hours gives.
_WIDTHS = {2: 16, 25: 10, 32 * 24: 7, math.inf: 4}
_PIECE = re.compile(r"\s*(?:[A-Za-z0-9]+|\S)")


def struck_out(text: str, masked: str | None) -> Markup:
    """The narrative, with whatever masking removed or replaced inside <del>."""
    if len(text) > LONGEST_COMPARED:
        return Markup.escape(text)
    pieces = _PIECE.findall(text)
    before = [piece.strip().lower() for piece in pieces]
    after = [piece.strip().lower() for piece in _PIECE.findall(masked or "")]
    blocks = SequenceMatcher(None, before, after).get_matching_blocks()
    kept = {block.a + offset for block in blocks for offset in range(block.size)}
    runs = (
        (is_kept, "".join(pieces[place] for place in places))
        for is_kept, places in groupby(range(len(pieces)), kept.__contains__)
    )
    return Markup().join(
        run if is_kept else Markup("<del>{}</del>").format(run) for is_kept, run in runs
    )


def _with_code(message: str) -> Markup:
    """Messages set commands off with backticks."""
    return Markup().join(
        Markup("<code>{}</code>").format(piece) if place % 2 else piece
        for place, piece in enumerate(message.split("`"))
    )


def _quotes(values: dict[str, Any], fields: Iterable[Field]) -> list[str]:
    return [quote for f in fields if f.kind is Kind.QUOTES for quote in values.get(f.name, ())]


def _link(path: str, **query: object) -> str:
    given = {name: value for name, value in query.items() if value is not None}
    return f"{path}?{urlencode(given, doseq=True)}"


def _moment(time: datetime | None, zone: str | None = None) -> str:
    return f"{time.astimezone(ZoneInfo(zone or 'UTC')):%Y-%m-%d %H:%M}" if time else ""


def _occurred(report: Report, zone: str | None) -> str:
    """Without the parts that the report did not give."""
    if report.occurred_at is None or report.occurred_until is None:
        return ""
    hours = (report.occurred_until - report.occurred_at) / timedelta(hours=1)
    width = next(width for longest, width in _WIDTHS.items() if hours <= longest)
    return _moment(report.occurred_at, zone)[:width]


_templates = Environment(
    # The second is for the style, so that the pages look like the reports that they link to.
    loader=ChoiceLoader([PackageLoader("roadrisk.server"), PackageLoader("modeling.reports")]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals |= {"link": _link, "BUILTIN": BUILTIN, "BUILTIN_NOTICE": NOTICE}
_templates.filters |= {
    "dollars": dollars,
    "marked": marked,
    "moment": _moment,
    "number": "{:,}".format,
    "occurred": _occurred,
    "quotes": _quotes,
    "spaced": lambda name: name.replace("_", " "),
    "struck_out": struck_out,
    "with_code": _with_code,
}


def render(template: str, **values: object) -> HTMLResponse:
    return HTMLResponse(_templates.get_template(f"{template}.html").render(**values))


def stylesheet() -> str:
    return _templates.get_template("pages.css").render()

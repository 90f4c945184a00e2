"""What a failed request means. Providers' quirks are the rows of one table."""

import re
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import Enum, auto

from aiohttp import ClientConnectorError

from extractor.llm.secrets import Secrets

# A provider that asks for a longer wait has run out of quota, whatever it calls it.
LONGEST_WAIT = 900.0


class Trouble(Enum):
    # These pass with time.
    RATE_LIMIT = auto()
    TIMEOUT = auto()
    SERVER = auto()
    UNREACHABLE = auto()
    BROKEN = auto()  # The request left, and no usable response came back.
    # These are put right by asking in another way.
    REPLY_MODE = auto()
    TEMPERATURE = auto()
    CAP_NAME = auto()
    # These need the user.
    KEY = auto()
    QUOTA = auto()
    MODEL = auto()
    CAP_SIZE = auto()
    PACKAGE = auto()
    # These belong to the text.
    TOO_LONG = auto()
    FILTERED = auto()
    REJECTED = auto()


_ANY = range(1000)
_BAD = (400, 422)


def _faulted(parameter: str) -> str:
    """A complaint about a parameter. Its name alone may be an echo of the request."""
    complaint = "(support|invalid|deprecated|only|must|too large|exceed|maximum|range)"
    return f"{complaint}[^,]{{0,60}}{parameter}|{parameter}[^,]{{0,60}}({complaint}| > )"


# Statuses, words in the error, and what they mean together. The first row that fits wins.
_RULES: tuple[tuple[Collection[int], str, Trouble], ...] = (
    (_ANY, r"error converting to valid response|unable to get json response", Trouble.BROKEN),
    ((429,), r"request too large", Trouble.TOO_LONG),
    ((429,), r"per.?day|limit: 0\b|insufficient_quota", Trouble.QUOTA),
    # Gemini words its limit for a minute exactly as OpenAI words an empty account.
    ((429,), r"per.?min|retry.?(in|delay|after)|try again in", Trouble.RATE_LIMIT),
    ((429,), r"current quota|billing|balance|credits|spend(ing)? (cap|limit)", Trouble.QUOTA),
    ((429,), r"", Trouble.RATE_LIMIT),
    ((402,), r"", Trouble.QUOTA),
    (
        (400, 403),
        r"credit balance|usage limits|insufficient.(quota|balance)|billing",
        Trouble.QUOTA,
    ),
    ((400, 403), r"content.?(policy|filter|management|exists risk)|moderation", Trouble.FILTERED),
    ((401, 403), r"", Trouble.KEY),
    ((400, 500), r"api.?key|missing credentials|locate credentials", Trouble.KEY),
    (_ANY, r"no module named|pip install", Trouble.PACKAGE),
    ((413,), r"", Trouble.TOO_LONG),
    ((*_BAD, 500), r"context.?(length|window|size)", Trouble.TOO_LONG),
    (_BAD, r"(prompt|input) is too long|input token count", Trouble.TOO_LONG),
    (_BAD, _faulted("temperature"), Trouble.TEMPERATURE),
    (_BAD, r"use .?max_completion_tokens", Trouble.CAP_NAME),
    (_BAD, _faulted("max_?(completion_|output_?)?tokens"), Trouble.CAP_SIZE),
    (
        (*_BAD, 404, 500, 501),
        r"response_?(format|schema|mime)|json.(schema|mode|object)|output_format|structured output",
        Trouble.REPLY_MODE,
    ),
    ((404, 405), r"", Trouble.MODEL),
    (
        (*_BAD, 500),
        r"model.{0,80}(not.(found|exist)|decommissioned)|(invalid|unknown|not a valid) model",
        Trouble.MODEL,
    ),
    ((408, 504), r"", Trouble.TIMEOUT),
    ((409, 425), r"", Trouble.SERVER),
    (range(400, 500), r"", Trouble.REJECTED),
)


@dataclass(frozen=True)
class Fault:
    trouble: Trouble
    message: str
    retry_after: float | None = None


def diagnose(error: Exception, secrets: Secrets) -> Fault:
    if isinstance(error, TimeoutError):
        return Fault(Trouble.TIMEOUT, "No reply came in time.")
    said = str(error).partition("\nTraceback")[0]
    message = re.sub(r"^(?:[\w.]+Error: )+(?:\w+ - )?", "", secrets.clean_error(said))[:2000]
    for cause in _causes(error):
        if isinstance(cause, ClientConnectorError):
            return Fault(Trouble.UNREACHABLE, secrets.clean_error(str(cause)))
    headers = getattr(error, "litellm_response_headers", None) or {}
    retry_after = _seconds(headers.get("retry-after"), said)
    status = getattr(error, "status_code", 500)
    # OpenAI's error code is in the body, which only the original exception still has.
    bodies = (getattr(c, "text", None) or getattr(c, "code", "") for c in _causes(error))
    words = ", ".join(str(part)[:4000] for part in (said, *bodies))
    # LiteLLM also makes a 500 of a lost connection, but that has no headers.
    otherwise = Trouble.SERVER if headers and status >= 500 else Trouble.BROKEN
    trouble = _by_rule(status, words) or otherwise
    if retry_after and retry_after > LONGEST_WAIT:
        trouble = Trouble.QUOTA if trouble is Trouble.RATE_LIMIT else trouble
        retry_after = None
    return Fault(trouble, message, retry_after)


def _by_rule(status: int, words: str) -> Trouble | None:
    for statuses, pattern, trouble in _RULES:
        if status in statuses and re.search(pattern, words, re.IGNORECASE):
            return trouble
    return None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(10):  # Exceptions that are raised again can form a cycle.
        if error is not None:
            yield error
            error = error.__cause__ or error.__context__


def _seconds(header: str | None, message: str) -> float | None:
    """Retry-After is a number or a date. Gemini puts its own in the body."""
    if header is None:
        delay = re.search(r"retryDelay\W+(\d+(?:\.\d+)?)s", message)
        return float(delay[1]) if delay else None
    if re.fullmatch(r"\d+(\.\d+)?", header):
        return float(header)
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return None

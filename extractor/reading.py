"""What passes between a reader of narratives and whoever runs it.

Three kinds of trouble are kept apart. A `Failure` belongs to one text. A `PauseError` would
befall every text alike. A passing fault of the provider is only a `Call` that gets repeated.
"""

from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Protocol

from featurestore.errors import RoadriskError


class Cause(StrEnum):
    """Why a text has no answer."""

    INVALID = "invalid"  # Not JSON, or not what the recipe allows, even when asked again.
    EMPTY = "empty"
    CUT_OFF = "cut_off"
    REFUSED = "refused"  # By the model or by its content filter.
    TOO_LONG = "too_long"
    REJECTED = "rejected"  # The provider called this request a bad one.
    UNAVAILABLE = "unavailable"  # Every attempt met a passing fault. The text may be blameless.
    DECLINED = "declined"  # A student found the text unlike what it learned from.


@dataclass(frozen=True, slots=True)
class Reading:
    """A validated answer. `values` has every field of the recipe, or none if there is no crash."""

    values: dict[str, Any]
    is_crash: bool = True
    seen: bool = False
    """The student that answered had learned from this text."""


@dataclass(frozen=True, slots=True)
class Failure:
    cause: Cause
    detail: str
    reply: str | None = None


class Status(StrEnum):
    """How a request ended, whatever its reply was worth."""

    OK = "ok"
    RATE_LIMITED = "rate_limited"
    TIMED_OUT = "timed_out"
    UNAVAILABLE = "unavailable"  # A server error, a broken connection or a garbled response.
    REJECTED = "rejected"  # Repeating the same request would not help.
    CANCELLED = "cancelled"


@dataclass(frozen=True, slots=True)
class Call:
    """One request to a provider. No part of it holds a key."""

    status: Status
    settings: Mapping[str, Any]
    """As really sent: model, reply mode, token cap, and temperature if the model takes one."""

    reply: str
    """The raw reply, or the provider's error message."""

    input_tokens: int
    output_tokens: int
    cost: float | None
    """US dollars; None if the model has no price. A request whose fate is unknown (timed out,
    cancelled or broken off) may have been billed, so it counts at its worst case."""

    latency: float
    retry_after: float | None = None


@dataclass(frozen=True, slots=True)
class Request:
    """A request that is about to be sent."""

    indexes: tuple[int, ...]
    """Which of the texts given to `Reader.read` it holds."""

    tokens: int
    """Input and output together, as expected."""

    worst_cost: float | None
    """US dollars if the reply runs to the token cap; None if the model has no price."""


class Permit(Protocol):
    def settle(self, call: Call) -> None:
        """Called exactly once, as soon as the request ends, however it ends."""


class Gate(Protocol):
    """Every request passes here first, repeated and corrected ones included."""

    async def admit(self, request: Request) -> Permit:
        """Wait until the request may go. An exception raised here ends `Reader.read`."""


class PauseError(RoadriskError):
    """No text can be read until the user acts: a bad key, an unknown model, a spent quota."""

    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(cause, fix)
        self.cause = cause
        self.fix = fix

    def __str__(self) -> str:
        return f"{self.cause} {self.fix}"


class Reader(Protocol):
    """An LLM or a student. It lives on one event loop, where many reads may run at once."""

    @property
    def pack(self) -> int:
        """The most texts that one `read` takes."""

    def read(
        self, texts: Sequence[str], gate: Gate
    ) -> AsyncIterator[tuple[int, Reading | Failure]]:
        """Yield each text's index with its result, once, as soon as it is known.

        The texts may share a request, so no two may be revisions of one incident. If this
        raises, as it does with `PauseError`, what it has yielded so far still stands.
        """

    async def close(self) -> None:
        """Release any connections."""

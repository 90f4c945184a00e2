"""Field types, and the layout of the rows that models learn from and score."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

CLOCK_FIELDS = ("hour", "weekday", "report_count")
"""The inputs that the store derives from times and revisions."""


class Kind(StrEnum):
    # The columns of a user's file.
    NUMBER = "number"
    CATEGORY = "category"
    TEXT = "text"  # Free text besides the narrative. It is unmasked, so it stays in the store.
    # The fields of a recipe.
    SCORE = "score"
    CHOICE = "choice"
    CHOICES = "choices"
    FLAG = "flag"
    QUOTES = "quotes"


@dataclass(frozen=True)
class Field:
    """A typed column. `values` lists a choice's options; `low` and `high` bound a score."""

    name: str
    kind: Kind
    values: tuple[str, ...] = ()
    low: int | None = None
    high: int | None = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A stored model holds the kind as plain text.
        self.__dict__.update(state, kind=Kind(state["kind"]))


@dataclass(frozen=True)
class Layout:
    """What a frame of rows holds, besides these columns, which it always has.

    incident_id        str
    text               masked narrative; missing if there is none or it is withheld
    group              str; rows that share one never straddle a split (missing: on its own)
    occurred_at        UTC; missing if the dataset has no times
    known_at           UTC; when the report became known, the earliest a prediction could be made
    answered           bool; False leaves every answer field missing. Never an input.
    seen               bool; the distilled reader that answered had learned from this text
    label              one of `classes`, or missing
    label_known_at     UTC
    duration           minutes, or missing
    duration_known_at  UTC

    Rows to score lack the last four. Numbers, scores and flags are float64 with NaN; categories
    and choices are `str`; choices and quotes are lists of str, or None.
    """

    structured: tuple[Field, ...] = ()
    """The user's columns, then whichever of `hour`, `weekday` (0 is Monday) and `report_count`
    the dataset can give. Hour and weekday are local."""

    answers: tuple[Field, ...] = ()
    classes: tuple[str, ...] = ()
    """From the least severe to the most."""

    has_text: bool = False
    coordinates: tuple[str, str] | None = None
    """The structured fields that hold latitude and longitude."""

    requested: tuple[str, ...] = ()
    """Structured fields that the user asked for by name, which no screening may leave out."""

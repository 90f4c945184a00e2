"""What the API takes and gives. A request holds only names and values, and never an option."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PlainValidator, model_validator

from featurestore.intake.limits import COLUMNS
from featurestore.inventory import ModelEntry
from featurestore.queue.figures import BatchStatus

MOST_REPORTS = 10_000
MOST_CHARACTERS = 100_000
MOST_MODELS = 8
# JSON parsers round larger whole numbers, which could give two incidents one id.
_LARGEST = 2**53


def _cell(value: object) -> object:
    if isinstance(value, list | dict):
        raise ValueError("Give a string, a number, true, false or null")
    if isinstance(value, int | float) and abs(value) > _LARGEST:
        raise ValueError("The number is too large to be exact. Send it as a string")
    if isinstance(value, str) and len(value) > MOST_CHARACTERS:
        raise ValueError(f"The text is over {MOST_CHARACTERS:,} characters. Shorten it")
    if isinstance(value, str) and "\0" in value:
        raise ValueError("The text holds a NUL character. Remove it")
    return value


Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00]*$")]
Cell = Annotated[Any, PlainValidator(_cell, json_schema_input_type=str | float | bool | None)]
Text = Annotated[str, Field(max_length=MOST_CHARACTERS, pattern=r"^[^\x00]*$")]
Record = Annotated[dict[Name, Cell], Field(max_length=COLUMNS, fail_fast=True)]

_NARRATIVE = "V1 crossed the centre line at speed and struck V2 head-on."


class _Documented(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, extra="forbid")


class _Request(_Documented):
    @model_validator(mode="before")
    @classmethod
    def _few_keys(cls, body: object) -> object:
        """Listing a million unknown keys, each as a mistake, would take seconds."""
        if isinstance(body, dict) and len(body) > COLUMNS:
            raise ValueError(f"Give only {', '.join(cls.model_fields)}")
        return body


class Submission(_Request):
    dataset: Name = Field(examples=["crashes"])
    """A dataset that the operator has loaded."""
    extractor: Name = Field(examples=["builtin"])
    """An extractor that the operator has set up."""
    reports: list[Record] = Field(
        min_length=1,
        max_length=MOST_REPORTS,
        fail_fast=True,
        examples=[[{"crash_id": "A1", "occurred_at": "2025-03-01 14:30", "narrative": _NARRATIVE}]],
    )
    """Rows, under the dataset's own column names."""
    changes: Literal["update", "correction"] | None = None
    """What a report that differs from its stored form is: news, or a replacement."""


class Submitted(_Documented):
    new: int
    revised: int
    unchanged: int
    erased: int
    """Reports left out because their incident was erased."""
    incident_ids: list[str]
    """One for each report, in order."""
    batch: BatchStatus


class Features(_Documented):
    dataset: str
    incident_id: str
    as_of: datetime
    known_at: datetime
    """When the report behind these features became known."""
    text: str | None
    """The masked narrative."""
    extractor_version: str | None
    answered_by: str | None
    """Null if the report has no usable answer yet, which leaves the extractor's fields null."""
    features: dict[str, str | float | list[str] | None]


class ScoreRequest(_Request):
    models: list[Name] = Field(
        min_length=1, max_length=MOST_MODELS, fail_fast=True, examples=[["crashes"]]
    )
    """Trained models of either target: NAME for the latest version, or NAME@2."""
    text: Text | None = Field(None, examples=[_NARRATIVE])
    """The narrative, unless it is in `report`."""
    report: Record = Field({}, examples=[{"speed_limit_mph": 55}])
    """Values under the dataset's own column names. Any may be left out."""

    @model_validator(mode="after")
    def _has_something(self) -> Self:
        if self.text is None and not self.report:
            raise ValueError("Give a narrative as `text`, or columns as `report`, or both")
        return self


class _Score(_Documented):
    model: str
    version: int
    reasons: str
    unread: bool
    """The model's extractor gave no answer for the narrative, so the score does without one."""


class SeverityScore(_Score):
    target: Literal["severity"]
    predicted: str
    """By the model's decision rule, which favours rare classes: not always the likeliest."""

    probabilities: dict[str, float]
    """By class, from the least severe."""


class DurationScore(_Score):
    target: Literal["duration"]
    minutes: float
    low: float
    high: float
    """With `low`, the range that should hold 80% of durations."""


class Scores(_Documented):
    scores: list[SeverityScore | DurationScore]
    """One for each model, in order."""
    notes: list[str]
    """What could not be read, and so counted as unknown."""


class DatasetColumns(_Documented):
    name: str
    text: str | None
    """The column of the narrative."""
    required: list[str]
    """What a submission has to give."""
    columns: list[str]


class ExtractorFields(_Documented):
    name: str
    kind: str
    version: str
    fields: list[str]


class Catalogue(_Documented):
    datasets: list[DatasetColumns]
    extractors: list[ExtractorFields]
    models: list[ModelEntry]


class Problem(_Documented):
    detail: str
    """The cause, and the next step."""

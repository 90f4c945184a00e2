"""Every option of `train`, as one flat record. This module imports no learner."""

from datetime import UTC, datetime
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from featurestore.options import Positive
from modeling.duration.options import DurationOptions
from modeling.methods.options import Listed, Method

Target = Literal["severity", "duration"]


class Settings(Method, DurationOptions):
    target: Target = "severity"

    test_from: datetime | None = None
    """Score on incidents from this time on (UTC unless it says otherwise)."""

    folds: int | None = Field(None, ge=2, le=20)
    """Score on this many stratified folds, even if the incidents have times."""

    seed: int = Field(42, ge=0, lt=2**31)

    recall: float | None = Field(None, gt=0, le=1)
    """Predict the most severe class often enough to catch this share of it."""

    costs: Listed[Positive] = ()
    """What it costs to miss an incident of each class, from the least severe to the most."""

    @field_validator("test_from")
    @classmethod
    def _has_a_zone(cls, time: datetime | None) -> datetime | None:
        return time.replace(tzinfo=UTC) if time and not time.tzinfo else time

    @model_validator(mode="after")
    def _options_agree(self) -> Self:
        if self.test_from and self.folds:
            raise ValueError("Give --test-from or --folds, not both")
        if self.recall and self.costs:
            raise ValueError("Give --recall or --costs, not both")
        if self.target == "duration" and (self.recall or self.costs):
            raise ValueError("--recall and --costs choose a class, so they need --target severity")
        if self.target == "duration" and self.framing != "multiclass":
            raise ValueError("--framing arranges classes, so it needs --target severity")
        if self.target == "severity" and (self.keywords or self.importance_cut):
            raise ValueError("--keywords and --importance-cut need --target duration")
        return self

    @property
    def rule(self) -> str:
        """How a severity model names a class, for whoever expects the likeliest."""
        if self.recall:
            aim = f"to catch {self.recall * 100:g}% of the most severe class"
        elif self.costs:
            aim = "for the least expected cost"
        elif self.is_published:
            return "The predicted class is the likeliest."
        else:
            aim = "for the best Macro-F1, which gives rare classes their due"
        return f"The predicted class is chosen {aim}, so it is not always the likeliest."

    @property
    def is_published(self) -> bool:
        return super().is_published or bool(self.keywords or self.importance_cut)

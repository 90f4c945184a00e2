"""What a model costs."""

import math
from dataclasses import dataclass

from featurestore.errors import RoadriskError


@dataclass(frozen=True)
class Price:
    """US dollars a million tokens."""

    input: float
    output: float

    def __post_init__(self) -> None:
        if not all(math.isfinite(rate) and rate >= 0 for rate in (self.input, self.output)):
            raise RoadriskError("A price is two amounts of zero or more: dollars a million tokens.")

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


def listed_price(model: str) -> Price | None:
    """The price in the list that comes with LiteLLM. A zero there often means unknown."""
    from extractor.llm.library import find_route

    listing = find_route(model).listing()
    rates = [listing.get(f"{way}_cost_per_token") or 0 for way in ("input", "output")]
    return Price(*(round(rate * 1e6, 9) for rate in rates)) if any(rates) else None

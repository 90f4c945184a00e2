"""What a model costs."""

from typing import NamedTuple


class Price(NamedTuple):
    """US dollars a million tokens."""

    input: float
    output: float

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


def listed_price(model: str) -> Price | None:
    """The price in the list that comes with LiteLLM. A zero there often means unknown."""
    from extractor.llm.library import find_route

    listing = find_route(model).listing()
    rates = [listing.get(f"{way}_cost_per_token") or 0 for way in ("input", "output")]
    return Price(*(round(rate * 1e6, 9) for rate in rates)) if any(rates) else None

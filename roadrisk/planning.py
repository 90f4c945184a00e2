"""What an extraction would send and cost, said before anything is spent."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from extractor.llm.estimates import estimate, show_prompt
from extractor.llm.prices import Price, listed_price
from featurestore.errors import RoadriskError
from featurestore.extractors import StoredExtractor
from featurestore.queue.batches import Limits, last_price
from featurestore.store import Store
from featurestore.wording import counted, dollars


@dataclass(frozen=True)
class Plan:
    extractor: str
    texts: int
    """Distinct texts that have yet to be read."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0
    prompt: str | None = None
    """The first request, masked as it would be sent."""

    def summary(self) -> str:
        if not self.texts:
            return f"{self.extractor} has nothing new to read, and needs no calls."
        head = f"{self.extractor} has {counted(self.texts, 'text')} to read"
        if not self.calls:
            return f"{head}, and needs no calls."
        cost = "at an unknown price" if self.cost is None else f"for about {dollars(self.cost)}"
        return (
            f"{head}: {counted(self.calls, 'call')}, with about {self.input_tokens:,} tokens in "
            f"and {self.output_tokens:,} out (more if it reasons), {cost}."
        )


def plan(reader: StoredExtractor, texts: int, examples: Sequence[str], limits: Limits) -> Plan:
    """Scaled up from a random few of the texts."""
    if reader.definition.kind != "llm" or not examples:
        return Plan(reader.name, texts)
    price = Price(*limits.price) if limits.price else None
    sample = estimate(reader.definition, examples, price)
    scale = texts / sample.texts
    return Plan(
        reader.name,
        texts,
        calls=math.ceil(texts / reader.definition.settings["pack"]),
        input_tokens=round(sample.input_tokens * scale),
        output_tokens=round(sample.output_tokens * scale),
        cost=None if sample.cost is None else sample.cost * scale,
        prompt=show_prompt(reader.definition, examples),
    )


def with_price(store: Store, reader: StoredExtractor, limits: Limits, to_ask: int) -> Limits:
    """The price given, or else LiteLLM's, or else the one last given for this extractor."""
    if limits.price or reader.definition.kind != "llm":
        return limits
    model = reader.definition.settings["model"]
    listed = listed_price(model) if to_ask else None  # Looking it up imports LiteLLM.
    price = listed or last_price(store, reader.id)
    if to_ask and price is None and limits.max_cost is not None:
        raise RoadriskError(
            f"--max-cost needs a price, and none is listed for {model}. Add --price INPUT,OUTPUT "
            "in dollars a million tokens, such as --price 0.15,0.60."
        )
    return limits.model_copy(update={"price": price})

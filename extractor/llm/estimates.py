"""What reading some texts would send and cost, worked out without sending anything."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from extractor.llm.prices import Price
from extractor.llm.prompt import Prompts
from extractor.recipes import recipe_of
from featurestore.extractors import Definition


@dataclass(frozen=True)
class Estimate:
    """It leaves out reasoning, corrections and providers' discounts for cached prompts."""

    texts: int
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None


def estimate(definition: Definition, texts: Iterable[str], price: Price | None) -> Estimate:
    prompts, remaining = Prompts(recipe_of(definition)), iter(texts)
    count = calls = input_tokens = output_tokens = 0
    while pack := list(islice(remaining, definition.settings["pack"])):
        prompt = prompts.asking(pack)
        count += len(pack)
        calls += 1
        input_tokens += prompt.input_tokens
        output_tokens += prompt.output_tokens
    cost = price.of(input_tokens, output_tokens) if price else None
    return Estimate(count, calls, input_tokens, output_tokens, cost)


def show_prompt(definition: Definition, texts: Sequence[str]) -> str:
    """The first request for these texts, as the model would read it."""
    prompt = Prompts(recipe_of(definition)).asking(texts[: definition.settings["pack"]])
    return "\n\n".join(f"[{message['role']}]\n{message['content']}" for message in prompt.messages)

"""One request to a model: held to a deadline and accounted for."""

import time
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache
from typing import Any

from extractor.deadlines import Deadlines
from extractor.llm import library
from extractor.llm.faults import Fault, Trouble, diagnose
from extractor.llm.prices import Price, listed_price
from extractor.llm.prompt import Prompt
from extractor.llm.secrets import Secrets
from extractor.llm.tokens import count_tokens
from extractor.reading import Call, Cause, Permit, Status

# Ollama reloads a model whenever its context changes, and reserves memory for all of it.
_OLLAMA_CONTEXTS = (8192, 16384, 32768)
# LiteLLM's timeout is for each read: a reply that trickles never meets it, and a queued one does.
_A_DAY = 86_400
_STATUS = {
    Trouble.RATE_LIMIT: Status.RATE_LIMITED,
    Trouble.TIMEOUT: Status.TIMED_OUT,
    Trouble.SERVER: Status.UNAVAILABLE,
    Trouble.UNREACHABLE: Status.UNAVAILABLE,
    Trouble.BROKEN: Status.UNAVAILABLE,
}
_ENDINGS = {
    "length": Cause.CUT_OFF,
    "model_length": Cause.CUT_OFF,
    "model_context_window_exceeded": Cause.CUT_OFF,
    "insufficient_system_resource": Cause.CUT_OFF,
    "abort": Cause.CUT_OFF,
    "content_filter": Cause.REFUSED,
    "refusal": Cause.REFUSED,
}


class Mode(IntEnum):
    """How a reply's form is enforced, from the strictest."""

    SCHEMA = 0
    JSON = 1
    PROMPT = 2


@dataclass(frozen=True)
class Manner:
    """The parts of a request that a provider may refuse."""

    mode: Mode
    temperature: float | None
    cap_name: str = "max_tokens"


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    spoiled: Cause | None
    """Why the text cannot be taken for an answer, whatever it looks like."""

    at_cap: bool


class Endpoint:
    def __init__(
        self, model: str, api_base: str | None, cap: int, price: Price | None, timeout: float
    ) -> None:
        self.route = library.find_route(model, api_base)
        library.prepare(self.route)
        self._model, self._api_base, self._cap = model, api_base, cap
        self._deadlines = Deadlines(timeout)
        self._price = price
        self._at_list_price = price is not None and price == listed_price(model)
        self._secrets = Secrets()

    def worst_cost(self, prompt: Prompt) -> float | None:
        # Codes and numbers can take twice the tokens of prose.
        return self._price.of(2 * prompt.input_tokens, self._cap) if self._price else None

    async def send(self, prompt: Prompt, manner: Manner, permit: Permit) -> Completion | Fault:
        started = time.monotonic()
        settings = _settings(self._model, self._cap, manner, self._context(prompt))
        call = Call(Status.CANCELLED, settings, "", 0, 0, self.worst_cost(prompt), 0.0)
        try:
            async with self._deadlines.one():
                response = await library.complete(self, **self._request(prompt, manner, settings))
            completion = self._completion(response, prompt)
            call = self._answered(call, response, prompt, completion.text)
        except Exception as error:  # LiteLLM lets many kinds through, and any may hold a key.
            fault = diagnose(error, self._secrets)
            call = _failed(call, fault)
            return fault
        finally:
            permit.settle(replace(call, latency=time.monotonic() - started))
        return completion

    async def close(self) -> None:
        await library.release(self)

    def fits(self, prompt: Prompt) -> bool:
        """Other providers refuse a prompt that is too long, but Ollama cuts it silently."""
        return not self.route.is_ollama or 1.5 * prompt.input_tokens < _OLLAMA_CONTEXTS[-1]

    def _context(self, prompt: Prompt) -> int | None:
        if not self.route.is_ollama:
            return None
        needed = 1.5 * prompt.input_tokens + self._cap
        return next((size for size in _OLLAMA_CONTEXTS if size >= needed), _OLLAMA_CONTEXTS[-1])

    def _request(self, prompt: Prompt, manner: Manner, settings: dict[str, Any]) -> dict[str, Any]:
        request = {name: value for name, value in settings.items() if name != "reply_mode"}
        if manner.mode is Mode.SCHEMA:
            schema = {"name": "answer", "strict": True, "schema": prompt.schema}
            request["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif manner.mode is Mode.JSON:
            request["response_format"] = {"type": "json_object"}
        # Some routes edit the messages in place.
        messages = [dict(message) for message in prompt.messages]
        return request | {"messages": messages, "api_base": self._api_base, "timeout": _A_DAY}

    def _completion(self, response: Any, prompt: Prompt) -> Completion:
        choice = response.choices[0]
        text = choice.message.content or ""
        # LiteLLM turns a finish reason that it does not know into "stop".
        native = (getattr(choice, "provider_specific_fields", None) or {}).get(
            "native_finish_reason"
        )
        spoiled = _ENDINGS.get(choice.finish_reason) or _ENDINGS.get(str(native).lower())
        if refusal := getattr(choice.message, "refusal", None):
            text, spoiled = text or str(refusal), Cause.REFUSED
        if self.route.is_ollama and _was_cut(response.usage.prompt_tokens, prompt):
            spoiled = Cause.TOO_LONG
        at_cap = response.usage.completion_tokens >= self._cap
        return Completion(self._secrets.clean_reply(text), spoiled, at_cap)

    def _answered(self, call: Call, response: Any, prompt: Prompt, text: str) -> Call:
        # A server that reports no usage must not make the work look free.
        input_tokens = response.usage.prompt_tokens or prompt.input_tokens
        output_tokens = response.usage.completion_tokens or count_tokens(text)
        cost = self._price.of(input_tokens, output_tokens) if self._price else None
        if self._at_list_price:  # LiteLLM knows the discount for cached input.
            cost = response._hidden_params.get("response_cost") or cost
        return Call(Status.OK, call.settings, text, input_tokens, output_tokens, cost, 0.0)


@cache
def _settings(model: str, cap: int, manner: Manner, context: int | None) -> dict[str, Any]:
    settings = {
        "model": model,
        "reply_mode": manner.mode.name.lower(),
        "temperature": manner.temperature,
        manner.cap_name: cap,
        "num_ctx": context,
    }
    return {name: value for name, value in settings.items() if value is not None}


def _failed(call: Call, fault: Fault) -> Call:
    may_be_billed = fault.trouble in (Trouble.TIMEOUT, Trouble.BROKEN)
    return replace(
        call,
        status=_STATUS.get(fault.trouble, Status.REJECTED),
        reply=fault.message,
        cost=call.cost if may_be_billed or call.cost is None else 0.0,
        retry_after=fault.retry_after,
    )


def _was_cut(read: int, prompt: Prompt) -> bool:
    """A model whose own context is smaller than the one asked for reads just that many tokens."""
    sent = sum(count_tokens(message["content"]) for message in prompt.messages)
    return read < 0.9 * sent and any(
        0 <= size - read <= 8 for size in (2048, 4096, *_OLLAMA_CONTEXTS)
    )

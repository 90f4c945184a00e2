"""Getting a reply to a prompt: the one layer of retries, and finding what a provider accepts."""

import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import tenacity

from extractor.llm.endpoint import Completion, Endpoint, Manner, Mode
from extractor.llm.faults import Fault, Trouble
from extractor.llm.prompt import Prompt
from extractor.reading import Cause, Failure, Gate, PauseError, Request

FIRST_WAIT = 0.5
# This many rejections in a row are the fault of the settings and not of the texts.
REJECTIONS_TO_PAUSE = 20

_ATTEMPTS = {
    Trouble.RATE_LIMIT: 30,
    Trouble.TIMEOUT: 2,  # Each may have been billed.
    Trouble.SERVER: 4,
    Trouble.UNREACHABLE: 4,
    Trouble.BROKEN: 4,
}
_CAUSES = {
    Trouble.TOO_LONG: Cause.TOO_LONG,
    Trouble.FILTERED: Cause.REFUSED,
    **dict.fromkeys(_ATTEMPTS, Cause.UNAVAILABLE),
}
_PAUSES = {
    Trouble.KEY: (
        "The key for {model} is missing or was refused",
        "Set {variable} wherever the work runs, and restart any workers.",
    ),
    Trouble.QUOTA: (
        "The quota or credit for {model} is used up",
        "Add credit, or wait until the quota renews.",
    ),
    Trouble.MODEL: (
        "The provider has no model {model}",
        "Check --model against the provider's list, and --api-base, which often ends in /v1.",
    ),
    Trouble.CAP_SIZE: ("The token cap does not suit {model}", "Set another with --max-tokens."),
    Trouble.PACKAGE: ("{model} needs another package", "Install it wherever the work runs."),
}
_ALL_REJECTED = (
    "{model} has rejected many requests in a row",
    "Check --model, --api-base and --max-tokens against what the provider says.",
)


@dataclass
class _Errand:
    """One prompt's way to a reply."""

    prompt: Prompt
    request: Request
    gate: Gate
    strictest: Mode = Mode.SCHEMA
    faults: Counter[Trouble] = field(default_factory=Counter)


class Client:
    """LiteLLM's tables of what a model accepts are often wrong, so this finds out by asking."""

    def __init__(
        self,
        endpoint: Endpoint,
        temperature: float,
        reply_mode: str | None,
        on_reply_mode: Callable[[str], None] | None,
    ) -> None:
        self._endpoint = endpoint
        self._proven = Mode[reply_mode.upper()] if reply_mode else None
        self._manner = Manner(self._proven or Mode.SCHEMA, temperature)
        self._on_reply_mode = on_reply_mode
        self._rejections = 0

    async def ask(
        self, prompt: Prompt, indexes: tuple[int, ...], gate: Gate
    ) -> Completion | Failure:
        if not self._endpoint.fits(prompt):
            return Failure(Cause.TOO_LONG, "The text is longer than the model's context.")
        tokens = prompt.input_tokens + prompt.output_tokens
        errand = _Errand(prompt, Request(indexes, tokens, self._endpoint.worst_cost(prompt)), gate)
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_result(lambda result: _may_pass(result, errand)), wait=_wait
        )
        result: Completion | Fault = await retrying(self._attempt, errand)
        if isinstance(result, Completion):
            self._rejections = 0
            return result
        cause = _CAUSES.get(result.trouble, Cause.REJECTED)
        if result.trouble in _PAUSES:
            raise self._pause(*_PAUSES[result.trouble], result.message)
        if cause in (Cause.REJECTED, Cause.TOO_LONG) and len(indexes) == 1:
            self._rejections += 1
            if self._rejections > REJECTIONS_TO_PAUSE:
                self._rejections = 0
                raise self._pause(*_ALL_REJECTED, result.message)
        return Failure(cause, result.message)

    async def _attempt(self, errand: _Errand) -> Completion | Fault:
        """Send the prompt, in another manner for as long as the manner is what is refused."""
        while True:
            permit = await errand.gate.admit(errand.request)
            manner = self._manner  # Only now: others may have learned while this one waited.
            if errand.strictest > manner.mode:
                manner = replace(manner, mode=errand.strictest)
            result = await self._endpoint.send(errand.prompt, manner, permit)
            if isinstance(result, Completion):
                self._remember(manner.mode)
                return result
            if not self._adapt(manner, result.trouble, errand):
                errand.faults[result.trouble] += 1
                return result

    def _adapt(self, refused: Manner, trouble: Trouble, errand: _Errand) -> bool:
        looser = Mode(min(refused.mode + 1, Mode.PROMPT))
        if trouble is Trouble.TEMPERATURE and refused.temperature is not None:
            self._manner = replace(self._manner, temperature=None)
        elif trouble is Trouble.CAP_NAME and refused.cap_name == "max_tokens":
            self._manner = replace(self._manner, cap_name="max_completion_tokens")
        elif trouble is Trouble.REPLY_MODE and looser > refused.mode:
            self._manner = replace(self._manner, mode=max(looser, self._manner.mode))
        elif trouble is Trouble.REJECTED and looser > refused.mode and self._proven is None:
            # It may be the mode or the text. Only a reply in a looser mode will tell.
            errand.strictest = looser
        else:
            return False
        return True

    def _remember(self, mode: Mode) -> None:
        if self._proven is None or self._proven < mode == self._manner.mode:
            self._proven = mode
            self._manner = replace(self._manner, mode=mode)
            if self._on_reply_mode:
                self._on_reply_mode(mode.name.lower())

    def _pause(self, cause: str, fix: str, message: str) -> PauseError:
        route = self._endpoint.route
        cause = cause.format(model=f"{route.provider}/{route.name}")
        return PauseError(f"{cause} ({message[:400]}).", fix.format(variable=route.key_variable))


def _may_pass(result: Completion | Fault, errand: _Errand) -> bool:
    if isinstance(result, Completion):
        return False
    return errand.faults[result.trouble] < _ATTEMPTS.get(result.trouble, 1)


def _wait(state: tenacity.RetryCallState) -> float:
    assert state.outcome
    fault: Fault = state.outcome.result()
    # The gate slows everything down after a refusal, so a refused request need not back off.
    doublings = 1 if fault.trouble is Trouble.RATE_LIMIT else min(state.attempt_number - 1, 3)
    return max(fault.retry_after or 0, FIRST_WAIT * 2.0**doublings * random.uniform(0.5, 1))

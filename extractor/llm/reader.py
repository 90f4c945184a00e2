"""The LLM as a `Reader`: packing, validating and asking again."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence

import re2

from extractor.llm.client import Client
from extractor.llm.definition import check_address
from extractor.llm.endpoint import Endpoint
from extractor.llm.prices import Price
from extractor.llm.prompt import Prompts
from extractor.llm.replies import read_one, read_pack
from extractor.reading import Cause, Failure, Gate, Reading
from extractor.recipes import InvalidAnswerError, recipe_of
from featurestore.extractors import Definition

CORRECTIONS = 2

_DETAILS = {
    Cause.CUT_OFF: "The reply was cut off. If the model reasons at length, raise --max-tokens.",
    Cause.REFUSED: "The model or its content filter declined to answer.",
    Cause.TOO_LONG: "The text is longer than the model's context.",
    Cause.EMPTY: "The reply was empty.",
}
# Words for a model and not about a crash. Such a text is sent alone, where it can sway no other.
_ADDRESSES_THE_MODEL = re2.compile(
    r"[{}]|\b(?:ignore|disregard|instructions?|prompt|json|assistant|narratives|answers?|scores?)\b"
    r"|[a-z]_[a-z]|忽略|指令|提示[词詞]|[评評]分"
)


class LlmReader:
    def __init__(
        self,
        definition: Definition,
        *,
        price: Price | None,
        api_base: str | None = None,
        reply_mode: str | None = None,
        timeout: float = 300.0,
        on_reply_mode: Callable[[str], None] | None = None,
    ) -> None:
        """`on_reply_mode` is told the mode that proves to work; give it back as `reply_mode`."""
        if api_base is not None:
            check_address(api_base)
        settings = definition.settings
        self.pack: int = settings["pack"]
        self._recipe = recipe_of(definition)
        self._prompts = Prompts(self._recipe)
        self._endpoint = Endpoint(
            settings["model"], api_base, settings["max_tokens"], price, timeout
        )
        self._client = Client(self._endpoint, settings["temperature"], reply_mode, on_reply_mode)

    async def read(
        self, texts: Sequence[str], gate: Gate
    ) -> AsyncIterator[tuple[int, Reading | Failure]]:
        if len(texts) == 1:
            yield await self._read_alone(0, texts[0], gate)
            return
        readings = await self._read_together(texts, gate)
        for index, reading in readings.items():
            yield index, reading
        rest = [
            asyncio.create_task(self._read_alone(index, text, gate))
            for index, text in enumerate(texts)
            if index not in readings
        ]
        stop: Exception | None = None
        try:
            for task in asyncio.as_completed(rest):
                try:
                    result = await task
                except Exception as error:  # Replies that are on their way have been paid for.
                    stop = stop or error
                else:
                    yield result
        finally:
            for unfinished in rest:
                unfinished.cancel()
            await asyncio.gather(*rest, return_exceptions=True)
        if stop:
            raise stop

    async def close(self) -> None:
        await self._endpoint.close()

    async def _read_together(self, texts: Sequence[str], gate: Gate) -> dict[int, Reading]:
        packed = {
            i: text for i, text in enumerate(texts) if not _ADDRESSES_THE_MODEL.search(text.lower())
        }
        if len(packed) < 2:
            return {}
        pack = list(packed.values())
        reply = await self._client.ask(self._prompts.asking(pack), tuple(packed), gate)
        if isinstance(reply, Failure) or reply.spoiled:
            return {}
        readings = zip(packed, read_pack(reply.text, self._recipe, pack), strict=True)
        return {index: reading for index, reading in readings if reading}

    async def _read_alone(self, index: int, text: str, gate: Gate) -> tuple[int, Reading | Failure]:
        prompt = first = self._prompts.asking([text])
        for _ in range(1 + CORRECTIONS):
            reply = await self._client.ask(prompt, (index,), gate)
            if isinstance(reply, Failure):
                return index, reply
            try:
                if not reply.spoiled:
                    return index, read_one(reply.text, self._recipe, text)
            except InvalidAnswerError as error:
                fault = str(error)
            # Some routes hide the finish reason, but a reply as long as its cap tells the same.
            if cause := reply.spoiled or (Cause.CUT_OFF if reply.at_cap else None):
                return index, Failure(cause, _DETAILS[cause], reply.text)
            if reply.text.strip():
                failure = Failure(Cause.INVALID, f"The reply is not valid: {fault}.", reply.text)
                prompt = first.corrected(reply.text, fault)
            else:
                failure = Failure(Cause.EMPTY, _DETAILS[Cause.EMPTY], reply.text)
        return index, failure

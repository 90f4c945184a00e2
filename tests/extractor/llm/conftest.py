import asyncio
from dataclasses import dataclass, field

import pytest

from extractor.llm.definition import define_llm
from extractor.llm.reader import LlmReader
from extractor.reading import PauseError
from extractor.recipes import load_recipe
from tests.support.provider import Provider

CRASH = "A pickup crossed the median and struck a bus head-on."


@dataclass
class Run:
    """A gate that lets everything through, and what came of reading behind it."""

    results: dict = field(default_factory=dict)
    requests: list = field(default_factory=list)
    calls: list = field(default_factory=list)
    modes: list = field(default_factory=list)
    pause: PauseError | None = None
    allowed: int = 1000

    async def admit(self, request):
        if len(self.requests) == self.allowed:
            raise PauseError("The budget is spent.", "Raise it.")
        self.requests.append(request)
        return self

    def settle(self, call):
        self.calls.append(call)


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setattr("extractor.llm.client.FIRST_WAIT", 0.001)
    with Provider() as provider:
        for name in ("OPENAI", "ANTHROPIC", "GEMINI", "DEEPSEEK", "HOSTED_VLLM"):
            monkeypatch.setenv(f"{name}_API_KEY", provider.key)
        yield provider


@pytest.fixture
def read(provider):
    """Read texts, a pack at a time, through real LiteLLM."""

    def read(*texts, model="openai/test", recipe="risk", pack=1, max_tokens=None, **options):
        texts = texts or (CRASH,)
        run = Run(allowed=options.pop("allowed", 1000))
        cancel_after = options.pop("cancel_after", None)
        address = provider.root if model.startswith(("anthropic", "ollama")) else provider.url
        reader = LlmReader(
            define_llm(model, load_recipe(recipe), pack, max_tokens),
            **{"price": None, "api_base": address, "on_reply_mode": run.modes.append} | options,
        )

        async def main():
            try:
                async with asyncio.timeout(cancel_after):
                    for start in range(0, len(texts), pack):
                        async for index, result in reader.read(texts[start : start + pack], run):
                            assert start + index not in run.results
                            run.results[start + index] = result
            except PauseError as error:
                run.pause = error
            except TimeoutError:
                assert cancel_after
            finally:
                await reader.close()

        asyncio.run(main())
        assert len(run.calls) == len(run.requests)
        return run

    return read

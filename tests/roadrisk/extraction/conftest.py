from contextlib import ExitStack

import pytest

from tests.support.batches import Command
from tests.support.provider import Provider


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setattr("extractor.llm.client.FIRST_WAIT", 0.001)
    with Provider() as provider:
        monkeypatch.setenv("OPENAI_API_KEY", provider.key)
        yield provider


@pytest.fixture
def llm(provider):
    return {"model": "openai/test", "api_base": provider.url}


@pytest.fixture
def flags(provider):
    return ["--model", "openai/test", "--api-base", provider.url]


@pytest.fixture
def team(postgres_store, redis, monkeypatch):
    monkeypatch.setenv("ROADRISK_BROKER", redis.url)
    return postgres_store


@pytest.fixture
def launch(tmp_path):
    with ExitStack() as stack:
        yield lambda *arguments: stack.enter_context(Command(tmp_path, *arguments))
    for log in sorted(tmp_path.glob("*.log")):  # pytest shows this if the test failed.
        print(log.name, log.read_text(), sep="\n")

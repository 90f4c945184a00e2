import os
import re
import subprocess
import sys
from dataclasses import asdict

import pytest

from extractor.llm.library import find_route
from extractor.llm.prices import Price, listed_price
from extractor.reading import Cause, PauseError, Reading, Status
from featurestore.errors import RoadriskError
from tests.support.provider import BAD_KEY, GARBLED, KEY, RESET, Reply, answer_for, rate_limit

TEXT = "A van ran a red light and hit a cyclist."
MODELS = {
    "openai/test": "openai",
    "anthropic/claude-haiku-4-5": "anthropic",
    "anthropic/unlisted": "anthropic",
    "gemini/gemini-flash-latest": "gemini",
    "deepseek/deepseek-flash": "openai",
    "hosted_vllm/test": "openai",
    "ollama_chat/test": "ollama",
    "ollama/test": "ollama",
}
every_model = pytest.mark.parametrize("model", MODELS)


def expected(text):
    values = answer_for(text)
    return Reading(values, values.pop("is_crash"))


@every_model
def test_each_wire_format_answers_alone_and_packed_with_a_schema(read, provider, model):
    texts = [TEXT, "A truck jackknifed on ice.", "小货车追撞前车后翻覆。"]
    run = read(*texts, model=model, pack=2)
    assert run.results == dict(enumerate(map(expected, texts)))
    assert [(r.wire, r.mode) for r in provider.requests] == [(MODELS[model], "schema")] * 2
    assert run.modes == ["schema"]
    assert sum(call.input_tokens for call in run.calls) == provider.counts["input_tokens"]
    assert sum(call.output_tokens for call in run.calls) == provider.counts["output_tokens"]


@every_model
def test_each_wire_format_gets_past_faults_with_one_request_a_call(read, provider, model):
    provider.script(rate_limit(0.01), Reply(503, "Overloaded"), RESET, GARBLED)
    run = read(TEXT, model=model, price=Price(1, 1))
    assert run.results == {0: expected(TEXT)}
    assert len(provider.requests) == 5
    assert [c.status for c in run.calls] == ["rate_limited", *["unavailable"] * 3, "ok"]
    assert run.calls[0].retry_after == 0.01
    worst = run.requests[0].worst_cost
    assert [call.cost for call in run.calls[:4]] == [0, 0, worst, worst]


@every_model
def test_a_bad_key_pauses_at_once_and_is_never_repeated(read, provider, model, monkeypatch, caplog):
    key = "Zq9 wrong/key+0123456789"
    monkeypatch.setenv(f"{model.split('/')[0].split('_chat')[0].upper()}_API_KEY", key)
    caplog.set_level("INFO")
    provider.always(BAD_KEY)
    run = read(model=model)
    assert len(provider.requests) == 1
    assert provider.requests[0].key == key or model.startswith("ollama")
    assert "_API_KEY" in run.pause.fix
    assert run.pause.__context__ is None
    assert "0123456789" not in f"{run.pause}{[asdict(c) for c in run.calls]}{caplog.text}"


@pytest.mark.parametrize("model", list(MODELS)[:5])
def test_a_missing_key_pauses_before_anything_is_sent(read, provider, model, monkeypatch):
    variable = f"{model.split('/')[0].upper()}_API_KEY"
    for name in (variable, "OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    provider.always(BAD_KEY)
    run = read(model=model)
    assert variable in run.pause.fix
    assert len(run.calls) == 1


def test_a_key_in_a_reply_is_hidden(read, provider):
    provider.always(Reply(content={"mechanism": KEY, "note": "nul \x00"}))
    run = read()
    assert KEY not in f"{run.results}{run.calls}"


@pytest.mark.parametrize(
    ("accepted", "modes"),
    [(("json",), ["schema", "json", "json"]), ((), ["schema", "json", "prompt", "prompt"])],
)
def test_the_reply_mode_is_found_once(read, provider, accepted, modes):
    provider.modes = {*accepted, "prompt"}
    run = read(TEXT, "A car hit a deer.", model="deepseek/deepseek-flash")
    assert [request.mode for request in provider.requests] == modes
    assert [call.settings["reply_mode"] for call in run.calls] == modes
    assert run.modes == modes[-1:]
    assert run.results[0] == expected(TEXT)


def test_a_remembered_mode_is_not_looked_for_again(read, provider):
    run = read(reply_mode="json")
    assert [request.mode for request in provider.requests] == ["json"]
    assert run.modes == []


def test_a_mode_refused_in_unknown_words_is_still_found(read, provider):
    provider.rule = lambda request: Reply(400, "Bad request") if request.schema else None
    assert read(TEXT, "A car hit a deer.").modes == ["json"]
    assert len(provider.requests) == 3


def test_one_rejected_text_does_not_loosen_the_mode_for_the_rest(read, provider):
    provider.rule = lambda request: Reply(400, "Bad request") if TEXT in request.texts else None
    run = read(TEXT, "A car hit a deer.")
    assert run.results[0].cause is Cause.REJECTED
    assert run.modes == ["schema"]


def test_temperature_is_zero_unless_refused_and_calls_say_which(read, provider):
    provider.script(Reply(400, "Unsupported value: 'temperature' does not support 0."))
    run = read(TEXT, "A car hit a deer.")
    assert [request.body.get("temperature") for request in provider.requests] == [0, None, None]
    assert [call.settings.get("temperature") for call in run.calls] == [0, None, None]


def test_a_temperature_that_litellm_itself_refuses_is_not_recorded_as_sent(read, provider):
    run = read(model="openai/o3")
    assert "temperature" not in provider.requests[0].body
    assert (run.calls[-1].status, run.calls[-1].settings.get("temperature")) == (Status.OK, None)


def test_the_token_cap_goes_under_the_name_that_the_model_wants(read, provider):
    provider.script(Reply(400, "'max_tokens' is not supported. Use 'max_completion_tokens'."))
    read(max_tokens=500)
    assert provider.requests[1].body["max_completion_tokens"] == 500


def test_bounds_are_checked_although_anthropic_drops_them(read, provider):
    provider.always(Reply(content=answer_for(TEXT) | {"perceived_risk": 9}))
    run = read(TEXT, model="anthropic/claude-haiku-4-5")
    assert "maximum" not in provider.requests[0].schema["properties"]["perceived_risk"]
    assert run.results[0].cause is Cause.INVALID


def test_ollama_is_given_room_for_the_whole_prompt(read, provider):
    run = read(TEXT, "The car slid. " * 1500, "The car slid. " * 9000, model="ollama_chat/test")
    assert [request.body["options"]["num_ctx"] for request in provider.requests] == [8192, 16384]
    assert run.results[2].cause is Cause.TOO_LONG


def test_a_prompt_that_ollama_cut_anyway_is_a_failure(read, provider):
    message = '"message": {"role": "assistant", "content": "{\\"is_crash\\": false}"}'
    provider.always(Reply(raw=f'{{{message}, "prompt_eval_count": 2048, "done": true}}'.encode()))
    assert read("The car slid. " * 1500, model="ollama_chat/test").results[0].cause == "too_long"


def test_an_unpriced_model_costs_none_and_stays_unpriced(read):
    run = read(model="hosted_vllm/test")
    assert (run.calls[0].cost, run.requests[0].worst_cost) == (None, None)
    assert listed_price("hosted_vllm/test") is listed_price("ollama_chat/test") is None


@pytest.mark.parametrize("price", [Price(1, 5), Price(30, 70)], ids=["listed", "given"])
def test_cost_is_the_reported_tokens_at_the_price(read, provider, price):
    assert listed_price("anthropic/claude-haiku-4-5") == Price(1, 5)
    run = read(model="anthropic/claude-haiku-4-5", price=price)
    used = provider.counts
    dollars = (used["input_tokens"] * price.input + used["output_tokens"] * price.output) / 1e6
    assert run.calls[0].cost == pytest.approx(dollars)
    assert run.requests[0].worst_cost > dollars


def test_the_manuals_hosted_models_are_current_and_answer(read, request):
    manual = (request.config.rootpath / "docs" / "providers.md").read_text(encoding="utf-8")
    models = re.findall(r"`((?:openai|anthropic|gemini|deepseek)/[a-z0-9.-]+)`", manual)
    assert len(models) == 4
    for model in models:
        assert listed_price(model)
        assert "deprecation_date" not in find_route(model).listing()
        assert read(TEXT, model=model).results == {0: expected(TEXT)}


def test_a_server_that_reports_no_usage_is_not_free(read, provider):
    provider.always(
        Reply(raw=b'{"choices": [{"message": {"content": "{\\"is_crash\\": false}"}}]}')
    )
    assert read(price=Price(1, 1)).calls[0].cost > 0.0005


def test_a_model_with_no_provider_or_no_address_is_refused_before_any_call(read):
    with pytest.raises(PauseError, match="PROVIDER/NAME"):
        listed_price("no-such-model")
    with pytest.raises(PauseError, match="--api-base"):
        read(model="hosted_vllm/test", api_base=None, allowed=0)


@pytest.mark.parametrize(
    "address", ["http://me:hunter2@127.0.0.1/v1", "http://127.0.0.1/v1?key=hunter2", "hunter2"]
)
def test_an_address_that_may_hold_a_key_is_refused_without_showing_it(read, address):
    with pytest.raises(RoadriskError, match="--api-base") as refusal:
        read(api_base=address, allowed=0)
    assert "hunter2" not in str(refusal.value)


WATCHED = """
import asyncio, os, sys

def stop_at_any_other_host(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        place = arguments[1] if event == "socket.connect" else arguments[:2]
        if tuple(place) != ("127.0.0.1", int(sys.argv[1].rsplit(":")[-1])):
            print(event, place, flush=True)
            os._exit(1)

sys.addaudithook(stop_at_any_other_host)
from extractor.llm.definition import define_llm
from extractor.llm.estimates import estimate
from extractor.recipes import load_recipe
assert "litellm" not in sys.modules
from extractor.llm.library import find_route
from extractor.llm.prices import listed_price
from extractor.llm.reader import LlmReader
from litellm.litellm_core_utils.logging_worker import GLOBAL_LOGGING_WORKER

class Gate:
    async def admit(self, request): return self
    def settle(self, call): assert call.status == "ok", call

async def main(model):
    definition = define_llm(model, load_recipe("risk"))
    reader = LlmReader(definition, price=listed_price(model), api_base=sys.argv[1])
    assert [result async for result in reader.read(["A car hit a wall."], Gate())]
    await asyncio.sleep(0)
    assert GLOBAL_LOGGING_WORKER._queue is None
    await reader.close()

for model in sys.argv[2:]:
    asyncio.run(main(model))
assert "FROM_DOTENV" not in os.environ
"""


def test_nothing_but_the_provider_is_contacted_and_nothing_is_left_open(provider, tmp_path):
    (tmp_path / ".env").write_text("FROM_DOTENV=1")
    environment = {k: v for k, v in os.environ.items() if not k.startswith("LITELLM")}
    environment["PYTHONPATH"] = os.pathsep.join(sys.path)
    command = [
        sys.executable,
        "-W",
        "always::ResourceWarning",
        "-c",
        WATCHED,
        provider.root,
        *MODELS,
    ]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert len(provider.requests) == len(MODELS)

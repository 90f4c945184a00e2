import socket
import time
from email.utils import formatdate

import pytest

from extractor.llm.prices import Price
from extractor.reading import Cause, Reading, Status
from tests.support.provider import (
    DRIP,
    HANG,
    QUOTA,
    SERVER_ERROR,
    TOO_LONG,
    UNKNOWN_MODEL,
    Reply,
    rate_limit,
)

GEMINI = "gemini/gemini-flash-latest"
GEMINI_QUOTA = "You exceeded your current quota, please check your plan and billing details. "


@pytest.mark.parametrize("status", [408, 409, 429, 500, 502, 503, 529])
def test_a_passing_fault_is_tried_again(read, provider, status):
    provider.script(Reply(status, "Not now."))
    assert isinstance(read().results[0], Reading)
    assert len(provider.requests) == 2


def test_retries_are_bounded_and_all_pass_the_gate(read, provider):
    provider.always(SERVER_ERROR)
    run = read()
    assert run.results[0].cause is Cause.UNAVAILABLE
    assert len(provider.requests) == len(run.requests) == 4


def test_rate_limits_do_not_use_up_the_attempts_for_other_faults(read, provider):
    provider.script(*[rate_limit()] * 6, SERVER_ERROR)
    assert isinstance(read().results[0], Reading)


def test_a_refused_request_waits_as_long_as_it_is_told(read, provider):
    provider.script(rate_limit(0.3))
    read()
    assert provider.requests[1].at - provider.requests[0].at >= 0.3


def test_retry_after_may_be_a_date_or_nonsense(read, provider, monkeypatch):
    monkeypatch.setattr("extractor.llm.client._wait", lambda state: 0)
    provider.script(rate_limit(formatdate(time.time() + 100, usegmt=True)), rate_limit("soon"))
    dated, nonsense, _ = read().calls
    assert 60 < dated.retry_after <= 100
    assert nonsense.retry_after is None


def test_geminis_limit_for_a_minute_is_no_spent_quota(read, provider):
    provider.script(Reply(429, GEMINI_QUOTA + 'RequestsPerMinute "retryDelay": "0.01s"'))
    run = read(model=GEMINI)
    assert isinstance(run.results[0], Reading)
    assert run.calls[0].retry_after == 0.01


@pytest.mark.parametrize(
    ("model", "reply", "fix"),
    [
        ("openai/test", QUOTA, "credit"),
        ("openai/test", Reply(429, "No.", code="insufficient_quota"), "credit"),
        ("openai/test", rate_limit(86400), "credit"),
        (GEMINI, Reply(429, GEMINI_QUOTA + "RequestsPerDay. Please retry in 9s."), "credit"),
        (GEMINI, Reply(400, "API key not valid. Please pass a valid API key."), "GEMINI_API_KEY"),
        ("anthropic/unlisted", Reply(400, "Your credit balance is too low."), "credit"),
        ("deepseek/test", Reply(402, "Insufficient Balance"), "credit"),
        ("deepseek/test", Reply(400, "Model Not Exist"), "--model"),
        ("openai/test", UNKNOWN_MODEL, "--model"),
        ("openai/test", Reply(403, "Forbidden"), "OPENAI_API_KEY"),
        ("anthropic/unlisted", Reply(400, "max_tokens: 9000 > 8192, the most."), "--max-tokens"),
        ("openai/test", Reply(400, "max_tokens is too large: 4096."), "--max-tokens"),
    ],
)
def test_what_only_the_user_can_mend_pauses_after_one_request(read, provider, model, reply, fix):
    provider.always(reply)
    run = read(model=model)
    assert fix in run.pause.fix
    assert reply.content[:12] in run.pause.cause
    assert (run.results, len(provider.requests)) == ({}, 1)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (TOO_LONG, Cause.TOO_LONG),
        (Reply(400, "request (9000 tokens) exceeds the available context size"), Cause.TOO_LONG),
        (Reply(400, "The input token count (9) exceeds the maximum allowed (8)."), Cause.TOO_LONG),
        (Reply(413, "Payload too large"), Cause.TOO_LONG),
        (Reply(429, "Request too large for this model on tokens per min"), Cause.TOO_LONG),
        (Reply(400, "Content Exists Risk"), Cause.REFUSED),
        (Reply(400, "Invalid body, was: {temperature: 0, max_tokens: 9}"), Cause.REJECTED),
    ],
)
def test_a_fault_of_one_text_fails_it_alone_and_is_not_repeated(read, provider, reply, cause):
    provider.script(reply)
    run = read("A bus hit a wall.", "A car hit a deer.", reply_mode="schema")
    assert run.results[0].cause is cause
    assert reply.content in run.results[0].detail
    assert isinstance(run.results[1], Reading)
    assert len(provider.requests) == 2


@pytest.mark.parametrize("reply", [Reply(400, "Something is amiss."), TOO_LONG])
def test_a_provider_that_rejects_everything_pauses(read, provider, reply):
    provider.always(reply)
    run = read(*(f"Car {n} hit a wall." for n in range(30)), reply_mode="schema")
    assert len(run.results) == 20
    assert reply.content in run.pause.cause


@pytest.mark.parametrize("reply", [HANG, DRIP])
def test_a_reply_that_never_ends_meets_our_deadline_and_counts_at_its_worst(read, provider, reply):
    provider.always(reply)
    run = read(timeout=0.2, price=Price(1, 1))
    assert run.results[0].cause is Cause.UNAVAILABLE
    worst = run.requests[0].worst_cost
    assert [(call.status, call.cost) for call in run.calls] == [(Status.TIMED_OUT, worst)] * 2


@pytest.mark.parametrize("model", ["openai/test", "anthropic/unlisted"])
def test_a_provider_that_is_down_costs_nothing(read, model):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}"
        run = read(model=model, api_base=address, price=Price(1, 1))
    assert "Cannot connect" in run.results[0].detail
    assert [call.cost for call in run.calls] == [0] * 4


def test_a_cancelled_request_is_still_accounted_for(read, provider):
    provider.always(HANG)
    assert [call.status for call in read(cancel_after=0.2).calls] == [Status.CANCELLED]

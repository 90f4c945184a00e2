"""A loopback LLM provider that speaks the OpenAI, DeepSeek, Anthropic, Gemini and Ollama formats.

    with Provider(latency=0.05) as provider:
        provider.script(SERVER_ERROR, rate_limit(1))       # the next two requests
        provider.rule = lambda request: HANG if "poison" in request.texts[0] else None

`python -m tests.support.provider` runs one as a process: it prints its address, and GET /counts
tells what it has served.
"""

import argparse
import asyncio
import contextlib
import threading
import time
import zlib
from collections import Counter, deque
from dataclasses import dataclass

import orjson
from aiohttp import web

KEY = "sk-loopback-7f3a9c1e5b2d4680"
MECHANISMS = ["rear_end", "head_on", "angle", "sideswipe", "rollover", "fixed_object"]
FACTORS = ["speeding", "following_too_closely", "failure_to_yield"]
SCORES = ["perceived_risk", "injury_probability", "vehicle_damage", "traffic_impact"]
# What is answered when a request brings no schema.
RISK = {
    **{name: {"type": "integer", "maximum": 5} for name in SCORES},
    "severe_percent": {"type": "integer", "maximum": 100},
    "mechanism": {"type": "string", "enum": MECHANISMS},
    "factors": {"type": "array", "items": {"enum": FACTORS}},
    "keywords": {"type": "array", "items": {}},
}


@dataclass(frozen=True)
class Reply:
    """What to do in place of answering. `content` may be a function of the `Received`."""

    status: int = 200
    content: object = None  # The model's words, or an error's message. None is the right answer.
    finish: str | None = None
    code: str | None = None
    retry_after: object = None
    raw: bytes | None = None  # The whole HTTP body.
    connection: str | None = None


def rate_limit(retry_after=None):
    return Reply(429, "Rate limit reached.", code="rate_limit_exceeded", retry_after=retry_after)


HANG = Reply(connection="hang")
DRIP = Reply(connection="drip")  # A byte now and then, so that no read ever times out.
RESET = Reply(connection="reset")
SERVER_ERROR = Reply(500, "The server had an error.")
JUNK = Reply(content="Sorry, here is a poem about roads.")
GARBLED = Reply(raw=b"<html>Welcome to the hotel wifi</html>")
BAD_KEY = Reply(401, lambda r: f"Incorrect API key provided: {r.key}", code="invalid_api_key")
QUOTA = Reply(429, "You exceeded your current quota.", code="insufficient_quota")
UNKNOWN_MODEL = Reply(404, "The model does not exist.", code="model_not_found")
TOO_LONG = Reply(400, "This model's maximum context length is 8192 tokens.")


def answer_for(text, properties=RISK):
    """The provider's answer to a text. One that says "no crash" describes none."""
    answer = {"is_crash": "no crash" not in text.lower()}
    seed = zlib.crc32(text.encode())
    for name, given in properties.items():
        if name in ("id", "is_crash"):
            continue
        spec = RISK.get(name, {}) | given
        number = zlib.crc32(name.encode(), seed) >> 4
        if options := spec.get("enum") or spec.get("items", {}).get("enum"):
            # Only the first few, so that the answer is the same with a schema and without.
            option = options[number % min(len(options), 6 if "enum" in spec else 3)]
            answer[name] = option if "enum" in spec else [option]
        elif spec["type"].lower() == "array":
            answer[name] = [text[:20].strip()]
        elif spec["type"].lower() == "string":
            answer[name] = text[:20]
        elif spec["type"].lower() == "boolean":
            answer[name] = number % 2 == 1
        else:
            low = int(spec.get("minimum", 0))
            answer[name] = low + number % (int(spec.get("maximum", low + 1)) - low + 1)
    return answer


@dataclass
class Received:
    at: float  # time.time()
    wire: str
    key: str
    body: dict
    mode: str  # schema, json or prompt
    schema: dict | None
    texts: list
    ids: list | None  # None unless packed
    status: int | None = None  # None until it is answered

    def answer(self):
        properties = (self.schema or {}).get("properties", RISK)
        if self.ids is None:
            return answer_for(self.texts[0], properties)
        if "answers" in properties:
            properties = properties["answers"]["items"]["properties"]
        pairs = zip(self.ids, self.texts, strict=True)
        return {"answers": [{"id": id} | answer_for(text, properties) for id, text in pairs]}


class Provider:
    """`rate` is a limit in requests a second that shows only in refusals; `slots` is how many
    requests it works on at once; `modes` are the reply modes that it accepts."""

    key = KEY

    def __init__(self, latency=0.0, rate=None, slots=None, modes=("schema", "json"), log=True):
        self.latency, self.rate, self.modes = latency, rate, {*modes, "prompt"}
        self.rule = lambda request: None
        self.requests = []
        self.counts = Counter()
        self.in_flight = self.most_in_flight = 0
        self._slots = asyncio.Semaphore(slots) if slots else contextlib.nullcontext()
        self._log = log
        self._script = deque()
        self._allowance, self._refilled = rate or 0, time.monotonic()

    def script(self, *replies):
        """Meet the next requests with these replies, in order. None answers as usual."""
        self._script.extend(replies)

    def always(self, reply):
        self.rule = lambda request: reply

    def asked(self):
        """How often each text was sent."""
        return Counter(text for request in self.requests for text in request.texts)

    def __enter__(self):
        ready = threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=[self._serve(ready)], daemon=True)
        self._thread.start()
        assert ready.wait(30)
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    async def _serve(self, ready):
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        server = web.Server(self._handle, access_log=None, handler_cancellation=True)
        runner = web.ServerRunner(server, shutdown_timeout=0.01)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=4096).start()
        self.root = f"http://127.0.0.1:{runner.addresses[0][1]}"  # For Anthropic and Ollama.
        self.url = f"{self.root}/v1"
        ready.set()
        await self._stop.wait()
        await runner.cleanup()

    async def _handle(self, http):
        if http.path == "/counts":
            return web.json_response(self.counts)
        body = orjson.loads(await http.content.read() or b"{}")
        if not any(map(body.get, ("messages", "contents", "prompt"))):
            self.counts["other"] += 1
            return web.json_response({})
        request = _receive(http, body)
        if self._log:
            self.requests.append(request)
        reply = self._choose(request)
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            if reply.connection:
                return await _misbehave(http, reply.connection)
            if reply.status == 200:
                async with self._slots:
                    await asyncio.sleep(self.latency)
        finally:
            self.in_flight -= 1
        request.status = reply.status
        self.counts["answered" if reply.status == 200 else "refused"] += 1
        headers = {} if reply.retry_after is None else {"Retry-After": str(reply.retry_after)}
        payload = reply.raw if reply.raw is not None else self._payload(request, reply)
        return web.Response(
            status=reply.status, body=payload, headers=headers, content_type="application/json"
        )

    def _choose(self, request):
        if reply := self._script.popleft() if self._script else self.rule(request):
            return reply
        if request.key not in (KEY, ""):
            return BAD_KEY
        if request.mode not in self.modes:
            return Reply(400, "This response_format type is unavailable now.")
        if self.rate:
            now = time.monotonic()
            earned = (now - self._refilled) * self.rate
            self._allowance, self._refilled = min(max(self.rate, 1), self._allowance + earned), now
            if self._allowance < 1:
                return rate_limit(1)
            self._allowance -= 1
        return Reply()

    def _payload(self, request, reply):
        content = request.answer() if reply.content is None else reply.content
        content = content(request) if callable(content) else content
        content = content if isinstance(content, str) else orjson.dumps(content).decode()
        if reply.status != 200:
            error = {"message": content, "type": reply.code or "error", "code": reply.code}
            return orjson.dumps({"error": error})
        tokens_in, tokens_out = len(orjson.dumps(request.body)) // 4, len(content) // 4
        self.counts.update(input_tokens=tokens_in, output_tokens=tokens_out)
        return orjson.dumps(_completion(request, content, reply.finish, tokens_in, tokens_out))


async def _misbehave(http, how):
    if how == "reset":
        http.transport.abort()
        return web.Response()
    if how == "drip":
        response = web.StreamResponse(headers={"Content-Type": "application/json"})
        await response.prepare(http)
        while True:
            await response.write(b" ")
            await asyncio.sleep(0.02)
    return await asyncio.Event().wait()


def _receive(http, body):
    if "contents" in body:
        wire, config = "gemini", body.get("generationConfig", {})
        schema = config.get("response_json_schema") or config.get("response_schema")
        as_json, user = "response_mime_type" in config, body["contents"][0]["parts"]
    else:
        wire = {"messages": "anthropic", "chat": "ollama", "generate": "ollama"}.get(
            http.path.rsplit("/")[-1], "openai"
        )
        form = body.get("response_format") or body.get("output_format") or body.get("format")
        form = form or body.get("output_config", {}).get("format") or (body.get("tools") or [0])[0]
        as_json, schema = bool(form), _find_schema(form)
        messages = body.get("messages") or [{"role": "user", "content": body["prompt"]}]
        user = next(message["content"] for message in messages if message["role"] == "user")
    texts, ids = _narratives(user if isinstance(user, str) else user[0]["text"])
    headers = http.headers
    key = headers.get("x-api-key") or headers.get("x-goog-api-key") or http.query.get("key")
    key = key or headers.get("Authorization", "").removeprefix("Bearer").strip()
    mode = "schema" if schema else "json" if as_json else "prompt"
    return Received(time.time(), wire, key, body, mode, schema, texts, ids)


def _find_schema(form):
    if not isinstance(form, dict):
        return None
    if form.get("properties"):
        return form
    return next(filter(None, map(_find_schema, form.values())), None)


def _narratives(message):
    if (start := message.find('{"narrative')) < 0:
        return [message], None  # Another tool's prompt.
    sent = orjson.loads(message[start : message.rindex("}") + 1])
    if "narrative" in sent:
        return [sent["narrative"]], None
    return [n["narrative"] for n in sent["narratives"]], [n["id"] for n in sent["narratives"]]


def _completion(request, content, finish, tokens_in, tokens_out):
    message = {"role": "assistant", "content": content}
    model = request.body.get("model")
    if request.wire == "gemini":
        parts = {"role": "model", "parts": [{"text": content}]}
        usage = {"promptTokenCount": tokens_in, "candidatesTokenCount": tokens_out}
        return {
            "candidates": [{"content": parts, "finishReason": finish or "STOP"}],
            "usageMetadata": usage | {"totalTokenCount": tokens_in + tokens_out},
        }
    if request.wire == "anthropic":
        block = {"type": "text", "text": content}
        if (tools := request.body.get("tools")) and content.startswith("{"):
            name, arguments = tools[0]["name"], orjson.loads(content)
            block = {"type": "tool_use", "id": "toolu_1", "name": name, "input": arguments}
        usage = {"input_tokens": tokens_in, "output_tokens": tokens_out}
        head = {"id": "msg_1", "type": "message", "role": "assistant", "model": model}
        return head | {"content": [block], "stop_reason": finish or "end_turn", "usage": usage}
    if request.wire == "ollama":
        head = {"model": model, "done": True, "done_reason": finish or "stop"}
        usage = {"prompt_eval_count": tokens_in, "eval_count": tokens_out}
        return head | usage | {"message": message, "response": content}
    if tools := request.body.get("tools"):
        function = {"name": tools[0]["function"]["name"], "arguments": content}
        call = {"id": "call_1", "type": "function", "function": function}
        message |= {"content": None, "tool_calls": [call]}
    usage = {"prompt_tokens": tokens_in, "completion_tokens": tokens_out}
    return {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": model} | {
        "choices": [{"index": 0, "message": message, "finish_reason": finish or "stop"}],
        "usage": usage | {"total_tokens": tokens_in + tokens_out},
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Serve until standard input closes.")
    parser.add_argument("--latency", type=float, default=0.0)
    parser.add_argument("--rate", type=float)
    parser.add_argument("--slots", type=int)
    with Provider(**vars(parser.parse_args()), log=False) as provider:
        print(provider.url, flush=True)
        with contextlib.suppress(EOFError, KeyboardInterrupt):
            input()

"""One contender of `benchmarks.extraction`, in its own process and often its own environment.

Each is a function that sets up and gives another, which reads texts and counts the valid answers.
"""

import asyncio
import gc
import json
import os
import sys
import time
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from pydantic import Field, create_model

IN_FLIGHT = 256
MODEL = "bench"


def answer_model(job):
    """The recipe as the pydantic class that a peer's user would write."""

    def annotation(spec):
        if "enum" in spec:
            return Literal[tuple(spec["enum"])]
        if spec["type"] == "array":
            return list[annotation(spec["items"])]
        return {"integer": int, "boolean": bool, "string": str}[spec["type"]]

    fields = {
        name: (annotation(spec), Field(ge=spec.get("minimum"), le=spec.get("maximum")))
        for name, spec in job["schema"]["properties"].items()
    }
    return create_model("Answer", **fields)


def messages(job, text):
    return [{"role": "system", "content": job["instructions"]}, {"role": "user", "content": text}]


def concurrently(ask):
    import uvloop

    runner = asyncio.Runner(loop_factory=uvloop.new_event_loop)

    async def read(texts):
        remaining = iter(texts)

        async def work():
            return sum([bool(await ask(text)) for text in remaining])

        return sum(await asyncio.gather(*(work() for _ in range(IN_FLIGHT))))

    return lambda texts: runner.run(read(texts))


def roadrisk(job, pack):
    """The whole product: loading, masking, the queue, validation and durable writes."""
    import pandas as pd

    from roadrisk import extract, load

    def read(texts):
        name, db = f"of_{len(texts)}", Path(f"{len(texts)}.db")
        load(
            pd.DataFrame({"id": range(len(texts)), "text": texts}),
            name,
            id="id",
            text="text",
            db=db,
        )
        return extract(
            name, model=f"openai/{MODEL}", api_base=job["url"], pack=pack, db=db
        ).answered

    return read


def bare_loop(job):
    """No masking, validation, retries or storage, and every tuning that roadrisk has."""
    from extractor.llm import library

    library.prepare(library.find_route(f"openai/{MODEL}", job["url"]))
    gc.set_threshold(50_000, 20, 20)
    schema = {"name": "answer", "strict": True, "schema": job["schema"]}

    async def ask(text):
        with library.internal_sub_call():
            response = await library.litellm.acompletion(
                model=f"openai/{MODEL}",
                api_base=job["url"],
                messages=messages(job, text),
                response_format={"type": "json_schema", "json_schema": schema},
                temperature=0,
                max_retries=0,
            )
        return json.loads(response.choices[0].message.content)

    return concurrently(ask)


def _instructor(job, client, **options):
    create = partial(client.chat.completions.create, response_model=answer_model(job), **options)
    return concurrently(lambda text: create(messages=messages(job, text), temperature=0))


def instructor_on_litellm(job):
    import instructor
    import litellm

    client = instructor.from_litellm(litellm.acompletion)
    return _instructor(job, client, model=f"openai/{MODEL}", api_base=job["url"])


def instructor_on_openai(job):
    import instructor
    import openai

    return _instructor(
        job, instructor.from_openai(openai.AsyncOpenAI(base_url=job["url"])), model=MODEL
    )


def curator(job):
    # It counts tokens with a vocabulary that it would download, and that LiteLLM bundles.
    litellm = Path(find_spec("litellm").origin).parent
    os.environ["TIKTOKEN_CACHE_DIR"] = str(litellm / "litellm_core_utils" / "tokenizers")
    from bespokelabs import curator

    limits = {"max_requests_per_minute": 10**7, "max_tokens_per_minute": 10**11}
    llm = curator.LLM(
        model_name=MODEL,
        response_format=answer_model(job),
        system_prompt=job["instructions"],
        generation_params={"temperature": 0},
        backend="openai",
        backend_params={"base_url": job["url"], "max_concurrent_requests": IN_FLIGHT, **limits},
    )
    return lambda texts: len(llm(texts).dataset)


CONTENDERS = {
    "roadrisk": partial(roadrisk, pack=1),
    "roadrisk, packed by 10": partial(roadrisk, pack=10),
    "bare acompletion loop": bare_loop,
    "instructor on LiteLLM": instructor_on_litellm,
    "instructor on the OpenAI SDK": instructor_on_openai,
    "Curator": curator,
}


def _loopback_only(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", b"127.0.0.1"):
        raise OSError(f"The benchmark contacts only its own provider, and not {arguments[0]}.")


def main():
    sys.addaudithook(_loopback_only)
    job = json.loads(Path(sys.argv[2]).read_text(encoding="utf-8"))
    read = CONTENDERS[sys.argv[1]](job)
    read(job["warm_up"])  # Imports and first calls, which would weigh nothing in a long batch.
    wall, cpu = time.perf_counter(), time.process_time()
    answers = read(job["texts"])
    result = [answers, time.perf_counter() - wall, time.process_time() - cpu]
    Path("result.json").write_text(json.dumps(result))


if __name__ == "__main__":
    main()

"""An LLM extractor's settings, whose hash is its version."""

import math
from urllib.parse import urlsplit

from extractor.llm.tokens import answer_tokens
from extractor.recipes import Recipe
from featurestore.errors import RoadriskError
from featurestore.extractors import Definition

LARGEST_PACK = 100
# Room for a reasoning model to think. It is only a cap: a short reply costs no more for it.
BASE_TOKEN_CAP = 4096


def define_llm(
    model: str,
    recipe: Recipe,
    pack: int = 1,
    max_tokens: int | None = None,
    temperature: float = 0,
) -> Definition:
    if not model.strip():
        raise RoadriskError("--model is empty. Give a LiteLLM model, written PROVIDER/NAME.")
    if not 1 <= pack <= LARGEST_PACK:
        raise RoadriskError(f"--pack must be from 1 to {LARGEST_PACK}, not {pack}.")
    if max_tokens is None:
        max_tokens = BASE_TOKEN_CAP + 2 * (pack - 1) * answer_tokens(recipe.fields)
    if max_tokens < 1:
        raise RoadriskError(f"--max-tokens must be at least 1, not {max_tokens}.")
    if not (math.isfinite(temperature) and 0 <= temperature <= 2):
        raise RoadriskError(f"--temperature must be from 0 to 2, not {temperature}.")
    return recipe.define(
        "llm", model=model, pack=pack, max_tokens=max_tokens, temperature=float(temperature)
    )


def check_address(api_base: str) -> None:
    """Refuse an address that is unusable or may hold a key. Addresses are stored and shown."""
    try:
        url = urlsplit(api_base)
        usable = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise RoadriskError("--api-base must be a URL, such as http://127.0.0.1:8000/v1.")
    if "@" in url.netloc or url.query or url.fragment:
        raise RoadriskError(
            "--api-base is stored, so it may hold no password or query string. Put the key in the "
            "provider's environment variable, such as OPENAI_API_KEY or HOSTED_VLLM_API_KEY."
        )

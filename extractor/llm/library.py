"""LiteLLM, set up to contact nothing but the chosen provider. Import it only from here."""

import asyncio
import gc
import logging
import os
import warnings
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from extractor.reading import PauseError

# Otherwise importing it downloads a price list and loads whatever .env file is near.
os.environ.setdefault("LITELLM_OFFLINE_MODE", "true")
os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
# The client that LiteLLM uses for most providers takes an eighth less CPU a call than OpenAI's SDK,
# but only the SDK sends an organisation or a project.
if not os.environ.keys() & {"OPENAI_ORGANIZATION", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"}:
    os.environ.setdefault("EXPERIMENTAL_OPENAI_BASE_LLM_HTTP_HANDLER", "true")

import litellm
from litellm._internal_context import internal_sub_call

litellm.suppress_debug_info = True
litellm.disable_hf_tokenizer_download = True
logging.getLogger("LiteLLM").disabled = True  # It logs providers' errors, which echo keys.
# pydantic says this of LiteLLM's own types, during the first call.
warnings.filterwarnings("ignore", ".* using the `ReadOnly` qualifier")
# A call that is cancelled while LiteLLM prepares it leaves one of these behind.
warnings.filterwarnings("ignore", "coroutine '.*[.]a(sync_)?completion.*' was never awaited")
gc.freeze()  # Or each full collection walks the million objects that were just imported.

# With no address, some of these routes would fall back on OpenAI's.
_SELF_HOSTED = {"hosted_vllm", "llamafile", "lm_studio", "openai_like"}
_KEY_VARIABLES = {
    "bedrock": "the AWS credentials",
    "ollama_chat": "OLLAMA_API_KEY",
    "vertex_ai": "GOOGLE_APPLICATION_CREDENTIALS",
}
_users: WeakKeyDictionary[asyncio.AbstractEventLoop, WeakSet[object]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Route:
    provider: str
    name: str
    address: str | None

    @property
    def is_ollama(self) -> bool:
        return self.provider.startswith("ollama")

    @property
    def key_variable(self) -> str:
        return _KEY_VARIABLES.get(self.provider, f"{self.provider.upper()}_API_KEY")

    def listing(self) -> dict[str, Any]:
        """The model's entry in LiteLLM's bundled list. `get_model_info` may ask a server."""
        for key in (f"{self.provider}/{self.name}", self.name):
            entry: dict[str, Any] = litellm.model_cost.get(key, {})
            if entry.get("litellm_provider", "").startswith(self.provider):
                return {} if entry.get("source") == __name__ else entry
        return {}


def find_route(model: str, api_base: str | None = None) -> Route:
    try:
        name, provider, _, address = litellm.get_llm_provider(model, api_base=api_base)
    except litellm.exceptions.BadRequestError:
        raise PauseError(
            f"LiteLLM knows no provider for the model {model!r}.",
            "Write it as PROVIDER/NAME, such as anthropic/claude-haiku-4-5, or as hosted_vllm/NAME "
            "with --api-base for a server of your own.",
        ) from None
    return Route(provider, name, address)


def prepare(route: Route) -> None:
    if route.provider in _SELF_HOSTED and not route.address:
        raise PauseError(
            f"{route.provider}/{route.name} has no address.",
            "Give its server's URL with --api-base, such as http://127.0.0.1:8000/v1.",
        )
    if route.provider in (*_SELF_HOSTED, "openai") and route.address and not route.listing():
        # LiteLLM spends a quarter of each call looking for an unlisted model's price, or asking
        # itself why that is zero. This stand-in price is never used.
        price = {"input_cost_per_token": 1e-12, "output_cost_per_token": 1e-12}
        entry = {"litellm_provider": route.provider, "mode": "chat", "source": __name__, **price}
        litellm.register_model({f"{route.provider}/{route.name}": entry})


async def complete(user: object, **request: Any) -> Any:
    """One request and no more: the OpenAI route would otherwise retry twice, unseen."""
    _users.setdefault(asyncio.get_running_loop(), WeakSet()).add(user)
    # This skips LiteLLM's logging queue, which grows without bound under load, belongs to one
    # event loop at a time, and would hand narratives to any callback set in this process.
    with internal_sub_call():
        return await litellm.acompletion(max_retries=0, num_retries=0, drop_params=False, **request)


async def release(user: object) -> None:
    """Close this event loop's connections once their last user is done.

    LiteLLM's own clean-up would close those of every other thread's loop too.
    """
    users = _users.get(asyncio.get_running_loop(), WeakSet())
    users.discard(user)
    if users:
        return
    cache = litellm.in_memory_llm_clients_cache
    this_loop = cache.update_cache_key_with_event_loop("")
    clients = [
        cache.cache_dict.pop(key) for key in list(cache.cache_dict) if key.endswith(this_loop)
    ]
    for client in clients:
        await client.close()

"""A private Postgres and Redis for the benchmarks that run workers."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.support.batches import Command
from tests.support.provider import KEY
from tests.support.servers import Postgres, Redis


@contextmanager
def team() -> Iterator[Callable[..., Command]]:
    """Yields a function that starts a roadrisk command against them."""
    with Postgres(durable=True) as postgres, Redis() as redis, ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        os.environ.update(ROADRISK_DB=postgres.url, ROADRISK_BROKER=redis.url, OPENAI_API_KEY=KEY)
        yield lambda *arguments: stack.enter_context(Command(folder, *arguments))

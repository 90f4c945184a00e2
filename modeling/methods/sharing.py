"""Letting the rows of an ablation share slow steps, such as selection and resampling."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

import joblib
import numpy as np

MOST_BYTES = 500_000_000
"""Past this much in arrays, the results that were used longest ago are forgotten."""

Result = TypeVar("Result")

_results: ContextVar[dict[str, Any] | None] = ContextVar("results", default=None)


@contextmanager
def sharing() -> Iterator[None]:
    token = _results.set({})
    try:
        yield
    finally:
        _results.reset(token)


def shared(step: Callable[..., Result], *arguments: object) -> Result:
    """Call a module-level function. Under `sharing`, equal arguments get the first result.

    The key is the arguments' content, so one fold never gets what another fitted.
    """
    results = _results.get()
    if results is None:
        return step(*arguments)
    key = joblib.hash((step, arguments))
    result: Result = results.pop(key) if key in results else step(*arguments)
    results[key] = result
    while sum(map(_array_bytes, results.values())) > MOST_BYTES:
        del results[next(iter(results))]
    return result


def _array_bytes(result: object) -> int:
    parts = result if isinstance(result, tuple) else (result,)
    return sum(part.nbytes for part in parts if isinstance(part, np.ndarray))

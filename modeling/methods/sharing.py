"""Letting the rows of an ablation share slow steps, such as selection and resampling."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

import joblib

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
    if key not in results:
        results[key] = step(*arguments)
    result: Result = results[key]
    return result

"""Reading a request's body: only strict JSON, and only so much of it."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

import orjson
from fastapi import HTTPException, Request, Response
from fastapi.routing import APIRoute

MOST_BYTES = 10_000_000
MOST_SECONDS = 60.0


class JsonRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_strictly(request: Request) -> Response:
            return await handle(_JsonRequest(request.scope, request.receive))

        return handle_strictly


class _JsonRequest(Request):
    async def body(self) -> bytes:
        if not hasattr(self, "_body"):
            # A form on another site can post any text, but not under this type.
            kind = self.headers.get("content-type", "").partition(";")[0]
            if kind.strip().lower() != "application/json":
                raise HTTPException(415, "Send JSON, with `Content-Type: application/json`.")
            _check_size(int(self.headers.get("content-length", 0)))
            try:
                self._body = await asyncio.wait_for(self._read(), MOST_SECONDS)
            except TimeoutError:
                raise HTTPException(408, f"Send the body within {MOST_SECONDS:g} s.") from None
        return self._body

    async def json(self) -> Any:
        """Unlike the standard library, orjson refuses NaN, lone surrogates and deep nesting."""
        try:
            return orjson.loads(await self.body())
        except orjson.JSONDecodeError as error:
            raise HTTPException(400, f"The body is not valid JSON: {error}.") from None

    async def _read(self) -> bytes:
        body = bytearray()
        async for piece in self.stream():
            body += piece
            _check_size(len(body))
        return bytes(body)


def _check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise HTTPException(
            413, f"The body is over {MOST_BYTES // 10**6} MB. Send the reports in several requests."
        )

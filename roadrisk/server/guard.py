"""Who may talk to the server: the token, and what keeps other web sites out."""

import base64
import hmac
import ipaddress
import re
from contextlib import suppress

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from featurestore.errors import RoadriskError
from roadrisk.server.errors import error_response

TOKEN_CHARACTERS = 16

# No script runs on any page, so nothing that a narrative holds can either.
_PROTECTION = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src data:; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _PROTECTION.items():
                    headers.setdefault(name, value)
            await send(message)

        if scope["type"] == "http" and (refusal := self._refusal(scope)):
            await error_response(Request(scope), refusal)(scope, receive, send_protected)
        else:
            await self._app(scope, receive, send_protected)

    def _refusal(self, scope: Scope) -> HTTPException | None:
        headers = Headers(scope=scope)
        # A site can point its own name at 127.0.0.1. It cannot learn the token that way.
        if not self._token and not is_loopback(re.sub(r":\d+$", "", headers.get("host", ""))):
            return HTTPException(
                403, "Without ROADRISK_TOKEN, this server answers only to localhost or 127.0.0.1."
            )
        if _is_from_another_site(scope["method"], headers):
            return HTTPException(403, "Another web site may not use this server.")
        if self._token and scope["path"] != "/health" and not _has_token(headers, self._token):
            return HTTPException(
                401,
                "Send the token as `Authorization: Bearer TOKEN`. In a browser, give it as the "
                "password, with any user name.",
                {"WWW-Authenticate": 'Basic realm="roadrisk"'},
            )
        if "\0" in scope["path"] or b"%00" in scope["query_string"]:
            return HTTPException(400, "The address holds a NUL character. Remove it.")
        return None


def check_token(token: str) -> None:
    if len(token) < TOKEN_CHARACTERS or not re.fullmatch("[!-~]+", token):
        raise RoadriskError(
            f"ROADRISK_TOKEN must be {TOKEN_CHARACTERS} or more ASCII characters, with no spaces. "
            "`openssl rand -hex 24` makes one."
        )


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    return host.lower() == "localhost"


def _is_from_another_site(method: str, headers: Headers) -> bool:
    """Following a link is allowed. Another port of the same machine counts as another site."""
    if site := headers.get("sec-fetch-site"):
        follows_link = method == "GET" and headers.get("sec-fetch-dest") == "document"
        return site not in ("same-origin", "none") and not follows_link
    # Browsers send that header only to loopback and over HTTPS.
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers.get("host")


def _has_token(headers: Headers, token: str) -> bool:
    scheme, _, value = headers.get("authorization", "").partition(" ")
    given = value.strip().encode() if scheme.lower() == "bearer" else b""
    if scheme.lower() == "basic":
        with suppress(ValueError):
            given = base64.b64decode(value).partition(b":")[2]
    return hmac.compare_digest(given, token.encode())

"""What a request must pass before it reaches the page or the API."""

import base64
import ipaddress
import secrets
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 2**20
# Gradio would serve files, fetch addresses and take uploads here. The chat needs none of that.
_CLOSED = tuple(f"/gradio_api/{route}" for route in ("file", "proxy", "upload", "stream/"))
# Whatever a document or a library's page asks for, the browser loads nothing from anywhere else.
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'"


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def _part(address: str, name: str) -> str:
    with suppress(ValueError):
        return getattr(urlsplit(address), name) or ""
    return ""


def _offered(authorization: str) -> bytes:
    """A bearer token, or the password that a browser asked for."""
    scheme, _, credentials = authorization.partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(credentials).partition(b":")[2]
    return credentials.encode("latin-1")


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    def _refusal(self, path: str, headers: Headers) -> tuple[int, str] | None:
        host, length = headers.get("host", ""), headers.get("content-length", "0")
        if self._token and path != "/health":
            if not secrets.compare_digest(_offered(headers.get("authorization", "")), self._token.encode()):
                return 401, "this server needs its token"
        # With no token, only the name in the request keeps out a site that points its own name at this machine.
        if not self._token and not is_loopback(_part(f"//{host}", "hostname")):
            return 403, "this server answers only to a loopback name"
        if "origin" in headers and _part(headers["origin"], "netloc") != host:
            return 403, "requests from other sites are refused"
        if path.startswith(_CLOSED):
            return 404, "not found"
        if "transfer-encoding" in headers:
            return 411, "a request must give its length"
        return (413, "a request can have at most 1 MiB") if int(length) > MAX_BODY_BYTES else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["content-security-policy"] = _POLICY
            await send(message)

        if scope["type"] == "http" and (refusal := self._refusal(scope["path"], Headers(scope=scope))):
            challenge = {"www-authenticate": 'Basic realm="mathcite"'} if refusal[0] == 401 else None
            await JSONResponse({"detail": refusal[1]}, refusal[0], challenge)(scope, receive, send)
        else:
            await self._app(scope, receive, send_with_policy)

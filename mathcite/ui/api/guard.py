"""What a request must pass before it reaches the page or the API, and who it turns out to be from."""

import asyncio
import base64
import hashlib
import ipaddress
import secrets
from contextlib import suppress
from urllib.parse import urlsplit

from anyio import to_thread
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mathcite.agent.serving.service import Service
from mathcite.agent.serving.users import Rate, Role, User
from mathcite.errors import MathciteError
from mathcite.retrievers.people.classroom import LINK_PREFIX
from mathcite.settings import Settings
from mathcite.ui.api.refusals import refusal, refusal_of

MAX_BODY, MAX_PICTURE, MAX_UPLOAD = 1, 20, 1024  # MiB
REQUESTS_A_MINUTE = 1200
HEALTHY = {"status": "ok"}
JOIN = "/join/"
_FILES = ("/assets/", "/static/", "/page/static/")
_COOKIE_SECONDS = 365 * 24 * 3600
_HEADERS = {
    # Whatever a document or a library's page asks for, the browser loads nothing from anywhere else.
    "content-security-policy": (
        "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'; form-action 'self'; "
        "base-uri 'self'; object-src 'none'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
}


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def _part(address: str, name: str) -> str:
    with suppress(ValueError):
        return getattr(urlsplit(address), name) or ""
    return ""


def _offered(authorization: str) -> str:
    """A bearer token, or the password that a browser asked for."""
    scheme, _, credentials = authorization.partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(credentials).partition(b":")[2].decode(errors="replace")
    return credentials.encode("latin-1").decode(errors="replace")


def _cookie(request: Request, what: str) -> str:
    """A browser shares cookies among the ports of a host, which may be serving other libraries."""
    return f"mathcite-{what}-{(request.scope.get('server') or ('', ''))[1]}"


def _dead_link(request: Request) -> Response:
    cause = "link is wrong, or has been revoked: ask your teacher for a new one"
    if "text/html" not in request.headers.get("accept", ""):
        return refusal(request.scope["path"], 401, f"your {cause}")
    head = '<!doctype html><title>mathcite</title><meta name="viewport" content="width=device-width">'
    return HTMLResponse(f'{head}<link rel="icon" href="data:,"><p>Your {cause}. <a href="/leave">Leave</a></p>', 401)


class Guard:
    def __init__(self, app: ASGIApp, service: Service, settings: Settings) -> None:
        self._app, self._service, self._public = app, service, settings.url or ""
        given = {Role.OWNER: settings.token, Role.GUEST: settings.ask_token}
        self._tokens = {role: token.encode() for role, token in given.items() if token}
        self._rate, self._door = Rate(REQUESTS_A_MINUTE, "requests"), asyncio.Lock()

    def _misdirected(self, request: Request) -> str | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        name = _part(f"//{host}", "hostname")
        # With no token, only the name in the request keeps out a site that points its own name at this machine.
        if not is_loopback(name) and not self._tokens:
            return "this server answers only to a loopback name"
        if not is_loopback(name) and self._public and name != _part(self._public, "hostname"):
            return "this server answers only to the name in its MATHCITE_URL"
        if origin is not None and _part(origin, "netloc") not in {host, _part(self._public, "netloc")} - {""}:
            return "requests from other sites are refused"
        return None

    async def _learner(self, token: str) -> User | None:
        if not self._service.library.back_ends.is_writer:
            await to_thread.run_sync(self._service.must_be_the_writer)
        name = await to_thread.run_sync(self._service.classroom.learner_with, token)
        return None if name is None else User(Role.LEARNER, name)

    async def _user(self, request: Request) -> User | None:
        offered = _offered(request.headers.get("authorization", ""))
        role = next((role for role, own in self._tokens.items() if secrets.compare_digest(offered.encode(), own)), None)
        if role is None and offered.startswith(LINK_PREFIX):
            return await self._learner(offered)
        if joined := request.cookies.get(_cookie(request, "link")):  # which is how a teacher sees what the class does
            return await self._learner(joined)
        if role == Role.GUEST:
            browser = request.cookies.get(_cookie(request, "guest"))
            name = browser and "guest " + hashlib.sha256(browser.encode()).hexdigest()[:32]
            return User(role, name or None, request.client.host if request.client else "")
        # A chat client sends some key, whether or not the server has one.
        return self._service.owner if role or not self._tokens else None

    def _with_cookie(self, request: Request, reply: Response, what: str, value: str) -> Response:
        is_secure = request.scope["scheme"] == "https" or self._public.startswith("https:")
        seconds = _COOKIE_SECONDS if value else 0
        reply.set_cookie(_cookie(request, what), value, seconds, httponly=True, secure=is_secure, samesite="lax")
        return reply

    async def _instead(self, request: Request) -> Response | None:
        """The reply to a request that goes no further."""
        path, headers = request.scope["path"], request.headers
        if cause := self._misdirected(request):
            return refusal(path, 403, cause)
        if path == "/health":  # here, since each line run under load is another wait for the interpreter
            return JSONResponse(HEALTHY) if request.method == "GET" else None
        async with self._door:  # one to a turn of the loop, so that a class's worth at once doesn't hold it
            await asyncio.sleep(0)
        if path == "/leave":
            return self._with_cookie(request, RedirectResponse("/", 303), "link", "")
        if path.startswith(JOIN):
            if await self._learner(token := path.removeprefix(JOIN)):
                return self._with_cookie(request, RedirectResponse("/", 303), "link", token)
            return _dead_link(request)
        if (user := await self._user(request)) is None:
            if _cookie(request, "link") in request.cookies:
                return _dead_link(request)
            return refusal(path, 401, "this server needs its token", {"www-authenticate": 'Basic realm="mathcite"'})
        request.state.user = user
        if path == "/" and not self._service.library.back_ends.is_writer:  # the page keeps each conversation
            await to_thread.run_sync(self._service.must_be_the_writer)
        if not path.startswith(_FILES):
            self._rate.spend(user)
        is_upload = path == "/v1/documents" and request.method == "POST"
        if is_upload and user.role != Role.OWNER:  # FastAPI would take in the files before it asked
            return refusal(path, 403, "only the server's owner can change the library")
        if "transfer-encoding" in headers:
            return refusal(path, 411, "a request must give its length")
        most = MAX_UPLOAD if is_upload else MAX_PICTURE if path == "/v1/recognise/picture" else MAX_BODY
        if int(headers.get("content-length", "0")) > most * 2**20:
            return refusal(path, 413, f"this request can have at most {most:,} MiB")
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request = Request(scope)

        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers, user = MutableHeaders(scope=message), getattr(request.state, "user", None)
                headers.update(_HEADERS)
                if not scope["path"].startswith(_FILES):
                    headers["cache-control"] = "no-store"
                if scope["path"] == "/" and user and user.name is None:  # each guest's browser has a history of its own
                    reply = self._with_cookie(request, Response(), "guest", secrets.token_urlsafe(24))
                    headers.append("set-cookie", reply.headers["set-cookie"])
            await send(message)

        try:
            reply = await self._instead(request)
        except MathciteError as error:
            reply = refusal_of(scope["path"], error)
        await (reply or self._app)(scope, receive, send_with_policy)

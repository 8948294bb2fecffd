"""JSON requests to a server that may be down. Its address may have a password in it, which no message shows."""

import time
from typing import Any

import httpx
import orjson

from mathcite.errors import MathciteError, Unavailable

READING_SECONDS, WRITING_SECONDS = 20, 300
_CONNECTING_SECONDS = 3
_PAUSES = (0.5, 2, 8, 30)  # before each repeat of a write that the server was too busy for


class Refused(Unavailable):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Server:
    def __init__(self, what: str, url: str) -> None:
        try:
            address = httpx.URL(url.strip())
        except httpx.InvalidURL:
            address = httpx.URL()
        if address.scheme not in ("http", "https") or not address.host:
            raise MathciteError(
                f"MATHCITE_{what.upper()}_URL must be an address such as http://search.example.org:9200"
            )
        self.name = f"{what} at {address.netloc.decode()}"
        self._client = httpx.Client(
            base_url=address.copy_with(userinfo=b""),
            auth=(address.username, address.password) if address.userinfo else None,
            # A transport of its own takes no proxy from the environment, and still takes SSL_CERT_FILE.
            transport=httpx.HTTPTransport(),
            headers={"content-type": "application/json", "accept-encoding": "identity"},
        )

    def close(self) -> None:
        self._client.close()

    def pause(self, attempt: int) -> None:
        if attempt >= len(_PAUSES):
            raise Unavailable(f"{self.name} is too busy to be written to, or its disk is full")
        time.sleep(_PAUSES[attempt])

    def call(self, method: str, path: str, body: object = None, seconds: float = READING_SECONDS) -> Any:
        content = body if isinstance(body, bytes | None) else orjson.dumps(body, option=orjson.OPT_SERIALIZE_NUMPY)
        timeout = httpx.Timeout(seconds, connect=_CONNECTING_SECONDS)
        try:
            reply = self._client.request(method, path, content=content, timeout=timeout)
            if reply.is_success:
                return orjson.loads(reply.content)
        except httpx.HTTPError as error:
            raise Unavailable(f"{self.name} can't be reached ({error or type(error).__name__})") from error
        except orjson.JSONDecodeError:
            raise Unavailable(f"{self.name} doesn't answer in JSON: is that the right address?") from None
        cause = " ".join(reply.text.split())[:300] or reply.reason_phrase
        raise Refused(f"{self.name} refused a request ({reply.status_code}: {cause})", reply.status_code)

    def if_found(self, method: str, path: str, body: object = None, seconds: float = READING_SECONDS) -> Any:
        """None in place of a 404."""
        try:
            return self.call(method, path, body, seconds)
        except Refused as error:
            if error.status != httpx.codes.NOT_FOUND:
                raise
        return None

"""Every error as one kind of reply."""

from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from mathcite.errors import Forbidden, MathciteError, NotFound, TooFast, Unavailable

_STATUSES = {NotFound: 404, Forbidden: 403, TooFast: 429, Unavailable: 503}
DOUBLE_THEM = "In JSON, each of LaTeX's backslashes is written twice"
_OPENAI = ("/v1/chat/", "/v1/models")


class Refusal(BaseModel):
    detail: str = Field(description="The cause, in words")


RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal, "description": description}
    for status, description in {
        400: "The body can't be parsed",
        401: "The token is missing, wrong or revoked",
        403: "This user, Host or Origin may not do that",
        404: "Nothing has that id or name",
        413: "Past a limit of size",
        422: "The request is wrong",
        429: "Past a limit of rate; Retry-After says how long to wait",
        503: "A server that holds one of the indexes is down",
    }.items()
}


def refusal(path: str, status: int, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    detail = detail.encode(errors="replace").decode()
    for_openai = {"error": {"message": detail, "type": "invalid_request_error"}} if path.startswith(_OPENAI) else {}
    return JSONResponse({"detail": detail, **for_openai}, status, headers)


def refusal_of(path: str, error: MathciteError) -> JSONResponse:
    wait = {"retry-after": str(error.seconds)} if isinstance(error, TooFast) else None
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 422)
    return refusal(path, status, str(error), wait)


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(MathciteError)
    async def refuse(request: Request, error: MathciteError) -> JSONResponse:
        return refusal_of(request.scope["path"], error)

    @app.exception_handler(RequestValidationError)
    async def refuse_body(request: Request, error: RequestValidationError) -> JSONResponse:
        faults = error.errors()[:10]
        detail = "; ".join(f"{'.'.join(map(str, fault['loc']))[:200]}: {fault['msg']}" for fault in faults)
        if faults[0]["type"] == "json_invalid":
            detail = f"the body is not JSON: {faults[0]['ctx']['error']}. {DOUBLE_THEM}"
        elif isinstance(error.body, bytes):
            detail = "the body must be JSON, sent with the header `Content-Type: application/json`"
        is_too_large = any(fault["type"].endswith("too_long") for fault in faults)
        return refusal(request.scope["path"], 413 if is_too_large else 422, detail)

"""OpenAI's chat protocol, so that a chat client can use mathcite as a model."""

import json
import secrets
import time
from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated, Any, Literal

from fastapi import APIRouter
from fastapi.responses import Response
from pydantic import BaseModel, Field

from mathcite.agent.answer import Answer, Partial, Turn, continuation
from mathcite.errors import MathciteError, NotFound
from mathcite.ui.api.requests import EVENTS, AtDesk, Name, streamed

router = APIRouter(prefix="/v1")
MODEL = "mathcite"
_Said = Annotated[str, Field(max_length=200_000)]
_STARTED = int(time.time())
_NO_USAGE = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}


class Part(BaseModel):
    type: Name
    text: _Said = ""


class Message(BaseModel):
    role: Name
    content: _Said | list[Part] | None = None

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.content) if isinstance(self.content, list) else self.content or ""


class StreamOptions(BaseModel):
    include_usage: bool | None = False


class ChatRequest(BaseModel):
    """Sampling settings, tools and system messages are accepted, and have no effect."""

    messages: list[Message]
    model: Name = Field(MODEL, description="`mathcite`, or `mathcite:NAME` to look only in that collection")
    stream: bool | None = False
    stream_options: StreamOptions | None = None


class Choice(BaseModel):
    message: Message
    index: int = 0
    finish_reason: Literal["stop"] = "stop"


class ChatCompletion(BaseModel):
    id: str
    created: int
    model: str
    choices: list[Choice]
    object: Literal["chat.completion"] = "chat.completion"
    usage: dict[str, int] = _NO_USAGE


class Model(BaseModel):
    id: str
    object: Literal["model"] = "model"
    created: int = _STARTED
    owned_by: str = MODEL


class Models(BaseModel):
    data: list[Model]
    object: Literal["list"] = "list"


@router.get("/models")
def models(desk: AtDesk) -> Models:
    return Models(data=[Model(id=MODEL), *(Model(id=f"{MODEL}:{name}") for name in desk.library.collections())])


@router.get("/models/{model}")
def model(model: str, desk: AtDesk) -> Model:
    for each in models(desk).data:
        if each.id == model:
            return each
    raise NotFound(f"there is no model named {model!r}")


def _chunks(events: Iterator[object], head: dict[str, Any], with_usage: bool) -> Iterator[tuple[str, str]]:
    def chunk(delta: dict[str, str], finish: str | None = None) -> tuple[str, str]:
        return "", json.dumps({**head, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})

    head, shown = {**head, "object": "chat.completion.chunk"}, ""
    yield chunk({"role": "assistant", "content": ""})
    try:
        for event in events:
            if isinstance(event, Answer | Partial):
                yield chunk({"content": continuation(shown, event.text)})
                shown = event.text
    except MathciteError as error:
        yield "", json.dumps({"error": {"message": str(error), "type": "invalid_request_error"}})
        return
    yield chunk({}, "stop")
    if with_usage:
        yield "", json.dumps({**head, "choices": [], "usage": _NO_USAGE})
    yield "", "[DONE]"


@router.post("/chat/completions", response_model=ChatCompletion, responses={200: {"content": {EVENTS: {}}}})
def chat_completion(request: ChatRequest, desk: AtDesk) -> ChatCompletion | Response:
    said = [message for message in request.messages if message.role in ("user", "assistant")]
    if not said or said[-1].role != "user":
        raise MathciteError("the last message must be the user's")
    if isinstance(said[-1].content, list) and any(part.type != "text" for part in said[-1].content):
        raise MathciteError("only text is read here. /v1/recognise/picture reads a formula from a picture")
    history = [Turn(a.text, b.text) for a, b in pairwise(said) if (a.role, b.role) == ("user", "assistant")]
    # Any other name is taken too, since some clients can only send their own.
    collections = [request.model.partition(":")[2]] if request.model.startswith(f"{MODEL}:") else None
    head: dict[str, Any] = {
        "id": f"chatcmpl-{secrets.token_hex(12)}",
        "created": int(time.time()),
        "model": request.model,
    }
    if request.stream:
        events = desk.stream(said[-1].text, history=history, collections=collections)
        return streamed(_chunks(events, head, bool(request.stream_options and request.stream_options.include_usage)))
    answer = desk.ask(said[-1].text, history=history, collections=collections)
    return ChatCompletion(**head, choices=[Choice(message=Message(role="assistant", content=answer.text))])

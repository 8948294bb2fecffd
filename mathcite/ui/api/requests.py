"""What the routes share: the user's desk, the limits of a body, and streaming."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Annotated

from fastapi import Depends, Request
from fastapi.responses import StreamingResponse
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from mathcite.agent.serving.desk import Desk
from mathcite.agent.tutoring.working import MAX_STEPS
from mathcite.retrievers.people.text import MAX_NAME
from mathcite.retrievers.query import MAX_QUERY_LENGTH
from mathcite.ui.api.refusals import DOUBLE_THEM

# What JSON makes of \frac, \beta, \times and \right.
_SWALLOWED = re.compile(r"\f(?:rac|orall)|\x08[a-z]|\t(?:imes|heta|ext\{)|\r(?:ight\W|angle|ho\b)")


def _whole(text: str) -> str:
    if found := _SWALLOWED.search(text):
        raise ValueError(f"{json.dumps(found[0])} has lost its backslash. {DOUBLE_THEM}")
    return text


Text = Annotated[str, Field(max_length=MAX_QUERY_LENGTH), AfterValidator(_whole)]
Name = Annotated[str, Field(max_length=MAX_NAME)]
Texts = Annotated[list[Text], Field(max_length=MAX_STEPS)]
EVENTS = "text/event-stream"


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt filter would otherwise be ignored in silence


def _desk(request: Request) -> Desk:
    return Desk(request.app.state.service, request.state.user)


AtDesk = Annotated[Desk, Depends(_desk)]


def streamed(events: Iterable[tuple[str, str]]) -> StreamingResponse:
    """Server-sent events, from the name, if any, and the one line of data of each."""

    def lines() -> Iterator[str]:
        for name, data in events:
            yield f"event: {name}\n" * bool(name) + f"data: {data}\n\n"

    return StreamingResponse(lines(), media_type=EVENTS, headers={"x-accel-buffering": "no"})

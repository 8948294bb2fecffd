"""What the routes share: the user's desk, the limits of a body, and streaming."""

from collections.abc import Iterable, Iterator
from typing import Annotated

from fastapi import Depends, Request
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict, Field

from mathcite.agent.serving.desk import Desk
from mathcite.agent.tutoring.working import MAX_STEPS
from mathcite.retrievers.people.text import MAX_NAME
from mathcite.retrievers.query import MAX_QUERY_LENGTH

Text = Annotated[str, Field(max_length=MAX_QUERY_LENGTH)]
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

"""Asking, searching and checking."""

from collections.abc import Iterator
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import Response
from pydantic import BaseModel, Field
from pydantic_core import to_json

from mathcite.agent.answer import Answer, Turn
from mathcite.agent.audience import Audience
from mathcite.agent.serving.desk import InContext
from mathcite.errors import MathciteError
from mathcite.retrievers.hits import Hit, Links, Related
from mathcite.retrievers.learning.associations import MOST_RELATED
from mathcite.retrievers.ranking.ranker import SIGNALS
from mathcite.retrievers.searching import MAX_HITS
from mathcite.sources.documents import Kind
from mathcite.tools.verdict import Verdict
from mathcite.tools.working.findings import Working
from mathcite.ui.api.requests import EVENTS, AtDesk, Body, Name, Text, Texts, streamed

router = APIRouter()
_Neighbours = Annotated[int, Query(ge=0, le=50)]


class _Filtered(Body):
    collections: Texts | None = None
    kinds: list[Kind] | None = None
    tags: Texts | None = None


class Earlier(BaseModel):
    """An earlier answer. Its other fields may be left in."""

    question: Text
    text: Annotated[str, Field(max_length=200_000)]


class AskRequest(_Filtered):
    question: Text
    about: Name | None = None
    history: list[Earlier] = []
    audience: Audience | None = None
    conversation: Name | None = Field(None, description="An id of your choosing, under which the server keeps it")
    stream: bool = False


class _Search(_Filtered):
    k: int = Field(10, ge=1, le=MAX_HITS)
    documents: bool = False
    collapse: bool = True
    entailment: bool = Field(False, description="Say of each hit whether it states the query's formula")


class SearchRequest(_Search):
    query: Text
    using: Texts = Field(default_factory=lambda: list(SIGNALS))


class FormulaRequest(_Search):
    latex: Text
    context: Text = ""


class SimilarRequest(_Search):
    passage_id: Name


class RelatedRequest(_Filtered):
    text: Text
    k: int = Field(8, ge=1, le=MOST_RELATED)


class CompareRequest(Body):
    a: Text
    b: Text
    assume: Texts = []


class StepsRequest(Body):
    steps: Texts
    problem: Text = ""


class Hits(BaseModel):
    hits: list[Hit]


@router.post("/v1/ask", response_model=Answer, responses={200: {"content": {EVENTS: {}}}})
def ask(request: AskRequest, desk: AtDesk) -> Answer | Response:
    """With `stream`, the events are `step`, `partial` (which replaces the last) and then `answer`, or `error`."""
    history = [Turn(turn.question, turn.text) for turn in request.history]
    options = {**request.model_dump(exclude={"history", "stream"}), "history": history}
    if not request.stream:
        return desk.ask(**options)
    events = desk.stream(**options)

    def named() -> Iterator[tuple[str, str]]:
        try:
            for event in events:
                yield type(event).__name__.lower(), to_json(event).decode()
        except MathciteError as error:
            yield "error", to_json({"detail": str(error)}).decode()

    return streamed(named())


@router.post("/v1/search")
def search(request: SearchRequest, desk: AtDesk) -> Hits:
    return Hits(hits=desk.search(**request.model_dump()))


@router.post("/v1/formulas/search")
def search_formulas(request: FormulaRequest, desk: AtDesk) -> Hits:
    return Hits(hits=desk.search_formulas(**request.model_dump()))


@router.post("/v1/similar")
def similar(request: SimilarRequest, desk: AtDesk) -> Hits:
    return Hits(hits=desk.similar(**request.model_dump()))


@router.post("/v1/related")
def related(request: RelatedRequest, desk: AtDesk) -> Related:
    """The library must have been trained."""
    return desk.related(**request.model_dump())


@router.post("/v1/compare")
def compare(request: CompareRequest, desk: AtDesk) -> Verdict:
    return desk.compare(**request.model_dump())


@router.post("/v1/steps")
def check_steps(request: StepsRequest, desk: AtDesk) -> Working:
    """Nothing is remembered of it. `/v1/tutor/check` remembers, and explains."""
    return desk.check_steps(**request.model_dump())


@router.get("/v1/passages/{passage_id}")
def passage(passage_id: str, desk: AtDesk, before: _Neighbours = 1, after: _Neighbours = 1) -> InContext:
    return desk.passage(passage_id, before, after)


@router.get("/v1/passages/{passage_id}/links")
def links(passage_id: str, desk: AtDesk) -> Links:
    return desk.library.links(passage_id)


@router.get(
    "/v1/passages/{passage_id}/picture", response_class=Response, responses={200: {"content": {"image/png": {}}}}
)
def picture(passage_id: str, desk: AtDesk) -> Response:
    return Response(desk.picture(passage_id), media_type="image/png")

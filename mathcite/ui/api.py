"""The HTTP API. Bodies are named as the Python arguments are, and replies are the Python types."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel, ConfigDict, Field

from mathcite.agent.agent import Agent
from mathcite.agent.answer import Answer, Turn
from mathcite.agent.audience import Audience
from mathcite.errors import MathciteError
from mathcite.retrievers.hits import Hit, Links
from mathcite.retrievers.ranking.ranker import SIGNALS
from mathcite.retrievers.searching import MAX_HITS
from mathcite.sources.documents import Kind


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt filter would otherwise be ignored in silence
    collections: list[str] | None = None
    kinds: list[Kind] | None = None
    tags: list[str] | None = None


class Earlier(BaseModel):
    """An earlier answer. Its other fields may be left in."""

    question: str
    text: str


class AskRequest(_Body):
    question: str
    about: str | None = None
    history: list[Earlier] = []
    audience: Audience | None = None


class _Search(_Body):
    k: int = Field(10, ge=1, le=MAX_HITS)
    documents: bool = False
    collapse: bool = True


class SearchRequest(_Search):
    query: str
    using: list[str] = list(SIGNALS)


class FormulaRequest(_Search):
    latex: str
    context: str = ""


class SimilarRequest(_Search):
    passage_id: str


class Hits(BaseModel):
    hits: list[Hit]


class Problem(BaseModel):
    detail: str


def _refusal(detail: str) -> JSONResponse:
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, 422)


def create_api(agent: Agent) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from a CDN.
    app = FastAPI(title="mathcite", docs_url=None, redoc_url=None, responses={422: {"model": Problem}})

    @app.exception_handler(MathciteError)
    def refuse(_: Request, error: MathciteError) -> JSONResponse:
        return _refusal(str(error))

    @app.exception_handler(RequestValidationError)
    def refuse_body(_: Request, error: RequestValidationError) -> JSONResponse:
        return _refusal("; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()))

    @app.post("/v1/ask")
    def ask(request: AskRequest) -> Answer:
        history = [Turn(turn.question, turn.text) for turn in request.history]
        return agent.ask(**request.model_dump(exclude={"history"}), history=history)

    @app.post("/v1/search")
    def search(request: SearchRequest) -> Hits:
        return Hits(hits=agent.library.search(**request.model_dump()))

    @app.post("/v1/formulas/search")
    def search_formulas(request: FormulaRequest) -> Hits:
        return Hits(hits=agent.library.search_formulas(**request.model_dump()))

    @app.post("/v1/similar")
    def similar(request: SimilarRequest) -> Hits:
        return Hits(hits=agent.library.similar(**request.model_dump()))

    @app.get("/v1/passages/{passage_id}/links")
    def links(passage_id: str) -> Links:
        return agent.library.links(passage_id)

    @app.get(
        "/v1/passages/{passage_id}/picture", response_class=Response, responses={200: {"content": {"image/png": {}}}}
    )
    def picture(passage_id: str) -> Response:
        return Response(agent.library.picture(passage_id), media_type="image/png")

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    return app

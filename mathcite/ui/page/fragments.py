"""The pieces of HTML that the page's scripts fetch. They are no part of the API."""

from html import escape

from fastapi import APIRouter

from mathcite.errors import MathciteError
from mathcite.formulas.finding.prose import find_formulas
from mathcite.formulas.formula import parse, parse_copied
from mathcite.ui.api.requests import AtDesk, Body, Text
from mathcite.ui.page.views.markup import chip, rendered, typed
from mathcite.ui.page.views.passages import in_context
from mathcite.ui.page.views.trees import both_trees

router = APIRouter(prefix="/page", include_in_schema=False)


class Typing(Body):
    text: Text
    last: Text  # what runs up to the caret


class Latex(Body):
    latex: Text


@router.get("/reachable", status_code=204)
async def reachable() -> None:
    """The guard says why not."""


@router.post("/preview")
def preview(request: Typing, desk: AtDesk) -> dict[str, object]:
    has_typing = any(
        span.source in request.last or span.start == span.outer_start for span in find_formulas(request.text)
    )
    completions = [
        {"html": rendered(each.text, inline=True), "start": each.start, "card": escape(each.card or "")}
        for each in desk.complete(request.last, 6)
    ]
    return {"html": typed(request.text) if has_typing else "", "completions": completions}


@router.post("/chip")
def as_chip(request: Latex) -> dict[str, str]:
    if not parse(request.latex, tex=True).slt.children:
        raise MathciteError("the formula is empty")
    return {"html": chip(request.latex)}


@router.post("/trees")
def trees(request: Latex) -> dict[str, str]:
    return {"html": f"<h2>Two trees</h2>{chip(request.latex, True)}{both_trees(parse_copied(request.latex))}"}


@router.get("/passages/{passage_id}")
def passage(passage_id: str, desk: AtDesk) -> dict[str, str]:
    return {"html": in_context(desk.passage(passage_id, 2, 2), desk.library.links(passage_id))}

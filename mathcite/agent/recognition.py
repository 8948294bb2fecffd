"""One formula from a picture or from pen strokes, by a language model that can see or else by a built-in one."""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mathcite.agent.models.budget import Budget
from mathcite.agent.models.loading import Model
from mathcite.errors import FormulaError, MathciteError
from mathcite.formulas.formula import parse
from mathcite.prompts import load_prompt

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_BYTES = 30 * 2**20
_BUDGET, _MOST_TOKENS = Budget(steps=1, seconds=120), 700
_KEPT_SIZE, _SENT_SIZE = (3072, 3072), (1536, 1536)
_COMMAND = re.compile(r"\\(?:text\w*|mathrm|operatorname)\s*\{[^{}]*\}|\\[a-zA-Z]+")
_PROSE = re.compile(r"\b(?:none|image|picture|sorry)\b|(?:[a-z'’]{2,}[,.]?\s+){2}[a-z]{3}", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Recognised:
    latex: str  # without delimiters
    model: str  # which one read it


def read_picture(data: bytes, model: Model | None = None) -> Recognised:
    """Print, or a photograph of handwriting."""
    from mathcite.sources.documents import Unreadable
    from mathcite.sources.pages.pictures import opened
    from mathcite.sources.pages.recognition import formula, ink

    if len(data) > MAX_BYTES:
        raise MathciteError(f"the picture is larger than {MAX_BYTES >> 20} MiB")
    try:
        picture = opened(data, _KEPT_SIZE)
    except Unreadable as error:
        raise MathciteError(f"the file can't be read: {error}") from None
    written = ink.cleaned(picture)
    if model and (seen := _seen(picture, model)):
        return seen
    reading = formula.read_ink(written)
    return Recognised(reading.latex, reading.model)


def read_strokes(strokes: Sequence[Sequence[tuple[float, float]]], model: Model | None = None) -> Recognised:
    """At any scale, with y downward."""
    from PIL import ImageOps

    from mathcite.sources.pages.recognition import formula, ink

    written = ink.drawn(ink.lines_of(strokes))
    if model and (seen := _seen(ImageOps.expand(written, 24, "white"), model)):
        return seen
    reading = formula.read_ink(written, is_handwritten=True)
    return Recognised(reading.latex, reading.model)


def _seen(picture: Image, model: Model) -> Recognised | None:
    """None if the model can't see, fails, or replies with anything but a formula."""
    from langchain_core.messages import HumanMessage, SystemMessage

    from mathcite.agent.models.calling import Dialogue, ModelFailure
    from mathcite.agent.models.local import LocalChat
    from mathcite.sources.pages.pictures import encoded
    from mathcite.sources.pages.recognition.tidying import undelimited

    if isinstance(model.chat, LocalChat):
        return None
    picture.thumbnail(_SENT_SIZE)
    address = f"data:image/png;base64,{base64.b64encode(encoded(picture, 'PNG')).decode()}"
    shown = HumanMessage([{"type": "image_url", "image_url": {"url": address}}])
    dialogue = Dialogue(model, _BUDGET)
    try:
        latex = undelimited(dialogue.reply([SystemMessage(load_prompt("read_formula")), shown], _MOST_TOKENS).text)
        parse(latex, tex=True)
    except ModelFailure, FormulaError:
        return None
    is_formula = latex and not dialogue.was_cut_short and not _PROSE.search(_COMMAND.sub("|", latex))
    return Recognised(latex, model.name) if is_formula else None

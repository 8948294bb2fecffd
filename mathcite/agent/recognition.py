"""One formula from a picture or from pen strokes, by a language model that can see or else by the built-in one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mathcite.agent.models.loading import Model
from mathcite.errors import MathciteError

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True, slots=True)
class Recognised:
    latex: str  # without delimiters
    model: str  # which one read it


def read_picture(data: bytes, model: Model | None = None) -> Recognised:
    """Print, or a photograph of handwriting."""
    from mathcite.sources.pages.pictures import opened

    return _read(opened(data), model)


def read_strokes(strokes: Sequence[Sequence[tuple[float, float]]], model: Model | None = None) -> Recognised:
    """At any scale, with y downward."""
    from mathcite.sources.pages.recognition.ink import drawn

    return _read(drawn(strokes), model)


def _read(picture: "Image", model: Model | None) -> Recognised:
    from mathcite.sources.pages.recognition.docling import MODEL, recognise

    latex = re.sub(r"</?(?:loc_\d+|formula)>|<\|end_of_text\|>", "", recognise(picture).tags).strip()
    if not latex:
        raise MathciteError("no formula was found")
    return Recognised(latex, MODEL)

"""Getting a formula in, and out again in another form."""

from typing import Annotated

from fastapi import APIRouter, UploadFile
from pydantic import BaseModel, Field, FiniteFloat

from mathcite.agent.recognition import Recognised
from mathcite.retrievers.completing import Completion
from mathcite.tools.exporting import Exported
from mathcite.ui.api.requests import AtDesk, Body, Text

router = APIRouter()


class ExportRequest(Body):
    latex: Text


class CompleteRequest(Body):
    typed: Text
    k: int = Field(8, ge=1, le=50)


class StrokesRequest(Body):
    strokes: Annotated[list[list[tuple[FiniteFloat, FiniteFloat]]], Field(description="Points (x, y), with y downward")]


class Completions(BaseModel):
    completions: list[Completion]


@router.post("/v1/formulas/export")
def export(request: ExportRequest, desk: AtDesk) -> Exported:
    return desk.export(request.latex)


@router.post("/v1/complete")
def complete(request: CompleteRequest, desk: AtDesk) -> Completions:
    return Completions(completions=desk.complete(**request.model_dump()))


@router.post("/v1/recognise/picture")
def recognise_picture(file: UploadFile, desk: AtDesk) -> Recognised:
    return desk.read_picture(file.file.read())


@router.post("/v1/recognise/strokes")
def recognise_strokes(request: StrokesRequest, desk: AtDesk) -> Recognised:
    return desk.read_strokes(request.strokes)

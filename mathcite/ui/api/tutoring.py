"""The tutor, who remembers the mistakes of whoever the token belongs to."""

from typing import Annotated

from fastapi import APIRouter, Depends
from pydantic import Field

from mathcite.agent.tutoring.hints import LEVELS
from mathcite.agent.tutoring.practice import Practice
from mathcite.agent.tutoring.tutor import Feedback, Hint, Progress, Review, Tutor
from mathcite.ui.api.requests import AtDesk, Body, Text, Texts

router = APIRouter(prefix="/v1/tutor")


def _tutor(desk: AtDesk) -> Tutor:
    desk.spend()
    return desk.tutor()


AtTutor = Annotated[Tutor, Depends(_tutor)]


class CheckRequest(Body):
    steps: Texts
    problem: Text = ""
    finished: bool = True


class GradeRequest(Body):
    problem: Text
    answer: Text
    expected: Text | None = None


class HintRequest(Body):
    problem: Text
    steps: Texts = []
    level: int = Field(1, ge=1, le=len(LEVELS))


class PracticeRequest(Body):
    problem: Text | None = None
    seed: int | None = None


@router.post("/check")
def check(request: CheckRequest, tutor: AtTutor) -> Review:
    return tutor.check(**request.model_dump())


@router.post("/grade")
def grade(request: GradeRequest, tutor: AtTutor) -> Feedback:
    return tutor.grade(**request.model_dump())


@router.post("/hint")
def hint(request: HintRequest, tutor: AtTutor) -> Hint:
    return tutor.hint(**request.model_dump())


@router.post("/practice")
def practice(request: PracticeRequest, tutor: AtTutor) -> Practice:
    return tutor.practice(**request.model_dump())


@router.get("/progress")
def progress(desk: AtDesk) -> Progress:
    return desk.tutor().progress()

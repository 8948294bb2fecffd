"""The library's documents, and the class. Only the owner changes either."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response, UploadFile
from pydantic import BaseModel, Field

from mathcite.agent.serving.jobs import Job
from mathcite.retrievers.hits import Holding
from mathcite.retrievers.people.classroom import MOST_LEARNERS, Overview
from mathcite.retrievers.storage.backups import UPLOADS
from mathcite.settings import Settings
from mathcite.ui.api.guard import JOIN
from mathcite.ui.api.requests import AtDesk, Body, Name

router = APIRouter(prefix="/v1")


class Holdings(BaseModel):
    collections: list[Holding] | None = None
    files: list[Holding] | None = None


class DownloadRequest(Body):
    name: Name
    vectors: bool = True


class InviteRequest(Body):
    learners: Annotated[list[Name], Field(max_length=MOST_LEARNERS)]


class Invitation(BaseModel):
    learner: str
    link: str
    token: str = Field(description="The same secret, for `Authorization: Bearer`")


class ModeRequest(Body):
    hints_only: bool


def link_for(token: str, base: str) -> str:
    return f"{(Settings().url or base).rstrip('/')}{JOIN}{token}"


@router.get("/documents", response_model_exclude_none=True)
def documents(desk: AtDesk, collection: str | None = None) -> Holdings:
    """The collections, or the files of one."""
    held = desk.library.holdings(collection)
    return Holdings(collections=held) if collection is None else Holdings(files=held)


@router.post("/documents", status_code=202)
def upload(
    desk: AtDesk,
    file: list[UploadFile],
    collection: Annotated[str, Form()] = UPLOADS,
    vectors: Annotated[bool, Form()] = True,
) -> Job:
    """Give `file` once for each file or archive."""
    return desk.jobs.upload(((each.filename or "", each.file) for each in file), collection, vectors)


@router.post("/collections", status_code=202)
def download(request: DownloadRequest, desk: AtDesk) -> Job:
    """Add one of the open collections that `mathcite download` lists."""
    return desk.jobs.download(request.name, request.vectors)


@router.delete("/documents", responses={202: {"model": Job, "description": "It is waiting for another job"}})
def remove(desk: AtDesk, reply: Response, collection: str, path: str | None = None) -> Job:
    """A collection, or the one file of it that is listed by `path`."""
    job = desk.jobs.remove(collection, path)
    reply.status_code = 200 if job.is_over else 202
    return job


@router.get("/jobs")
def jobs(desk: AtDesk) -> list[Job]:
    return desk.jobs.all()


@router.get("/jobs/{job_id}")
def job(job_id: str, desk: AtDesk) -> Job:
    return desk.jobs.get(job_id)


@router.get("/class")
def overview(desk: AtDesk) -> Overview:
    return desk.classroom.overview()


@router.put("/class")
def set_mode(request: ModeRequest, desk: AtDesk) -> Overview:
    desk.set_hints_only(request.hints_only)
    return desk.classroom.overview()


@router.post("/class/learners", status_code=201)
def invite(request: InviteRequest, desk: AtDesk, http: Request) -> list[Invitation]:
    """The links can't be shown again."""
    tokens = desk.classroom.invite(request.learners)
    return [Invitation(learner=name, link=link_for(own, str(http.base_url)), token=own) for name, own in tokens.items()]


@router.delete("/class/learners", status_code=204)
def revoke(learner: str, desk: AtDesk) -> None:
    desk.classroom.revoke(learner)

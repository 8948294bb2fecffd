"""What is kept for a user, and for no one else: conversations, cards and notes."""

from typing import Annotated

from fastapi import APIRouter
from fastapi.responses import Response
from pydantic import Field

from mathcite.agent.serving.conversations import Conversation, Exchange, as_markdown
from mathcite.retrievers.people.cards import Card
from mathcite.retrievers.people.notes import MAX_NOTE, PassageNote
from mathcite.ui.api.requests import AtDesk, Body, Name, Text

router = APIRouter(prefix="/v1")


class CardRequest(Body):
    name: Name
    latex: Text


class NoteRequest(Body):
    passage_id: Name
    text: Annotated[str, Field(max_length=MAX_NOTE)]


@router.get("/conversations")
def conversations(desk: AtDesk) -> list[Conversation]:
    return desk.conversations.all()


@router.get("/conversations/{conversation}")
def conversation(conversation: str, desk: AtDesk) -> list[Exchange]:
    return desk.conversation(conversation)


@router.get(
    "/conversations/{conversation}/markdown",
    response_class=Response,
    responses={200: {"content": {"text/markdown": {}}}},
)
def export_conversation(conversation: str, desk: AtDesk) -> Response:
    saving = {"content-disposition": 'attachment; filename="conversation.md"'}
    return Response(as_markdown(desk.conversation(conversation)), headers=saving, media_type="text/markdown")


@router.delete("/conversations/{conversation}", status_code=204)
def delete_conversation(conversation: str, desk: AtDesk) -> None:
    desk.conversations.delete(conversation)


@router.get("/cards")
def cards(desk: AtDesk) -> list[Card]:
    return desk.cards.all()


@router.post("/cards", status_code=201)
def keep_card(request: CardRequest, desk: AtDesk) -> Card:
    return desk.cards.keep(request.name, request.latex)


@router.delete("/cards", status_code=204)
def delete_card(name: str, desk: AtDesk) -> None:
    desk.cards.delete(name)


@router.get("/notes")
def notes(desk: AtDesk) -> list[PassageNote]:
    return desk.notes.all()


@router.post("/notes", status_code=201)
def add_note(request: NoteRequest, desk: AtDesk) -> PassageNote:
    return desk.notes.add(desk.passage(request.passage_id, 0, 0).passage, request.text)


@router.delete("/notes/{note_id}", status_code=204)
def delete_note(note_id: int, desk: AtDesk) -> None:
    desk.notes.delete(note_id)


@router.delete("/me", status_code=204)
def erase(desk: AtDesk) -> None:
    """Forget the user's conversations, cards, notes and attempts."""
    desk.tutor().erase()

"""A user's conversations, kept with their whole answers."""

from dataclasses import dataclass

from pydantic import TypeAdapter

from mathcite.agent.answer import Answer, Status
from mathcite.agent.tutoring.withholding import HINTS_ONLY
from mathcite.errors import MathciteError, NotFound
from mathcite.retrievers.people.database import Database, now
from mathcite.retrievers.people.text import MAX_NAME, tidied
from mathcite.retrievers.showing.sources import as_text

MOST_TURNS = 500
_ANSWER = TypeAdapter(Answer)
_HIDDEN = Answer(f"{HINTS_ONLY}, so this answer is hidden for now.", Status.ANSWERED)


@dataclass(frozen=True, slots=True)
class Exchange:
    question: str  # as it was typed
    answer: Answer


@dataclass(frozen=True, slots=True)
class Conversation:
    id: str
    question: str  # its first
    time: str  # of its last
    turns: int


@dataclass(frozen=True)
class Conversations:
    database: Database
    learner: str
    hints_only: bool

    def all(self) -> list[Conversation]:
        """The latest first."""
        sql = """SELECT t.conversation, t.question, c.time, c.turns FROM turns t JOIN (
            SELECT min(id) AS first, max(id) AS last, max(time) AS time, count(*) AS turns FROM turns
            WHERE learner = ? GROUP BY conversation) c ON t.id = c.first ORDER BY c.last DESC"""
        return [Conversation(*row) for row in self.database.rows(sql, self.learner)]

    def exchanges(self, conversation: str) -> list[Exchange]:
        """In hints-only mode, an answer that was given outside it is hidden: it may be a solution, or quote one."""
        sql = "SELECT question, answer, hints_only FROM turns WHERE learner = ? AND conversation = ? ORDER BY id"
        rows = self.database.rows(sql, self.learner, _id(conversation))
        return [
            Exchange(question, _ANSWER.validate_json(answer) if was_hinted or not self.hints_only else _HIDDEN)
            for question, answer, was_hinted in rows
        ]

    def to_continue(self, conversation: str) -> list[Exchange]:
        if len(earlier := self.exchanges(conversation)) >= MOST_TURNS:
            raise MathciteError(f"a conversation can have at most {MOST_TURNS} questions: start a new one")
        return earlier

    def append(self, conversation: str, exchange: Exchange) -> None:
        values = (_id(conversation), now(), exchange.question, _ANSWER.dump_json(exchange.answer).decode())
        self.database.rows("INSERT INTO turns VALUES (NULL, ?, ?, ?, ?, ?, ?)", self.learner, *values, self.hints_only)

    def delete(self, conversation: str) -> None:
        sql = "DELETE FROM turns WHERE learner = ? AND conversation = ? RETURNING 1"
        if not self.database.rows(sql, self.learner, _id(conversation)):
            raise NotFound(f"you have no conversation with the id {conversation!r}")


def _id(conversation: str) -> str:
    return tidied(conversation, "a conversation's id", MAX_NAME)


def as_markdown(exchanges: list[Exchange]) -> str:
    parts = [
        f"## {as_text(' '.join(each.question.split()), verbatim=True)}\n\n{each.answer._repr_markdown_()}\n"
        for each in exchanges
    ]
    return "\n".join(parts)

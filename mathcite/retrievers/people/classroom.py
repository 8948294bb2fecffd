"""A class: its learners and their links, its mode, and what its teacher sees of it."""

import hashlib
import secrets
from collections.abc import Iterable
from dataclasses import dataclass

from mathcite.errors import MathciteError, NotFound
from mathcite.retrievers.people.database import Database, now
from mathcite.retrievers.people.text import MAX_NAME, tidied

MOST_LEARNERS = 2000
LINK_PREFIX = "learner-"
_SHOWN = 100
_IN_CLASS = "learner IN (SELECT learner FROM members)"


@dataclass(frozen=True, slots=True)
class Member:
    name: str
    has_link: bool


@dataclass(frozen=True, slots=True)
class Tally:
    text: str  # a mistake's name, or a question
    times: int
    learners: int


@dataclass(frozen=True, slots=True)
class Overview:
    hints_only: bool
    learners: list[Member]
    mistakes: list[Tally]  # commonest first
    unanswered: list[Tally]


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()


@dataclass(frozen=True)
class Classroom:
    database: Database
    teacher: str

    def invite(self, names: Iterable[str]) -> dict[str, str]:
        """A token for each. Only its digest is kept, so it can't be shown again."""
        names = [" ".join(tidied(name, "a learner's name", MAX_NAME).split()) for name in names]
        if not 0 < len(names) <= MOST_LEARNERS:
            raise MathciteError(f"give from 1 to {MOST_LEARNERS:,} names")
        # Two people with one name would read each other's history.
        taken = {member.name: "has a link already: revoke it first" for member in self._members() if member.has_link}
        taken[self.teacher] = "is the name that the teacher's own history is kept under"
        for name in names:
            if name in taken:
                raise MathciteError(f"{name!r} {taken[name]}, so no links were made")
            taken[name] = "is in the list twice"
        tokens = {name: LINK_PREFIX + secrets.token_urlsafe(24) for name in names}
        with self.database.transaction() as db:
            db.executemany("REPLACE INTO members VALUES (?, ?)", ((name, _digest(tokens[name])) for name in names))
        return tokens

    def revoke(self, name: str) -> None:
        """What the learner has made stays, for a new link under the same name."""
        if not self.database.rows("UPDATE members SET link_digest = NULL WHERE learner = ? RETURNING 1", name):
            raise NotFound(f"the class has no learner named {name!r}")

    def learner_with(self, token: str) -> str | None:
        rows = self.database.rows("SELECT learner FROM members WHERE link_digest = ?", _digest(token))
        return rows[0][0] if rows else None

    def is_hints_only(self) -> bool:
        return bool(self.database.rows("SELECT 1 FROM class_settings WHERE key = 'hints only' AND value"))

    def set_hints_only(self, is_on: bool) -> None:
        self.database.rows("REPLACE INTO class_settings VALUES ('hints only', ?)", is_on)

    def note_unanswered(self, learner: str, question: str) -> None:
        question = " ".join(question.encode(errors="replace").decode().split())
        self.database.rows("REPLACE INTO unanswered VALUES (?, ?, ?)", learner, question, now())

    def _members(self) -> list[Member]:
        sql = "SELECT learner, link_digest IS NOT NULL FROM members ORDER BY learner COLLATE NOCASE"
        return [Member(name, bool(has_link)) for name, has_link in self.database.rows(sql)]

    def _commonest(self, column: str, table: str) -> list[Tally]:
        sql = f"""SELECT {column}, count(*), count(DISTINCT learner) FROM {table}
            WHERE {column} IS NOT NULL AND {_IN_CLASS} GROUP BY rtrim(lower({column}), '?.! ')
            ORDER BY 3 DESC, 2 DESC, max(time) DESC LIMIT {_SHOWN}"""
        return [Tally(*row) for row in self.database.rows(sql)]

    def overview(self) -> Overview:
        """It doesn't say who made a mistake or asked a question."""
        mistakes, unanswered = self._commonest("mistake", "attempts"), self._commonest("question", "unanswered")
        return Overview(self.is_hints_only(), self._members(), mistakes, unanswered)

"""A user's sheet of working with the tutor, which is kept after each line."""

from dataclasses import dataclass, field

from pydantic import TypeAdapter

from mathcite.agent.tutoring.lesson import Lesson, Reply, Standing
from mathcite.agent.tutoring.tutor import Tutor
from mathcite.retrievers.people.database import Database

_MOST_LINES = 200  # shown


@dataclass(frozen=True, slots=True)
class Line:
    typed: str  # empty for a hint
    reply: Reply
    stands: bool  # as a step of the working


@dataclass
class Sitting:
    standing: Standing = field(default_factory=Standing)
    lines: list[Line] = field(default_factory=list)
    hints_only: bool = False

    def take(self, tutor: Tutor, typed: str) -> None:
        lesson, before = Lesson(tutor), len(self.standing.steps)
        lesson.standing = self.standing
        reply = lesson.reply(typed)
        if lesson.standing is not self.standing:  # a new problem
            self.standing, self.lines = lesson.standing, []
        elif len(self.standing.steps) < before:
            del self.lines[max((place for place, line in enumerate(self.lines) if line.stands), default=0) :]
        else:
            line = Line(typed if reply.mark else "", reply, len(self.standing.steps) > before)
            self.lines = [*self.lines, line][-_MOST_LINES:]


_SITTING = TypeAdapter(Sitting)


def load(database: Database, learner: str, hints_only: bool) -> Sitting:
    rows = database.rows("SELECT sitting FROM sittings WHERE learner = ?", learner)
    sitting = _SITTING.validate_json(rows[0][0]) if rows else Sitting()
    if hints_only and not sitting.hints_only:  # what the tutor said before may be the solution
        sitting.lines = [
            Line(line.typed, Reply("", line.reply.mark), line.stands) for line in sitting.lines if line.typed
        ]
    sitting.hints_only = hints_only
    return sitting


def save(database: Database, learner: str, sitting: Sitting) -> None:
    database.rows("REPLACE INTO sittings VALUES (?, ?)", learner, _SITTING.dump_json(sitting).decode())

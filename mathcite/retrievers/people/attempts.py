"""What each learner has tried."""

from dataclasses import astuple, dataclass

from mathcite.retrievers.people.database import Database


@dataclass(frozen=True, slots=True)
class Attempt:
    time: str  # ISO 8601
    problem: str
    work: str  # the answer, or the working up to its first wrong step
    outcome: str
    mistake: str | None


def record(database: Database, learner: str, attempt: Attempt) -> None:
    """The same work, checked again, is still one attempt."""
    with database.transaction() as db:
        sql = "DELETE FROM attempts WHERE learner = ? AND problem = ? AND work = ?"
        db.execute(sql, (learner, attempt.problem, attempt.work))
        db.execute("INSERT INTO attempts VALUES (NULL, ?, ?, ?, ?, ?, ?)", (learner, *astuple(attempt)))


def attempts_of(database: Database, learner: str) -> list[Attempt]:
    """Oldest first."""
    sql = "SELECT time, problem, work, outcome, mistake FROM attempts WHERE learner = ? ORDER BY id"
    return [Attempt(*row) for row in database.rows(sql, learner)]

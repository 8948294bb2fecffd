"""What each learner has tried. It is in a file of its own, which no rebuilding of the indexes touches."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path

from mathcite.errors import MathciteError

_STEPS = (
    """
    CREATE TABLE IF NOT EXISTS attempts (
        id INTEGER PRIMARY KEY, learner TEXT NOT NULL, time TEXT NOT NULL, problem TEXT NOT NULL, work TEXT NOT NULL,
        outcome TEXT NOT NULL, mistake TEXT);
    CREATE INDEX IF NOT EXISTS attempts_by_learner ON attempts (learner);
    """,
)


@dataclass(frozen=True, slots=True)
class Attempt:
    time: str  # ISO 8601
    problem: str
    work: str  # the answer, or the working up to its first wrong step
    outcome: str
    mistake: str | None


class Learners:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "users.sqlite"

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, timeout=30)) as db:
                (version,) = db.execute("PRAGMA user_version").fetchone()
                if version > len(_STEPS):
                    raise MathciteError(f"{self._path}: it was made by a newer mathcite; upgrade to open it")
                for number, step in enumerate(_STEPS[version:], version + 1):
                    db.executescript(f"BEGIN IMMEDIATE; {step} PRAGMA user_version = {number}; COMMIT;")
                db.execute("PRAGMA secure_delete = ON")  # or what is erased would stay in the file's free pages
                with db:
                    yield db
        except sqlite3.Error as error:
            raise MathciteError(f"{self._path}: can't be used ({error})") from error

    def record(self, learner: str, attempt: Attempt) -> None:
        """The same work, checked again, is still one attempt."""
        with self._open() as db:
            sql = "DELETE FROM attempts WHERE learner = ? AND problem = ? AND work = ?"
            db.execute(sql, (learner, attempt.problem, attempt.work))
            db.execute("INSERT INTO attempts VALUES (NULL, ?, ?, ?, ?, ?, ?)", (learner, *astuple(attempt)))

    def attempts(self, learner: str) -> list[Attempt]:
        """Oldest first."""
        with self._open() as db:
            sql = "SELECT time, problem, work, outcome, mistake FROM attempts WHERE learner = ? ORDER BY id"
            return [Attempt(*row) for row in db.execute(sql, (learner,))]

    def erase(self, learner: str) -> int:
        with self._open() as db:
            return db.execute("DELETE FROM attempts WHERE learner = ?", (learner,)).rowcount

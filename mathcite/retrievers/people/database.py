"""`users.sqlite`: its tables, and all that is kept under one name."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from mathcite.errors import MathciteError

_STEPS = (
    """
    CREATE TABLE IF NOT EXISTS attempts (
        id INTEGER PRIMARY KEY, learner TEXT NOT NULL, time TEXT NOT NULL, problem TEXT NOT NULL, work TEXT NOT NULL,
        outcome TEXT NOT NULL, mistake TEXT);
    CREATE INDEX IF NOT EXISTS attempts_by_learner ON attempts (learner);
    """,
    """
    CREATE TABLE IF NOT EXISTS turns (
        id INTEGER PRIMARY KEY, learner TEXT NOT NULL, conversation TEXT NOT NULL, time TEXT NOT NULL,
        question TEXT NOT NULL, answer TEXT NOT NULL, hints_only INTEGER NOT NULL);
    CREATE INDEX IF NOT EXISTS turns_by_learner ON turns (learner, conversation);
    CREATE TABLE IF NOT EXISTS sittings (learner TEXT PRIMARY KEY, sitting TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS cards (
        learner TEXT NOT NULL, name TEXT NOT NULL, latex TEXT NOT NULL, PRIMARY KEY (learner, name));
    CREATE TABLE IF NOT EXISTS notes (
        id INTEGER PRIMARY KEY AUTOINCREMENT, learner TEXT NOT NULL, time TEXT NOT NULL, passage_id TEXT NOT NULL,
        about TEXT NOT NULL, text TEXT NOT NULL);
    CREATE INDEX IF NOT EXISTS notes_by_learner ON notes (learner);
    CREATE TABLE IF NOT EXISTS unanswered (
        learner TEXT NOT NULL, question TEXT NOT NULL, time TEXT NOT NULL, PRIMARY KEY (learner, question));
    CREATE TABLE IF NOT EXISTS members (learner TEXT PRIMARY KEY, link_digest BLOB UNIQUE);
    CREATE TABLE IF NOT EXISTS class_settings (key TEXT PRIMARY KEY, value NOT NULL);
    """,
)
_PERSONAL = {
    "turns": "conversation, time, question, answer",
    "sittings": "sitting",
    "cards": "name, latex",
    "notes": "time, passage_id, about, text",
    "unanswered": "time, question",
}


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Database:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "users.sqlite"

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, timeout=30, isolation_level="IMMEDIATE")) as db:
                (version,) = db.execute("PRAGMA user_version").fetchone()
                if version > len(_STEPS):
                    raise MathciteError(f"{self._path}: it was made by a newer mathcite; upgrade to open it")
                if version < len(_STEPS):
                    steps = "".join(_STEPS[version:])
                    db.executescript(f"BEGIN IMMEDIATE; {steps} PRAGMA user_version = {len(_STEPS)}; COMMIT;")
                db.execute("PRAGMA secure_delete = ON")  # or what is erased would stay in the file's free pages
                with db:
                    yield db
        except sqlite3.Error as error:
            raise MathciteError(f"{self._path}: can't be used ({error})") from error

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self.transaction() as db:
            return db.execute(sql, values).fetchall()

    def export(self, learner: str) -> dict[str, list[dict[str, Any]]]:
        """All but the attempts, which the tutor exports with their tally."""
        with self.transaction() as db:
            db.row_factory = sqlite3.Row
            found = {
                table: list(map(dict, db.execute(f"SELECT {columns} FROM {table} WHERE learner = ?", (learner,))))
                for table, columns in _PERSONAL.items()
            }
        for table, column in (("turns", "answer"), ("sittings", "sitting")):
            for row in found[table]:
                row[column] = json.loads(row[column])
        return {table: rows for table, rows in found.items() if rows}

    def erase(self, learner: str) -> int:
        """Returns how many attempts went. A place in the class is the teacher's to take away."""
        with self.transaction() as db:
            for table in _PERSONAL:
                db.execute(f"DELETE FROM {table} WHERE learner = ?", (learner,))
            return db.execute("DELETE FROM attempts WHERE learner = ?", (learner,)).rowcount

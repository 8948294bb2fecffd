"""The SQLite catalogue, from which both indexes can be rebuilt."""

import hashlib
import json
import os
import sqlite3
import threading
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

from mathcite.errors import MathciteError
from mathcite.formulas.finding.delimited import delimited
from mathcite.formulas.finding.meanings import meanings
from mathcite.retrievers.storage.passages import Stored
from mathcite.retrievers.storage.schema import FORMAT, STEPS
from mathcite.sources.documents import Document, Note, Passage, Role, headings_in

_PASSAGES = """
SELECT p.id, p.key, p.document, p.collection, p.kind, p.heading, p.line, p.text, d.title, d.record_id,
    coalesce(p.url, d.url),
    d.credit, d.question, d.tags, f.path || coalesce('/' || d.member, ''), p.number, p.page, p.seconds, p.origin,
    p.continues, d.votes, d.accepted
FROM passages p JOIN documents d ON d.id = p.document JOIN files f ON f.id = d.file
"""
AMONG = "IN (SELECT value FROM json_each(?))"
_PAGE = 2000
_MOST_NOTES = 1000


def embedded_text(title: str, heading: str, text: str) -> str:
    """What a passage's vector is of. The two nearest headings say what the text itself takes for granted."""
    context = dict.fromkeys(filter(None, (title, *headings_in(heading)[-2:])))
    return " ".join(f"{'. '.join(context)}. {text}".removeprefix(". ").split())


def name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).replace("’", "'").replace("_", " ").casefold().split())


def digest_of(*parts: object) -> bytes:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=12).digest()


class Catalogue:
    """One connection. Searches and writes have one each, so that a search sees only what is committed."""

    def __init__(self, path: Path, cache_megabytes: int = 32) -> None:
        self._db = sqlite3.connect(path, timeout=60, check_same_thread=False, isolation_level=None)
        self.path, self._lock = path, threading.RLock()
        version = self.rows("PRAGMA user_version")[0][0]
        if version > FORMAT:
            self.close()
            raise MathciteError(f"{path.parent}: this library has format {version}; upgrade mathcite to open it")
        self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;")
        self.rows(f"PRAGMA cache_size = -{cache_megabytes * 1024}")
        if version < FORMAT:
            self._upgrade()

    def _upgrade(self) -> None:
        """Wholly or not at all, and once, however many processes open the library together."""
        with self.transaction():
            version = self.rows("PRAGMA user_version")[0][0]
            statement = ""
            for line in "".join(STEPS[version:]).splitlines(keepends=True):
                if sqlite3.complete_statement(statement := statement + line):
                    self._db.execute(statement)
                    statement = ""
            for page in self.pages() if version == 1 else ():
                for passage in page:
                    self._put_meanings(passage.id, passage.text)
            self.rows(f"PRAGMA user_version = {FORMAT}")

    def hide(self, is_hidden: Callable[[str, str, str, str, str], bool]) -> None:
        """Passages, by their kind, path, title, heading and text. The view stands in for the table in every query."""
        self._db.create_function("is_hidden", 5, is_hidden, deterministic=True)
        self.rows("""CREATE TEMP VIEW passages AS SELECT * FROM main.passages p WHERE NOT (
            SELECT is_hidden(p.kind, f.path, d.title, p.heading, p.text)
            FROM documents d JOIN files f ON f.id = d.file WHERE d.id = p.document)""")

    def close(self) -> None:
        self._db.close()

    def rows(self, sql: str, *values: object) -> list[Any]:
        """Run one statement. A list among the values fills an `AMONG`."""
        with self._lock:
            return self._db.execute(sql, [json.dumps(v) if isinstance(v, list) else v for v in values]).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock:
            self._db.execute("BEGIN IMMEDIATE")
            try:
                yield
                self._db.execute("COMMIT")
            finally:
                self._db.rollback()

    def get(self, key: str) -> str:
        return next((str(row[0]) for row in self.rows("SELECT value FROM meta WHERE key = ?", key)), "")

    def set(self, key: str, value: object) -> None:
        self.rows("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, str(value))

    def identity(self) -> str:
        """What a server knows the library by. Its copies and backups have the same."""
        self.rows("INSERT OR IGNORE INTO meta VALUES ('library id', ?)", uuid4().hex)
        return self.get("library id")

    def passages(self, condition: str, *values: object) -> list[Stored]:
        return [Stored(*row) for row in self.rows(f"{_PASSAGES} WHERE {condition}", *values)]

    def pages(self, condition: str = "1", *values: object, after: int = 0, size: int = _PAGE) -> Iterator[list[Stored]]:
        while page := self.passages(f"p.id > ? AND {condition} ORDER BY p.id LIMIT {size}", after, *values):
            yield page
            after = page[-1].id

    def count(self, condition: str, *values: object) -> int:
        return int(self.rows(f"SELECT count(*) FROM ({_PASSAGES} WHERE {condition})", *values)[0][0])

    def files_under(self, path: str) -> dict[str, tuple[str, str]]:
        """The collection and fingerprint of each file at or under a path, or that came in by way of it."""
        folder = path.rstrip(os.sep)
        sql = "SELECT path, collection, fingerprint FROM files WHERE path = ?1 OR via = ?1 OR (path > ?2 AND path < ?3)"
        return {row[0]: row[1:] for row in self.rows(sql, path, folder + os.sep, folder + chr(ord(os.sep) + 1))}

    def file(self, path: str) -> tuple[str, str] | None:
        return next(iter(self.rows("SELECT collection, fingerprint FROM files WHERE path = ?", path)), None)

    def copies_of(self, paths: list[str]) -> list[str]:
        """The other files with the same content as any of these."""
        sql = (
            f"SELECT path FROM files WHERE fingerprint IN (SELECT fingerprint FROM "
            f"files WHERE path {AMONG}) AND path NOT {AMONG}"
        )
        return [row[0] for row in self.rows(sql, paths, paths)]

    def files_of(self, collection: str) -> list[str]:
        return [row[0] for row in self.rows("SELECT path FROM files WHERE collection = ?", collection)]

    def collections(self) -> list[str]:
        return [row[0] for row in self.rows("SELECT DISTINCT collection FROM files ORDER BY 1")]

    def put(self, path: str, collection: str, fingerprint: str, vectors: bool, documents: Iterable[Document]) -> None:
        """Replace a file, wholly or not at all."""
        with self.transaction():
            via = self.rows("DELETE FROM files WHERE path = ? RETURNING via", path)
            file = self._insert("files", None, path, collection, fingerprint, vectors, via[0][0] if via else None)
            for document in documents:
                details = (document.title, document.url, document.credit, document.question, json.dumps(document.tags))
                standing = (document.member, document.votes, document.accepted)
                number = self._insert("documents", None, file, document.record_id, *details, *standing)
                for seconds, data in document.originals.items():
                    self._insert("originals", number, seconds, data)
                repeats: Counter[str] = Counter()
                for passage in document.passages:
                    repeats[passage.text] += 1
                    key = digest_of(
                        path, document.record_id or document.member, passage.text, repeats[passage.text]
                    ).hex()
                    self._put_passage(passage, key, number, collection, document.title)

    def _put_passage(self, passage: Passage, key: str, document: int, collection: str, title: str) -> None:
        digest = digest_of(embedded_text(title, passage.heading, passage.text))
        place = (collection, passage.kind, passage.heading, passage.line or 0)
        more = (passage.number, passage.page, passage.seconds, passage.origin, passage.continues, passage.url)
        number = self._insert("passages", None, key, document, *place, digest, False, passage.text, *more)
        counts = Counter([span.source for span in delimited(passage.text)]).items()
        occurrences = [(self._formula(collection, latex), number, count) for latex, count in counts]
        self._db.executemany("INSERT INTO occurrences VALUES (?, ?, ?)", occurrences)
        names = {(number, role, name_key(name)) for role, name in passage.names if role != Role.SECTION}
        self._db.executemany("INSERT INTO names VALUES (?, ?, ?)", names)
        self._put_meanings(number, passage.text)

    def _formula(self, collection: str, latex: str) -> int:
        known = self._db.execute("SELECT id FROM formulas WHERE collection = ? AND latex = ?", (collection, latex))
        return int((known.fetchone() or [self._insert("formulas", None, collection, latex, False, None)])[0])

    def _put_meanings(self, passage: int, text: str) -> None:
        rows = ((passage, each.start, each.symbol, each.latex, each.phrase, each.is_stated) for each in meanings(text))
        self._db.executemany("INSERT INTO meanings VALUES (?, ?, ?, ?, ?, ?)", rows)

    def _insert(self, table: str, *values: object) -> int:
        return self._db.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(values))})", values).lastrowid or 0

    def remove(self, paths: Sequence[str]) -> int:
        """Returns how many documents went."""
        with self.transaction():
            sql = f"SELECT count(*) FROM documents WHERE file IN (SELECT id FROM files WHERE path {AMONG})"
            documents = self.rows(sql, list(paths))[0][0]
            self.rows(f"DELETE FROM files WHERE path {AMONG}", list(paths))
        return int(documents)

    def drop_unused(self) -> bool:
        """Delete the formulas and vectors of passages that have gone. An edited file has by now reclaimed its own.
        Returns whether any had gone."""
        if gone := self.rows("SELECT 1 FROM removed WHERE place = 'passages' LIMIT 1"):
            self.rows("DELETE FROM formulas WHERE NOT EXISTS (SELECT 1 FROM occurrences WHERE formula = formulas.id)")
            self.rows("DELETE FROM vectors WHERE NOT EXISTS (SELECT 1 FROM passages WHERE digest = vectors.digest)")
        return bool(gone)

    def tally(self, paths: Sequence[str]) -> tuple[int, int, int, int]:
        """The documents, passages, formulas and unread formulas of these files."""
        files = f"d.file IN (SELECT id FROM files WHERE path {AMONG})"
        passages = "documents d JOIN passages p ON p.document = d.id"
        (documents,), (count,), (formulas, unread) = (
            self.rows(f"SELECT {what} WHERE {files}", list(paths))[0]
            for what in (
                "count(*) FROM documents d",
                f"count(*) FROM {passages}",
                f"total(o.count), total(o.count * m.unread) FROM {passages} JOIN occurrences o ON o.passage = p.id "
                "JOIN formulas m ON m.id = o.formula",
            )
        )
        return documents, count, int(formulas), int(unread)

    def not_understood(self, paths: Sequence[str]) -> list[Note]:
        """The formulas of these files that got no tree, and the first use in each of a command with no definition."""
        sql = f"""SELECT f.path || coalesce('/' || d.member, ''), p.line, p.page, m.latex, m.unknown_command, min(p.id)
            FROM files f JOIN documents d ON d.file = f.id JOIN passages p ON p.document = d.id
            JOIN occurrences o ON o.passage = p.id JOIN formulas m ON m.id = o.formula
            WHERE f.path {AMONG} AND (m.unread OR m.unknown_command IS NOT NULL)
            GROUP BY f.id, coalesce(m.unknown_command, p.id || ' ' || m.id) ORDER BY m.unread DESC, 6 LIMIT
            {_MOST_NOTES}"""
        return [
            Note(
                path,
                f"the command {command} is not understood"
                if command
                else f"this can't be parsed: {' '.join(latex.split())[:80]}",
                line or None,
                page,
            )
            for path, line, page, latex, command, _ in self.rows(sql, list(paths))
        ]

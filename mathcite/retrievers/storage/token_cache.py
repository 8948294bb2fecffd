"""The token vectors of recently read passages. Computing them is four fifths of the cost of an answer."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

CAPACITY = 3000  # passages, at 80 kB each on average: a course's worth


class TokenCache:
    """By the digest of a passage's text. It can be deleted at any time, and a failure to use it is only a miss."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "tokens.cache"

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path, timeout=0.2)) as db, db:
            db.executescript("""PRAGMA auto_vacuum = FULL; PRAGMA synchronous = NORMAL;
                CREATE TABLE IF NOT EXISTS tokens (id INTEGER PRIMARY KEY, digest BLOB UNIQUE, vectors BLOB)""")
            yield db

    def get(self, digests: Sequence[bytes]) -> dict[bytes, bytes]:
        with suppress(sqlite3.Error), self._open() as db:
            sql = f"SELECT digest, vectors FROM tokens WHERE digest IN ({','.join('?' * len(digests))})"
            return dict(db.execute(sql, digests))
        return {}

    def is_full(self) -> bool:
        with suppress(sqlite3.Error), self._open() as db:
            return bool(db.execute("SELECT count(*) FROM tokens").fetchone()[0] >= CAPACITY)
        return True

    def put(self, vectors: Mapping[bytes, bytes], *, evict: bool = True) -> None:
        """The oldest make way or, without `evict`, nothing is added once it is full."""
        with suppress(sqlite3.Error), self._open() as db:
            room = CAPACITY if evict else CAPACITY - db.execute("SELECT count(*) FROM tokens").fetchone()[0]
            db.executemany("INSERT OR IGNORE INTO tokens VALUES (NULL, ?, ?)", list(vectors.items())[: max(0, room)])
            db.execute(
                f"DELETE FROM tokens WHERE id IN (SELECT id FROM tokens ORDER BY id DESC LIMIT -1 OFFSET {CAPACITY})"
            )

    def keep_only(self, catalogue: Path) -> None:
        """The passages that the catalogue still has."""
        with suppress(sqlite3.Error), self._open() as db:
            db.execute("ATTACH ? AS catalogue", (str(catalogue),))
            db.execute("DELETE FROM tokens WHERE NOT EXISTS (SELECT 1 FROM passages p WHERE p.digest = tokens.digest)")

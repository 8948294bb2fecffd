"""A user's notes on passages, which only that user's searches find."""

import re
from dataclasses import dataclass
from functools import lru_cache

from mathcite.errors import MathciteError, NotFound
from mathcite.retrievers.hits import Hit, Location
from mathcite.retrievers.people.database import Database, now
from mathcite.retrievers.people.text import tidied
from mathcite.retrievers.query import Query, read_query
from mathcite.retrievers.showing.snippets import marked, snippet
from mathcite.retrievers.showing.sources import label
from mathcite.sources.documents import Kind

OWN_NOTES = "your notes"  # the collection that their hits name
MAX_NOTE, MOST_NOTES = 5000, 2000
_LIKE_ENOUGH = 0.6  # of the query's keywords and tuples


@dataclass(frozen=True, slots=True)
class PassageNote:
    id: int
    time: str
    passage_id: str
    about: str  # the passage's title, which is all that is left of it if it is removed or rewritten
    text: str


@lru_cache(maxsize=4 * MOST_NOTES)
def _read(text: str) -> tuple[str, frozenset[str], frozenset[str]]:
    """The note as a passage would have it, with its keywords and its tuples."""
    query = read_query(text)
    return query.as_document, frozenset(query.keywords), _tuples(query)


def _tuples(query: Query) -> frozenset[str]:
    return frozenset(term for found in query.formulas for term in (*found.tuples.tokens, *found.tuples.shapes[1:]))


@dataclass(frozen=True)
class Notes:
    database: Database
    learner: str

    def add(self, passage: Hit, text: str) -> PassageNote:
        values = (now(), passage.passage_id, label(passage), tidied(text, "a note", MAX_NOTE))
        if not re.search(r"[^\s\x00-\x1f]", values[-1]):
            raise MathciteError("a note can't be empty")
        with self.database.transaction() as db:
            if db.execute("SELECT count(*) FROM notes WHERE learner = ?", (self.learner,)).fetchone()[0] >= MOST_NOTES:
                raise MathciteError(f"at most {MOST_NOTES:,} notes can be kept: delete some")
            number = db.execute("INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?)", (self.learner, *values)).lastrowid
        return PassageNote(number or 0, *values)

    def all(self, passage_id: str | None = None) -> list[PassageNote]:
        sql = """SELECT id, time, passage_id, about, text FROM notes
            WHERE learner = ?1 AND (?2 IS NULL OR passage_id = ?2) ORDER BY id"""
        return [PassageNote(*row) for row in self.database.rows(sql, self.learner, passage_id)]

    def delete(self, number: int) -> None:
        sql = "DELETE FROM notes WHERE learner = ? AND id = ? RETURNING 1"
        if not self.database.rows(sql, self.learner, str(number)):  # as text, since any size of number may come
            raise NotFound(f"you have no note with the id {number}")

    def search(self, query: Query) -> list[Hit]:
        """Those that have most of what is asked for, best first. Each has the id of the passage that it is on."""
        wanted, hits = (frozenset(query.keywords), _tuples(query)), []
        for note in self.all():
            text, *terms = _read(note.text)
            shares = [len(asked & own) / len(asked) for asked, own in zip(wanted, terms, strict=True) if asked]
            if shares and (score := sum(shares) / len(shares)) >= _LIKE_ENOUGH:
                shown = snippet(text, query.keywords, None)
                hits.append(
                    Hit(
                        passage_id=note.passage_id,
                        document_id=f"note {note.id}",
                        collection=OWN_NOTES,
                        kind=Kind.REMARK,
                        score=score,
                        title=f"Your note on {note.about}",
                        text=text,
                        snippet=shown,
                        formula=None,
                        url=None,
                        credit=None,
                        location=Location(OWN_NOTES),
                        marked=marked(shown, query.keywords, None, None),
                    )
                )
        return sorted(hits, key=lambda hit: -hit.score)

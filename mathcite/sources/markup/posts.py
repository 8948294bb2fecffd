"""A Stack Exchange dump's `Posts.xml`. Its rows pass through a database on disk, where answers meet their questions."""

import html
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from mathcite.errors import MathciteError
from mathcite.formulas.reading.macros import Macros
from mathcite.sources.documents import Document, Kind, Passage
from mathcite.sources.files.opening import stream_xml
from mathcite.sources.files.tree import Job, Tree
from mathcite.sources.markup.html import markdown_of
from mathcite.sources.passages import split

_SITE = re.compile(
    r"(?:[a-z]+\.)?[a-z0-9-]+\.stackexchange\.com|mathoverflow\.net|(?:stackoverflow|superuser|serverfault|askubuntu)\.com"
)
_FIELDS = (
    "Id ParentId Title Body Tags Score AcceptedAnswerId OwnerUserId OwnerDisplayName CreationDate ContentLicense"
).split()
_LICENCES = (("2018-05-02", "4.0"), ("2011-04-08", "3.0"), ("", "2.5"))  # by the day from which each applied


def needs(tree: Tree, path: Path) -> list[Path]:
    return list(filter(None, [tree.find(path.parent, "Users.xml")]))


def read(job: Job) -> Iterator[Document]:
    with closing(sqlite3.connect("")) as rows:  # a temporary file
        rows.row_factory = sqlite3.Row
        try:
            _load(rows, job)
        except sqlite3.Error as error:
            raise MathciteError(f"{job.name}: there is no room for it in the temporary folder ({error})") from None
        site = "".join(_SITE.findall(job.name.lower())[-1:])
        # Only ARQMath numbers its formulas, and it is all from one site.
        if not site and rows.execute("SELECT 1 FROM posts WHERE Body LIKE '%\"math-container\" id=%'").fetchone():
            site = "math.stackexchange.com"
        if not site:
            job.note("its posts have no links; name its folder after the site, as in math.stackexchange.com")
        question, accepted, thread = Document("", []), None, None
        for post in rows.execute("SELECT * FROM posts LEFT JOIN users USING (OwnerUserId) ORDER BY thread, ParentId"):
            if post["thread"] != thread:
                question, accepted, thread, macros = (
                    Document("", []),
                    post["AcceptedAnswerId"],
                    post["thread"],
                    Macros(),
                )
            try:
                document = _document(post, question, site, macros)
            except (MathciteError, RecursionError) as error:
                job.problem(f"post {post['Id']}: {error}", post["line"])
                continue
            if post["ParentId"] is None:
                question = document
                yield replace(document, question="")
            else:
                yield replace(document, question=question.question, accepted=post["Id"] == accepted)


def _load(rows: sqlite3.Connection, job: Job) -> None:
    rows.execute(f"CREATE TABLE posts (thread INTEGER, line, {', '.join(_FIELDS)}, UNIQUE (Id))")
    rows.execute("CREATE INDEX threads ON posts (thread, ParentId)")
    rows.execute("CREATE TABLE users (OwnerUserId PRIMARY KEY, name)")
    for row, skipped_lines in stream_xml(job.path, "row"):
        if row.get("PostTypeId") in ("1", "2"):  # the others are descriptions of tags and the like
            line = row.sourceline + skipped_lines  # type: ignore[operator]
            values = [row.get("ParentId") or row.get("Id"), line, *map(row.get, _FIELDS)]
            sql = f"INSERT OR IGNORE INTO posts VALUES ({','.join('?' * len(values))})"
            if not (row.get("Id") and rows.execute(sql, values).rowcount):
                job.problem("a post has no id, or that of an earlier one", line)
    for path in needs(job.tree, job.path):
        users = ((row.get("Id"), row.get("DisplayName")) for row, _ in stream_xml(path, "row"))
        rows.executemany("INSERT OR IGNORE INTO users VALUES (?, ?)", users)


def _document(post: sqlite3.Row, question: Document, site: str, macros: Macros) -> Document:
    """Its `question` is its own text, for its answers to take."""
    is_answer, title = post["ParentId"] is not None, post["Title"] or ""
    title = (
        question.title
        if is_answer
        else " ".join(markdown_of(title if "math-container" in title else html.escape(title), macros).split())
    )
    text = markdown_of(post["Body"] or "", macros)
    passages = split([Passage(text or title, None, Kind.ANSWER if is_answer else Kind.QUESTION)])
    author = post["name"] or post["OwnerDisplayName"] or (post["OwnerUserId"] and f"user {post['OwnerUserId']}")
    version = next(version for day, version in _LICENCES if (post["CreationDate"] or "9") >= day)
    return Document(
        title,
        [replace(passage, line=post["line"]) for passage in passages],
        post["Id"],
        f"https://{site}/{'a' if is_answer else 'q'}/{post['Id']}" if site else None,
        ", ".join(filter(None, (author, post["ContentLicense"] or f"CC BY-SA {version}"))),
        text,
        question.tags if is_answer else re.findall(r"[^<>|]+", post["Tags"] or ""),
        votes=int(post["Score"]) if re.fullmatch(r"-?\d{1,9}", post["Score"] or "") else None,
    )

"""What every reader gives."""

from dataclasses import dataclass, field
from enum import StrEnum

from mathcite.errors import MathciteError
from mathcite.formulas.reading.macros import SOFT_BREAK

_TRAIL_MARK = " › "


class Kind(StrEnum):
    TEXT = "text"
    DEFINITION = "definition"
    THEOREM = "theorem"
    PROOF = "proof"
    EXAMPLE = "example"
    REMARK = "remark"
    EXERCISE = "exercise"
    QUESTION = "question"
    ANSWER = "answer"
    METADATA = "metadata"  # a note's properties: searchable, but nothing to cite


_NAMES = {
    Kind.THEOREM: "theorem thm theo lemma lem proposition prop corollary cor claim conjecture fact result axiom",
    Kind.DEFINITION: "definition defn def defi dfn notation",
    Kind.PROOF: "proof pf solution derivation",
    Kind.EXAMPLE: "example examples exmp ex counterexample",
    Kind.REMARK: "remark remarks rem rmk note",
    Kind.EXERCISE: "exercise exercises problem",
}
KIND_BY_NAME = {name: kind for kind, names in _NAMES.items() for name in names.split()}


class Unreadable(MathciteError):
    """A file that can't be read, and why."""


@dataclass(frozen=True, slots=True)
class Problem:
    path: str
    message: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.path}{f':{self.line}' if self.line else ''}: {self.message}"


@dataclass(frozen=True, slots=True)
class Passage:
    """Markdown with its mathematics between dollars.

    Readers give whole sections in this form, with a break (hard or soft) for each line of the source, and
    `passages.split` cuts those to size.
    """

    text: str
    line: int
    kind: Kind = Kind.TEXT
    heading: str = ""


@dataclass(slots=True)
class Document:
    title: str
    passages: list[Passage]
    record_id: str | None = None
    url: str | None = None
    credit: str | None = None
    question: str = ""  # what the text answers
    tags: list[str] = field(default_factory=list)  # other names under which to find it


def count_lines(text: str) -> int:
    return text.count("\n") + text.count(SOFT_BREAK)


def keep_lines(replacement: str, original: str) -> str:
    """The replacement, padded so that what follows it stays on its line."""
    missing = count_lines(original) - count_lines(replacement)
    if missing < 0:
        return keep_lines(replacement.replace("\n", " ").replace(SOFT_BREAK, " "), original)
    return replacement + SOFT_BREAK * missing


def trail(*headings: str) -> str:
    return _TRAIL_MARK.join(filter(None, headings))


def headings_in(trail: str) -> list[str]:
    return trail.split(_TRAIL_MARK)

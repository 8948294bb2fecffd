"""What every reader gives."""

from dataclasses import dataclass, field
from enum import StrEnum

from mathcite.errors import MathciteError
from mathcite.formulas.reading.macros import SOFT_BREAK

UNKNOWN_REFERENCE = "[ref]"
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


UNASSERTED = (Kind.EXERCISE, Kind.QUESTION)  # a formula in one of these may well be false


class Origin(StrEnum):
    """Where a passage's formulas come from. Only written ones are sure to be the author's."""

    WRITTEN = "written"
    REBUILT = "rebuilt"  # from the places and fonts of a page's glyphs
    RECOGNISED = "recognised"  # in a picture, by a model


class Role(StrEnum):
    """What a name does in a passage."""

    LABEL = "label"  # links may lead here by it
    NUMBER = "number"  # it is printed here, as "Equation 3" is
    LINK = "link"
    PROVES = "proves"
    SECTION = "section"  # the label of a section that starts here, after which a book's web pages are named


_NAMES = {
    Kind.THEOREM: "theorem thm theo lemma lem proposition prop corollary cor claim conjecture fact result axiom",
    Kind.DEFINITION: "definition defn def defi dfn notation",
    Kind.PROOF: "proof pf solutions solution derivation",
    Kind.EXAMPLE: "example examples exmp ex counterexample",
    Kind.REMARK: "remark remarks rem rmk note",
    Kind.EXERCISE: "exercise exercises problem problems homework worksheet assignment activity checkpoint",
}
KIND_BY_NAME = {name: kind for kind, names in _NAMES.items() for name in names.split()}


class Unreadable(MathciteError):
    """A file that can't be read, and why."""


@dataclass(frozen=True, slots=True)
class Problem:
    """Something that should have been read, and was not."""

    path: str
    message: str
    line: int | None = None
    page: int | None = None

    def __str__(self) -> str:
        place = f":{self.line}" if self.line else f", page {self.page}" if self.page else ""
        return f"{self.path}{place}: {self.message}"


class Note(Problem):
    """Something skipped or not understood that doesn't make reading a failure."""


class Postponed(Problem):
    """A problem that may be gone next time, so that the file is then read again."""


@dataclass(frozen=True, slots=True)
class Passage:
    """Markdown with its mathematics between dollars.

    Readers give whole sections in this form, with `marks` in the text, and `passages.split` cuts those to size.
    Between marks, each break (hard or soft) is a line of the source.
    """

    text: str
    line: int | None
    kind: Kind = Kind.TEXT
    heading: str = ""
    number: str = ""  # as printed: "Theorem 3.2"
    page: int | None = None
    seconds: float | None = None
    origin: Origin = Origin.WRITTEN
    continues: bool = False  # the theorem, proof or section that the passage before began
    names: tuple[tuple[Role, str], ...] = ()
    url: str | None = None  # if it is not the document's


@dataclass(slots=True)
class Document:
    title: str
    passages: list[Passage]
    record_id: str | None = None
    url: str | None = None
    credit: str | None = None
    question: str = ""  # what the text answers
    tags: list[str] = field(default_factory=list)  # other names under which to find it
    member: str | None = None  # the file that it is, inside the one that was read
    votes: int | None = None
    accepted: bool = False
    # What a citation can show: a whole PDF, or pictures by the second at which each appears.
    originals: dict[float | None, bytes] = field(default_factory=dict)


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

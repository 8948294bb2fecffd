"""What searching and adding give back."""

from dataclasses import dataclass, field, fields
from enum import StrEnum

from mathcite.sources.documents import Kind, Note, Origin, Problem, headings_in


@dataclass(frozen=True, slots=True)
class Location:
    path: str
    line: int | None = None
    page: int | None = None
    seconds: float | None = None
    heading: str | None = None
    number: str | None = None  # as printed: "Theorem 3.2", "Slide 14"

    @property
    def nearest_heading(self) -> str:
        return headings_in(self.heading or "")[-1]


@dataclass(frozen=True, slots=True)
class Signals:
    """How a passage matches a query. Each runs from 0 to about 1, whatever the query. docs/ranking.md has them all."""

    words: float = 0.0
    tuples: float = 0.0
    formula: float = 0.0
    vector: float | None = None  # None if the passage has no vector
    # From the query's words:
    terms: float = 0.0
    phrases: float = 0.0
    title: float = 0.0
    tags: float = 0.0
    question: float = 0.0
    symbols: float = 0.0
    relaxed_words: float = 0.0
    # From its formulas:
    notation: float = 0.0
    pairs: float = 0.0
    paths: float = 0.0
    shapes: float = 0.0
    subformulas: float = 0.0
    layout: float = 0.0
    operators: float = 0.0
    fit: float = 0.0
    whole: float = 0.0
    extent: float = 0.0
    verbatim: float = 0.0
    spatial: float = 0.0
    equal: float = 0.0
    equal_renamed: float = 0.0
    # From the vectors:
    prose_vector: float = 0.0
    relaxed_vector: float = 0.0
    feedback: float = 0.0
    document: float = 0.0
    # From what the library has learned:
    learned: float = 0.0
    relaxed_learned: float = 0.0
    # From the passage alone:
    opening: float = 0.0
    length: float = 0.0


class Likeness(StrEnum):
    SAME = "same"  # the query is in the formula, letter for letter
    RENAMED = "renamed"
    EQUAL = "equal"  # written otherwise, and the checker has confirmed it
    SIMILAR = "similar"


@dataclass(frozen=True, slots=True)
class Match:
    """How a hit's formula matches the query's. Formulas are LaTeX."""

    likeness: Likeness
    part: str  # the piece of the formula that matches
    wildcards: dict[str, str] = field(default_factory=dict, hash=False)  # by name, without the `?`
    renaming: dict[str, str] = field(default_factory=dict, hash=False)  # the query's letters to the formula's
    conditions: tuple[str, ...] = ()  # under which they are equal


@dataclass(frozen=True, slots=True)
class Entailment:
    """Whether a passage states the query's largest formula. That it doesn't says nothing of the formula's truth."""

    entails: bool
    reason: str
    formula: str | None = None  # the passage's
    substitution: dict[str, str] = field(default_factory=dict, hash=False)  # the passage's letters to the query's
    conditions: tuple[str, ...] = ()  # the passage's own, which the query doesn't settle


@dataclass(frozen=True, slots=True)
class Hit:
    passage_id: str
    document_id: str
    collection: str
    kind: Kind
    score: float
    title: str
    text: str
    snippet: str
    formula: str | None
    url: str | None
    credit: str | None
    location: Location
    tags: tuple[str, ...] = ()
    signals: Signals = Signals()
    shares: dict[str, float] = field(default_factory=dict, hash=False)  # of the score, by signal
    marked: str = ""  # the snippet as Markdown, with the matched words in bold and the matched subformula boxed
    match: Match | None = None
    duplicates: tuple[Location, ...] = ()  # of the passages that were left out for repeating this one
    relevance: float | None = None  # on a citation: the probability that it answers the question
    origin: Origin = Origin.WRITTEN
    meanings: dict[str, str] = field(default_factory=dict, hash=False)  # of the symbols in `formula`, by their LaTeX
    votes: int | None = None  # a post's score on its site
    accepted: bool = False
    entailment: Entailment | None = None  # on request

    def _repr_markdown_(self) -> str:
        from mathcite.retrievers.showing.sources import hit_markdown

        return hit_markdown(self)


class Hits(list[Hit]):
    """A list that a notebook renders."""

    def _repr_markdown_(self) -> str:
        return "\n\n---\n\n".join(hit._repr_markdown_() for hit in self) or "Nothing was found."


@dataclass(frozen=True, slots=True)
class Links:
    """Where a passage leads. A theorem or a proof of several passages is given by its first."""

    statement: Hit | None = None  # if it is a proof
    proof: list[Hit] = field(default_factory=list)  # every passage of it
    uses: list[Hit] = field(default_factory=list)  # what it, or its proof, refers to
    used_by: list[Hit] = field(default_factory=list)


@dataclass(slots=True)
class Report:
    """The counts are of what was read this time: a file that was skipped as unchanged adds to none."""

    collection: str
    documents: int = 0
    passages: int = 0
    formulas: int = 0
    unread_formulas: int = 0
    unchanged_files: int = 0
    removed_files: int = 0
    unsupported_files: int = 0
    problems: list[Problem] = field(default_factory=list)  # what should have been read, and was not
    notes: list[Note] = field(default_factory=list)  # what was skipped or not understood
    licence: str | None = None  # of a collection that was downloaded

    def take_in(self, other: Report) -> None:
        for name in (each.name for each in fields(self) if each.name not in ("collection", "licence")):
            setattr(self, name, getattr(self, name) + getattr(other, name))

    def tell(self, problem: Problem) -> None:
        if isinstance(problem, Note):
            self.notes.append(problem)
        else:
            self.problems.append(problem)


@dataclass(frozen=True, slots=True)
class Comparison:
    """The nDCG@10 of one kind of held-out query, before a training and with what it learned. Neither has the
    embedder's vectors."""

    kind: str
    queries: int
    before: float
    after: float


@dataclass(frozen=True, slots=True)
class Training:
    passages: int  # that were learned from
    terms: int
    subjects: int
    comparisons: list[Comparison]
    switched: bool  # if not, the library is as it was
    without_vectors: int  # passages that lack the embedder's, and so are ranked by the learned ones


@dataclass(frozen=True, slots=True)
class Association:
    text: str  # a word, a formula's LaTeX, or the words that name a subject
    cosine: float
    passage_id: str | None = None  # of a passage that has the formula


@dataclass(frozen=True, slots=True)
class Related:
    """What keeps company with some words or a formula in the library. None of it is a claim."""

    subjects: list[Association] = field(default_factory=list)
    words: list[Association] = field(default_factory=list)
    formulas: list[Association] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Holding:
    """A collection, or one file of it."""

    name: str
    documents: int
    passages: int
    without_vectors: int

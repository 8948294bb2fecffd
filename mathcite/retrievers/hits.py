"""What searching and adding give back."""

from dataclasses import dataclass, field

from mathcite.sources.documents import Kind, Problem, headings_in


@dataclass(frozen=True, slots=True)
class Location:
    path: str
    line: int | None = None
    page: int | None = None
    seconds: float | None = None
    heading: str | None = None

    @property
    def nearest_heading(self) -> str:
        return headings_in(self.heading or "")[-1]


@dataclass(frozen=True, slots=True)
class Signals:
    """How a passage matches a query. Each runs from 0 to about 1, whatever the query."""

    words: float = 0.0  # BM25 of the keywords
    tuples: float = 0.0  # BM25 of the query's tuples among all of the passage's
    formula: float = 0.0  # overlap of the query's formulas with the passage's closest
    vector: float | None = None  # cosine, if the passage has a vector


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
    problems: list[Problem] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Holding:
    """A collection, or one file of it."""

    name: str
    documents: int
    passages: int
    without_vectors: int

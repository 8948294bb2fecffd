"""What a search fetches, whether from the catalogue or from what its writer has published."""

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from mathcite.formulas.finding.meanings import Meaning
from mathcite.retrievers.hits import Holding
from mathcite.retrievers.storage.scope import Scope

if TYPE_CHECKING:
    from mathcite.retrievers.embedding.embedders import Vectors


class Stored(NamedTuple):
    """A passage, with what it takes from its document and file. A document's passages have consecutive ids."""

    id: int
    key: str
    document: int
    collection: str
    kind: str
    heading: str
    line: int  # 0 if there is none
    text: str
    title: str
    record_id: str | None
    url: str | None
    credit: str | None
    question: str
    tags: str
    path: str
    number: str
    page: int | None
    seconds: float | None
    origin: str
    continues: bool
    votes: int | None
    accepted: bool


class Said(NamedTuple):
    passage: int
    document: int
    meaning: Meaning


class State(NamedTuple):
    """What a search must know of the last write."""

    library: str = ""  # its id, once it has used a server
    embedder: str = ""
    has_vectors: bool = False
    tuples_generation: str = ""
    store_generation: str = ""
    store_is_unfinished: bool = False  # and so can't be searched
    vectors_are_waiting: bool = False  # to go into the store
    space_generation: str = ""  # empty if it has not been trained


class Passages(Protocol):
    """Passages come in the order of their ids. One that is hidden, or has gone, is left out."""

    def state(self) -> State: ...

    def collections(self) -> list[str]: ...

    def holdings(self, collection: str | None) -> list[Holding]: ...

    def by_ids(self, ids: Iterable[int], document: int | None = None) -> list[Stored]: ...

    def by_key(self, key: str) -> Stored | None: ...

    def named(self, name: str, role: str, scope: Scope, limit: int, document: int | None = None) -> list[Stored]:
        """Those in which the name has this role. The scope's tags are not looked at."""

    def names(self, ids: Iterable[int], roles: Collection[str]) -> list[str]: ...

    def meanings(self, ids: Iterable[int], symbols: Collection[str]) -> list[Said]: ...

    def meanings_of(self, symbol: str, scope: Scope, limit: int) -> list[Said]: ...

    def occurrences(self, formulas: Iterable[int], limit: int, among: Collection[int] = ()) -> dict[int, list[int]]:
        """The first few passages of each formula that has any, hidden or not."""

    def formulas_in(self, ids: Iterable[int]) -> list[int]: ...

    def vectors(self, ids: Sequence[int], collections: Collection[str]) -> tuple[list[int], Vectors]:
        """Of passages that are in these collections: those that have a vector, and their vectors."""

    def space(self) -> bytes | None:
        """What it has learned, packed."""

    def original(self, passage: Stored) -> bytes | None:
        """The PDF or picture that it was read from."""

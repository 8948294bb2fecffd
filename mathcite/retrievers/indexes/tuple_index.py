"""A tuple index, whichever engine holds it: one of passages by words and tuples, or one of distinct formulas."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from mathcite.retrievers.indexes.bags import Bags, Record
from mathcite.retrievers.indexes.entries import Entry, Layout, Term
from mathcite.retrievers.storage.scope import EVERYWHERE, Scope

Terms = Mapping[Term, float]  # a weight for each
_K1, _B = 1.2, 0.75
_MOST_REMEMBERED = 200_000
# A search for candidates reads the rarest terms' postings, up to this many. The rest are the dearest to read, and move
# a score the least; every term counts once the candidates are scored.
_POSTINGS, _FEWEST_TERMS, _MOST_TERMS = 150_000, 4, 500


class Writer(Protocol):
    def add(self, entries: Sequence[Entry]) -> None: ...

    def commit(self) -> None: ...


@dataclass
class _Statistics:
    frequencies: dict[Term, int] = field(default_factory=dict)
    sizes: dict[Scope, int] = field(default_factory=dict)
    mean_lengths: NDArray[np.float64] | None = None


class TupleIndex(ABC):
    """The engine only finds candidates, by BM25 over terms that it is given. They are scored here."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self._known = layout, _Statistics()

    @abstractmethod
    def is_sound(self) -> bool:
        """Whether it can be opened."""

    @abstractmethod
    def damage(self) -> str | None:
        """What a reading of all its files finds wrong."""

    @abstractmethod
    def clear(self) -> None: ...

    @abstractmethod
    def writing(self, after: int, removed: Sequence[int]) -> AbstractContextManager[Writer]:
        """Whatever a write that was cut short left past the id `after` is replaced."""

    @abstractmethod
    def ids(self) -> Iterator[int]: ...

    @abstractmethod
    def members(self, scope: Scope, limit: int) -> list[int]: ...

    @abstractmethod
    def count(self, scope: Scope, term: Term | None = None) -> int: ...

    @abstractmethod
    def look_up(self, terms: Sequence[Term]) -> list[int]:
        """How many entries have each. Those that were removed may count until their segment is merged."""

    @abstractmethod
    def best(self, terms: Terms, limit: int, scope: Scope, prefix: Term | None = None) -> list[int]:
        """By all these terms, and a few that start with the prefix."""

    @abstractmethod
    def records(self, ids: Sequence[int]) -> list[Record]:
        """Of those that it has, in the order given."""

    @abstractmethod
    def aggregate(self, aggregations: dict[str, Any]) -> dict[str, Any]:
        """Both engines take Elasticsearch's."""

    def refresh(self) -> None:
        self._known = _Statistics()

    def size(self, scope: Scope = EVERYWHERE) -> int:
        if scope.ids:
            return len(scope.ids)
        sizes = self._known.sizes
        if (size := sizes.get(scope)) is None:
            size = sizes[scope] = self.count(scope)
        return size

    def frequencies(self, terms: Sequence[Term], scope: Scope = EVERYWHERE) -> list[int]:
        if scope != EVERYWHERE:
            return [some and self.count(scope, term) for term, some in zip(terms, self.frequencies(terms), strict=True)]
        if len(self._known.frequencies) + 100 * len(self._known.sizes) > _MOST_REMEMBERED:
            self._known = _Statistics(mean_lengths=self._known.mean_lengths)
        known = self._known.frequencies
        if missing := [term for term in terms if term not in known]:
            known.update(zip(missing, self.look_up(missing), strict=True))
        return [known[term] for term in terms]

    def rarities(self, terms: Sequence[Term], scope: Scope = EVERYWHERE) -> NDArray[np.float64]:
        """BM25's inverse document frequencies."""
        counts, size = self.frequencies(terms, scope), self.size(scope)
        rarities: NDArray[np.float64] = np.log((size + 1) / (np.minimum(size, np.array(counts, np.float64)) + 0.5))
        return rarities

    def search(self, terms: Terms, limit: int, scope: Scope) -> list[int]:
        # Under a filter, only the postings within it are read.
        left = _POSTINGS * self.size() / max(1, self.size(scope))
        kept: dict[Term, float] = {}
        for frequency, term in sorted(zip(self.frequencies(list(terms)), terms, strict=True)):
            left -= frequency
            if len(kept) >= (_FEWEST_TERMS if left < 0 else _MOST_TERMS):
                break
            if frequency:
                kept[term] = terms[term]
        return self.best(kept, limit, scope) if kept else []

    def bags(self, ids: Iterable[int]) -> Bags:
        return Bags(self.records(wanted) if (wanted := list(dict.fromkeys(ids))) else [], self.layout)

    def _mean_lengths(self) -> NDArray[np.float64]:
        known, names = self._known, self.layout.bagged
        if known.mean_lengths is None:
            means = self.aggregate({name: {"avg": {"field": f"{name}_length"}} for name in names})
            known.mean_lengths = np.array([means[name]["value"] or 1.0 for name in names])
        return known.mean_lengths

    def scores(self, bags: Bags, queries: Mapping[str, Terms]) -> dict[str, NDArray[np.float64]]:
        """The BM25 of each bag for each query."""
        terms = list(dict.fromkeys(term for query in queries.values() for term in query))
        if not (terms and bags.ids):
            return {name: np.zeros(len(bags.ids)) for name in queries}
        rows, columns, counts = bags.counts(terms)
        fields = np.array([self.layout.bagged.index(name) for name, _ in terms])[columns]
        relative = bags.lengths[rows, fields] / self._mean_lengths()[fields]
        scores = self.rarities(terms)[columns] * counts * (_K1 + 1) / (counts + _K1 * (1 - _B + _B * relative))
        return {
            name: bags.sums(rows, scores * np.array([query.get(term, 0.0) for term in terms])[columns])
            for name, query in queries.items()
        }

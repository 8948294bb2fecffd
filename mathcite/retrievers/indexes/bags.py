"""The terms of a few hundred candidates. Scoring from these costs the same in a library of any size or back end."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from mathcite.retrievers.indexes.entries import Layout, Term, hash_of

Record = tuple[int, bytes, str]  # an entry's id, bag and `about`
Integers = NDArray[np.intp]


class Counts(NamedTuple):
    """How often the bag of each row has the term of each column, where it has it at all."""

    rows: Integers
    columns: Integers
    counts: Integers


class Bags:
    def __init__(self, records: Sequence[Record], layout: Layout) -> None:
        self.ids = [record[0] for record in records]
        self.about: list[Any] = orjson.loads(f"[{','.join([record[2] for record in records])}]")
        self._hashes = np.frombuffer(b"".join([record[1] for record in records]), np.uint32)
        sizes = np.array([len(record[1]) // 4 for record in records], np.intp)
        self._ends = sizes.cumsum()
        # A row for each bag, and a column for each bagged field.
        self.lengths = self._hashes[(self._ends - sizes)[:, None] + np.arange(len(layout.bagged))].astype(np.float64)

    def counts(self, terms: Sequence[Term]) -> Counts:
        wanted = np.fromiter(map(hash_of, terms), np.uint32, len(terms))
        sieve = np.zeros(2**16, np.bool_)  # it spares most hashes the binary search
        sieve[wanted.view(np.uint16)[::2]] = True
        places = np.flatnonzero(sieve.take(self._hashes.view(np.uint16)[::2]))
        order, hashes = wanted.argsort(), self._hashes[places]
        columns = order.take(wanted[order].searchsorted(hashes), mode="clip")
        is_found = wanted[columns] == hashes
        rows = self._ends.searchsorted(places[is_found], side="right")
        cells, counts = np.unique(rows * len(terms) + columns[is_found], return_counts=True)
        return Counts(*np.divmod(cells, len(terms) or 1), counts)

    def hashes(self) -> list[NDArray[np.uint32]]:
        """Of each bag's terms."""
        return [own[self.lengths.shape[1] :] for own in np.split(self._hashes, self._ends)[:-1]]

    def sums(self, rows: Integers, values: NDArray[np.floating]) -> NDArray[np.float64]:
        return np.bincount(rows, values, len(self.ids)).astype(np.float64)

"""The indexes of one library, as a search reads them."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from mathcite.retrievers.embedding.embedders import DEFAULT_EMBEDDER, Vectors
from mathcite.retrievers.indexes.tuple_index import TupleIndex
from mathcite.retrievers.indexes.vector_store import VectorStore
from mathcite.retrievers.learning.space import Space
from mathcite.retrievers.storage.passages import Passages, State
from mathcite.retrievers.storage.scope import Scope
from mathcite.retrievers.storage.token_cache import TokenCache

_READ_WHOLE, _MOST_OVERSAMPLED = 5000, 20


class Indexes:
    def __init__(
        self, folder: Path, source: Passages, passages: TupleIndex, formulas: TupleIndex, store: VectorStore
    ) -> None:
        self.source, self.passages, self.formulas, self.store = source, passages, formulas, store
        self.tokens, self.state = TokenCache(folder), State()
        self._space: tuple[str, Space | None] = "", None
        self._loading = threading.Lock()

    def close(self) -> None:
        self.store.close()
        self.passages.refresh()
        self.formulas.refresh()

    @property
    def embedder(self) -> str:
        return self.state.embedder or DEFAULT_EMBEDDER

    @property
    def space(self) -> Space | None:
        """What the library has learned, if it has been trained."""
        with self._loading:
            if (generation := self.state.space_generation) != self._space[0]:
                data = self.source.space()
                self._space = generation, Space.unpacked(data) if data else None
            return self._space[1]

    def refresh(self) -> None:
        """See what has been written since the last search, by this process or another."""
        state = self.source.state()
        if state.tuples_generation != self.state.tuples_generation:
            self.passages.refresh()
            self.formulas.refresh()
        self.state = state

    def nearest(self, vector: Vectors, limit: int, scope: Scope) -> list[int]:
        """The store knows only collections. Under another filter, few passages are read whole and many oversampled."""
        collections = scope.collections or self.source.collections()
        if scope == Scope(scope.collections):
            return self._nearest_in_store(vector, limit, collections)
        count = self.passages.size(scope)
        if count <= _READ_WHOLE:
            numbers, vectors = self.source.vectors(self.passages.members(scope, count + 1), collections)
            return [numbers[place] for place in np.argsort(-vectors @ vector)[:limit]] if numbers else []
        wider = limit * min(_MOST_OVERSAMPLED, self.passages.size(Scope(scope.collections)) // count)
        near = self._nearest_in_store(vector, wider, collections)
        allowed = set(self.passages.members(replace(scope, ids=tuple(near)), len(near))) if near else set()
        return [number for number in near if number in allowed][:limit]

    def _nearest_in_store(self, vector: Vectors, limit: int, collections: Sequence[str]) -> list[int]:
        if self.source.state().store_is_unfinished:
            return []  # the other signals' candidates still get their cosines, from the catalogue
        with self.store.using(self.source.state) as store:
            return store.nearest(vector, limit, collections)

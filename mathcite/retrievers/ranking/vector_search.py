"""What a query's vectors say of each passage."""

from concurrent.futures import Future

import numpy as np

from mathcite.retrievers.embedding.embedders import Vectors, in_the_background, load_embedder, unrelated_cosine
from mathcite.retrievers.indexes.entries import Place
from mathcite.retrievers.indexes.indexes import Indexes
from mathcite.retrievers.query import Query
from mathcite.retrievers.ranking.fusion import Column
from mathcite.retrievers.storage.scope import Scope

_FED_BACK = 5


class VectorSearch:
    """Cosines are stretched so that unrelated texts get 0, whatever the embedder."""

    def __init__(self, query: Query, indexes: Indexes) -> None:
        self._indexes, self._floor = indexes, unrelated_cosine(indexes.embedder)
        self._by_text: dict[str, Future[Vectors]] = {}
        self._vectors = dict.fromkeys(("vector", "relaxed_vector", "prose_vector"), self._embed(query.as_document))
        if query.keywords and query.formulas:
            self._vectors["prose_vector"] = self._embed(" ".join(query.prose.split()))

    def _embed(self, text: str) -> Future[Vectors]:
        if text not in self._by_text:
            self._by_text[text] = in_the_background(load_embedder(self._indexes.embedder).embed, [text])
        return self._by_text[text]

    def relax(self, relaxed: Query) -> None:
        self._vectors["relaxed_vector"] = self._embed(relaxed.as_document)

    def share_of(self, ids: list[int], scope: Scope) -> float:
        """That have a vector."""
        source = self._indexes.source
        return len(source.vectors(ids, scope.collections or source.collections())[0]) / len(set(ids)) if ids else 1.0

    def search(self, depth: int, scope: Scope) -> list[int]:
        depths = {self._vectors["relaxed_vector"]: depth // 4, self._vectors["vector"]: depth}
        return [n for own, limit in depths.items() for n in self._indexes.nearest(own.result()[0], limit, scope)]

    def signals(self, ids: list[int], places: list[Place]) -> tuple[dict[str, Column], dict[int, float]]:
        """The signals, and the plain cosines of the passages that have a vector."""
        numbers, vectors = self._indexes.source.vectors(ids, {place.collection for place in places})
        if not numbers:
            return {}, {}
        rows = np.searchsorted(ids, numbers)
        # Not by BLAS, whose threads would go on spinning beside the embedder's.
        cosines = {name: np.einsum("pd,d->p", vectors, own.result()[0]) for name, own in self._vectors.items()}
        plain = cosines["vector"]
        order = np.argsort(plain)
        cosines["feedback"] = np.einsum("pd,d->p", vectors, vectors[order[-_FED_BACK:]].mean(axis=0))
        _, documents = np.unique([places[row].document for row in rows], return_inverse=True)
        best = np.full(len(rows), -1, np.float32)
        np.maximum.at(best, documents, plain)
        cosines["document"] = best[documents]
        signals: dict[str, Column] = {}
        for name, column in cosines.items():
            # A passage with no vector is taken to be as near as the better candidates, not as far as can be.
            whole = np.full(len(ids), column[order[len(numbers) * 9 // 10]])
            whole[rows] = column
            signals[name] = (whole - self._floor) / (1 - self._floor)
        return signals, dict(zip(numbers, plain.tolist(), strict=True))

"""What a query's vectors say of each passage."""

import numpy as np
from numpy.typing import NDArray

from mathcite.retrievers.embedding.embedders import Vectors, load_embedder, unrelated_cosine
from mathcite.retrievers.query import Query
from mathcite.retrievers.storage.indexes import Indexes
from mathcite.retrievers.storage.scope import Scope

_FED_BACK = 5


class VectorSearch:
    """Cosines are stretched so that unrelated texts get 0, whatever the embedder."""

    def __init__(self, query: Query, relaxed: Query | None, indexes: Indexes) -> None:
        self._indexes, self._floor = indexes, unrelated_cosine(indexes.embedder)
        whole = query.as_document
        self._texts = {
            "vector": whole,
            "relaxed_vector": relaxed.as_document if relaxed else whole,
            "prose_vector": " ".join(query.prose.split()) if query.keywords and query.formulas else whole,
        }
        distinct = list(dict.fromkeys(self._texts.values()))
        self._vectors = dict(zip(distinct, load_embedder(indexes.embedder).embed(distinct), strict=True))

    def search(self, depth: int, scope: Scope) -> list[int]:
        depths = {self._texts["relaxed_vector"]: depth // 4, self._texts["vector"]: depth}
        return [n for text, limit in depths.items() for n in self._indexes.nearest(self._vectors[text], limit, scope)]

    def signals(self, documents: dict[int, int]) -> tuple[dict[str, dict[int, float]], dict[int, float]]:
        """For passages given with their documents: the signals, and the plain cosines of those that have a vector."""
        numbers, vectors = self._indexes.vectors(list(documents))
        if not numbers:
            return {}, {}

        def stretched(vector: Vectors) -> NDArray[np.floating]:
            return (vectors @ vector - self._floor) / (1 - self._floor)

        columns = {name: stretched(self._vectors[text]) for name, text in self._texts.items()}
        columns["feedback"] = stretched(vectors[np.argsort(-columns["vector"])[:_FED_BACK]].mean(axis=0))
        best: dict[int, float] = {}
        for number, value in zip(numbers, columns["vector"].tolist(), strict=True):
            best[documents[number]] = max(value, best.get(documents[number], value))
        columns["document"] = np.array([best[documents[number]] for number in numbers])
        # A passage with no vector is taken to be as near as the better candidates, not as far as can be.
        usual = np.argsort(columns["vector"])[len(numbers) * 9 // 10]
        signals = {
            name: dict.fromkeys(documents, float(column[usual])) | dict(zip(numbers, column.tolist(), strict=True))
            for name, column in columns.items()
        }
        return signals, dict(zip(numbers, (vectors @ self._vectors[self._texts["vector"]]).tolist(), strict=True))

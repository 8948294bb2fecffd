"""What the space that the library has learned says of each passage."""

import numpy as np

from mathcite.retrievers.indexes.bags import Bags
from mathcite.retrievers.indexes.tuple_index import TupleIndex
from mathcite.retrievers.learning.space import Space, hashes_of
from mathcite.retrievers.query import Query
from mathcite.retrievers.ranking.fusion import Column
from mathcite.retrievers.storage.scope import Scope

_EXPANDED = 40


class LearnedSearch:
    def __init__(self, query: Query, relaxed: Query | None, space: Space, index: TupleIndex) -> None:
        self._space, self._index = space, index
        self._vectors = space.embed(map(hashes_of, (query, relaxed or query)))

    def search(self, depth: int, scope: Scope) -> list[int]:
        """By the query as soft cosine expands it: the terms that draw a passage toward it most. So these vectors need
        no store."""
        pulls = self._space.pulls(self._vectors[0])
        best = [n for n in np.argpartition(-pulls, min(_EXPANDED, len(pulls) - 1))[:_EXPANDED].tolist() if pulls[n] > 0]
        terms = [self._space.terms[n] for n in best]
        # BM25 will multiply by the rarity, which a term's length has in it already.
        weights = dict(zip(terms, (pulls[best] / np.maximum(1, self._index.rarities(terms))).tolist(), strict=True))
        weights |= {("title", term): weight for (field, term), weight in weights.items() if field == "words"}
        return self._index.search(weights, depth, scope)

    def signals(self, bags: Bags) -> dict[str, Column]:
        plain, relaxed = np.einsum("pd,qd->qp", self._space.embed(bags.hashes()), self._vectors)
        return {"learned": plain, "relaxed_learned": relaxed}

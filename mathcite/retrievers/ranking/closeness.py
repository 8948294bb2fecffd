"""A closer reading of the top passages than an index can give.

Each token of the query against each of the passage's.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mathcite.retrievers.embedding.embedders import (
    DEFAULT_EMBEDDER,
    Vectors,
    default_embedder,
    on_every_core,
    unrelated_cosine,
)
from mathcite.retrievers.hits import Hit
from mathcite.retrievers.query import Query
from mathcite.retrievers.storage.catalogue import embedded_text

_REMEMBERED = 2500  # texts, at up to 150 kB each: a course's worth, since a class asks about the same passages


class Closeness(NamedTuple):
    """Cosines, stretched so that unrelated texts get about 0."""

    cosine: float = 0.0  # of the query and the passage, each as a whole
    gist: float = 0.0  # of the means of their tokens
    alignment: float = 0.0  # the mean, over the query's tokens, of that with the passage's nearest
    weakest: float = 0.0  # the same for the quarter of them that fare worst
    focus: float = 0.0  # the mean over the passage's tokens: how little else it is about


def _unit(vectors: Vectors) -> Vectors:
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors


@lru_cache(maxsize=_REMEMBERED)
def _packed(text: str) -> NDArray[np.int8]:
    vectors = default_embedder().token_vectors(text).copy()
    vectors[-1] = vectors.mean(axis=0)
    packed: NDArray[np.int8] = np.rint(vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True))).astype(np.int8)
    return packed


def _tokens(text: str) -> Vectors:
    """Unit vectors. The first stands for the whole text, and the last, in place of the end mark, is their mean."""
    return _unit(_packed(text).astype(np.float32))


def closeness(query: Query, hits: Sequence[Hit]) -> list[Closeness]:
    """Always by the default model, whatever the library's embedder, so that a value means the same in any library."""
    ours, floor = _tokens(query.as_document), unrelated_cosine(DEFAULT_EMBEDDER)

    def read(hit: Hit) -> Closeness:
        theirs = _tokens(embedded_text(hit.title, hit.location.heading or "", hit.text))
        cosines = (np.einsum("qd,pd->qp", ours, theirs) - floor) / (1 - floor)
        words = cosines[1:-1, 1:-1] if min(cosines.shape) > 2 else cosines
        nearest = np.sort(words.max(axis=1))
        weakest = nearest[: len(nearest) // 4 + 1].mean()
        return Closeness(
            *map(float, (cosines[0, 0], cosines[-1, -1], nearest.mean(), weakest, words.max(axis=0).mean()))
        )

    return on_every_core(read, hits)

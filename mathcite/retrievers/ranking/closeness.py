"""A closer reading of the top passages than an index can give.

Each token of the query against each of the passage's.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mathcite.retrievers.embedding.embedders import (
    DEFAULT_EMBEDDER,
    Vectors,
    default_embedder,
    on_every_core,
    packed,
    unrelated_cosine,
)
from mathcite.retrievers.hits import Hit
from mathcite.retrievers.query import Query
from mathcite.retrievers.storage.catalogue import digest_of, embedded_text
from mathcite.retrievers.storage.token_cache import TokenCache

_WIDTH = 384


class Closeness(NamedTuple):
    """Cosines, stretched so that unrelated texts get about 0."""

    cosine: float = 0.0  # of the query and the passage, each as a whole
    gist: float = 0.0  # of the means of their tokens
    alignment: float = 0.0  # the mean, over the query's tokens, of that with the passage's nearest
    weakest: float = 0.0  # the same for the quarter of them that fare worst
    focus: float = 0.0  # the mean over the passage's tokens: how little else it is about


def _unpacked(data: bytes) -> Vectors:
    vectors = np.frombuffer(data, np.int8).reshape(-1, _WIDTH).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors


@lru_cache(maxsize=256)
def _packed(text: str) -> bytes:
    return packed(default_embedder().token_vectors(text))


def _passages(hits: Sequence[Hit], cache: TokenCache | None) -> list[bytes]:
    texts = [embedded_text(hit.title, hit.location.heading or "", hit.text) for hit in hits]
    by_digest = {digest_of(text): text for text in texts}
    known = cache.get(list(by_digest)) if cache else {}
    if missing := [digest for digest in by_digest if digest not in known]:
        fresh = dict(zip(missing, on_every_core(_packed, [by_digest[digest] for digest in missing]), strict=True))
        known |= fresh
        if cache:
            cache.put(fresh)
    return [known[digest_of(text)] for text in texts]


def closeness(query: Query, hits: Sequence[Hit], cache: TokenCache | None = None) -> list[Closeness]:
    """Always by the default model, whatever the library's embedder, so that a value means the same in any library."""
    ours, floor = _unpacked(_packed(query.as_document)), unrelated_cosine(DEFAULT_EMBEDDER)

    def read(theirs: Vectors) -> Closeness:
        cosines = (np.einsum("qd,pd->qp", ours, theirs) - floor) / (1 - floor)
        words = cosines[1:-1, 1:-1] if min(cosines.shape) > 2 else cosines
        nearest = np.sort(words.max(axis=1))
        weakest = nearest[: len(nearest) // 4 + 1].mean()
        return Closeness(
            *map(float, (cosines[0, 0], cosines[-1, -1], nearest.mean(), weakest, words.max(axis=0).mean()))
        )

    return [read(_unpacked(data)) for data in _passages(hits, cache)]

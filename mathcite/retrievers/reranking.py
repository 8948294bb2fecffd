"""A closer reading of the top passages than an index can give: each word of the query against each of the passage's."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mathcite.formulas.finding.delimited import delimited
from mathcite.formulas.finding.prose import blank_out
from mathcite.retrievers.embedders import Vectors, default_embedder, on_every_core
from mathcite.retrievers.hits import Hit
from mathcite.retrievers.query import Query
from mathcite.retrievers.storage.catalogue import embedded_text


class Closeness(NamedTuple):
    cosine: float  # of the query and the passage, each as a whole
    alignment: float  # the mean, over the query's words, of the cosine with the passage's nearest word


@lru_cache(maxsize=256)
def _word_vectors(prose: str) -> tuple[Vectors, Vectors]:
    """Unit vectors for the tokens, and their lengths, which the model makes greater for words that matter."""
    vectors = default_embedder().token_vectors(" ".join(prose.split()))
    lengths = np.linalg.norm(vectors, axis=1)
    return vectors / lengths[:, None], lengths


def closeness(query: Query, hits: Sequence[Hit], has_cosines: bool) -> list[Closeness]:
    """Always by the default model, whatever the library's embedder, so that a value means the same in any library.

    `has_cosines` says that the hits' own are that model's.
    """
    words, weights = _word_vectors(query.prose)
    whole = default_embedder().embed([query.as_document])[0]

    def read(hit: Hit) -> Closeness:
        heading = hit.location.nearest_heading
        own, _ = _word_vectors(f"{hit.title}. {heading} {blank_out(hit.text, delimited(hit.text))}")
        cosine = hit.signals.vector if has_cosines else None
        if cosine is None:
            cosine = float(default_embedder().embed([embedded_text(hit.title, heading, hit.text)])[0] @ whole)
        return Closeness(cosine, float(np.einsum("qd,pd->qp", words, own).max(axis=1) @ weights / weights.sum()))

    return on_every_core(read, hits)

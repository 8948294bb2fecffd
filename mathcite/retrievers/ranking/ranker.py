"""Gather candidates from both indexes, and take every signal of each."""

import heapq
import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mathcite.retrievers.query import Query
from mathcite.retrievers.ranking.formula_search import Candidate, FormulaSearch
from mathcite.retrievers.ranking.fusion import NAMES
from mathcite.retrievers.ranking.keywords import Keywords
from mathcite.retrievers.ranking.vector_search import VectorSearch
from mathcite.retrievers.storage.catalogue import AMONG, Catalogue
from mathcite.retrievers.storage.indexes import Indexes
from mathcite.retrievers.storage.scope import Scope
from mathcite.sources.passages import MAX_CHARACTERS

SIGNALS = ("words", "tuples", "vectors")
DEPTH = 100
_FINDS_ENOUGH = 0.8  # a `words` signal that a passage reaches by having nearly every keyword
_PLACES = f"""SELECT id, document, collection, kind, length(text),
    id = (SELECT min(id) FROM passages WHERE document = p.document)
    FROM passages p WHERE id {AMONG} ORDER BY id"""


class Place(NamedTuple):
    id: int
    document: int
    collection: str
    kind: str
    length: int
    is_opening: bool


class Pool(NamedTuple):
    places: list[Place]
    values: NDArray[np.float64]  # a row for each passage, and a column for each of `NAMES`
    cosines: dict[int, float]
    closest: dict[int, Candidate]  # each passage's formula that is most like one of the query's
    keywords: list[str]


def gather(query: Query, k: int, using: Collection[str], scope: Scope, catalogue: Catalogue, indexes: Indexes) -> Pool:
    depth = max(DEPTH, k)
    signals: dict[str, dict[int, float]] = {}
    closest: dict[int, Candidate] = {}
    keywords = Keywords(query, indexes.passages)
    found = keywords.search(depth, scope) if "words" in using else []
    finds_enough = max(keywords.signal("words", tuple(found[:5])).values(), default=0) >= _FINDS_ENOUGH
    relaxed = None if finds_enough and not query.context else query.relaxed()
    fewer = Keywords(relaxed, indexes.passages) if relaxed and not query.context else keywords
    if "words" in using and fewer is not keywords:
        found += fewer.search(depth // 4, scope)
    formulas = FormulaSearch(query, catalogue, indexes) if "tuples" in using and query.formulas else None
    if formulas:
        signals, closest = formulas.by_formula(k, depth, scope)
        found += formulas.search(depth, scope)
        found += heapq.nlargest(3 * depth if query.is_formula else depth, closest, lambda n: closest[n].likeness)
    vectors = VectorSearch(query, relaxed, indexes) if "vectors" in using and indexes.has_vectors() else None
    if vectors:
        found += vectors.search(depth, scope)

    # An index may be a moment behind the catalogue, so what has gone from that is dropped here.
    places = [Place(*row) for row in catalogue.rows(_PLACES, found)]
    ids, cosines = tuple(place.id for place in places), dict[int, float]()
    signals["opening"] = {place.id: place.is_opening for place in places}
    signals["length"] = {place.id: min(1.0, math.log(place.length, MAX_CHARACTERS)) for place in places}
    if "words" in using:
        signals |= keywords.signals(ids)
        signals["relaxed_words"] = signals["words"] if fewer is keywords else fewer.signal("words", ids)
    if formulas:
        signals |= formulas.by_bag(ids)
    if vectors:
        by_vectors, cosines = vectors.signals({place.id: place.document for place in places})
        signals |= by_vectors
    values = np.zeros((len(ids), len(NAMES)))
    for name, column in signals.items():
        values[:, NAMES.index(name)] = [column.get(number, 0.0) for number in ids]
    return Pool(places, values, cosines, closest, keywords.stems)

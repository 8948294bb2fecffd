"""Gather candidates from both indexes, and take every signal of each."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mathcite.errors import MathciteError
from mathcite.retrievers.indexes.entries import Place
from mathcite.retrievers.indexes.indexes import Indexes
from mathcite.retrievers.learning.space import UNTRAINED
from mathcite.retrievers.query import Query
from mathcite.retrievers.ranking.formula_search import Candidate, FormulaSearch
from mathcite.retrievers.ranking.fusion import NAMES, Column, weights
from mathcite.retrievers.ranking.keywords import Keywords, Weighted
from mathcite.retrievers.ranking.learned_search import LearnedSearch
from mathcite.retrievers.ranking.vector_search import VectorSearch
from mathcite.retrievers.storage.passages import Passages
from mathcite.retrievers.storage.scope import Scope
from mathcite.sources.passages import MAX_CHARACTERS

SIGNALS = ("words", "tuples", "vectors")
USABLE = (*SIGNALS, "learned")  # "vectors" takes in the learned ones, and "learned" is those alone
LEARNED_ALONE = ("words", "tuples", "learned")
# With vectors for a smaller share of the first candidates, the ranking is better without them, or by the learned ones.
_COVERED, _PROBED = 0.7, 30
BEYOND = 40  # each source gives this many more candidates than there are hits wanted
_FINDS_ENOUGH = 0.8  # a `words` signal that a passage reaches by having nearly every keyword


class Pool(NamedTuple):
    ids: list[int]
    places: list[Place]
    values: NDArray[np.float64]  # a row for each passage, and a column for each of `NAMES`
    cosines: dict[int, float]
    closest: dict[int, Candidate]  # each passage's formula that is most like one of the query's
    keywords: list[str]
    table: str  # of the fusion's weights


def gather(query: Query, k: int, using: Collection[str], scope: Scope, passages: Passages, indexes: Indexes) -> Pool:
    depth, index = k + BEYOND, indexes.passages
    # It embeds the query while the rest goes on.
    vectors = VectorSearch(query, indexes) if "vectors" in using and indexes.state.has_vectors else None
    keywords = Keywords(query, index)
    found = keywords.search(depth, scope) if "words" in using else []
    relaxed = None if not query.context and keywords.best_of(found[:5]) >= _FINDS_ENOUGH else query.relaxed()
    if vectors and relaxed:
        vectors.relax(relaxed)
    fewer = Keywords(relaxed, index) if relaxed and not query.context else keywords
    weighted: dict[str, Weighted] = {}
    if "words" in using:
        weighted = keywords.signals | {"relaxed_words": fewer.signals["words"]}
        found += fewer.search(depth // 4, scope) if fewer is not keywords else []
    formulas = FormulaSearch(query, passages, indexes) if "tuples" in using and query.formulas else None
    if formulas:
        found += formulas.search(depth, scope)
        weighted |= formulas.by_bag
    is_trained = bool(indexes.state.space_generation) and ("vectors" in using or "learned" in using)
    if not is_trained and set(using) == {"learned"}:
        raise MathciteError(UNTRAINED)
    if vectors and (found or is_trained):
        if vectors.share_of(found[:_PROBED] or index.members(scope, _PROBED), scope) < _COVERED:
            vectors = None
    space = indexes.space if is_trained and not vectors else None
    learned = LearnedSearch(query, relaxed, space, index) if space else None
    if learned:
        found += learned.search(depth, scope)
    if vectors:
        found += vectors.search(depth, scope)

    bags = index.bags(sorted(found))
    places = list(map(Place._make, bags.about))
    scores = index.scores(bags, {name: own.terms for name, own in weighted.items()})
    signals: dict[str, Column] = {name: scores[name] / own.perfect for name, own in weighted.items()}
    signals["opening"] = [place.is_opening for place in places]
    signals["length"] = np.minimum(1, np.log([place.length for place in places]) / np.log(MAX_CHARACTERS))
    values, cosines = np.zeros((len(places), len(NAMES))), dict[int, float]()

    def take(columns: dict[str, Column]) -> None:
        for name, column in columns.items():
            values[:, NAMES.index(name)] = column

    take(signals)
    if vectors:
        by_vectors, cosines = vectors.signals(bags.ids, places)
        take(by_vectors)
    if learned:
        take(learned.signals(bags))
    table = "trained" if learned else "with vectors" if cosines else "without vectors"
    if formulas:
        take(formulas.signals(bags.ids))
        order = np.argsort(-(values * weights(query, table)).sum(axis=1), kind="stable")
        formulas.read_closely([bags.ids[row] for row in order.tolist()], k)
        take(formulas.signals(bags.ids))
    closest = formulas.closest(bags.ids) if formulas else {}
    return Pool(bags.ids, places, values, cosines, closest, keywords.stems, table)

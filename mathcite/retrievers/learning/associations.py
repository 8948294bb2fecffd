"""Which words go with a formula, which formulas go with some words, and what either is about."""

from collections import defaultdict
from collections.abc import Callable
from itertools import islice
from typing import cast

import numpy as np

from mathcite.errors import MathciteError
from mathcite.formulas.finding.delimited import delimited, without_punctuation
from mathcite.formulas.searching.regions import symbols
from mathcite.formulas.searching.tuples import document_tokens
from mathcite.retrievers.embedding.embedders import Vectors
from mathcite.retrievers.hits import Association, Hit, Related
from mathcite.retrievers.indexes.entries import passage_terms
from mathcite.retrievers.indexes.indexes import Indexes
from mathcite.retrievers.learning.space import UNTRAINED, WORD_FIELDS, Space, hashes_of, joined
from mathcite.retrievers.query import Query
from mathcite.retrievers.ranking.ranker import LEARNED_ALONE
from mathcite.retrievers.searching import Filters, Searcher, SearchOptions

MOST_RELATED, _WORDS_TRIED = 100, 500
_PASSAGES, _FEWEST_SYMBOLS, _LONGEST = 40, 3, 200
_SUBJECTS, _NEARLY = 3, 0.8  # a runner-up is shown if it has this much of the best one's cosine
_REPEATED = 0.05  # what a formula gains for each e-fold of the passages found that have it


def _words(query: Query, vector: Vectors, space: Space, k: int, is_there: Callable[[str], bool]) -> list[Association]:
    cosines, shown = space.cosines(vector), space.spellings.keys() - query.keywords
    rows = np.flatnonzero(space.vocabulary.is_word & (cosines > 0))
    near = [(space.terms[row][1], float(cosines[row])) for row in rows[np.argsort(-cosines[rows])][:_WORDS_TRIED]]
    found = (Association(space.spellings[stem], cosine) for stem, cosine in near if stem in shown and is_there(stem))
    return list(islice(found, k))


def _formulas(query: Query, vector: Vectors, space: Space, k: int, hits: list[Hit]) -> list[Association]:
    having: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)  # by tokens, its LaTeX in each passage
    for hit in hits:
        for span in delimited(hit.text):
            if len(span.source) <= _LONGEST and len(symbols(tokens := document_tokens(span.source))) >= _FEWEST_SYMBOLS:
                having[tokens][hit.passage_id] = without_punctuation(span.source)
    asked = {found.tuples.tokens for found in query.formulas}
    every = [(*next(iter(own.items())), len(own)) for tokens, own in having.items() if tokens not in asked]
    cosines = space.embed(joined(passage_terms(f"${latex}$")[1]) for _, latex, _ in every) @ vector
    best = np.argsort(-cosines - _REPEATED * np.log([count for *_, count in every]), kind="stable")
    return [Association(every[row][1], float(cosines[row]), every[row][0]) for row in best[:k] if cosines[row] > 0]


def _subjects(vector: Vectors, space: Space, is_there: Callable[[str], bool]) -> list[Association]:
    cosines = space.centres.astype(np.float32) @ vector
    best = [row for row in np.argsort(-cosines)[:_SUBJECTS] if cosines[row] > max(0, _NEARLY * cosines.max())]
    names = {row: ", ".join(space.spellings[stem] for stem in space.subjects[row] if is_there(stem)) for row in best}
    return [Association(name, float(cosines[row])) for row, name in names.items() if name]


def related(query: Query, k: int, indexes: Indexes, searcher: Searcher, filters: Filters) -> Related:
    """The space remembers documents that have gone or are hidden, so only what can still be found is shown."""
    if not 1 <= k <= MOST_RELATED:
        raise MathciteError(f"k must be from 1 to {MOST_RELATED}")
    scope = searcher.scope(filters)
    if (space := indexes.space) is None:
        raise MathciteError(UNTRAINED)

    def is_there(stem: str) -> bool:
        return any(indexes.passages.count(scope, (field, stem)) for field in WORD_FIELDS)

    options = cast(SearchOptions, {**filters, "explain": False})
    hits, query = searcher.search(query, max(k, _PASSAGES), LEARNED_ALONE, options), searcher.mended(query)
    vector = space.embed([hashes_of(query)])[0]
    words, formulas = _words(query, vector, space, k, is_there), _formulas(query, vector, space, k, hits)
    return Related(_subjects(vector, space, is_there), words, formulas)

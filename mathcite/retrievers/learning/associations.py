"""Which words go with a formula, which formulas go with some words, and what either is about."""

from collections import Counter
from itertools import chain

import numpy as np

from mathcite.errors import MathciteError
from mathcite.formulas.finding.delimited import delimited
from mathcite.formulas.searching.regions import symbols
from mathcite.formulas.searching.tuples import document_tokens
from mathcite.retrievers.embedding.embedders import Vectors
from mathcite.retrievers.hits import Association, Related
from mathcite.retrievers.indexes.entries import passage_terms
from mathcite.retrievers.learning.space import Space, hashes_of, joined
from mathcite.retrievers.query import Query
from mathcite.retrievers.ranking.ranker import LEARNED_ALONE
from mathcite.retrievers.searching import Searcher

MOST_RELATED = 100
_PASSAGES, _FEWEST_SYMBOLS, _LONGEST = 40, 3, 200
_SUBJECTS, _NEARLY = 3, 0.8  # a runner-up is shown if it has this much of the best one's cosine
_REPEATED = 0.05  # what a formula gains for each e-fold of the passages found that have it


def _words(query: Query, vector: Vectors, space: Space, k: int) -> list[Association]:
    cosines, shown = space.cosines(vector), space.spellings.keys() - query.keywords
    rows = [row for row in np.flatnonzero(space.vocabulary.is_word & (cosines > 0)) if space.terms[row][1] in shown]
    rows.sort(key=lambda row: -cosines[row])
    return [Association(space.spellings[space.terms[row][1]], float(cosines[row])) for row in rows[:k]]


def _formulas(query: Query, vector: Vectors, space: Space, k: int, searcher: Searcher) -> list[Association]:
    """From the passages that a search finds, so none is from one that is hidden."""
    hits = searcher.search(query, max(k, _PASSAGES), LEARNED_ALONE, {"explain": False})
    written = [{" ".join(span.source.split()).rstrip(".,; ") for span in delimited(hit.text)} for hit in hits]
    spelt = {document_tokens(latex): latex for latex in sorted(chain(*written)) if 0 < len(latex) <= _LONGEST}
    counts = Counter(chain(*[set(map(document_tokens, own.intersection(spelt.values()))) for own in written]))
    own = {found.tuples.tokens for found in query.formulas}
    every = [tokens for tokens in spelt if tokens not in own and len(symbols(tokens)) >= _FEWEST_SYMBOLS]
    cosines = space.embed(joined(passage_terms(f"${spelt[tokens]}$")[1]) for tokens in every) @ vector
    best = np.argsort(-cosines - _REPEATED * np.log([counts[tokens] for tokens in every]), kind="stable")
    return [Association(spelt[every[row]], float(cosines[row])) for row in best[:k] if cosines[row] > 0]


def subjects_of(vector: Vectors, space: Space) -> list[Association]:
    cosines = space.centres.astype(np.float32) @ vector
    best = [row for row in np.argsort(-cosines)[:_SUBJECTS] if cosines[row] > max(0, _NEARLY * cosines.max())]
    return [Association(", ".join(space.subjects[row]), float(cosines[row])) for row in best]


def related(query: Query, k: int, space: Space | None, searcher: Searcher) -> Related:
    if not 1 <= k <= MOST_RELATED:
        raise MathciteError(f"k must be from 1 to {MOST_RELATED}")
    if space is None:
        raise MathciteError("the library has not been trained: run `mathcite train`")
    query = searcher.mended(query)
    vector = space.embed([hashes_of(query)])[0]
    if not vector.any():
        return Related()
    return Related(
        subjects_of(vector, space), _words(query, vector, space, k), _formulas(query, vector, space, k, searcher)
    )

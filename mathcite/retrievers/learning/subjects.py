"""Topics over words and formula tuples together, by non-negative matrix factorisation."""

import warnings
from collections.abc import Container

import numpy as np
from scipy.sparse import hstack
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer

from mathcite.retrievers.embedding.embedders import Vectors
from mathcite.retrievers.learning.examples import Examples
from mathcite.retrievers.learning.space import unit

_FEWEST, _MOST, _NAMED_BY = 2, 40, 4  # subjects; words
_TERMS, _PASSAGES = 4000, 8000  # of each kind of term
_OF_FORMULAS = 0.5  # a subject is named by its words, so they lead


def subjects(examples: Examples, table: Vectors, shown: Container[str]) -> tuple[list[list[str]], Vectors]:
    """The stems that name each, and its centre: that of the passages which are mostly about it."""
    vocabulary, count = examples.vocabulary, examples.passages.shape[0]
    counts = examples.passages[np.random.default_rng(0).permutation(count)[:_PASSAGES]]
    stems = {n: stem for n, (field, stem) in enumerate(vocabulary.terms[:_TERMS]) if field == "words" and stem in shown}
    if not stems:
        return [], table[:0]
    kinds = (list(stems), 1.0), (np.flatnonzero(vocabulary.is_of_formula)[:_TERMS].tolist(), _OF_FORMULAS)
    weigh = TfidfTransformer(sublinear_tf=True).fit_transform
    both = hstack([weight * weigh(counts[:, columns]) for columns, weight in kinds if columns], "csr")
    model = NMF(min(*both.shape, int(np.clip(count**0.5 / 2, _FEWEST, _MOST))), max_iter=60, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the top words settle long before
        shares = model.fit_transform(both) * np.linalg.norm(model.components_, axis=1)
    centres = unit(
        (shares * (shares == shares.max(axis=1, keepdims=True))).T @ unit(vocabulary.weighted(counts) @ table)
    )
    words = list(stems.values())
    tops = ((own, np.argsort(-own)[:_NAMED_BY]) for own in model.components_[:, : len(words)])
    return [[words[n] for n in top if own[n]] for own, top in tops], centres

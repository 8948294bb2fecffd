"""Topics over words and formula tuples together, by non-negative matrix factorisation."""

import warnings

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer

from mathcite.retrievers.embedding.embedders import Vectors
from mathcite.retrievers.learning.examples import Examples
from mathcite.retrievers.learning.space import unit

_FEWEST, _MOST, _NAMED_BY = 2, 40, 4  # subjects; words
_TERMS, _PASSAGES = 4000, 8000  # of each kind
_OF_FORMULAS = 0.5  # at full weight, subjects form around letters


def topics(examples: Examples) -> tuple[NDArray[np.intp], NDArray[np.floating], NDArray[np.floating], NDArray[np.intp]]:
    """Some passages and each one's share of each topic; each topic's weights for the commonest words, and those."""
    from scipy.sparse import hstack

    vocabulary, count = examples.vocabulary, examples.passages.shape[0]
    rows = np.random.default_rng(0).permutation(count)[:_PASSAGES]
    words, tuples = (np.flatnonzero(kind)[:_TERMS] for kind in (vocabulary.is_word, vocabulary.is_of_formula))
    halves: list[csr_array] = [
        weight * TfidfTransformer(sublinear_tf=True).fit_transform(examples.passages[rows][:, columns])
        for columns, weight in ((words, 1.0), (tuples, _OF_FORMULAS))
        if len(columns)
    ]
    counts = hstack(halves, "csr")
    model = NMF(min(*counts.shape, int(np.clip(count**0.5 / 2, _FEWEST, _MOST))), max_iter=60, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the top words settle long before
        shares = model.fit_transform(counts)
    return rows, shares * np.linalg.norm(model.components_, axis=1), model.components_[:, : len(words)], words


def subjects(examples: Examples, table: Vectors) -> tuple[list[list[str]], Vectors]:
    """The words that name each, and its centre: that of the passages which are mostly about it."""
    rows, shares, weights, words = topics(examples)
    vectors = unit(examples.vocabulary.weighted(examples.passages[rows]) @ table)
    centres = unit((shares * (shares == shares.max(axis=1, keepdims=True))).T @ vectors)
    stems = [
        [examples.vocabulary.terms[words[n]][1] for n in np.argsort(-own)[:_NAMED_BY] if own[n]] for own in weights
    ]
    kept = [number for number, own in enumerate(stems) if own]
    return [[examples.spellings.get(stem, stem) for stem in stems[number]] for number in kept], centres[kept]

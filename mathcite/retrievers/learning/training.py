"""Learn a space from a library, and find out whether it ranks better than what the library has."""

import random
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mathcite.errors import MathciteError
from mathcite.retrievers.embedding.embedders import Vectors
from mathcite.retrievers.hits import Comparison, Training
from mathcite.retrievers.indexes.indexes import Indexes
from mathcite.retrievers.learning.examples import examples
from mathcite.retrievers.learning.fitting import fit
from mathcite.retrievers.learning.held_out import KINDS, probes
from mathcite.retrievers.learning.space import Space
from mathcite.retrievers.learning.subjects import subjects
from mathcite.retrievers.learning.teacher import lessons
from mathcite.retrievers.learning.trial import scores
from mathcite.retrievers.storage.catalogue import Catalogue
from mathcite.retrievers.storage.passages import Stored

FEWEST, MOST, _RIVALS = 100, 20_000, 2500  # passages
_FEWEST_PROBES, _SHOWN_FROM = 8, 4  # queries; the passages that have a word
_TOLERATED = 0.01
Scores = NDArray[np.float64]


def sample_of(catalogue: Catalogue) -> list[Stored]:
    """A key is a hash, so the first by key are a fair sample, which changes little as the library grows."""
    return catalogue.passages("p.id IN (SELECT id FROM passages ORDER BY key LIMIT ?) ORDER BY p.digest", MOST)


def learn(passages: Sequence[Stored], teacher: str, known: dict[int, Vectors], progress: bool) -> Space:
    read = examples(passages, progress)
    table = fit(read, lessons(teacher, passages, known, read, progress), progress)
    common = (term for term, uses in zip(read.vocabulary.terms, read.uses, strict=True) if uses >= _SHOWN_FROM)
    spellings = {stem: read.spellings[stem] for field, stem in common if field == "words" and stem in read.spellings}
    names, centres = subjects(read, table, spellings)
    return Space(list(read.vocabulary.terms), table.astype(np.float16), spellings, names, centres.astype(np.float16))


def _error(gains: Scores) -> float:
    return float(gains.std() / np.sqrt(len(gains)))


def wins(gains: Scores, kinds: NDArray[np.str_]) -> bool:
    """By more than the standard error, and with no kind of query clearly the worse for it."""
    by_kind = (gains[kinds == kind] for kind in set(kinds))
    return float(gains.mean()) > _error(gains) and all(own.mean() >= -max(_TOLERATED, _error(own)) for own in by_kind)


def train(catalogue: Catalogue, indexes: Indexes, progress: bool) -> tuple[Space, Training]:
    """Nothing is written to the library."""
    indexes.refresh()
    sample, old = sample_of(catalogue), indexes.space
    if (distinct := len({own.text for own in sample})) < FEWEST:
        raise MathciteError(f"training needs at least {FEWEST} different passages, and the library has {distinct}")
    if len(held := probes(sample)) < _FEWEST_PROBES:
        raise MathciteError("the library has too few titles, sentences and formulas to test a training with")
    # Only the queries are held out. Unread among rivals that were learned from, their passages would stand no chance.
    right = {own.id: own for probe in held for own in probe.right}
    whole = {own.text for own in sample if own.id in right}
    rest = [own for own in sample if own.text not in whole]  # a copy would give the answer away
    known = dict(zip(*indexes.source.vectors([own.id for own in rest], catalogue.collections()), strict=True))
    new = learn([*rest, *right.values()], indexes.embedder, known, progress)
    before, after = scores((old, new), held, random.Random(0).sample(rest, min(len(rest), _RIVALS)), progress)
    kinds = np.array([probe.kind for probe in held])
    comparisons = [
        Comparison(kind, int(rows.sum()), float(before[rows].mean()), float(after[rows].mean()))
        for kind in KINDS
        if (rows := kinds == kind).any()
    ]
    is_better, lacking = wins(after - before, kinds), catalogue.count("NOT p.in_store")
    return new, Training(len(rest) + len(right), len(new.terms), len(new.subjects), comparisons, is_better, lacking)

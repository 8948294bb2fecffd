"""Query both indexes and fuse what they say.

Each BM25 score is divided by what a perfect match would get, plus a constant. That puts the signals on one scale, and
makes their weights depend on the query: a few common words, or a small formula, can never count for much.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import chain, repeat
from typing import NamedTuple

from mathcite.retrievers.embedders import load_embedder
from mathcite.retrievers.hits import Signals
from mathcite.retrievers.query import Query
from mathcite.retrievers.storage.catalogue import AMONG, Catalogue
from mathcite.retrievers.storage.indexes import Indexes
from mathcite.retrievers.words import stems

SIGNALS = ("words", "tuples", "vectors")


@dataclass(frozen=True)
class Weights:
    """Beside a weight of 1 for the cosine. docs/search.md says how they were chosen."""

    words: float = 0.12
    tuples: float = 0.2
    formula: float = 0.15

    def fuse(self, signals: Signals, usual_cosine: float) -> float:
        cosine = usual_cosine if signals.vector is None else signals.vector
        return cosine + self.words * signals.words + self.tuples * signals.tuples + self.formula * signals.formula


WEIGHTS = Weights()
_WORD_FIELDS = {"words": 1.0, "title": 0.6, "question": 0.3}
_TUPLE_FIELDS = {"layout": 0.5, "paths": 1.0}
_SLIGHT_WORDS, _SLIGHT_FORMULA = 10.0, 30.0  # the sums of rarities at which a signal has half its weight
_MAX_TERMS, _MAX_FORMULAS, _MAX_OCCURRENCES = 200, 4, 100
_DEPTH = 100


class Ranked(NamedTuple):
    id: int
    score: float
    signals: Signals
    formula: str | None


def _terms(layout: Iterable[str], paths: Iterable[str]) -> Counter[tuple[str, str]]:
    return Counter(chain(zip(repeat("layout"), layout), zip(repeat("paths"), paths)))


class Ranker:
    def __init__(self, catalogue: Catalogue, indexes: Indexes) -> None:
        self._catalogue, self._indexes = catalogue, indexes

    def rank(self, query: Query, k: int, using: Collection[str], collections: Sequence[str] | None) -> list[Ranked]:
        """Every candidate, best first: there are at least `k` if the library has them."""
        depth = max(_DEPTH, k)
        words = self._by_words(query, 5 * depth, collections) if "words" in using else {}
        bags = self._by_tuples(query, 5 * depth, collections) if "tuples" in using else {}
        formulas, closest = self._by_formulas(query, depth, collections) if "tuples" in using else ({}, {})
        candidates = {
            n for scores in (words, bags, formulas) for n in heapq.nlargest(depth, scores, scores.__getitem__)
        }
        cosines = self._by_vectors(query, candidates, depth, collections) if "vectors" in using else {}
        # A passage with no vector is taken to be as near as the better candidates, not as far as can be.
        usual = sorted(cosines.values())[len(cosines) * 9 // 10] if cosines else 0.0
        ranked = []
        for number in candidates | cosines.keys():
            signals = Signals(words.get(number, 0), bags.get(number, 0), formulas.get(number, 0), cosines.get(number))
            ranked.append(Ranked(number, WEIGHTS.fuse(signals, usual), signals, closest.get(number)))
        return sorted(ranked, key=lambda found: (-found.score, found.id))

    def keywords(self, query: Query) -> list[str]:
        """The query's stems, with typing slips mended. A capitalised word is a name, and is left as it is."""
        names = set(stems(" ".join(word for word in query.prose.split()[1:] if word[0].isupper())))
        index, mended = self._indexes.passages, []
        for stem in list(dict.fromkeys(query.keywords))[:_MAX_TERMS]:
            if len(stem) > 5 and stem not in names and not any(index.frequency(field, stem) for field in _WORD_FIELDS):
                stem = next(iter(get_close_matches(stem, index.starting_with("words", stem[:3]), 1, 0.84)), stem)
            mended.append(stem)
        return mended

    def _by_words(self, query: Query, depth: int, collections: Sequence[str] | None) -> dict[int, float]:
        index, keywords = self._indexes.passages, self.keywords(query)
        terms = {(field, stem): weight for stem in keywords for field, weight in _WORD_FIELDS.items()}
        perfect = sum(index.rarity("words", stem) for stem in keywords) + _SLIGHT_WORDS
        return {number: score / perfect for number, score in index.search(terms, depth, collections).items()}

    def _by_tuples(self, query: Query, depth: int, collections: Sequence[str] | None) -> dict[int, float]:
        index = self._indexes.passages
        wanted = dict.fromkeys(
            term for found in query.formulas for term in _terms(found.tuples.layout, found.tuples.paths)
        )
        rarity = {term: index.rarity(*term) * _TUPLE_FIELDS[term[0]] for term in wanted if index.frequency(*term)}
        kept = heapq.nlargest(_MAX_TERMS, rarity, rarity.__getitem__)
        perfect = sum(map(rarity.__getitem__, kept)) + _SLIGHT_FORMULA
        scores = index.search({term: _TUPLE_FIELDS[term[0]] for term in kept}, depth, collections)
        return {number: score / perfect for number, score in scores.items()}

    def _by_formulas(
        self, query: Query, depth: int, collections: Sequence[str] | None
    ) -> tuple[dict[int, float], dict[int, str]]:
        """For each passage, how much of the query's formulas its own closest ones have, and the closest of all."""
        index = self._indexes.formulas
        distinct = dict.fromkeys(found.tuples for found in query.formulas)
        scores: dict[int, float] = defaultdict(float)
        closest: dict[int, tuple[float, str]] = {}
        perfect = _SLIGHT_FORMULA
        for found in heapq.nlargest(_MAX_FORMULAS, distinct, key=lambda found: len(found.layout)):
            wanted = _terms(found.layout, found.paths)
            rarity = {term: index.rarity(*term) * _TUPLE_FIELDS[term[0]] for term in wanted}
            perfect += sum(rarity[term] * count for term, count in wanted.items())
            kept = heapq.nlargest(_MAX_TERMS, (term for term in wanted if index.frequency(*term)), rarity.__getitem__)
            near = index.search_stored({term: _TUPLE_FIELDS[term[0]] for term in kept}, depth, collections)
            best: dict[int, tuple[float, str]] = {}
            sql = f"""SELECT id, latex, (SELECT group_concat(passage) FROM
                (SELECT passage FROM occurrences WHERE formula = formulas.id LIMIT ?)) FROM formulas WHERE id {AMONG}"""
            for formula, latex, passages in self._catalogue.rows(sql, max(_MAX_OCCURRENCES, depth), list(near)):
                own = _terms(near[formula]["layout"], near[formula]["paths"])
                shared = wanted & own
                # What the candidate has beyond the query counts a little against it: a long derivation has everything.
                overlap = sum(rarity[term] * count for term, count in shared.items())
                match = (overlap * (shared.total() / max(1, own.total())) ** 0.25, latex)
                for number in map(int, passages.split(",") if passages else ()):
                    best[number] = max(match, best.get(number, match))
            for number, match in best.items():
                scores[number] += match[0]
                closest[number] = max(match, closest.get(number, match))
        return {n: score / perfect for n, score in scores.items()}, {n: match[1] for n, match in closest.items()}

    def _by_vectors(
        self, query: Query, others: set[int], depth: int, collections: Sequence[str] | None
    ) -> dict[int, float]:
        if not self._indexes.has_vectors():
            return {}
        vector = load_embedder(self._indexes.embedder).embed([query.as_document])[0]
        nearest = self._indexes.nearest(
            vector, depth, self._catalogue.collections() if collections is None else collections
        )
        numbers, vectors = self._indexes.vectors(list(others.union(nearest)))
        return dict(zip(numbers, (vectors @ vector).tolist(), strict=True)) if numbers else {}

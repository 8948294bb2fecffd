"""What a query's words say of each passage."""

import re

from rapidfuzz import process
from rapidfuzz.distance import OSA

from mathcite.retrievers.query import Query
from mathcite.retrievers.storage.scope import Scope
from mathcite.retrievers.storage.tuple_index import Terms, TupleIndex
from mathcite.retrievers.words import phrases, stems

MAX_TERMS, _MAX_MENDED = 200, 8
SLIGHT = 10.0  # the sum of rarities at which a signal has half its weight
_SPELT_IN = ("words", "title", "topics", "question")
_FIRST_SEARCH = {"words": 1.0, "title": 0.6, "tags": 0.3, "question": 0.3, "phrases": 0.3, "symbols": 0.2}


def mended(query: Query, index: TupleIndex) -> Query:
    """With typing slips put right, for the words and the vectors alike. A word that the library lacks may be one.

    A capitalised word is a name, and other people have names nearly like it: it must be long to be mended.
    """
    names = set(stems(" ".join(word for word in query.prose.split()[1:] if word[0].isupper())))
    words = dict.fromkeys(re.findall(r"(?<![^\W\d_])(?<!\\)[^\W\d_]{5,40}", query.prose)[:MAX_TERMS])
    unknown = [(word, stem) for word in words for stem in stems(word) if not _frequency(stem, index)]
    meant = {}
    for word, stem in unknown[:_MAX_MENDED]:
        if len(stem) > (6 if stem in names else 3) and (near := _spellings(word, stem, index)):
            best = max(near, key=lambda term: _frequency(term, index))
            whole = (*_swaps(word.lower()), best + word[len(stem) :])
            spelt = next((other for other in whole if stems(other) == [best]), best)
            meant[word] = spelt.capitalize() if word[0].isupper() else spelt
    return query.respelt(meant) if meant else query


def _swaps(word: str) -> list[str]:
    return [word[:n] + word[n + 1] + word[n] + word[n + 2 :] for n in range(len(word) - 1)]


def _frequency(stem: str, index: TupleIndex) -> int:
    return sum(index.frequency(field, stem) for field in _SPELT_IN)


def _spellings(word: str, stem: str, index: TupleIndex) -> list[str]:
    """The library's stems that are one slip away."""
    known = list({term for field in ("title", "words") for term in index.starting_with(field, stem[0])})
    near = [term for term, _, _ in process.extract(stem, known, scorer=OSA.distance, score_cutoff=1, limit=None)]
    # Short words that differ by one letter are different words: a sheaf is no shear.
    near = [term for term in near if len(stem) > 5 or len(term) > len(stem) > 4]
    # A slip in a word's ending also changes how it is stemmed.
    cut = (stem[:n] for n in range(max(7, len(stem) - 5), len(stem) - 1))
    return sorted(near) or [term for term in (*stems(" ".join(_swaps(word))), *cut) if _frequency(term, index)]


def searched_stems(query: Query) -> list[str]:
    return list(dict.fromkeys(query.keywords))[:MAX_TERMS]


class Keywords:
    """Each signal is BM25 over what a perfect match would get plus a constant, so a few common words count for
    little."""

    def __init__(self, query: Query, index: TupleIndex) -> None:
        self._index = index
        self.stems = searched_stems(query)
        self._perfect = sum(index.rarity("words", stem) for stem in self.stems) + SLIGHT
        pairs = phrases(query.keywords)[:MAX_TERMS]
        self._terms: dict[str, Terms] = {
            "words": {("words", stem): 1.0 for stem in self.stems},
            "terms": {("words", stem): share for stem in self.stems if (share := self._as_a_term(stem))},
            "title": {("title", stem): 1.0 for stem in self.stems},
            "tags": {("topics", stem): 1.0 for stem in self.stems},
            "question": {("question", stem): 1.0 for stem in self.stems},
            "phrases": {("phrases", pair): 1.0 for pair in pairs},
            "symbols": {("symbols", stem): 1.0 for stem in self.stems},
        }

    def _as_a_term(self, stem: str) -> float:
        """Mathematical terms are the words that the library's own titles and tags are made of."""
        labels = self._index.frequency("title", stem) + self._index.frequency("topics", stem)
        return min(1.0, 2 * labels / (self._index.frequency("words", stem) + 1))

    def search(self, depth: int, scope: Scope) -> list[int]:
        terms = {term: weight for signal, weight in _FIRST_SEARCH.items() for term in self._terms[signal]}
        return list(self._index.search(terms, depth, scope))

    def signal(self, name: str, ids: tuple[int, ...]) -> dict[int, float]:
        return self._index.scores(self._terms[name], ids, self._perfect)

    def signals(self, ids: tuple[int, ...]) -> dict[str, dict[int, float]]:
        return {name: self.signal(name, ids) for name in self._terms}

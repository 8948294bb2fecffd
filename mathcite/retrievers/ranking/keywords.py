"""What a query's words say of each passage."""

import re
from collections.abc import Sequence
from string import ascii_lowercase
from typing import NamedTuple

from mathcite.retrievers.indexes.tuple_index import Terms, TupleIndex
from mathcite.retrievers.query import Query
from mathcite.retrievers.storage.scope import Scope
from mathcite.retrievers.words import phrases, stems

MAX_TERMS, _MAX_MENDED = 200, 8
SLIGHT = 10.0  # the sum of rarities at which a signal has half its weight
_SPELT_IN = ("words", "title", "topics", "question")
_MENDED_BY = ("words", "title")
_FIRST_SEARCH = {"words": 1.0, "title": 0.6, "tags": 0.3, "question": 0.3, "phrases": 0.3, "symbols": 0.2}


def mended(query: Query, index: TupleIndex) -> Query:
    """With typing slips put right, for the words and the vectors alike. A word that the library lacks may be one.

    A capitalised word is a name, and other people have names nearly like it: it must be long to be mended.
    """
    names = set(stems(" ".join(word for word in query.prose.split()[1:] if word[0].isupper())))
    words = dict.fromkeys(re.findall(r"(?<![^\W\d_])(?<!\\)[^\W\d_]{5,40}", query.prose)[:MAX_TERMS])
    stemmed = [(word, stem) for word in words for stem in stems(word)]
    known = _frequencies([stem for _, stem in stemmed], index)
    unknown = [(word, stem) for word, stem in stemmed if stem not in known]
    meant = {}
    for word, stem in unknown[:_MAX_MENDED]:
        if len(stem) > (6 if stem in names else 3) and (near := _spellings(word, stem, index)):
            best = max(near, key=near.__getitem__)
            whole = (*_swaps(word.lower()), best + word[len(stem) :])
            spelt = next((other for other in whole if stems(other) == [best]), best)
            meant[word] = spelt.capitalize() if word[0].isupper() else spelt
    return query.respelt(meant) if meant else query


def _swaps(word: str) -> list[str]:
    return [word[:n] + word[n + 1] + word[n] + word[n + 2 :] for n in range(len(word) - 1)]


def _frequencies(terms: Sequence[str], index: TupleIndex) -> dict[str, int]:
    """Of those that the library has."""
    counts = iter(index.frequencies([(field, term) for term in terms for field in _SPELT_IN]))
    return {term: total for term in terms if (total := sum(next(counts) for _ in _SPELT_IN))}


def _slips(stem: str) -> set[str]:
    """With a letter added, changed, dropped or swapped, other than the first."""
    letters = {*ascii_lowercase, *stem, ""}
    places = ((stem[:n], stem[n + cut :]) for n in range(1, len(stem) + 1) for cut in (0, 1))
    return {before + letter + after for before, after in places for letter in letters} | set(_swaps(stem)[1:])


def _spellings(word: str, stem: str, index: TupleIndex) -> dict[str, int]:
    """The library's stems that are one slip away, with their frequencies."""
    # Short words that differ by one letter are different words: a sheaf is no shear.
    slips = [
        (field, term) for term in _slips(stem) if len(stem) > 5 or len(term) > len(stem) > 4 for field in _MENDED_BY
    ]
    near = {term for (_, term), count in zip(slips, index.look_up(slips) if slips else (), strict=True) if count}
    # A slip in a word's ending also changes how it is stemmed.
    cut = (stem[:n] for n in range(max(7, len(stem) - 5), len(stem) - 1))
    return _frequencies(sorted(near) or [*stems(" ".join(_swaps(word))), *cut], index)


def searched_stems(query: Query) -> list[str]:
    return list(dict.fromkeys(query.keywords))[:MAX_TERMS]


class Weighted(NamedTuple):
    """A signal that is BM25 over what a perfect match would get plus a constant, so a few common terms count for
    little."""

    terms: Terms
    perfect: float


class Keywords:
    def __init__(self, query: Query, index: TupleIndex) -> None:
        self._index = index
        self.stems = searched_stems(query)
        words, titles, topics, asked, said = (
            {(field, stem): 1.0 for stem in self.stems} for field in ("words", "title", "topics", "question", "symbols")
        )
        pairs = {("phrases", pair): 1.0 for pair in phrases(query.keywords)[:MAX_TERMS]}
        every = [*words, *titles, *topics, *asked, *said, *pairs]
        counts = dict(zip(every, index.frequencies(every), strict=True))
        # Mathematical terms are the words that the library's own titles and tags are made of.
        labels = {stem: counts["title", stem] + counts["topics", stem] for stem in self.stems}
        terms = {term: min(1.0, 2 * labels[term[1]] / (counts[term] + 1)) for term in words if labels[term[1]]}
        by_signal = {"words": words, "terms": terms, "title": titles, "tags": topics, "question": asked}
        by_signal |= {"phrases": pairs, "symbols": said}
        perfect = index.rarities(list(words)).sum() + SLIGHT
        self.signals = {
            name: Weighted({term: weight for term, weight in own.items() if counts[term]}, perfect)
            for name, own in by_signal.items()
        }

    def search(self, depth: int, scope: Scope) -> list[int]:
        terms = {term: weight for signal, weight in _FIRST_SEARCH.items() for term in self.signals[signal].terms}
        return self._index.search(terms, depth, scope)

    def best_of(self, ids: list[int]) -> float:
        """Their highest `words`."""
        terms, perfect = self.signals["words"]
        return self._index.scores(self._index.bags(ids), {"": terms})[""].max(initial=0) / perfect if ids else 0

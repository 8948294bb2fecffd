"""What a query's formulas say of each passage."""

import heapq
import itertools
from dataclasses import dataclass, replace

import numpy as np

from mathcite.formulas.searching.tuples import tuples
from mathcite.retrievers.indexes.entries import Spelling
from mathcite.retrievers.indexes.indexes import Indexes
from mathcite.retrievers.query import Query
from mathcite.retrievers.ranking.equality import Confirmed, confirm
from mathcite.retrievers.ranking.fusion import Column
from mathcite.retrievers.ranking.keywords import MAX_TERMS, SLIGHT, Weighted
from mathcite.retrievers.ranking.likeness import BY_TERMS, BY_TOKENS, BY_TREES, FIELD_WEIGHTS, Wanted
from mathcite.retrievers.storage.passages import Passages
from mathcite.retrievers.storage.scope import Scope
from mathcite.retrievers.words import said

_SLIGHT = 30.0  # the sum of rarities at which a signal has half its weight
_MAX_FORMULAS, _MAX_OCCURRENCES = 4, 100
_MORE_ALIGNED, _LEADING_IN_PROSE = 5, 8
_CONFIRMED, _DEPTH_IN_PROSE, _TRIED = 5, 100, 1000
_NAMES = (*BY_TERMS, *BY_TREES, *BY_TOKENS)
_UNALIGNED = [0.0] * len(BY_TREES)


@dataclass(eq=False, slots=True)
class Candidate:
    """A formula of the library, as a match for one of the query's."""

    wanted: Wanted
    spelling: Spelling
    tokens: list[str]
    passages: list[int]
    signals: dict[str, float]  # in the order of `_NAMES`
    likeness: float  # only to choose which formulas are candidates, and which one stands for its passage
    confirmed: Confirmed | None = None

    @property
    def latex(self) -> str:
        return self.spelling.latex

    def confirm(self, is_thorough: bool) -> None:
        """Values can agree at a point and differ elsewhere, as those of |x - 1| and x - 1 may."""
        equality = self.wanted.equalities(self.spelling)[0]
        # Only the whole query is ever said to be equal to something, so a part isn't worth the checker's time.
        outcome = confirm(equality, self.latex, is_thorough and equality.part.tree == self.wanted.trees.opt)
        if outcome is False:
            self.signals |= {"equal": 0.0, "equal_renamed": 0.0}
        self.confirmed = outcome or None


def _candidate(wanted: Wanted, spelling: Spelling, passages: list[int], by_terms: list[float]) -> Candidate:
    tokens = spelling.tokens.split()
    signals = dict(zip(_NAMES, (*by_terms, *_UNALIGNED, *wanted.by_tokens(tokens)), strict=True))
    likeness = sum(signals.values()) + 3 * signals["equal"] + 2 * signals["equal_renamed"]
    return Candidate(wanted, spelling, tokens, passages, signals, likeness)


class FormulaSearch:
    def __init__(self, query: Query, passages: Passages, indexes: Indexes) -> None:
        self._query, self._passages, self._indexes = query, passages, indexes
        distinct = {found.tuples: found for found in query.formulas}.values()
        largest = heapq.nlargest(_MAX_FORMULAS, distinct, key=lambda found: len(found.tuples.layout))
        self._wanted = [[Wanted(found.formula or found.lenient, found.tuples, indexes.formulas)] for found in largest]
        for spellings in self._wanted if query.is_formula else ():
            if slashed := spellings[0].formula and spellings[0].formula.slashed:  # G/H is seldom drawn as a fraction
                spellings.append(Wanted(slashed, tuples(slashed), indexes.formulas))
        # For each of the query's formulas: its share of the query, and each passage's best match for it.
        self._matches: list[tuple[float, dict[int, Candidate]]] = []
        index = indexes.passages
        every = ((name, term) for own in distinct for name in ("layout", "paths") for term in getattr(own.tuples, name))
        terms = list(dict.fromkeys(every))
        rarity = {
            term: own * FIELD_WEIGHTS[term[0]]
            for term, frequency, own in zip(
                terms, index.frequencies(terms), index.rarities(terms).tolist(), strict=True
            )
            if frequency
        }
        bag = {term: FIELD_WEIGHTS[term[0]] for term in sorted(rarity, key=rarity.__getitem__)[-MAX_TERMS:]}
        spoken = said(token for found in query.formulas for token in found.tuples.tokens)
        symbols = dict.fromkeys((("symbols", stem) for stem in spoken[:MAX_TERMS]), 1.0)
        self.by_bag = {
            "tuples": Weighted(bag, sum(map(rarity.__getitem__, bag)) + _SLIGHT),
            "notation": Weighted(symbols, index.rarities(list(symbols)).sum() + SLIGHT),
        }

    def _by_all_formulas(self, depth: int, scope: Scope) -> list[int]:
        """By BM25 of the query's tuples among those of all of a passage's formulas."""
        return self._indexes.passages.search(self.by_bag["tuples"].terms, depth, scope)

    def search(self, depth: int, scope: Scope) -> list[int]:
        is_alone = self._query.is_formula
        total = sum(spellings[0].mass for spellings in self._wanted) + _SLIGHT * (not is_alone)
        scored: list[tuple[float, list[int]]] = []
        for spellings in self._wanted:
            read = (
                self._candidates(wanted, depth if is_alone else min(depth, _DEPTH_IN_PROSE), scope)
                for wanted in spellings
            )
            candidates = sorted(itertools.chain(*read), key=lambda found: found.likeness)
            share, best = spellings[0].mass / total if total else 1.0, dict[int, Candidate]()
            for found in candidates:
                best |= dict.fromkeys(found.passages, found)
                scored.append((-share * found.likeness, found.passages))
            self._matches.append((share, best))
        likeliest = dict.fromkeys(itertools.chain(*[passages for _, passages in sorted(scored)]))
        by_bag = [] if is_alone and not self._query.context else self._by_all_formulas(depth, scope)
        return [*by_bag, *itertools.islice(likeliest, 3 * depth if is_alone else depth)]

    def signals(self, ids: list[int]) -> dict[str, Column]:
        """From each passage's best match for each of the query's formulas."""
        values = np.zeros((len(ids), len(_NAMES)))
        for share, best in self._matches:
            if rows := {row: best[number] for row, number in enumerate(ids) if number in best}:
                values[list(rows)] += share * np.array([[*found.signals.values()] for found in rows.values()])
        return dict(zip(_NAMES, values.T, strict=True))

    def closest(self, ids: list[int]) -> dict[int, Candidate]:
        """Each passage's best match of all."""
        found = [(share * best[n].likeness, n, best[n]) for share, best in self._matches for n in ids if n in best]
        return {number: own for _, number, own in sorted(found, key=lambda each: each[0])}

    def read_closely(self, ranked: list[int], k: int) -> None:
        """Only the formulas of the passages that lead are parsed again and compared as trees, and fewer still go to the
        checker."""
        is_alone = self._query.is_formula
        for _, best in self._matches:
            leading = filter(None, map(best.get, ranked if is_alone else ranked[: _LEADING_IN_PROSE + k // 10]))
            distinct = list(dict.fromkeys(leading))[: k + _MORE_ALIGNED]
            for found in distinct:
                found.signals |= found.wanted.by_trees(found.latex, found.tokens)
            for found in [found for found in distinct if found.signals["equal_renamed"]][:_CONFIRMED]:
                found.confirm(is_thorough=is_alone)

    def _allowed(self, wanted: Wanted, depth: int, scope: Scope) -> list[int]:
        """The passages in scope that are likeliest to have the formula, by their own terms or by their formulas'."""
        index = self._indexes.passages
        near = self._indexes.formulas.search(wanted.search_terms(MAX_TERMS), _TRIED, Scope(scope.collections))
        passages = self._passages.occurrences(near, _MAX_OCCURRENCES)
        having = tuple(dict.fromkeys(itertools.chain(*[passages.get(number, ()) for number in near])))[: 5 * _TRIED]
        return [
            *(index.members(replace(scope, ids=having), len(having)) if having else ()),
            *self._by_all_formulas(5 * depth, scope),
            *index.search(wanted.value_terms(), depth, scope),
        ]

    def _candidates(self, wanted: Wanted, depth: int, scope: Scope) -> list[Candidate]:
        index, allowed = self._indexes.formulas, list[int]()
        among = Scope(scope.collections)
        if scope != among:  # a formula has no kind and no tags, so only those of the likeliest passages are tried
            allowed = self._allowed(wanted, depth, scope)
            among = replace(among, ids=tuple(self._passages.formulas_in(allowed)))
            if not among.ids:
                return []
        near = index.search(wanted.search_terms(MAX_TERMS), max(depth, _TRIED * wanted.has_wildcards), among)
        if len(near) > depth:  # the index knows little of a pattern, so many more are tried against it than are kept
            rest = index.bags(near[depth:])
            spelt = zip(rest.ids, map(Spelling._make, rest.about), strict=True)
            near[depth:] = itertools.islice((n for n, own in spelt if wanted.occurrence(own.tokens.split())), depth)
        bags = index.bags(near + index.search(wanted.value_terms(), depth // 4, among))
        spellings = list(map(Spelling._make, bags.about))
        passages = self._passages.occurrences(bags.ids, max(_MAX_OCCURRENCES, depth), allowed)
        return [
            _candidate(wanted, spelling, passages[number], values)
            for number, spelling, values in zip(bags.ids, spellings, wanted.by_terms(bags, spellings), strict=True)
            if number in passages
        ]

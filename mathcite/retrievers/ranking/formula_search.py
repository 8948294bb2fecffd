"""What a query's formulas say of each passage."""

import heapq
import itertools
from collections import defaultdict
from dataclasses import dataclass, field, replace

from mathcite.formulas.searching.tuples import tuples
from mathcite.retrievers.query import Query
from mathcite.retrievers.ranking.equality import Confirmed, confirm
from mathcite.retrievers.ranking.keywords import MAX_TERMS, SLIGHT
from mathcite.retrievers.ranking.likeness import FIELD_WEIGHTS, StoredTerms, Wanted
from mathcite.retrievers.storage.catalogue import AMONG, Catalogue
from mathcite.retrievers.storage.indexes import Indexes
from mathcite.retrievers.storage.scope import Scope
from mathcite.retrievers.words import said

_SLIGHT = 30.0  # the sum of rarities at which a signal has half its weight
_MAX_FORMULAS, _MAX_OCCURRENCES = 4, 100
_ALIGNED, _ALIGNED_IN_PROSE = 30, 12
_CONFIRMED, _DEPTH_IN_PROSE, _TRIED = 5, 100, 1000


@dataclass
class Candidate:
    """A formula of the library, as a match for one of the query's."""

    wanted: Wanted
    latex: str
    stored: StoredTerms
    passages: list[int]
    signals: dict[str, float] = field(default_factory=dict)
    confirmed: Confirmed | None = None

    def confirm(self, is_thorough: bool) -> None:
        """Values can agree at a point and differ elsewhere, as those of |x - 1| and x - 1 may."""
        outcome = confirm(self.wanted.equalities(self.stored)[0], self.latex, is_thorough)
        if outcome is False:
            self.signals |= {"equal": 0.0, "equal_renamed": 0.0}
        self.confirmed = outcome or None

    @property
    def likeness(self) -> float:
        """Only to choose which formulas to read closely, and which one stands for its passage."""
        return sum(self.signals.values()) + 3 * self.signals["equal"] + 2 * self.signals["equal_renamed"]


class FormulaSearch:
    def __init__(self, query: Query, catalogue: Catalogue, indexes: Indexes) -> None:
        self._query, self._catalogue, self._indexes = query, catalogue, indexes
        distinct = {found.tuples: found for found in query.formulas}.values()
        largest = heapq.nlargest(_MAX_FORMULAS, distinct, key=lambda found: len(found.tuples.layout))
        self._wanted = [[Wanted(found.formula or found.lenient, found.tuples, indexes.formulas)] for found in largest]
        for spellings in self._wanted if query.is_formula else ():
            if slashed := spellings[0].formula and spellings[0].formula.slashed:  # G/H is seldom drawn as a fraction
                spellings.append(Wanted(slashed, tuples(slashed), indexes.formulas))
        index = indexes.passages
        terms = dict.fromkeys(
            (name, term) for found in distinct for name in ("layout", "paths") for term in getattr(found.tuples, name)
        )
        rarity = {term: index.rarity(*term) * FIELD_WEIGHTS[term[0]] for term in terms if index.frequency(*term)}
        self._bag = {term: FIELD_WEIGHTS[term[0]] for term in heapq.nlargest(MAX_TERMS, rarity, rarity.__getitem__)}
        self._perfect = sum(map(rarity.__getitem__, self._bag)) + _SLIGHT

    def search(self, depth: int, scope: Scope) -> list[int]:
        """By BM25 of the query's tuples among those of all of a passage's formulas."""
        return list(self._indexes.passages.search(self._bag, depth, scope)) if self._bag else []

    def by_bag(self, ids: tuple[int, ...]) -> dict[str, dict[int, float]]:
        index = self._indexes.passages
        spoken = said(token for found in self._query.formulas for token in found.tuples.tokens)
        terms = dict.fromkeys((("symbols", stem) for stem in spoken[:MAX_TERMS]), 1.0)
        perfect = sum(index.rarity(*term) for term in terms) + SLIGHT
        return {"tuples": index.scores(self._bag, ids, self._perfect), "notation": index.scores(terms, ids, perfect)}

    def by_formula(self, k: int, depth: int, scope: Scope) -> tuple[dict[str, dict[int, float]], dict[int, Candidate]]:
        """Each signal, from each passage's best match for each of the query's formulas; and its best match of all."""
        signals: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        closest: dict[int, tuple[float, Candidate]] = {}
        is_alone = self._query.is_formula
        depth = depth if is_alone else _DEPTH_IN_PROSE
        total = sum(spellings[0].mass for spellings in self._wanted) + _SLIGHT * (not is_alone)
        for spellings in self._wanted:
            candidates = [found for wanted in spellings for found in self._read(wanted, k, depth, scope)]
            best = {n: found for found in sorted(candidates, key=lambda found: found.likeness) for n in found.passages}
            share = spellings[0].mass / total if total else 1.0
            for number, found in best.items():
                for name, value in found.signals.items():
                    signals[name][number] += share * value
                if number not in closest or share * found.likeness > closest[number][0]:
                    closest[number] = share * found.likeness, found
        return signals, {number: found for number, (_, found) in closest.items()}

    def _read(self, wanted: Wanted, k: int, depth: int, scope: Scope) -> list[Candidate]:
        """Only the likeliest are parsed again and compared as trees, and fewer still go to the checker."""
        candidates = sorted(self._candidates(wanted, depth, scope), key=lambda found: -found.likeness)
        aligned = max(_ALIGNED, k) if self._query.is_formula else _ALIGNED_IN_PROSE
        for place, found in enumerate(candidates):
            if place < aligned or (wanted.has_wildcards and wanted.occurrence(found.stored["tokens"])):
                found.signals |= wanted.by_trees(found.latex, found.stored)
        for found in [found for found in candidates if found.signals["equal_renamed"]][:_CONFIRMED]:
            found.confirm(is_thorough=self._query.is_formula)
        return candidates

    def _allowed(self, wanted: Wanted, depth: int, scope: Scope) -> list[int]:
        """The passages in scope that are likeliest to have the formula, by their own terms or by their formulas'."""
        index = self._indexes.passages
        near = self._indexes.formulas.search(wanted.search_terms(MAX_TERMS), _TRIED, Scope(scope.collections))
        sql = f"SELECT DISTINCT passage FROM occurrences WHERE formula {AMONG} LIMIT {20 * _TRIED}"
        having = tuple(row[0] for row in self._catalogue.rows(sql, list(near)))
        return [
            *(index.members(replace(scope, ids=having), len(having)) if having else ()),
            *self.search(5 * depth, scope),
            *index.search(wanted.value_terms(), depth, scope),
        ]

    def _candidates(self, wanted: Wanted, depth: int, scope: Scope) -> list[Candidate]:
        index, allowed = self._indexes.formulas, None
        among = Scope(scope.collections)
        if scope != among:  # a formula has no kind and no tags, so only those of the likeliest passages are tried
            allowed = self._allowed(wanted, depth, scope)
            rows = self._catalogue.rows(f"SELECT DISTINCT formula FROM occurrences WHERE passage {AMONG}", allowed)
            if not rows:
                return []
            among = replace(among, ids=tuple(row[0] for row in rows))
        near = index.search_stored(wanted.search_terms(MAX_TERMS), max(depth, _TRIED * wanted.has_wildcards), among)
        # The index knows little of a pattern, so many more are tried against it than are kept.
        fitting = (n for n in list(near)[depth:] if wanted.occurrence(near[n]["tokens"]))
        near = {n: near[n] for n in (*list(near)[:depth], *itertools.islice(fitting, depth))}
        if wanted.values:
            near |= index.search_stored(wanted.value_terms(), depth // 4, among)
        sql = f"""SELECT id, latex, (SELECT group_concat(passage) FROM (SELECT passage FROM occurrences
            WHERE formula = formulas.id AND (? IS NULL OR +passage {AMONG}) LIMIT ?)) FROM formulas WHERE id {AMONG}"""
        rows = self._catalogue.rows(sql, allowed and 1, allowed or [], max(_MAX_OCCURRENCES, depth), list(near))
        return [
            Candidate(wanted, latex, near[n], list(map(int, passages.split(","))), wanted.by_terms(near[n]))
            for n, latex, passages in rows
            if passages
        ]

"""How like a formula of the query one of the library's is: first from its stored terms, then from its trees."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mathcite.formulas.canonical import canonical
from mathcite.formulas.formula import Formula, of_a_document
from mathcite.formulas.searching import alignment, fingerprints
from mathcite.formulas.searching.alignment import Alignment, Tree
from mathcite.formulas.searching.patterns import Occurrence, occurrence
from mathcite.formulas.searching.regions import characters, overlap, regions
from mathcite.formulas.searching.spelling import is_variable, is_wildcard
from mathcite.formulas.searching.subformulas import WORTH, subformulas
from mathcite.formulas.searching.tuples import Tuples, shapes
from mathcite.formulas.tree import Node
from mathcite.retrievers.indexes.bags import Bags, Integers
from mathcite.retrievers.indexes.entries import FORMULAS, Spelling
from mathcite.retrievers.indexes.tuple_index import TupleIndex

BY_TERMS = ("formula", "pairs", "paths", "shapes", "subformulas", "equal", "equal_renamed")
BY_TREES = ("layout", "operators", "fit")
BY_TOKENS = ("whole", "extent", "verbatim", "spatial")
FIELD_WEIGHTS = {"layout": 0.5, "paths": 1.0, "shapes": 0.7, "subformulas": 0.5}
_UNALIGNED = Alignment(0.0, 0.0)


class Trees(NamedTuple):
    layout: Tree | None = None
    operators: Tree | None = None
    opt: Node | None = None


class Equality(NamedTuple):
    """A part of the query and a part of a formula that have the same values."""

    part: fingerprints.Part
    order: tuple[Node | None, ...]
    value: str
    is_renamed: bool


def _trees(formula: Formula | None) -> Trees:
    if formula is None:
        return Trees()
    opt = formula.opt
    return Trees(alignment.of_layout(formula.slt), opt and alignment.of_operators(canonical(opt, False)), opt)


@lru_cache(maxsize=4096)
def document_trees(latex: str) -> Trees:
    return _trees(of_a_document(latex))


class Wanted:
    """One formula of a query."""

    def __init__(self, formula: Formula | None, found: Tuples, index: TupleIndex) -> None:
        self.formula, self.tokens = formula, found.tokens
        self._index = index
        # Choosing a formula, scoring it and explaining its hit each ask for these.
        self._occurrences: dict[tuple[str, ...], Occurrence | None] = {}
        self._alignments: dict[str, tuple[Alignment, Alignment]] = {}
        counts = Counter([(field, term) for field in FIELD_WEIGHTS for term in getattr(found, field)])
        self._terms, self._counts = list(counts), np.array(list(counts.values()))
        self._fields = np.array([FORMULAS.bagged.index(field) for field, _ in counts], np.intp)
        self._rarities = index.rarities(self._terms) * [FIELD_WEIGHTS[field] for field, _ in counts]
        self._masses = np.bincount(self._fields, self._rarities * self._counts, len(FIELD_WEIGHTS))
        self._pairs = len(found.layout)
        self.mass = float(self._masses[:2].sum())  # how much the formula says, by its layout and paths
        self._fixed = {token for token in self.tokens if not (is_variable(token) or is_wildcard(token))}
        self._characters = characters(self.tokens)
        self.has_wildcards = any(map(is_wildcard, self.tokens))
        opt = self.formula and self.formula.opt
        self._subformulas = subformulas(canonical(opt)) if opt else []
        self._size = opt.size if opt else 1
        self.values: dict[str, list[tuple[fingerprints.Part, tuple[Node | None, ...]]]] = {}
        for part in fingerprints.parts(opt) if opt else ():
            for order in fingerprints.orders(part):
                if value := fingerprints.fingerprint(part, order):
                    self.values.setdefault(value, []).append((part, order))

    @cached_property
    def trees(self) -> Trees:
        return _trees(self.formula)

    def search_terms(self, most: int) -> dict[tuple[str, str], float]:
        """The rarest: a term that most formulas have costs the most to score, and moves the ranking the least."""
        frequencies = self._index.frequencies(self._terms)
        known = [self._terms[n] for n in np.argsort(-self._rarities, kind="stable").tolist() if frequencies[n]]
        terms = {term: FIELD_WEIGHTS[term[0]] for term in known[:most]}
        if self.has_wildcards:  # `?a + ?a` has no tuple at all: its symbols, and its simplest instance, stand in
            fixed = [token for token in self.tokens[:most] if not (is_variable(token) or is_wildcard(token))]
            simplest = shapes(self.tokens[:most], wildcards_as_variables=True)
            terms = {("shapes", term): 0.2 for term in simplest} | terms | {("tokens", token): 1.0 for token in fixed}
        return terms

    def value_terms(self) -> dict[tuple[str, str], float]:
        return {
            ("values", term): part.size
            for value, ways in self.values.items()
            for part, order in ways
            for term in (value, *(fingerprints.named(value, order[:count]) for count in range(len(order) + 1)))
        }

    def equalities(self, spelling: Spelling) -> list[Equality]:
        """The best for each part of the query, largest part first."""
        best: dict[Node, Equality] = {}
        for term in spelling.values.split() if self.values else ():
            value, is_named, names = term.partition(":")
            for part, order in self.values.get(value, ()) if is_named else ():
                is_renamed = term != fingerprints.named(value, order[: names.count(";") + bool(names)])
                if part.tree not in best or not is_renamed:
                    best[part.tree] = Equality(part, order, value, is_renamed)
        return sorted(best.values(), key=lambda equality: (-equality.part.size, equality.is_renamed))

    def by_terms(self, bags: Bags, spellings: list[Spelling]) -> list[list[float]]:
        """A row of `BY_TERMS` for each."""
        if not spellings:
            return []
        rows, columns, counts = bags.counts(self._terms)
        shared = np.minimum(counts, self._counts[columns])
        cells, size = self._fields[columns] * len(spellings) + rows, len(FIELD_WEIGHTS) * len(spellings)
        (pairs, paths, *_), (rare_pairs, rare_paths, rare_shapes, _) = (
            np.bincount(cells, weights, size).reshape(len(FIELD_WEIGHTS), -1)
            for weights in (shared, shared * self._rarities[columns])
        )
        # What the formula has beyond the query counts a little against it: a long derivation has everything.
        extent = (pairs + paths) / np.maximum(1, bags.lengths[:, :2].sum(axis=1))
        equal = np.zeros((2, len(spellings)))
        for row, spelling in enumerate(spellings):
            for found in self.equalities(spelling) if spelling.values else ():
                equal[int(found.is_renamed) :, row] += found.part.size / self._size
        signals = [
            (rare_pairs + rare_paths) / (self.mass or 1) * extent**0.25,
            2 * pairs / np.maximum(1, self._pairs + bags.lengths[:, 0]),
            rare_paths / (self._masses[1] or 1),
            rare_shapes / (self._masses[2] or 1),
            self._by_subformulas(rows, columns, len(spellings)),
            *np.minimum(1, equal),
        ]
        values: list[list[float]] = np.array(signals).T.tolist()
        return values

    def _by_subformulas(self, rows: Integers, columns: Integers, count: int) -> NDArray[np.floating]:
        """Each of the query's counts for the most exact of its terms that a formula has."""
        if not self._subformulas:
            return np.zeros(count)
        first = int(self._fields.searchsorted(FORMULAS.bagged.index("subformulas")))
        places = {term: place for place, (_, term) in enumerate(self._terms[first:])}
        worth = np.zeros((len(places), count), np.float32)
        worth[columns[columns >= first] - first, rows[columns >= first]] = 1
        worth *= np.array([WORTH[term[0]] for term in places])[:, None]
        weights, terms = zip(*self._subformulas, strict=True)
        starts = np.cumsum([0, *map(len, terms[:-1])])
        best = np.maximum.reduceat(worth[[places[term] for own in terms for term in own]], starts)
        return np.asarray(np.einsum("s,sf->f", np.array(weights) / sum(weights), best))

    def occurrence(self, tokens: Sequence[str]) -> Occurrence | None:
        if not self._fixed.issubset(tokens):
            return None
        if (key := tuple(tokens)) not in self._occurrences:
            self._occurrences[key] = occurrence(self.tokens, key) if self.tokens else None
        return self._occurrences[key]

    def by_tokens(self, tokens: Sequence[str]) -> tuple[float, float, float, float]:
        place = self.occurrence(tokens)
        # A misreading keeps the characters. Between formulas that don't have the same ones, regions only mislead.
        spatial = overlap(regions(self.tokens), regions(tuple(tokens))) if characters(tokens) == self._characters else 0
        if not place:
            return 0.0, 0.0, 0.0, spatial
        return 1.0, (place.end - place.start) / len(tokens), float(place.is_verbatim), spatial

    def align(self, latex: str) -> tuple[Alignment, Alignment]:
        """On the layout trees, and on the operator trees."""
        if latex not in self._alignments:
            layout, operators = (
                alignment.align(ours, theirs) if ours and theirs else _UNALIGNED
                for ours, theirs in zip(self.trees[:2], document_trees(latex)[:2], strict=True)
            )
            self._alignments[latex] = layout, operators
        return self._alignments[latex]

    def fits(self, operators: Alignment) -> bool:
        """Whether the query, with its letters and wildcards filled in, is that subtree or some of its operands."""
        root = operators.root
        if operators.filled is None or root is None or self.trees.opt is None:
            return False
        ours, theirs = canonical(self.trees.opt.substitute(operators.filled), False), canonical(root, False)
        are_operands = ours.kind == theirs.kind == "add" and not Counter(ours.children) - Counter(theirs.children)
        return ours == theirs or are_operands

    def by_trees(self, latex: str, tokens: Sequence[str]) -> dict[str, float]:
        layout, operators = self.align(latex)
        extent = max(self.by_tokens(tokens)[1], operators.precision if self.fits(operators) else 0)
        if operators == _UNALIGNED and not (self.trees.opt and document_trees(latex).opt):
            operators = layout
        return {
            "layout": layout.recall,
            "operators": operators.recall,
            "fit": 2 * operators.recall * operators.precision / (operators.recall + operators.precision or 1),
            "whole": float(extent > 0),
            "extent": extent,
        }

"""How like a formula of the query one of the library's is: first from its stored terms, then from its trees."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple

from mathcite.errors import FormulaError
from mathcite.formulas.canonical import canonical
from mathcite.formulas.formula import Formula, parse
from mathcite.formulas.searching import alignment, fingerprints
from mathcite.formulas.searching.alignment import Alignment, Tree
from mathcite.formulas.searching.patterns import Occurrence, occurrence
from mathcite.formulas.searching.spelling import is_variable, is_wildcard
from mathcite.formulas.searching.subformulas import WORTH, subformulas
from mathcite.formulas.searching.tuples import Tuples, shapes
from mathcite.formulas.tree import Node
from mathcite.retrievers.storage.tuple_index import TupleIndex

StoredTerms = Mapping[str, Sequence[str]]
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
    with suppress(FormulaError):
        return _trees(parse(latex, tex=True))
    return Trees()


def _f_measure(shared: float, ours: int, theirs: int) -> float:
    return 2 * shared / (ours + theirs) if shared else 0.0


def _shared(wanted: Mapping[str, int], terms: Sequence[str]) -> dict[str, int]:
    counts = Counter(filter(wanted.__contains__, terms))
    return {term: min(count, wanted[term]) for term, count in counts.items()}


class Wanted:
    """One formula of a query."""

    def __init__(self, formula: Formula | None, found: Tuples, index: TupleIndex) -> None:
        self.formula, self.tokens = formula, found.tokens
        self._index = index
        # Choosing a formula, scoring it and explaining its hit each ask for these.
        self._occurrences: dict[tuple[str, ...], Occurrence | None] = {}
        self._alignments: dict[str, tuple[Alignment, Alignment]] = {}
        self._terms = {field: Counter(getattr(found, field)) for field in FIELD_WEIGHTS}
        self._rarity = {
            field: {term: index.rarity(field, term) * FIELD_WEIGHTS[field] for term in terms}
            for field, terms in self._terms.items()
        }
        self._masses = {f: sum(self._rarity[f][t] * n for t, n in terms.items()) for f, terms in self._terms.items()}
        self.mass = self._masses["layout"] + self._masses["paths"]  # how much the formula says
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
        known = [
            (field, term)
            for field, terms in self._terms.items()
            for term in terms
            if self._index.frequency(field, term)
        ]
        known.sort(key=lambda term: -self._rarity[term[0]][term[1]])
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

    def equalities(self, stored: StoredTerms) -> list[Equality]:
        """The best for each part of the query, largest part first."""
        best: dict[Node, Equality] = {}
        for term in stored["values"]:
            value, is_named, names = term.partition(":")
            for part, order in self.values.get(value, ()) if is_named else ():
                is_renamed = term != fingerprints.named(value, order[: names.count(";") + bool(names)])
                if part.tree not in best or not is_renamed:
                    best[part.tree] = Equality(part, order, value, is_renamed)
        return sorted(best.values(), key=lambda equality: (-equality.part.size, equality.is_renamed))

    def by_terms(self, stored: StoredTerms) -> dict[str, float]:
        shared = {field: _shared(self._terms[field], stored[field]) for field in ("layout", "paths", "shapes")}
        counts = {field: sum(terms.values()) for field, terms in shared.items()}
        rare = {f: sum(self._rarity[f][term] * n for term, n in terms.items()) for f, terms in shared.items()}
        # What the formula has beyond the query counts a little against it: a long derivation has everything.
        extent = (counts["layout"] + counts["paths"]) / max(1, len(stored["layout"]) + len(stored["paths"]))
        own = set(stored["subformulas"])
        found = sum(
            weight * next((WORTH[term[0]] for term in terms if term in own), 0) for weight, terms in self._subformulas
        )
        equal = self.equalities(stored)
        return {
            "formula": (rare["layout"] + rare["paths"]) / (self.mass or 1) * extent**0.25,
            "pairs": _f_measure(counts["layout"], self._terms["layout"].total(), len(stored["layout"])),
            "paths": rare["paths"] / (self._masses["paths"] or 1),
            "shapes": rare["shapes"] / (self._masses["shapes"] or 1),
            "subformulas": found and found / sum(weight for weight, _ in self._subformulas),
            "equal": min(1, sum(found.part.size for found in equal if not found.is_renamed) / self._size),
            "equal_renamed": min(1, sum(found.part.size for found in equal) / self._size),
        }

    def occurrence(self, tokens: Sequence[str]) -> Occurrence | None:
        if (key := tuple(tokens)) not in self._occurrences:
            self._occurrences[key] = occurrence(self.tokens, key) if self.tokens else None
        return self._occurrences[key]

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

    def by_trees(self, latex: str, stored: StoredTerms) -> dict[str, float]:
        layout, operators = self.align(latex)
        place = self.occurrence(stored["tokens"])
        extent = max(
            (place.end - place.start) / len(stored["tokens"]) if place else 0,
            operators.precision if self.fits(operators) else 0,
        )
        if operators == _UNALIGNED and not (self.trees.opt and document_trees(latex).opt):
            operators = layout
        return {
            "layout": layout.recall,
            "operators": operators.recall,
            "fit": 2 * operators.recall * operators.precision / (operators.recall + operators.precision or 1),
            "whole": float(extent > 0),
            "extent": extent,
            "verbatim": float(bool(place and place.is_verbatim)),
        }

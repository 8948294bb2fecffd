"""Does a passage say what a question claims?

This is not `compare`: by their solutions, any two true identities are equivalent. A passage supports a claim only if
one of its formulas matches it side by side, under a substitution that can be shown.
"""

import itertools
from collections import Counter
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from mathcite.formulas.canonical import canonical
from mathcite.formulas.computing.algebra import atoms, constant_ratio, equal_by_algebra
from mathcite.formulas.finding.delimited import Span, delimited
from mathcite.formulas.matching import Substitution, matches, names_in
from mathcite.formulas.notation import interpreted
from mathcite.formulas.printing import to_latex
from mathcite.formulas.symbols import MIRRORED, SYMMETRIC
from mathcite.formulas.tree import BLANK, CALCULUS, TWO, Node, build, function
from mathcite.tools.assertions import assertions, is_asserted, meaning
from mathcite.tools.assumptions import Assumptions
from mathcite.tools.side_conditions import unmet_or_open

_MIN_CLAIM, _MIN_SIDE, _MIN_GENERAL = 7, 5, 10  # in nodes: anything smaller, such as x > 0, turns up everywhere


class Strength(IntEnum):
    SIDE = 1  # the passage equates the question's expression to something
    INSTANCE = 2
    ALGEBRA = 3
    SAME = 4


@dataclass(frozen=True)
class Support:
    strength: Strength
    formula: Span  # the passage's
    substitution: tuple[tuple[str, str], ...]  # LaTeX: each of the passage's letters, and what it stands for
    conditions: tuple[str, ...] = ()  # the passage's own, in the question's letters, that are still to be met

    @property
    def states_it(self) -> bool:
        return self.strength > Strength.SIDE

    def in_words(self) -> str:
        """For example "with $n = m$"."""
        pairs = [f"${theirs} = {ours}$" for theirs, ours in self.substitution]
        parts = ["with " + ", ".join(pairs)] if pairs else []
        parts += ["after a little algebra"] if self.strength == Strength.ALGEBRA else []
        parts += ["provided that " + " and ".join(f"${c}$" for c in self.conditions)] if self.conditions else []
        return ", ".join(parts)


@lru_cache(maxsize=256)  # the claim is set against every formula of every passage
def _oriented(statement: Node) -> tuple[str, Node, Node]:
    sign, (left, right) = statement.text.replace("≔", "="), statement.children
    if sign in MIRRORED:
        sign, left, right = MIRRORED[sign], right, left
    if (
        sign in "<≤"
        and any(part.text == "inner" for part in statement.walk())
        and _is_length(left)
        and _is_length(right)
    ):
        left, right = _squared(left), _squared(right)
    return sign, canonical(_without_norms(left), False), canonical(_without_norms(right), False)


def _is_length(node: Node) -> bool:
    """An inequality between products of absolute values and norms says the same as its square."""
    return (
        node.text in ("abs", "norm")
        or (node.kind == "root" and node.children[1] == TWO)
        or (node.kind == "multiply" and all(map(_is_length, node.children)))
    )


def _squared(node: Node) -> Node:
    return (
        node.map(_squared)
        if node.kind == "multiply"
        else node.children[0]
        if node.kind == "root"
        else build("power", node, TWO)
    )


def _without_norms(node: Node) -> Node:
    if node.kind == "power" and node.children[0].text == "norm" and node.children[1] == TWO:
        return function("inner", *node.children[0].children * 2)
    return node.map(_without_norms)


@lru_cache(maxsize=4096)
def _stated(latex: str) -> tuple[tuple[str, Node, Node], ...]:
    tree = meaning(latex)
    return tuple(
        _oriented(statement) for statement in (assertions(tree) if tree else ()) if BLANK not in statement.children
    )


def _match(stated: tuple[str, Node, Node], claim: Node) -> tuple[Strength, Substitution] | None:
    sign, *sides = stated
    if claim.kind != "relation":
        found = (s for side in sides if sign in "=≈∼≡" for s in matches(side, canonical(claim, False)))
        return next(((Strength.SIDE, substitution) for substitution in found), None)
    claimed, *wanted = _oriented(claim)
    if sign != claimed and (sign, claimed) != ("<", "≤"):
        return None
    goal = build("tuple", *wanted)
    orders = [sides, sides[::-1]] if sign in SYMMETRIC | {"∼"} else [sides]
    for order in orders:
        for substitution in matches(build("tuple", *order), goal):
            return Strength.SAME, substitution
    if substitution := _one_side(orders, wanted, instances=False) or _rearrangement(sign, sides, wanted):
        return Strength.ALGEBRA, substitution
    # A letter that comes just once is being defined, as in `a² + b² = c²`: it can't stand for anything at all.
    uses = Counter(part for side in sides for part in side.walk())
    if uses.total() >= _MIN_GENERAL and all(uses[name] > 1 for side in sides for name in names_in(side)):
        for order in orders:
            for substitution in matches(build("tuple", *order), goal, instances=True):
                return Strength.INSTANCE, substitution
        if substitution := _one_side(orders, wanted, instances=True):
            return Strength.INSTANCE, substitution
    return None


def _one_side(orders: list[list[Node]], wanted: list[Node], instances: bool) -> Substitution:
    """One side matches as it stands, and the other after algebra. The first has all the letters: `= 1` is no match."""
    for order, anchor in itertools.product(orders, (0, 1)):
        if order[anchor].size < _MIN_SIDE or not names_in(order[anchor]) >= names_in(order[1 - anchor]):
            continue
        if instances and any(part.kind in CALCULUS for part in order[1 - anchor].walk()):
            continue  # that side says which letters must stay constant
        for substitution in itertools.islice(matches(order[anchor], wanted[anchor], instances), 24):
            other = order[1 - anchor].substitute(substitution)
            is_simple = all(value.size <= 3 for value in substitution.values())
            if is_simple and wanted[0] != wanted[1] and equal_by_algebra(other, wanted[1 - anchor], False):
                return substitution
    return {}


def _rearrangement(sign: str, sides: list[Node], wanted: list[Node]) -> Substitution:
    """A renaming under which terms are moved across and both sides scaled. An identity has no terms left to move."""
    theirs, ours = (build("add", left, build("negate", right)) for left, right in (sides, wanted))
    names, letters = sorted(names_in(theirs)), sorted(names_in(ours))
    if sign in ("=", "<", "≤") and 2 <= len(names) == len(letters) <= 5 and ours.size >= 12:
        if sorted(atom.kind for atom in set(atoms(theirs))) == sorted(atom.kind for atom in set(atoms(ours))):
            for order in itertools.permutations(letters):
                renaming = dict(zip(names, order, strict=True))
                ratio = constant_ratio(theirs.substitute(renaming), ours, False)
                if ratio and (ratio > 0 or sign == "="):
                    return renaming
    return {}


def _lengths(tree: Node) -> set[str]:
    """How a formula about inner products writes its lengths."""
    kinds = {part.text or part.kind for part in tree.walk()}
    return kinds & {"norm", "root"} if "inner" in kinds else set()


def _is_trivial(claim: Node) -> bool:
    if claim.size >= _MIN_CLAIM:
        return False
    plain = ("variable", "number", "relation", "add", "multiply", "index", "power", "negate", "apply")
    return claim.kind != "relation" or claim.size < _MIN_SIDE or all(part.kind in plain for part in claim.walk())


def support(claim: Node, passage: str, assumptions: Assumptions | None = None) -> Support | None:
    """The passage's best support for a statement, or, for an expression, an equation that has it as one side."""
    claim = interpreted(next(assertions(claim), claim) if claim.kind == "modulo" else claim)
    best: Support | None = None
    for span in () if _is_trivial(claim) else delimited(passage):
        for stated in _stated(span.source):
            found = _match(stated, claim)
            if not found or (best and best.strength >= found[0]) or not is_asserted(passage, span):
                continue
            strength, substitution = found
            if strength == Strength.SAME and _lengths(claim) != _lengths(meaning(span.source) or claim):
                strength = Strength.ALGEBRA  # it took squaring, or ‖v‖² = ⟨v, v⟩
            needed = unmet_or_open(passage, span, substitution, assumptions or Assumptions())
            if needed is not None:
                free = names_in(stated[1]) | names_in(stated[2])
                changed = tuple(
                    (to_latex(a), to_latex(b)) for a, b in sorted(substitution.items()) if a != b and a in free
                )
                best = Support(strength, span, changed, needed)
    return best

"""Do two equations or inequalities have the same solutions? Does one imply the other?"""

import itertools
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

import sympy

from mathcite.formulas.canonical import canonical
from mathcite.formulas.computing.algebra import constant_ratio
from mathcite.formulas.computing.domains import domain
from mathcite.formulas.computing.values import Evaluator, Uncertain, Undefined, Unsupported, number_node
from mathcite.formulas.symbols import MIRRORED
from mathcite.formulas.tree import PI, TWO, ZERO, Node, build
from mathcite.tools.checking.expressions import compare_expressions
from mathcite.tools.checking.points import (
    base_points,
    boundaries,
    critical_points,
    difference,
    random_points,
    simple_points,
)
from mathcite.tools.checking.setting import Point, Setting, shown, where
from mathcite.tools.checking.smt import Search, negation, search
from mathcite.tools.verdict import Relation, Verdict, unknown
from mathcite.tools.worker import at_most

_ANGLES = [PI, build("divide", PI, TWO), build("negate", PI), build("divide", PI, number_node(4))]


def _one_sided(statement: Node) -> tuple[str, Node] | None:
    """The statement as `expression <sign> 0`. Equations joined by "or" become one product."""
    if statement.kind == "relation":
        left, right = statement.children
        return (
            (MIRRORED[statement.text], difference(right, left))
            if statement.text in MIRRORED
            else (statement.text, difference(left, right))
        )
    if statement.text == "or" and all(part.text == "=" for part in statement.children):
        if (
            len(
                {
                    frozenset(c for side in part.children for c in domain(side) if _varies(c))
                    for part in statement.children
                }
            )
            == 1
        ):
            return "=", build("multiply", *(difference(*part.children) for part in statement.children))
    return None


def _varies(node: Node) -> bool:
    return any(part.kind == "variable" for part in node.walk())


def _same_domain(setting: Setting, left: Node, right: Node) -> bool:
    own, other = ({canonical(c) for c in domain(tree, setting.is_complex) if _varies(c)} for tree in (left, right))
    if own == other:
        return True
    pairs = ((own, other - own), (other, own - other))
    return all(search(setting, *given, negation(c), seconds=0.2).impossible for given, extra in pairs for c in extra)


def _rearranged(setting: Setting, left: Node, right: Node, by_algebra: bool) -> Verdict | None:
    """Whether one is the other with terms moved across and both sides multiplied by a constant."""
    first, second = _one_sided(left), _one_sided(right)
    if not first or not second or first[0] != second[0]:
        return None
    (sign, a), (_, b) = first, second
    if by_algebra:
        ratio = constant_ratio(a, b)
        proved = True if ratio and (ratio > 0 or sign in "=≠") else None
    else:
        proved = _proportional(setting, a, b, sign)
    if proved is None or not _same_domain(setting, a, b):
        return None
    hedge = "" if proved else " (checked at many points, not proved)"
    return Verdict(Relation.EQUIVALENT, proved, reason=f"Each is a rearrangement of the other{hedge}.")


def _proportional(setting: Setting, a: Node, b: Node, sign: str) -> bool | None:
    for point in random_points(setting, 12):
        with suppress(Undefined, Uncertain):
            if setting.at(point, lambda e: not e.vanishes(e.value(a)) and not e.vanishes(e.value(b))):
                if sign not in "=≠" and setting.at(point, lambda e: e.sign(e.value(a) * e.value(b))) < 0:
                    return None
                scaled = (
                    build("multiply", a, b.substitute(dict(point))),
                    build("multiply", b, a.substitute(dict(point))),
                )
                verdict = compare_expressions(setting.about(*scaled), *scaled)
                return verdict.proved if verdict.relation == Relation.EQUIVALENT else None
    return None


def _is_witness(setting: Setting, point: Point, given: Node, wanted: Node) -> bool:
    with suppress(Undefined, Uncertain, Unsupported):
        return setting.at(point, lambda evaluator: evaluator.holds(given) and not evaluator.holds(wanted))
    return False


def _solution_points(setting: Setting, statements: Iterable[Node]) -> Iterator[Point]:
    """Points that satisfy one of the equations exactly, where the solution is irrational or complex."""
    translator = setting.translator()
    gaps = [
        difference(*part.children) for statement in statements for part in statement.walk() if part.kind == "relation"
    ]
    for gap, base, name in itertools.product(gaps[:6], base_points(setting), setting.variables[::-1]):
        if name not in gap.walk():
            continue
        fixed = gap.substitute({other: value for other, value in base.items() if other != name})
        at_zero, at_one = (fixed.substitute({name: number_node(value)}) for value in (0, 1))
        roots = [build("divide", at_zero, difference(at_zero, at_one))]  # right if it is linear
        with at_most(0.25), suppress(Exception):
            roots[:0] = map(translator.from_sympy, sympy.solve(translator.to_sympy(fixed), translator.symbol(name))[:6])
        for root in roots:
            turns = [build("add", root, build("multiply", number_node(2), PI))] * (root is not roots[-1])
            if name not in setting.integers:
                yield from ({**base, name: value} for value in (root, *turns))


def _surely(statement: Node, truth: bool, evaluator: Evaluator) -> bool:
    return evaluator.holds(statement) == truth and not evaluator.assumed_equal


def find_witness(setting: Setting, given: Node, wanted: Node) -> Search:
    """A point at which `given` holds and `wanted` doesn't, or a proof that there is none."""
    for statement, settles in ((given, False), (wanted, True)):
        with suppress(Unsupported, Undefined, Uncertain):
            if not _varies(statement) and Setting([statement]).at({}, partial(_surely, statement, settles)):
                return Search(impossible=True)
    found = search(setting, given, negation(wanted))
    if found.impossible or (
        found.faithful and not found.rounded and all(v.size < 4 for v in (found.point or {}).values())
    ):
        return found
    with suppress(Unsupported):
        names = setting.variables
        candidates = itertools.chain(
            simple_points(setting),
            [{name: found.point.get(name, ZERO) for name in names}] if found.point is not None else [],
            random_points(setting, 24),
            (dict.fromkeys(names, angle) for angle in _ANGLES if not (found.faithful or setting.integers)),
            critical_points(setting, boundaries(given) + boundaries(wanted), base_points(setting)),
            () if found.faithful else _solution_points(setting, (given, wanted)),
        )
        for point in candidates:
            if _is_witness(setting, point, given, wanted):
                return Search(point=point, faithful=True)
    return found if found.faithful else Search()


def _by_solving(setting: Setting, left: Node, right: Node) -> tuple[bool, bool]:
    """For statements in one real variable: whether the solutions of each lie among the other's."""
    translator = setting.translator()
    with at_most(0.8), suppress(Exception):
        (name,) = setting.variables
        if not setting.is_complex and not setting.integers:
            x = translator.symbol(name)

            def solutions(node: Node) -> sympy.Set:
                if node.kind == "relation":
                    allowed = [
                        sympy.solveset(translator.to_sympy(c), x, sympy.S.Reals)
                        for side in node.children
                        for c in domain(side)
                    ]
                    return sympy.Intersection(sympy.solveset(translator.to_sympy(node), x, sympy.S.Reals), *allowed)
                return {"or": sympy.Union, "and": sympy.Intersection, "": sympy.Intersection}[node.text](
                    *map(solutions, node.children)
                )

            # SymPy gives one period of a periodic inequality, and misses the real odd roots of negative numbers.
            nodes = [node for tree in (left, right, *setting.facts) for node in tree.walk()]
            periodic = any(node.text in ("sin", "cos", "tan", "cot", "sec", "csc") for node in nodes)
            if not (periodic and any(node.kind == "relation" and node.text != "=" for node in nodes)):
                first, second = (solutions(Node("logic", "and", (tree, *setting.facts))) for tree in (left, right))
                if not (first.has(sympy.ConditionSet) or second.has(sympy.ConditionSet)):
                    first, second = sympy.simplify(first), sympy.simplify(second)
                    return first == second or first.is_subset(second) is True, first == second or second.is_subset(
                        first
                    ) is True
    return False, False


def _told(found: Search, holds: str, fails: str) -> str:
    if not found.point:
        return f"the {holds} can hold without the {fails}"
    return f"at {'about ' * found.rounded}{where(found.point)} the {holds} holds and the {fails} doesn't"


def compare_statements(setting: Setting, left: Node, right: Node) -> Verdict:
    if verdict := _rearranged(setting, left, right, by_algebra=True):
        return verdict
    with suppress(Unsupported):
        needs_numbers = setting.is_complex or any(
            node.kind == "function" and node.text != "abs" for t in (left, right) for node in t.walk()
        )
        if needs_numbers and (verdict := _rearranged(setting, left, right, by_algebra=False)):
            return verdict
    forward, backward = find_witness(setting, left, right), find_witness(setting, right, left)
    implies, implied = forward.impossible, backward.impossible
    if not (implies or forward.faithful) or not (implied or backward.faithful):
        with suppress(Unsupported):
            if not (needs_numbers or forward.faithful or backward.faithful) and (
                verdict := _rearranged(setting, left, right, by_algebra=False)
            ):
                return verdict
        inside, outside = _by_solving(setting, left, right)
        implies, implied = implies or (inside and not forward.faithful), implied or (outside and not backward.faithful)
    if implies and implied:
        return Verdict(Relation.EQUIVALENT, True, reason="They have the same solutions.")
    told = [
        _told(found, *order)
        for found, order in ((forward, ("first", "second")), (backward, ("second", "first")))
        if found.faithful
    ]
    example = (
        shown(forward.point or {}) if forward.faithful else shown(backward.point or {}) if backward.faithful else None
    )
    if (implies or implied) and told:
        order = ("first", "second") if implies else ("second", "first")
        reason = "Every solution of the {} is one of the {}, but ".format(*order) + told[0] + "."
        return Verdict(Relation.IMPLIES if implies else Relation.IMPLIED_BY, True, (), example or None, reason)
    if len(told) == 2:
        return Verdict(Relation.DIFFERENT, True, (), example or None, f"Neither implies the other: {'; '.join(told)}.")
    if told:
        return Verdict(
            Relation.UNKNOWN,
            False,
            (),
            example or None,
            f"They are not equivalent: {told[0]}. The other direction is undecided.",
        )
    return unknown("Neither a proof nor a counterexample was found.")

"""Are two expressions equal wherever both are defined?"""

import itertools
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

import sympy
from flint import acb

from mathcite.formulas.computing.algebra import atoms, equal_by_algebra, has_one_value
from mathcite.formulas.computing.domains import domain, exact
from mathcite.formulas.computing.values import Evaluator, Uncertain, Undefined, Unsupported, Value, unknowns
from mathcite.formulas.tree import ONE, ZERO, Node, relation
from mathcite.tools.checking.conditions import conditions, ranges
from mathcite.tools.checking.points import (
    base_points,
    boundaries,
    breaks,
    critical_points,
    kinks,
    random_points,
    simple_points,
)
from mathcite.tools.checking.polynomials import MULTIPLIED_OUT
from mathcite.tools.checking.setting import Point, Setting, decimal, in_words, shown, where
from mathcite.tools.checking.smt import search
from mathcite.tools.verdict import Relation, Verdict, provided, unknown
from mathcite.tools.worker import at_most

_SAMPLES, _ENOUGH = 48, 8
_CONSTANT_PRECISION = 4096
# Such a function can differ from another at its jumps alone, so agreement at samples says little.
_STEPS = frozenset({"floor", "ceil", "mod", "gcd", "lcm", "sgn"})


@dataclass
class Sampling:
    """What evaluating two expressions at many points has shown."""

    setting: Setting
    left: Node
    right: Node
    agreed: list[Point] = field(default_factory=list)
    one_sided: Point | None = None  # a point at which just one is defined
    undecided: int = 0

    def refute(self, points: Iterable[Point], enough: int | None = None) -> Verdict | None:
        for point in points:
            try:
                values = (
                    self.setting.at(point, self._values)
                    if point
                    else self.setting.at({}, self._values, _CONSTANT_PRECISION)
                )
            except Undefined:
                continue
            except Uncertain:
                self.undecided += 1
                continue
            if values is None:
                self.agreed.append(point)
                if enough and len(self.agreed) >= enough:
                    break
            elif isinstance(values, str):
                reason = f"At {where(point)} the first is {values}." if point else f"The first is {values}."
                return Verdict(Relation.DIFFERENT, True, counterexample=shown(point) if point else None, reason=reason)
            elif self.one_sided is None:
                self.one_sided = point
        return None

    def _values(self, evaluator: Evaluator) -> str | bool | None:
        """None if they agree; their two values in words if they differ; False if just one is defined."""
        values: list[Value] = []
        for tree in (self.left, self.right):
            with suppress(Undefined):
                values.append(evaluator.value(tree))
        if len(values) < 2:
            if not values:
                raise Undefined
            return False
        gap = values[0] - values[1]
        if evaluator.vanishes(gap):
            return None
        first, second = map(in_words, values)
        look_alike = decimal(acb(values[0])) == decimal(acb(values[1]))
        apart = f", which differ by about ${decimal(acb(abs(acb(gap))), 3)}$" if look_alike else ""
        return f"{first} and the second is {second}{apart}"


def compare_expressions(setting: Setting, left: Node, right: Node, prove: bool = True) -> Verdict:
    if exact(left) is not None and exact(left) == exact(right):
        return Verdict(Relation.EQUIVALENT, True, reason="They are the same number.")
    by_algebra = equal_by_algebra(left, right)
    sampling = Sampling(setting, left, right)
    try:
        if (
            by_algebra
            and not setting.facts
            and all(atom.kind == "variable" for tree in (left, right) for atom in atoms(tree))
        ):
            return _equivalent(setting, left, right, True, MULTIPLIED_OUT)
        refuted = _sample(sampling, enough=3 if by_algebra else None)
    except Unsupported as error:
        if by_algebra and _same_atoms(left, right):
            return _equivalent(setting, left, right, True, MULTIPLIED_OUT)
        if (
            not setting.is_complex
            and has_one_value(left)
            and has_one_value(right)
            and _proved_by_sympy(setting, left, right)
        ):
            return _equivalent(setting, left, right, True, "Their difference simplifies to 0")
        return unknown(f"The checker can't work with {_named(error)}.")
    if refuted:
        return refuted
    # A few points could be isolated ones, such as the 0 of √x and √(-x).
    generic = [point for point in sampling.agreed if not point or _is_interior(setting, point, left, right)]
    if not generic:
        return _without_common_ground(sampling)
    if by_algebra:
        return _equivalent(setting, left, right, True, MULTIPLIED_OUT)
    trees = [node for tree in (left, right) for node in tree.walk()]
    has_steps = any(
        node.text in _STEPS or (node.kind == "cases" and len(node.children) > 1) for node in trees
    ) and bool(setting.variables)
    bends = [kink for tree in (left, right) for kink in kinks(tree) if unknowns(kink)]
    if has_steps or bends or (prove and (setting.facts or any(node.kind == "root" for node in trees))):
        found = search(setting, relation("≠", left, right))
        if found.impossible:
            return _equivalent(setting, left, right, True, "They are equal in every case")
        if found.point and (refuted := sampling.refute([dict.fromkeys(setting.variables, ONE) | dict(found.point)])):
            return refuted
        if found.point and found.faithful:
            return Verdict(
                Relation.DIFFERENT,
                True,
                counterexample=shown(found.point),
                reason=f"They differ at about {where(found.point)}.",
            )
    convinced = len(sampling.agreed) >= (_ENOUGH if setting.variables else 1) and not has_steps
    convinced = convinced and all(_both_branches_seen(sampling, kink) for kink in bends)
    if (prove or not convinced) and _proved_by_sympy(setting, left, right):
        return _equivalent(setting, left, right, True, "Their difference simplifies to 0")
    if not convinced:
        return unknown("They agree at every point tried, but those don't cover every case, and no proof was found.")
    evidence = (
        f"at all {len(sampling.agreed)} points tried, to 30 digits or more"
        if setting.variables
        else "to over 1,000 digits"
    )
    return _equivalent(setting, left, right, False, f"Not proved, but they agree {evidence}")


def _named(error: Unsupported) -> str:
    words = {"apply": "a function that is given only by name", "dots": "the terms that the dots stand for"}
    return words.get(
        str(error), str(error) if " " in str(error) and "\\" not in str(error) else f"this notation ({error})"
    )


def _same_atoms(left: Node, right: Node) -> bool:
    """Whether neither can be nowhere defined for a reason that can be seen.

    Unknown functions are taken to be defined.
    """
    return not any(node.text in ("ln", "log") or node.kind == "root" for node in left.walk()) or set(
        atoms(left)
    ) == set(atoms(right))


def _sample(sampling: Sampling, enough: int | None) -> Verdict | None:
    setting = sampling.setting
    if not setting.variables:
        return sampling.refute([{}])
    edges = [edge for tree in (sampling.left, sampling.right) for edge in breaks(tree)]
    edges += [edge for fact in setting.facts for edge in boundaries(fact)]
    if enough:
        near_breaks = critical_points(setting, edges, base_points(setting))
        return sampling.refute(itertools.chain(random_points(setting, _SAMPLES), near_breaks), enough)
    refuted = sampling.refute(itertools.chain(simple_points(setting), random_points(setting, _SAMPLES)))
    # Poles don't change a formula's branch, so they are worth finding only when few points were in the domain.
    edges = edges if len(sampling.agreed) < 40 or any(kinks(tree) for tree in setting.trees) else []
    refuted = refuted or sampling.refute(critical_points(setting, edges, base_points(setting)))
    if not refuted and len(sampling.agreed) < 2 * _ENOUGH:
        refuted = sampling.refute(itertools.islice(random_points(setting, 10 * _SAMPLES), _SAMPLES, None), 3 * _ENOUGH)
    return refuted


def _is_interior(setting: Setting, point: Point, *trees: Node) -> bool:
    edges = [c for tree in trees for c in domain(tree, setting.is_complex) if c.text in ("≥", "≤") and unknowns(c)]
    with suppress(Undefined, Uncertain):
        return bool(setting.facts) or setting.at(
            point, lambda e: not any(e.holds(relation("=", *c.children)) for c in edges)
        )
    return False


def _without_common_ground(sampling: Sampling) -> Verdict:
    setting, point = sampling.setting, sampling.one_sided
    if point is not None and not sampling.undecided:
        limits = [c for tree in (sampling.left, sampling.right) for c in domain(tree)]
        strict = [
            relation({"≥": ">", "≤": "<"}.get(c.text, c.text), *c.children) if c.kind == "relation" else c
            for c in limits
        ]
        if not point or search(setting, *strict).impossible:
            reason = f"There is no interval on which both are defined: at {where(point)} only one is."
            return Verdict(
                Relation.DIFFERENT, True, (), shown(point) or None, reason if point else "Only one of them has a value."
            )
    return unknown(
        "They are too large to evaluate." if sampling.undecided else "No point was found at which both are defined."
    )


def _both_branches_seen(sampling: Sampling, kink: Node) -> bool:
    setting, seen = sampling.setting, set()
    if setting.is_complex:
        return True
    for point in sampling.agreed:
        with suppress(Undefined, Uncertain, Unsupported):
            seen.add(setting.at(point, lambda evaluator: evaluator.sign(evaluator.value(kink))))
    limits = [c for tree in (sampling.left, sampling.right) for c in domain(tree)]
    unseen = [sign for value, sign in ((1, ">"), (-1, "<")) if value not in seen]
    return all(search(setting, *limits, relation(sign, kink, ZERO), seconds=0.2).impossible for sign in unseen)


def _proved_by_sympy(setting: Setting, left: Node, right: Node) -> bool:
    translator = setting.translator()
    with at_most(0.25), suppress(Exception):
        gap = (translator.to_sympy(left) - translator.to_sympy(right)).doit()
        if gap == 0 or sympy.expand(gap, trig=True, func=True) == 0:
            return True
        if gap.has(sympy.functions.elementary.trigonometric.TrigonometricFunction, sympy.sinh, sympy.cosh, sympy.tanh):
            if sympy.expand(sympy.numer(sympy.together(gap.rewrite(sympy.exp)))) == 0:
                return True
        return bool(sympy.simplify(gap) == 0)
    return False


def _equivalent(setting: Setting, left: Node, right: Node, proved: bool, reason: str) -> Verdict:
    needed = conditions(setting, left, right) + (() if reason == MULTIPLIED_OUT else ranges(setting, left, right))
    return Verdict(Relation.EQUIVALENT, proved, needed, reason=f"{reason}{provided(needed)}.")

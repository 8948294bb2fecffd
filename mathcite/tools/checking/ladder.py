"""Decide what kind of things two trees are, and compare them as that."""

import itertools
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import sympy

from mathcite.formulas.canonical import canonical, rename_bound
from mathcite.formulas.computing.domains import domain
from mathcite.formulas.computing.values import Undefined, Unsupported, unknowns
from mathcite.formulas.notation import interpreted, with_common_logarithms
from mathcite.formulas.printing import to_latex
from mathcite.formulas.tree import BLANK, DOTS, INFINITY, MINUS_INFINITY, ONE, Node, build, relation
from mathcite.formulas.variables import bound_variables, free_variables, is_number
from mathcite.tools.assumptions import Assumptions
from mathcite.tools.calculus import Unsolved, resolve
from mathcite.tools.checking import shapes
from mathcite.tools.checking.expressions import compare_expressions
from mathcite.tools.checking.polynomials import SAME
from mathcite.tools.checking.setting import Setting, shown, where
from mathcite.tools.checking.statements import compare_statements, find_witness
from mathcite.tools.verdict import Relation, Verdict, provided, unknown

_MATRICES = ([[1, 2], [3, 5]], [[0, 1], [1, 1]], [[2, 1], [5, 3]], [[1, 4], [0, 3]])


def _different(reason: str) -> Verdict:
    return Verdict(Relation.DIFFERENT, True, reason=reason)


def decide(left: Node, right: Node, assumptions: Assumptions) -> Verdict:
    is_complex = Setting((left, right), assumptions).is_complex
    left, right = interpreted(left, is_complex), interpreted(right, is_complex)
    try:
        if assumptions.others.keys() & {*left.walk(), *right.walk()}:
            return _compare_noncommuting(left, right, assumptions)
        assumptions = replace(assumptions, facts=list(map(shapes.plain, assumptions.facts)))
        verdict = _compare(Setting((left, right), assumptions), left, right)
        common = with_common_logarithms(left), with_common_logarithms(right)
        if common == (left, right) or verdict.relation == Relation.UNKNOWN:
            return verdict
        # `log` has two usual meanings. If just one makes them equivalent, that is a condition.
        other = _compare(Setting(common, assumptions), *common)
        for holds, fails, base in ((verdict, other, r"\log = \ln"), (other, verdict, r"\log = \log_{10}")):
            if holds.relation == Relation.EQUIVALENT != fails.relation:
                return replace(
                    holds, conditions=(*holds.conditions, base), reason=f"{holds.reason} This takes ${base}$."
                )
        return verdict
    except Unsolved as error:
        return unknown(f"The checker could not work out ${error}$.")
    except Unsupported as error:
        return unknown(f"The checker can't work with {error if ' ' in str(error) else f'this notation ({error})'}.")


def decide_claim(claim: Node, assumptions: Assumptions) -> Verdict:
    if claim.kind == "chain":
        return _all_of([decide_claim(link, assumptions) for link in claim.children])
    if claim.kind == "relation" and claim.text == "=":
        verdict = decide(claim.children[0], claim.children[1], assumptions)
        return verdict.because(verdict.reason.replace("he first", "he left side").replace("he second", "he right side"))
    try:
        setting = Setting([claim], replace(assumptions, facts=list(map(shapes.plain, assumptions.facts))))
        statement = shapes.plain(_resolved(setting, interpreted(claim)))
        sides = [side for part in statement.walk() if part.kind == "relation" for side in part.children]
        defined = Node("logic", "and", tuple(relation("=", side, side) for side in sides if domain(side)))
        setting = setting.about(statement)
        found = find_witness(setting, defined, statement)
        if found.impossible and not find_witness(setting, defined, shapes.FALSE).impossible:
            return Verdict(
                Relation.EQUIVALENT,
                True,
                reason="It holds wherever it is defined." if unknowns(statement) else "It holds.",
            )
        if found.faithful:
            at = f" at {'about ' * found.rounded}{where(found.point)}" if found.point else ""
            return Verdict(Relation.DIFFERENT, True, (), shown(found.point or {}) or None, f"It is false{at}.")
    except Unsupported, Unsolved, Undefined, ArithmeticError:
        pass
    return unknown("Neither a proof nor a counterexample was found.")


def _resolved(setting: Setting, node: Node) -> Node:
    """With its calculus and its matrix arithmetic worked out."""
    node = resolve(setting, node)
    if any(part.kind == "matrix" for part in node.walk()):
        if shapes.is_statement(node):
            raise Unsupported("equations between matrices")
        translator = setting.translator()
        return translator.from_sympy(translator.to_sympy(node))
    return node


def _compare(setting: Setting, left: Node, right: Node) -> Verdict:
    if canonical(rename_bound(left)) == canonical(rename_bound(right)) and not _is_undefined_number(setting, left):
        return SAME
    if any(part.kind == "integral" and part.children[2] == BLANK for tree in (left, right) for part in tree.walk()):
        return _compare_antiderivatives(setting, left, right)
    left, right = _as_variables(_resolved(setting, left), _resolved(setting, right))
    setting = setting.about(left, right)
    stated = [shapes.is_statement(tree) for tree in (left, right)]
    if any(stated) or shapes.is_region(left) or shapes.is_region(right):
        return _compare_as_statements(setting, left, right, stated)
    kinds = {left.kind, right.kind}
    if kinds & {"matrix", "tuple"} or ("list" in kinds and DOTS in (*left.children, *right.children)):
        return _compare_in_order(setting, left, right)
    if kinds & {"list", "set"} or shapes.has_signs(left) or shapes.has_signs(right):
        return _compare_members(setting, left, right)
    if INFINITY in left.walk() or INFINITY in right.walk():
        return _compare_infinite(setting, left, right)
    return compare_expressions(setting, left, right)


def _as_variables(left: Node, right: Node) -> tuple[Node, Node]:
    """An unknown function that both apply to the same one thing, such as f(x), is one more unknown number."""
    calls = [{part for part in tree.walk() if part.kind == "apply"} for tree in (left, right)]
    names = {}
    for call in calls[0] & calls[1]:
        head = call.children[0]
        uses = [sum(part == node for tree in (left, right) for part in tree.walk()) for node in (head, call)]
        if head.kind == "variable" and head.text not in "OoΘΩ" and uses[0] == uses[1]:
            if set(free_variables(call)) <= {*free_variables(left), *free_variables(right)} - bound_variables(
                left, right
            ):
                names[call] = head
    return left.substitute(names), right.substitute(names)


def _is_undefined_number(setting: Setting, node: Node) -> bool:
    if not domain(node) or free_variables(node) or shapes.is_statement(node):
        return False
    try:
        setting.about(node).at({}, lambda evaluator: evaluator.value(node))
    except Exception as error:
        return isinstance(error, Undefined)
    return False


def _compare_as_statements(setting: Setting, left: Node, right: Node, stated: list[bool]) -> Verdict:
    trees = (left, right)
    if not all(
        is_stated or shapes.is_region(tree) or tree.kind in ("set", "tuple")
        for tree, is_stated in zip(trees, stated, strict=True)
    ):
        if any(stated) and not any(
            tree.kind == "variable" and other.kind == "logic" for tree, other in (trees, trees[::-1])
        ):
            return _different("One is a statement, and the other is an expression.")
        if not any(stated):
            return unknown("One is a set, and the other is not known to be one.")
        stated = [True, True]
    names = sorted(
        {name for tree, is_stated in zip(trees, stated, strict=True) if is_stated for name in free_variables(tree)}
    )
    if not all(stated) and len(names) > 1:
        return unknown("A set of numbers can only be compared with a statement in one variable.")
    taken = {name for tree in trees for name in free_variables(tree)}
    element = (
        names[0]
        if names
        else Node("variable", next(letter for letter in "xtuvwξ" if Node("variable", letter) not in taken))
    )
    first, second = (
        shapes.plain(tree) if is_stated else shapes.membership(element, tree)
        for tree, is_stated in zip(trees, stated, strict=True)
    )
    verdict = compare_statements(setting.about(first, second), first, second)
    if any(stated) or verdict.relation == Relation.UNKNOWN:
        return verdict
    if verdict.relation == Relation.EQUIVALENT:
        return verdict.because("They are the same set.")
    example = ", ".join(f"${value}$" for value in (verdict.counterexample or {}).values())
    return Verdict(
        Relation.DIFFERENT, True, (), verdict.counterexample, f"{example or 'Some number'} is in just one of the sets."
    )


def _all_of(verdicts: Sequence[Verdict]) -> Verdict:
    for relation_found in (Relation.DIFFERENT, Relation.UNKNOWN):
        for verdict in verdicts:
            if verdict.relation == relation_found:
                return verdict
    if any(verdict.relation != Relation.EQUIVALENT for verdict in verdicts):
        return _different("Their parts are not all equivalent.")
    needed = tuple(sorted({condition for verdict in verdicts for condition in verdict.conditions}))
    proved = all(verdict.proved for verdict in verdicts)
    agreement = "Each part agrees" if proved else "Not proved, but each part agrees at every point tried"
    return Verdict(
        Relation.EQUIVALENT,
        proved,
        needed,
        reason=f"{agreement}{provided(needed)}.",
    )


def _compare_in_order(setting: Setting, left: Node, right: Node) -> Verdict:
    def entries(node: Node) -> tuple[Node, ...]:
        if (
            node.kind == "matrix"
            and "tuple" in (left.kind, right.kind)
            and 1 in (len(node.children), len(node.children[0].children))
        ):
            return tuple(cell for line in node.children for cell in line.children)
        return node.children

    if not {left.kind, right.kind} <= {"matrix", "tuple", "list"}:
        other = left if left.kind not in ("matrix", "tuple", "list") else right
        if free_variables(other) or (other.children and not is_number(other)):
            return unknown("One has several entries, and the other is not known to.")
        return _different("One has several entries, and the other is a single number.")
    first, second = entries(left), entries(right)
    verdicts: list[Verdict] = []
    for place, (a, b) in enumerate(zip(first, second, strict=False), 1):
        if DOTS in (a, b) and a != b:
            return _all_of([*verdicts, unknown("The dots stand in different places.")])
        if left.kind == right.kind == "matrix":
            a, b = build("tuple", *a.children), build("tuple", *b.children)
        verdict = _compare(setting.about(a, b), a, b)
        verdicts.append(
            verdict.because(f"{'Row' if left.kind == right.kind == 'matrix' else 'Entry'} {place}: {verdict.reason}")
        )
    if len(first) != len(second):
        if DOTS in first:
            return _all_of([*verdicts, unknown("They show different numbers of terms.")])
        return _different("They have different numbers of entries.")
    return _all_of(verdicts)


def _compare_members(setting: Setting, left: Node, right: Node) -> Verdict:
    first, second = shapes.members(left), shapes.members(right)
    if any(member.kind in ("list", "dots") or shapes.has_signs(member) for member in first + second):
        raise Unsupported("the terms that the dots stand for")
    if (
        "set" in (left.kind, right.kind)
        and not {left.kind, right.kind} <= {"set", "list"}
        and len(first) == len(second) == 1
    ):
        return _different("One is a set, and the other is not.")
    if len(first) == len(second) == 2 and any(map(shapes.has_linked_signs, (left, right))):
        return _all_of([_compare(setting.about(a, b), a, b) for a, b in zip(first, second, strict=True)])
    table = {(a, b): _compare(setting.about(a, b), a, b) for a, b in itertools.product(first, second)}
    found = []
    lines = [(a, "first", [table[a, b] for b in second]) for a in first] + [
        (b, "second", [table[a, b] for a in first]) for b in second
    ]
    for member, side, verdicts in lines:
        matches = [verdict for verdict in verdicts if verdict.relation in (Relation.EQUIVALENT, Relation.UNKNOWN)]
        matches.sort(key=lambda verdict: verdict.relation)
        found.append(matches[0] if matches else _different(f"Only the {side} has the value ${to_latex(member)}$."))
    return _all_of(found)


def _compare_infinite(setting: Setting, left: Node, right: Node) -> Verdict:
    infinite = [canonical(tree) in (INFINITY, MINUS_INFINITY) for tree in (left, right)]
    if all(infinite):
        return SAME if canonical(left) == canonical(right) else _different("They are infinite, with opposite signs.")
    finite = right if infinite[0] else left
    if (
        any(infinite)
        and INFINITY not in finite.walk()
        and compare_expressions(setting.about(finite), finite, finite).proved
    ):
        return _different("Just one of them is infinite.")
    return unknown("Arithmetic with infinity has no one meaning.")


def _compare_antiderivatives(setting: Setting, left: Node, right: Node) -> Verdict:
    integrals = [
        part for tree in (left, right) for part in tree.walk() if part.kind == "integral" and part.children[2] == BLANK
    ]
    variables = {integral.children[1] for integral in integrals}
    if len(variables) != 1 or BLANK in variables or shapes.is_statement(left) or shapes.is_statement(right):
        raise Unsupported("these integrals without bounds")
    (variable,) = variables

    def slope(node: Node) -> Node:
        """The derivative, where each integral is a term or a constant multiple of one."""
        if not any(part in integrals for part in node.walk()):
            return Node("derivative", "d", (build("add", node), variable, ONE))
        if node in integrals:
            return node.children[0]
        if node.kind in ("add", "negate"):
            return node.map(slope)
        varying = [child for child in node.children if variable in child.walk()]
        if len(varying) == 1 and (
            node.kind == "multiply" or (node.kind == "divide" and varying[0] is node.children[0])
        ):
            return node.map(lambda child: slope(child) if child is varying[0] else child)
        raise Unsupported("these integrals without bounds")

    slopes = slope(left), slope(right)
    if any(part in integrals for tree in slopes for part in tree.walk()):
        raise Unsupported("repeated integrals without bounds")
    verdict = _compare(setting.about(*slopes), *slopes)
    return verdict.because(f"Antiderivatives are compared by their derivatives. {verdict.reason}")


def _compare_noncommuting(left: Node, right: Node, assumptions: Assumptions) -> Verdict:
    """Equal if expanding shows it without swapping any factors; different if some 2×2 matrices show it."""
    bold = {name: Node("accent", "vec", (name,)) for name in assumptions.others}
    first, second = left.substitute(bold), right.substitute(bold)
    vectors = {name for name, kind in assumptions.others.items() if kind == "vector"}
    products = [part for tree in (left, right) for part in tree.walk() if part.kind in ("multiply", "power")]
    if any(sum(bool(vectors & set(factor.walk())) for factor in p.children) > (p.kind == "multiply") for p in products):
        return unknown("Write vectors in bold or with arrows, so that their dot and cross products can be told apart.")
    if canonical(first) == canonical(second):
        return SAME
    translator = Setting((first, second)).translator()
    only_ring = all(
        part.kind in ("add", "negate", "multiply", "power", "variable", "number")
        for t in (left, right)
        for part in t.walk()
    )
    with suppress(Unsupported):
        if only_ring and sympy.expand(translator.to_sympy(first) - translator.to_sympy(second)) == 0:
            return Verdict(
                Relation.EQUIVALENT, True, reason="Multiplied out, with the factors kept in order, they are the same."
            )
    names = sorted(assumptions.others)
    if set(assumptions.others.values()) == {"matrix"} and not assumptions.facts and len(names) <= len(_MATRICES):
        point = {name: translator.from_sympy(sympy.Matrix(rows)) for name, rows in zip(names, _MATRICES, strict=False)}
        if not any(name.text.isupper() for tree in (left, right) for name in free_variables(tree) if name not in point):
            first, second = left.substitute(point), right.substitute(point)
            if _compare(Setting((first, second)), first, second).relation == Relation.DIFFERENT:
                return Verdict(Relation.DIFFERENT, True, (), shown(point), f"They differ at {where(point)}.")
    return unknown("These are not numbers, and expanding doesn't show them to be the same.")

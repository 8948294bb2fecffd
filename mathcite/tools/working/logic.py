"""The questions that checking a step comes down to. All of it runs in the worker."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from mathcite.formulas.computing.algebra import equal_by_algebra
from mathcite.formulas.computing.domains import domain
from mathcite.formulas.computing.values import Evaluator, Uncertain, Undefined, Unsupported
from mathcite.formulas.tree import BLANK, Node
from mathcite.formulas.variables import free_variables
from mathcite.tools.assumptions import Assumptions
from mathcite.tools.calculus import Unsolved, resolve
from mathcite.tools.checking import shapes
from mathcite.tools.checking.ladder import decide, decide_claim
from mathcite.tools.checking.points import difference
from mathcite.tools.checking.setting import Setting
from mathcite.tools.checking.smt import Search, search
from mathcite.tools.checking.statements import compare_statements, find_witness
from mathcite.tools.solver import givens
from mathcite.tools.solver.algebra.expressions import worked_out
from mathcite.tools.solver.task import Misread
from mathcite.tools.verdict import Relation, Verdict, unknown
from mathcite.tools.worker import at_most

UNDECIDED = (Unsupported, Unsolved, Uncertain, Undefined, Misread, ArithmeticError)
_SECONDS = 2.0


def names(*trees: Node) -> set[Node]:
    """The unknowns, with `x_1` as one of them."""
    indexed = {part for tree in trees for part in tree.walk() if part.kind == "index" and givens.is_name(part)}
    hidden = dict.fromkeys(indexed, BLANK)
    return indexed | {name for tree in trees for name in free_variables(tree.substitute(hidden))}


def both(statements: Sequence[Node], word: str = "and") -> Node:
    return statements[0] if len(statements) == 1 else Node("logic", word, tuple(statements))


def with_definitions(tree: Node, facts: Sequence[Node]) -> Node:
    """With each letter and function that the facts define put in, the latest definition counting."""
    defined = {own.name: own for fact in facts if (own := givens.definition(fact)) and _is_one_value(own)}
    # `x` is no part of `x_1`.
    indexed = [part for part in tree.walk() if part.kind == "index" and part not in defined]
    hidden = {part: Node("variable", f"#{place}") for place, part in enumerate(indexed)}
    try:
        tree = givens.applied(tree.substitute(hidden), list(defined.values()))
        if any(part.kind == "at" for part in tree.walk()):
            tree = worked_out(Setting([tree]), tree, [])
    except UNDECIDED:
        return tree
    return tree.substitute({name: part for part, name in hidden.items()})


def _is_one_value(own: givens.Function) -> bool:
    """`P(A) = 1/4` gives a value, and defines no function."""
    is_function = not own.parameters or not names(own.body).isdisjoint(own.parameters)
    return is_function and own.body.kind != "list" and not shapes.has_signs(own.body)


def always(link: Node, assumptions: Assumptions) -> Verdict:
    """Whether a relation holds whatever its letters are."""
    with at_most(_SECONDS), suppress(*UNDECIDED):
        if link.text != "=":
            return decide_claim(link, assumptions)
        left, right = link.children
        if not (assumptions.others or names(*domain(left), *domain(right))) and equal_by_algebra(left, right):
            return Verdict(Relation.EQUIVALENT, True)
        return decide(left, right, assumptions)
    return unknown("")


def _plain(statements: Sequence[Node], assumptions: Assumptions) -> tuple[Setting, list[Node]]:
    setting = Setting(statements, replace(assumptions, facts=list(map(shapes.plain, assumptions.facts))))
    trees = [shapes.plain(resolve(setting, statement)) for statement in statements]
    return setting.about(*trees), trees


def counterexample(facts: Sequence[Node], claim: Node, assumptions: Assumptions) -> Search:
    """A point at which the facts hold and the claim doesn't, or the knowledge that there is none."""
    with at_most(_SECONDS), suppress(*UNDECIDED):
        values = values_in(facts[0]) if len(facts) == 1 and len(names(facts[0], claim)) == 1 else None
        if values and not names(*values):  # they need only be put in
            (name,) = names(facts[0], claim)
            filled = [shapes.plain(claim).substitute({name: value}) for value in values]
            if all(Setting([each]).at({}, partial(Evaluator.holds, node=each)) for each in filled):
                return Search(impossible=True)
    with at_most(_SECONDS), suppress(*UNDECIDED):
        setting, (*given, wanted) = _plain([*facts, claim], assumptions)
        found = find_witness(setting, both(given), wanted)
        if found.impossible or found.faithful:
            return found
        # Beyond polynomials, a rearrangement can still be recognised, and one unknown solved for.
        for fact in [fact for fact in given if names(fact) == names(wanted)][:-3:-1]:
            if compare_statements(setting.about(fact, wanted), fact, wanted).relation in (
                Relation.EQUIVALENT,
                Relation.IMPLIES,
            ):
                return Search(impossible=True)
    return Search()


def can_hold(statements: Sequence[Node], assumptions: Assumptions) -> bool | None:
    with at_most(_SECONDS), suppress(*UNDECIDED):
        setting, trees = _plain(statements, assumptions)
        found = search(setting, *trees)
        return False if found.impossible else True if found.faithful else None
    return None


def values_in(answer: Node) -> list[Node] | None:
    """The numbers of `2, 3`, `x = ±2` or `x = 2 or x = 3`."""
    if answer.kind == "list" or answer.text in ("or", "and"):
        parts = list(map(values_in, answer.children))
        return None if None in parts else [value for part in parts for value in part or ()]
    if answer.kind == "relation":
        left, right = answer.children if givens.is_name(answer.children[0]) else answer.children[::-1]
        return values_in(right) if answer.text in "=≈" and givens.is_name(left) else None
    return (
        None
        if shapes.is_statement(answer) or (shapes.is_region(answer) and answer.text != "∅")
        else shapes.members(answer)
    )


def gap(link: Node) -> Node:
    return difference(link.children[0], link.children[1])


def is_indefinite(node: Node) -> bool:
    return any(part.kind == "integral" and part.children[2] == BLANK for part in node.walk())

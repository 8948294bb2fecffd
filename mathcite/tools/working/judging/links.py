"""Judge one equals sign or comparison: as a calculation, an identity or a consequence. This runs in the worker."""

from dataclasses import replace

from mathcite.formulas.printing import to_latex
from mathcite.formulas.tree import CALCULUS, ONE, ZERO, Node, build, relation
from mathcite.tools.checking import shapes
from mathcite.tools.solver import givens
from mathcite.tools.verdict import Relation
from mathcite.tools.working.findings import RESTATED, Finding, Mark
from mathcite.tools.working.judging.consequences import consequence, related
from mathcite.tools.working.judging.equalities import (
    calculation,
    identity,
    right,
    unchecked,
    without_constant,
    wrong,
)
from mathcite.tools.working.judging.ledger import Ledger
from mathcite.tools.working.logic import always, can_hold, counterexample, is_indefinite, names, with_definitions
from mathcite.tools.working.mistakes.naming import name_mistake
from mathcite.tools.working.reading.cues import Cue

_D = Node("variable", "d")


def is_named(side: Node) -> bool:
    """`y`, `f(x)`, `y'` or `dy/dx`."""
    inner = side.children[0] if side.kind in ("apply", "prime", "derivative") else None
    return givens.is_name(side) or (inner is not None and is_named(inner))


def as_derivative(link: Node) -> Node:
    """`du = 2x dx` as `du/dx = 2x`."""
    left, other = link.children
    if (
        left.kind == other.kind == "multiply"
        and len(left.children) == 2
        and left.children[0] == other.children[-2] == _D
    ):
        slope = Node("derivative", "d", (left.children[1], other.children[-1], ONE))
        return relation("=", slope, build("multiply", ONE, *other.children[:-2]))
    return link


def _under_the_limit(ledger: Ledger, link: Node) -> Node:
    """In working out a limit, people leave "lim" off the lines between."""
    start = ledger.start
    if start is None or start.kind != "limit" or ledger.head != start:
        return link
    return link.map(
        lambda side: Node("limit", "lim", (side, *start.children[1:])) if start.children[1] in names(side) else side
    )


def _of_numbers(ledger: Ledger, link: Node, cues: Cue) -> Finding:
    finding, last = calculation(link, link, cues, ledger.problem), ledger.statement or next(iter(ledger.origin), None)
    if finding.mark == Mark.WRONG and last:
        if can_hold([last, *ledger.origin * (not ledger.has_erred)], ledger.problem.assumptions) is False:
            return right(link, "This is never true, so there is no solution.", proved=False)
    return finding


def _filled(ledger: Ledger, link: Node) -> tuple[Node, bool]:
    """With the definitions put in, and whether its left side, such as `f'(2)` or `det A`, is thereby known."""
    (left, other), goal = link.children, ledger.problem.expression
    is_calculus = any(part.kind in (*CALCULUS, "prime", "apply") for part in link.walk())
    functions = [fact for fact in ledger.facts if (own := givens.definition(fact)) and names(own.body)]
    filled = link.map(lambda side: with_definitions(side, functions if is_calculus and functions else ledger.facts))
    if any(part.kind == "matrix" for part in filled.children[0].walk()):
        return filled, not givens.is_name(left) and not names(filled)
    if givens.is_name(left) or not is_named(left):
        return filled, False
    if filled.children[0] != left:
        return filled, not any(part.kind in ("apply", "prime") for part in filled.walk())
    is_a_slope = any(part.kind in ("prime", "derivative") for part in left.walk())
    if (
        goal is not None
        and goal.kind == "derivative"
        and is_a_slope
        and "u" not in to_latex(left)
        and "v" not in to_latex(left)
    ):
        return relation(link.text, goal, filled.children[1]), names(other) <= names(goal)
    return filled, False


def judge_link(ledger: Ledger, link: Node, cues: Cue, is_rewriting: bool, is_last: bool = False) -> Finding:
    problem, link = ledger.problem, _under_the_limit(ledger, link)
    if not names(link):
        return _of_numbers(ledger, link, cues)
    if link in problem.givens and not problem.is_to_solve:
        ledger.statement = link
        return Finding(Mark.GIVEN, RESTATED, to_latex(link))
    left, other = link.children
    if other.kind == "list" or (shapes.has_signs(link) and not shapes.has_signs(left)):
        return consequence(ledger, link, cues)
    is_solving = ledger.origin and Cue.BARE in cues and not is_rewriting
    if not (givens.is_name(left) or is_solving):
        verdict = always(relation(link.text.replace("≈", "="), left, other), problem.assumptions)
        if verdict.relation == Relation.EQUIVALENT:
            return identity(link, verdict)
    filled, is_known = _filled(ledger, link)
    if is_known and left.kind == "apply" and names(filled.children[0]) - names(link):
        return consequence(ledger, filled, cues & ~Cue.DERIVED & ~Cue.BARE)  # a condition on the function's parameters
    if is_rewriting or is_known or _is_identity(ledger, link, cues, is_last):
        return _as_an_identity(ledger, link, filled, cues)
    return consequence(ledger, link, cues)


def _as_an_identity(ledger: Ledger, link: Node, filled: Node, cues: Cue) -> Finding:
    problem, (left, other) = ledger.problem, filled.children
    if not names(filled):
        return calculation(link, filled, cues | Cue.DOUBTED if Cue.SUPPOSED in cues else cues, problem)
    filled = relation("=", left, without_constant(other, names(left)) if is_indefinite(left) else other)
    verdict = always(filled, problem.assumptions)
    if verdict.relation == Relation.EQUIVALENT:
        return identity(link, verdict)
    known = related(ledger, link)
    found = counterexample(known, relation("=", *link.children), problem.assumptions) if known else None
    if found and found.impossible:
        return right(link, "It follows from what is known.")
    if verdict.relation != Relation.DIFFERENT or cues & (Cue.DOUBTED | Cue.CONVERTED) or link.text == "≈":
        return unchecked(link)
    is_open = names(filled.children[1]) - names(left)
    if _D in names(filled) and any(part.kind == "multiply" and _D in part.children[-2:] for part in filled.walk()):
        return unchecked(link, "it may be about differentials")
    if is_open and (Cue.BARE not in cues or (ledger.head != ledger.start and not is_indefinite(left))):
        return unchecked(link, "it brings in letters that nothing has tied to the others")
    if Cue.BARE not in cues:
        if "no interval" in verdict.reason or _has_other_letters(filled) or (found and not found.faithful):
            return unchecked(link)
        if problem.bases or _holds_of_positives(ledger, filled):
            return unchecked(link, "it holds only for some values")
    return wrong(link, verdict, filled)


def _has_other_letters(link: Node) -> bool:
    """Whether values were put in, which the words may have given, or capitals name points or matrices."""
    left, other = link.children
    has_capitals = not is_indefinite(link) and any(name.text.isupper() for name in names(link))
    return has_capitals or (names(left) != names(other) and not any(part.kind in CALCULUS for part in left.walk()))


def _holds_of_positives(ledger: Ledger, link: Node) -> bool:
    positive, assumed = [relation(">", name, ZERO) for name in names(link)], ledger.problem.assumptions
    return always(link, replace(assumed, facts=[*assumed.facts, *positive])).relation == Relation.EQUIVALENT


def _is_identity(ledger: Ledger, link: Node, cues: Cue, is_last: bool) -> bool:
    """Whether an equation with the same letters on both sides is meant to hold for all their values."""
    (left, other), last = link.children, ledger.statement
    if link.text != "=" or names(left) != names(other) or is_named(left) or Cue.SUPPOSED in cues:
        return False
    if last and last.kind == "relation" and last.children == (left, ZERO) and Cue.BARE not in cues:
        return other.kind in ("multiply", "power")  # one side of the last equation, factored
    if any(names(link) <= names(fact) and not givens.definition(fact) for fact in ledger.facts):
        return False  # it is a step in solving that
    if Cue.BARE in cues:
        return is_last and ledger.step == 0 and not ledger.origin and name_mistake(left, other) is not None
    return ledger.is_strict or Cue.REWRITES in cues

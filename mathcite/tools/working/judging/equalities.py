"""Judge a claim that two things are equal as they stand: a calculation, or an expression in another form."""

from mathcite.formulas.computing.domains import exact
from mathcite.formulas.printing import to_latex
from mathcite.formulas.tree import IMAGINARY_UNIT, E, Node, build, relation
from mathcite.tools.assumptions import Assumptions
from mathcite.tools.solver.task import math
from mathcite.tools.verdict import Relation, Verdict, provided
from mathcite.tools.working.findings import ROUNDED, Finding, Mark, Problem
from mathcite.tools.working.logic import always, is_indefinite, names
from mathcite.tools.working.mistakes.naming import name_comparison, name_mistake
from mathcite.tools.working.numbers import Agreement, agree_in, approximately, places, rounding
from mathcite.tools.working.reading.conventions import other_readings
from mathcite.tools.working.reading.cues import Cue

_HUNDRED = Node("number", "100")
_ROUGHLY = 0.05


def right(link: Node, reason: str, proved: bool = True) -> Finding:
    return Finding(Mark.RIGHT, reason, to_latex(link), proved=proved)


def unchecked(link: Node, why: str = "") -> Finding:
    return Finding(Mark.UNCHECKED, f"{math(link)} could not be checked{why and ': '}{why}.", to_latex(link))


def wrong(link: Node, verdict: Verdict, compared: Node | None = None) -> Finding:
    """`compared` is the link with its definitions put in."""
    reason = verdict.reason.replace("he first", "he left side").replace("he second", "he right side")
    mistake = (
        name_mistake(*(compared or link).children)
        if link.text in "=≈"
        else name_comparison(link)
        if link.text in "<>"
        else None
    )
    return Finding(Mark.WRONG, f"{math(link)} is false. {reason}", to_latex(link), verdict.counterexample, mistake)


def _without_degrees(node: Node) -> Node:
    return node.children[0] if node.text == "degrees" else node.map(_without_degrees)


def _other_readings(left: Node, other: Node, cues: Cue) -> list[tuple[Node, Node]]:
    """People drop percent and degree signs along the way."""
    readings = [(_without_degrees(left), _without_degrees(other))]
    if Cue.PERCENT in cues:
        readings += [(build("multiply", left, _HUNDRED), other), (build("divide", left, _HUNDRED), other)]
        if other.kind == "divide" and other.children[1] == _HUNDRED:
            readings.append((left, other.children[0]))
    return [reading for reading in readings if reading != (left, other)]


def _agree(left: Node, other: Node) -> bool:
    a, b = approximately(left), approximately(other)
    return a is not None and b is not None and (abs(a - b) < 1e-9 or rounding(left, other) != Agreement.APART)


def calculation(link: Node, closed: Node, cues: Cue, problem: Problem) -> Finding:
    """`closed` is the link with numbers in place of its letters."""
    is_rough = closed.text == "≈" or Cue.ROUNDED in cues
    closed = relation("=", *closed.children) if closed.text == "≈" else closed
    verdict = always(closed, Assumptions())
    if verdict.relation == Relation.EQUIVALENT:
        return right(link, "The arithmetic is right.", verdict.proved)
    if verdict.relation != Relation.DIFFERENT:
        return unchecked(link)
    left, other = closed.children
    if closed.text == "=":
        for a, b in [(left, other), (other, left), *_other_readings(left, other, cues)]:
            if (a, b) not in ((left, other), (other, left)):
                if always(relation("=", a, b), problem.assumptions).relation == Relation.EQUIVALENT:
                    return right(link, "The arithmetic is right, though a percent or degree sign is missing.")
            agreement = rounding(a, b) if places(a) is None or (places(b) or 0) < (places(a) or 0) else Agreement.APART
            if agreement == Agreement.ROUNDED:
                return right(link, ROUNDED)
            if agreement == Agreement.NEAR:
                return unchecked(link, "it is only nearly right, as if from rounding")
    if doubt := _doubt(closed, cues, problem, is_rough):
        return unchecked(link, doubt)
    return wrong(link, verdict, closed)


def _doubt(closed: Node, cues: Cue, problem: Problem, is_rough: bool) -> str:
    """Why two different numbers may have been rightly set equal."""
    left, other = closed.children
    a, b = approximately(left), approximately(other)
    if Cue.DOUBTED in cues:
        return "it is false, and the step may be saying so"
    if Cue.CONVERTED in cues:
        return "its units may differ"
    if any(agree_in(base, left, other) for base in problem.bases):
        return "it may be in another base, or modulo something"
    if any(_agree(read(left), read(other)) for read in other_readings([closed])):
        return "its angles may be in degrees, or its logarithms to base 10"
    if a is None or b is None:
        return "" if Cue.BARE in cues else "one side has no value"
    if is_rough and (abs(a - b) <= _ROUGHLY * abs(a) or (abs(a - b) < 1 and places(other) == 0)):
        return "it is an estimate"
    if Cue.BARE not in cues:
        if E in closed.walk() and not any(
            p.text == "ln" or p.children[:1] == (E,) for p in closed.walk() if p.kind != "relation"
        ):
            return "its $e$ may be a variable"
        if IMAGINARY_UNIT in closed.children:
            return "its $i$ may be a variable"
        value = exact(left)
        count = None if problem.is_to_solve and not places(other) else places(other)
        if (
            count is not None
            and abs(a - b) < 0.99 / 10 ** min(count, 99)
            and (value is None or (value * 10**count).q != 1)
        ):
            return "it may have been rounded"
        if places(left) is not None and places(other) is not None and closed.text == "=" and not problem.is_to_solve:
            return "the two numbers may count different things"
    return ""


def without_constant(node: Node, others: set[Node]) -> Node:
    """Less the `+ C` of an antiderivative."""
    constants = {name for name in names(node) - others if name.text in ("C", "c", "K") or name.kind == "index"}
    terms = [term for term in node.children if term not in constants] if node.kind == "add" else [node]
    return build("add", *terms) if len(terms) > 1 else terms[0] if terms else node


def identity(link: Node, verdict: Verdict) -> Finding:
    holds = "It holds for all values" if verdict.proved else "It holds at every point tried"
    reason = f"{holds}{provided(verdict.conditions)}."
    left, other = link.children
    if is_indefinite(left):
        lacks_one = not is_indefinite(other) and without_constant(other, names(left)) == other
        reason = "The two sides have the same derivative." + " Remember the constant of integration." * lacks_one
    return Finding(Mark.RIGHT, reason, to_latex(link), proved=verdict.proved, conditions=verdict.conditions)

"""Analyze: check what can be checked, and compute what can be computed."""

from contextlib import suppress
from dataclasses import dataclass, replace

from mathcite.agent.understanding import Intent, Question
from mathcite.formulas.tree import ZERO, Node, relation
from mathcite.formulas.variables import free_variables, is_number
from mathcite.tools.compare import check_claim, compare_trees
from mathcite.tools.solver.operations import compute
from mathcite.tools.solver.task import Solution, Task
from mathcite.tools.verdict import Relation, Verdict


@dataclass(frozen=True)
class Findings:
    verdict: Verdict | None = None
    solution: Solution | None = None
    correction: Solution | None = None  # what the left side of a false identity really is
    if_positive: bool = False  # a false claim is true of positive numbers
    timed_out: bool = False

    @property
    def is_settled(self) -> bool:
        """Whether there is a result that no model may contradict."""
        verdict = self.verdict
        return bool(self.solution or (verdict and (verdict.relation != Relation.UNKNOWN or verdict.counterexample)))


def work_on(question: Question) -> Findings:
    if question.pair is not None:
        return _judged(question, compare_trees(*question.pair, question.assumptions))
    verdict = None
    if question.claim is not None and _can_be_checked(question, question.claim):
        verdict = check_claim(question.claim, question.assumptions)
        is_closed = not free_variables(question.claim)
        if verdict.relation == Relation.EQUIVALENT or not question.tasks or is_closed:
            if verdict.relation == Relation.DIFFERENT and not _is_general(question, question.claim):
                return Findings()
            return _judged(question, verdict)
    try:
        solution = next(filter(None, map(compute, question.tasks)), None)
    except TimeoutError:
        return Findings(timed_out=True)
    if (
        solution is None
        and verdict is not None
        and question.claim is not None
        and _is_general(question, question.claim)
    ):
        return _judged(question, verdict)
    return Findings(solution=solution)


def _can_be_checked(question: Question, claim: Node) -> bool:
    """A product of capital letters may be one of matrices, unless the question says what they are."""
    if question.assumptions.others or question.assumptions.reals:
        return True
    products = (part for part in claim.walk() if part.kind == "multiply")
    return not any(sum(not is_number(factor, False) for factor in product.children) > 1 for product in products)


def _is_general(question: Question, claim: Node) -> bool:
    """Whether it is meant to hold for all values. `a² + b² = c²` and `y = mx + c` relate their letters instead."""
    sides = [set(free_variables(side)) for side in (claim.children if claim.kind == "relation" else ())]
    if not any(sides):
        return (claim.kind != "relation" and not free_variables(claim)) or bool(sides)
    if claim.text == "≠":
        return False
    if question.intent == Intent.VERIFY:
        return sides[0] == sides[1] or not all(sides) or claim.text != "="
    return sides[0] == sides[1] and all(side.children for side in claim.children)


def _judged(question: Question, verdict: Verdict) -> Findings:
    """The verdict and, for a false claim, what is true instead."""
    claim, assumed = question.claim, question.assumptions
    if verdict.relation != Relation.DIFFERENT or claim is None or assumed.others:
        return Findings(verdict)
    if any(value.startswith(("-", "0")) for value in (verdict.counterexample or {}).values()):
        positive = [relation(">", name, ZERO) for name in free_variables(claim)]
        if check_claim(claim, replace(assumed, facts=[*assumed.facts, *positive])).relation == Relation.EQUIVALENT:
            return Findings(verdict, if_positive=True)
    with suppress(TimeoutError):
        return Findings(
            verdict, correction=compute(Task("evaluate", claim.children[:1]), 3) if claim.text == "=" else None
        )
    return Findings(verdict)

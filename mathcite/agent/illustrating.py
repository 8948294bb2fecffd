"""The graph that helps with a calculation, though none was asked for."""

from collections.abc import Sequence
from contextlib import suppress

from mathcite.agent.answer import Answer
from mathcite.agent.tutoring.working import solved
from mathcite.formulas.finding.delimited import delimited
from mathcite.formulas.tree import BLANK, ZERO, Node, build, negated
from mathcite.formulas.variables import free_variables
from mathcite.tools import worker
from mathcite.tools.assertions import meaning
from mathcite.tools.plotting import Plot, drawn
from mathcite.tools.solver.task import Solution, Task

_SECONDS = 2.0


def _subject(task: Task, solution: Solution) -> tuple[Node, Sequence[Node]] | None:
    """The function, and the values of its variable that the picture is about."""
    subject = solution.subject
    if subject is not None and subject.kind in ("integral", "limit"):
        return None if BLANK in subject.children else (subject.children[0], subject.children[2:])
    if subject is not None and subject.kind == "relation" and task.operation == "solve":
        left, right = subject.children
        function = left if right == ZERO else build("add", left, negated(right))
        if not any(part.kind in ("power", "function", "root", "divide") for part in function.walk()):
            return None  # a straight line shows nothing
    elif task.operation == "extrema":
        function = task.operands[0]
    else:
        return None
    stated = (tree for span in delimited(solution.statement) if (tree := meaning(span.source)))
    relations = (part for tree in stated for part in tree.walk() if part.kind in ("relation", "chain"))
    sides = [side for part in relations for side in part.children if side.kind != "relation"]
    return function, [side for side in sides if not free_variables(side)]


def illustration(answer: Answer) -> Plot | None:
    """For an equation or inequality in one unknown, a definite integral, a limit or an extremum."""
    if answer.plots or answer.result is None or not (found := solved(answer.question)):
        return None
    if (subject := _subject(*found)) and len(free_variables(subject[0])) == 1:
        with suppress(TimeoutError, worker.Failure):
            curve = worker.run("mathcite.tools.solver.calculus.graphs:around", *subject, seconds=_SECONDS)
            return drawn(curve) if curve else None
    return None

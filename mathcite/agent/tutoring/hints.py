"""Hints that rise a step at a time: a nudge, the rule, the next step, the solution."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from mathcite.agent.tutoring.marking import final_answer
from mathcite.agent.tutoring.working import problem_of, solved
from mathcite.formulas.canonical import canonical
from mathcite.tools import worker
from mathcite.tools.solver.task import math
from mathcite.tools.working.checker import Checker
from mathcite.tools.working.findings import Move, Working
from mathcite.tools.working.mistakes.rules import LOST_ROOT, PRACTICE_FOR_SOLUTIONS, WRONG_RULES
from mathcite.tools.working.reading.claims import readable

if TYPE_CHECKING:
    from mathcite.agent.writing.word_problems import Worked

LEVELS = ("nudge", "rule", "next step", "solution")
_SECONDS = 5.0
_ADVICE = {
    mistake.rule: mistake.advice for mistake in (*PRACTICE_FOR_SOLUTIONS, *(each.mistake for each in WRONG_RULES[::-1]))
}
# Where the advice for a mistake would be beside the point for someone who hasn't made it.
_ADVICE |= {
    "balancing an equation": "Do the same to both sides, undoing one operation at a time.",
    "distributive law": "A factor multiplies every term in the bracket: $a(b + c) = ab + ac$.",
    "square root": LOST_ROOT.advice,
    "zero product property": "A product is zero exactly when one of its factors is.",
}
_METHODS = {
    "determinant": r"For two rows it is $ad - bc$. For more, expand along a row, with alternating signs.",
    "eigenvalues": r"Solve $\det(A - \lambda I) = 0$.",
    "matrix inverse": "Write the identity matrix beside it, and row reduce until the identity is on the left.",
    "gcd and lcm": "Write each number as a product of primes, and compare the exponents.",
    "complete the square": "Halve the coefficient of the linear term: that is the number inside the square.",
}


class Ladder(NamedTuple):
    texts: tuple[str, str, str, str]  # one for each level
    rule: str = ""  # the title of the passage to go with the second


def _move(problem: str, steps: Sequence[str], operation: str) -> Move | None:
    checker = Checker(problem_of(problem))
    for step in steps:
        checker.step(step)
    if (line := checker.last_line) is not None:
        with suppress(TimeoutError, worker.Failure):
            move: Move | None = worker.run("mathcite.tools.working.moves:next_move", line, operation, seconds=_SECONDS)
            return move
    return None


def for_a_calculation(problem: str, steps: Sequence[str], working: Working) -> Ladder | None:
    """From the last line that is right. None if the solver can't do the problem."""
    found = solved(problem)
    if found is None:
        return None
    (task, solution), wrong = found, working.first_wrong_step
    if wrong is None and final_answer(problem, steps):
        done = "There is nothing left to do: your working has reached the answer."
        return Ladder((done, done, done, solution.statement))
    rule = solution.rule or task.operation
    plain = Move(
        "What is being asked for, and what are you given?",
        rule,
        _METHODS.get(task.operation, "Write the rule down with this problem's numbers in it."),
    )
    if steps and wrong is None:
        plain = Move(
            "Your working is right so far. Is there anything left to do?",
            rule,
            "Work out what is left, and check it in the problem.",
        )
    move = (task.operation not in _METHODS and _move(problem, steps[:wrong], task.operation)) or plain
    result = readable(solution.result or "")
    is_result = move.line is None or (result is not None and canonical(move.line) == canonical(result))
    step = move.instruction + ("" if is_result or move.line is None else f" That gives {math(move.line)}.")
    nudge, rule, advice = move.nudge, move.rule, f"The rule to use: *{move.rule}*. {_ADVICE.get(move.rule, '')}".strip()
    if wrong is not None:
        nudge, step = f"Look again at step {wrong + 1}.", f"Go back to before step {wrong + 1}. {step}"
        if mistake := working.steps[wrong].mistake:
            rule, advice = mistake.rule, f"This looks like {mistake.name}. {mistake.advice}"
    numbered = "\n".join(f"{number}. {each}" for number, each in enumerate(solution.steps, 1))
    return Ladder((nudge, advice, step, "\n\n".join(filter(None, (numbered, solution.statement)))), rule)


def for_a_word_problem(worked: Worked, solution: str) -> Ladder:
    names = [f"${equation.partition(' = ')[0]}$" for equation in worked.equations]
    plan = f"Find {', then '.join(names)}." if len(names) > 1 else "One calculation is enough."
    return Ladder(
        (
            "Which quantity is asked for, and which of the numbers bear on it?",
            f"Give each quantity a name, and write an equation for it. The model's plan, which is unchecked: {plan}",
            f"The model's first equation, which is unchecked, is ${worked.equations[0]}$.",
            solution,
        )
    )

"""`check_steps`: find the first wrong step in a piece of working. It needs no library."""

import re
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from mathcite.agent.phrasing import read_wording, tasks
from mathcite.errors import FormulaError, MathciteError
from mathcite.formulas.tree import Node
from mathcite.formulas.variables import free_variables
from mathcite.tools.assumptions import Assumptions
from mathcite.tools.solver import givens
from mathcite.tools.solver.operations import compute
from mathcite.tools.solver.task import Solution, Task
from mathcite.tools.working.checker import check
from mathcite.tools.working.findings import Problem, Working
from mathcite.tools.working.reading.claims import is_statement
from mathcite.tools.working.reading.cues import Cue
from mathcite.tools.working.reading.steps import claims_of

MAX_STEPS, MAX_LENGTH = 500, 20_000
_SOLVER_SECONDS = 5.0
_IN_DEGREES = re.compile(r"\b(?:sin|cos|tan)(?: ?\( ?| )?\d{2,3}(?=\s*(?:[-+*)?$]|$))")  # no student means 30 radians
_MODULAR = re.compile(
    r"\bbases?[ -]+(?:\$?\d|\$?[a-z]\b|two|eight)|remainder|binary|octal|hexadecimal|\bmod|\\[pb]mod|\d_\{?\d"
)


def solved(problem: str) -> tuple[Task, Solution] | None:
    """The solver's reading of a problem and its solution, if it accounts for every word."""
    return _solved(problem, int(time.monotonic() // 60))


@lru_cache(maxsize=256)
def _solved(problem: str, _minute: int) -> tuple[Task, Solution] | None:
    """Kept for a minute at most, since a time-out may only mean that the machine was busy."""
    with suppress(FormulaError, TimeoutError):
        wording = read_wording(_IN_DEGREES.sub(r"\g<0>°", re.sub(r"\s*=\s*\??\s*$", "", problem)))
        for task in tasks(wording) if wording else ():
            if solution := compute(task, _SOLVER_SECONDS):
                return task, solution
    return None


def _is_fact(tree: Node) -> bool:
    return is_statement(tree) and tree.kind != "modulo" and bool(free_variables(tree))


def read_problem(text: str, solution: Solution | None = None, assumptions: Assumptions | None = None) -> Problem:
    if len(text) > MAX_LENGTH:
        raise MathciteError(f"a problem can have at most {MAX_LENGTH:,} characters")
    bases = {*range(2, 17), *map(int, re.findall(r"(?<!\d)[1-9]\d{1,8}\b", text))} if _MODULAR.search(text) else ()
    problem = Problem(bases=tuple(sorted(bases)), assumptions=assumptions or Assumptions())
    claims = [claim for claim in claims_of(text) if claim.tree is not None]
    stated = givens.flattened([claim.tree for claim in claims if claim.tree and Cue.DOUBTED not in claim.cues])
    facts = tuple(filter(_is_fact, stated))
    if solution and solution.subject is not None:
        if is_statement(solution.subject):
            parts = givens.flattened([solution.subject])
            # Beside an equation, "for 0 ≤ x < 2π" says where to look, and no later line repeats it.
            equations = [part for part in parts if part.text == "="] or parts
            where = [*problem.assumptions.facts, *(part for part in parts if part not in equations)]
            return replace(
                problem,
                givens=tuple(equations),
                is_to_solve=True,
                assumptions=replace(problem.assumptions, facts=where),
            )
        return replace(problem, expression=solution.subject, givens=tuple(filter(givens.definition, facts)))
    is_bare = all(Cue.BARE in claim.cues for claim in claims) and bool(claims or not text.strip())
    if is_bare and len(stated) == 1 and not is_statement(stated[0]):
        return replace(problem, expression=stated[0])
    return replace(problem, givens=facts, is_worded=not is_bare)


def problem_of(text: str) -> Problem:
    found = solved(text) if 0 < len(text.strip()) <= MAX_LENGTH else None
    return read_problem(text, found[1] if found else None)


def as_steps(steps: str | Iterable[str]) -> list[str]:
    """One text has a step on each line that isn't blank."""
    listed = [line for line in steps.splitlines() if line.strip()] if isinstance(steps, str) else list(steps)
    if not all(isinstance(step, str) for step in listed):
        raise MathciteError("each step must be text")
    if len(listed) > MAX_STEPS or any(len(step) > MAX_LENGTH for step in listed):
        raise MathciteError(f"a working can have at most {MAX_STEPS} steps, of {MAX_LENGTH:,} characters each")
    return listed


def check_steps(steps: str | Iterable[str], problem: str = "") -> Working:
    """Each step is bare mathematics or prose. One that can't be checked is `unchecked`, and never `wrong`."""
    return check(as_steps(steps), problem_of(problem))

"""The one table of what can be computed, and `compute`, which runs an entry in the worker."""

from importlib import import_module
from typing import NamedTuple

from mathcite.tools import worker
from mathcite.tools.solver.task import Misread, Solution, Task

SECONDS = 10.0


class Operation(NamedTuple):
    function: str  # `module.function` in this package; it is imported only in the worker
    asked_by: str  # a pattern for the words that ask for it
    options: str = ""  # the options that it honours: with any other, the question is not understood
    words: str = ""  # words that say nothing more than the operation itself does


# The first whose pattern is in a question, and that accounts for all of it, is the one.
OPERATIONS = {
    "differentiate": Operation(
        "analysis.differentiate",
        r"differentiate|derivative|slope|gradient|rate of change",
        "for order at decimals",
        "partial instantaneous curve graph point",
    ),
    "integrate": Operation(
        "analysis.integrate",
        r"integrate|integral|anti ?derivative|primitive",
        "for range decimals",
        "definite indefinite improper double triple iterated general most",
    ),
    "limit": Operation("analysis.limit", r"limit|lim", "approach at left right decimals", "sequence"),
    "sum": Operation(
        "analysis.add_up", r"sum|add up|add together", "for range integers decimals", "series infinite all"
    ),
    "factor": Operation(
        "expressions.factor",
        r"factor(?:ed|i[sz]e|i[sz]ation)?",
        "",
        "completely fully polynomial prime primes into trinomial be",
    ),
    "expand": Operation(
        "expressions.expand",
        r"expand|multiply out|distribute|(?:remove|get rid of|open) the (?:brackets|parentheses)",
        "",
        "simplify binomial out product",
    ),
    "solve": Operation(
        "equations.solve",
        r"solve|solutions?|solution set|subject|rearrange|isolate",
        "for range real intervals decimals",
        "equation equations inequality inequalities system systems simultaneous linear quadratic polynomial "
        "proportion all make complex analytically algebraically giving which lie",
    ),
    "simplify": Operation(
        "expressions.simplify",
        r"simplif(?:y|ied)|reduce|combine(?: like terms)?|collect like terms",
        "decimals",
        "fraction radicals radical rational lowest terms simplest form completely fully to",
    ),
    "evaluate": Operation("expressions.evaluate", r"", "decimals"),
}


def compute(task: Task, seconds: float = SECONDS) -> Solution | None:
    """None if the task makes no sense, or no result passed its check. Raises `TimeoutError`."""
    try:
        solution: Solution | None = worker.run(f"{__name__}:perform", task, seconds=seconds)
    except worker.Failure:
        return None
    return solution


def perform(task: Task) -> Solution | None:
    from mathcite.formulas.computing.values import Uncertain, Undefined, Unsupported
    from mathcite.tools.calculus import Nonexistent, Unsolved

    module, _, name = OPERATIONS[task.operation].function.partition(".")
    try:
        solution: Solution = getattr(import_module(f"{__package__}.{module}"), name)(task)
    except Nonexistent as error:
        return Solution(error.reason, None, f"Find ${error}$")
    except (Misread, Unsolved, Unsupported, Uncertain, Undefined, NotImplementedError):
        return None
    return solution

"""`compare`: is this the same as that?"""

from collections.abc import Iterable

from mathcite.errors import FormulaError
from mathcite.formulas.formula import Formula, parse
from mathcite.formulas.tree import Node
from mathcite.tools import worker
from mathcite.tools.assumptions import Assumptions, read_assumptions
from mathcite.tools.checking.polynomials import as_polynomials
from mathcite.tools.verdict import Verdict, unknown

SECONDS = 2.0
_UNFINISHED = frozenset("+−±⋅×/÷=<>≤≥≠")


def _claim(formula: str | Formula) -> Formula:
    formula = parse(formula) if isinstance(formula, str) else formula
    items = formula.slt.children
    if not items or (items[-1].kind == "symbol" and items[-1].text in _UNFINISHED):
        raise FormulaError("something is missing here", formula.latex, len(formula.latex))
    return formula


def compare(a: str | Formula, b: str | Formula, assume: Iterable[str] = (), *, seconds: float = SECONDS) -> Verdict:
    """Expressions compare by value wherever both are defined, and equations and inequalities by their solutions.

    Variables are real unless `assume` says otherwise or the imaginary unit appears. Running out of time is `unknown`.
    """
    left, right, assumptions = _claim(a), _claim(b), read_assumptions(assume)
    if left.opt is None or right.opt is None:
        return unknown(
            f"Part of ${(left if left.opt is None else right).latex}$ has no meaning that the checker knows."
        )
    return compare_trees(left.opt, right.opt, assumptions, seconds)


def compare_trees(left: Node, right: Node, assumptions: Assumptions, seconds: float = SECONDS) -> Verdict:
    if assumptions == Assumptions() and (verdict := as_polynomials(left, right)):
        return verdict
    return _in_worker("decide", left, right, assumptions, seconds=seconds)


def check_claim(claim: Node, assumptions: Assumptions, seconds: float = SECONDS) -> Verdict:
    """Whether an identity or an inequality holds wherever it is defined: `equivalent` if so, `different` if not."""
    return _in_worker("decide_claim", claim, assumptions, seconds=seconds)


def _in_worker(function: str, *arguments: object, seconds: float) -> Verdict:
    try:
        verdict: Verdict = worker.run(f"mathcite.tools.checking.ladder:{function}", *arguments, seconds=seconds)
    except TimeoutError:
        return unknown(f"No proof or counterexample was found within {seconds:g} s.")
    except worker.Failure as error:
        return unknown(f"The checker failed on this: {error}.")
    return verdict

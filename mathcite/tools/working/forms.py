"""Is an answer in the form that was asked for? Each test gives what is amiss, or nothing. This runs in the worker."""

import math
from collections.abc import Callable

import sympy

from mathcite.formulas.canonical import canonical
from mathcite.formulas.computing.algebra import whole_exponent
from mathcite.formulas.computing.domains import exact
from mathcite.formulas.tree import CALCULUS, Node
from mathcite.formulas.variables import free_variables
from mathcite.tools.checking.setting import Setting
from mathcite.tools.working.mistakes.slips import terms_of
from mathcite.tools.working.numbers import places


def _unsigned(node: Node) -> Node:
    return node.children[0] if node.kind == "negate" else node


def _sympy(node: Node) -> sympy.Expr:
    return Setting([node]).translator().to_sympy(node)


def _is_fraction(node: Node) -> bool:
    return node.kind == "divide" and all(_unsigned(part).kind == "number" for part in node.children)


def _is_plain_number(node: Node) -> bool:
    """A whole number, a decimal, a fraction or a mixed number."""
    node = _unsigned(node)
    if node.kind == "add" and len(node.children) == 2:
        whole, part = node.children
        return whole.kind == "number" and _is_fraction(part) and 0 < (exact(part) or 0) < 1
    return places(node) is not None or _is_fraction(node)


def unreduced(answer: Node) -> str:
    for part in answer.walk():
        if _is_fraction(part) and places(part) is None:
            above, below = (_unsigned(side).text for side in part.children)
            if not (above + below).isdigit() or below == "1" or math.gcd(int(above), int(below)) > 1:
                return "a fraction in it is not in lowest terms"
    return ""


def worked_out(answer: Node, result: Node) -> str:
    if any(part.kind in (*CALCULUS, "prime") for part in answer.walk()):
        return "it still has the operation in it that you were asked to carry out"
    if exact(result) is not None and _is_plain_number(result):
        is_undivided = places(result) == 0 and places(answer) is None
        return "" if _is_plain_number(answer) and not is_undivided else "there is arithmetic left to do"
    is_longer = not free_variables(result) and answer.size > result.size + 3
    return "there is arithmetic left to do" if is_longer else ""


def _factors(node: Node) -> list[Node]:
    node = _unsigned(node)
    if node.kind in ("multiply", "divide"):
        return [factor for child in node.children for factor in _factors(child)]
    return _factors(node.children[0]) if whole_exponent(node) is not None else [node]


def factored(answer: Node, result: Node) -> str:
    if not free_variables(result):
        is_prime = [factor.text.isdigit() and sympy.isprime(int(factor.text)) for factor in _factors(answer)]
        return "" if all(is_prime) else "not every factor is prime"
    for factor in (factor for factor in _factors(answer) if free_variables(factor)):
        content, parts = sympy.factor_list(_sympy(factor))
        if sum(power for _, power in parts) > 1 or (content.is_Integer and abs(content) > 1):
            return "it is not factored" if factor == _unsigned(answer) else "one of its factors can be factored further"
    return ""


def expanded(answer: Node, result: Node) -> str:
    if any(factor.kind == "add" for term in terms_of(answer) for factor in _factors(term)):
        if not any(factor.kind == "add" for term in terms_of(result) for factor in _factors(term)):
            return "it still has a bracket to multiply out"
    if len(terms_of(answer)) > len(terms_of(result)):
        return "it has like terms to combine"
    return _uncollected(answer, result)


def _uncollected(answer: Node, result: Node) -> str:
    for part in answer.walk():
        factors = [factor for child in part.children for factor in _factors(child)] if part.kind == "multiply" else []
        if len(set(factors)) < len(factors) or (
            sum(_unsigned(child).kind == "number" for child in part.children) > 1 and part.kind in ("multiply", "add")
        ):
            return "there is more to combine"
        if part.kind == "power" and (
            part.children[0].kind in ("power", "multiply") or not _is_plain_number(part.children[1])
        ):
            if answer.size > result.size:
                return "a power in it can be worked out"
    return ""


def simplified(answer: Node, result: Node) -> str:
    if not free_variables(result) and not free_variables(answer) and (left := worked_out(answer, result)):
        return left
    for part in answer.walk():
        if part.kind == "root" and part.children[0].kind == "number" and not _sympy(part).is_Pow:
            return "a root in it can be simplified"
        if part.kind == "divide" and free_variables(part):
            if (
                sympy.gcd(*map(_sympy, part.children)) not in (1, -1)
                and canonical(part) not in canonical(result).walk()
            ):
                return "its numerator and denominator have a common factor"
    if reason := unreduced(answer) or _uncollected(answer, result):
        return reason
    if not free_variables(answer) or answer.size <= result.size:
        return ""
    is_polynomial = _sympy(result).is_polynomial()
    multiplied_out = Setting([result]).translator().from_sympy(sympy.expand(_sympy(result)))
    if (is_polynomial and not expanded(answer, multiplied_out)) or (
        answer.kind != "add" and answer.size <= result.size + 6
    ):
        return ""
    return "it can be made simpler"


def _one_square(answer: Node, _: Node) -> str:
    return (
        ""
        if sum(part.kind == "variable" for part in answer.walk()) == len(free_variables(answer))
        else "the variable should be inside one square"
    )


def _one_logarithm(answer: Node, _: Node) -> str:
    return "" if answer.kind == "function" else "it is not a single logarithm"


def _split(answer: Node, result: Node) -> str:
    return "" if len(terms_of(answer)) >= len(terms_of(result)) else "it is not split into partial fractions"


def _scientific(answer: Node, _: Node) -> str:
    parts = _unsigned(_unsigned(answer).children[0]) if _unsigned(answer).kind == "multiply" else None
    return "" if parts and 1 <= (exact(parts) or 0) < 10 else "it is not a number from 1 to 10 times a power of 10"


FORMS: dict[str, Callable[[Node, Node], str]] = {
    "factor": factored, "expand": expanded, "multiply": simplified, "simplify": simplified,
    "complete the square": _one_square, "single logarithm": _one_logarithm, "partial fractions": _split,
    "scientific notation": _scientific,
}  # fmt: skip

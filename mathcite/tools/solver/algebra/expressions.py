"""Evaluate an expression, or write it in another form."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Any

import sympy
from flint import acb, fmpq

from mathcite.formulas.canonical import canonical
from mathcite.formulas.computing.algebra import whole_exponent
from mathcite.formulas.computing.domains import exact
from mathcite.formulas.computing.values import Uncertain, Undefined, Unsupported, bits, number_node
from mathcite.formulas.notation import interpreted
from mathcite.formulas.printing import to_latex
from mathcite.formulas.tree import BLANK, DOTS, IMAGINARY_UNIT, INFINITY, ZERO, Node, build, function, relation
from mathcite.formulas.variables import free_variables
from mathcite.tools.assumptions import Assumptions
from mathcite.tools.calculus import Nonexistent, Unsolved, derivative_at, needs_working, resolve
from mathcite.tools.checking.conditions import limits
from mathcite.tools.checking.expressions import compare_expressions
from mathcite.tools.checking.points import as_fraction
from mathcite.tools.checking.setting import Setting, decimal
from mathcite.tools.solver import givens
from mathcite.tools.solver.task import Misread, Solution, Task, math
from mathcite.tools.verdict import Relation, provided
from mathcite.tools.worker import at_most

_MAX_DIGITS = 3000


def tidiest(value: Any) -> Any:
    """The form a textbook would print: polynomials multiplied out, quotients cancelled, else the shortest found."""
    if isinstance(value, sympy.MatrixBase):
        return value.applyfunc(tidiest)
    if value.is_Rational or not isinstance(value, sympy.Expr):
        return value
    if value.free_symbols and value.is_polynomial() and not value.has(sympy.Function):
        return sympy.expand(value)
    if value.is_number and value.has(sympy.I):
        return sympy.Add(*(tidiest(part) * unit for part, unit in zip(value.as_real_imag(), (1, sympy.I), strict=True)))
    if value.free_symbols and value.is_rational_function() and not value.has(sympy.Function):
        return min(sympy.factor(value), sympy.cancel(value), key=sympy.count_ops)
    forms = []
    for method in (
        lambda e: sympy.expand(sympy.radsimp(e)) if e.is_number else e,
        sympy.simplify,
        sympy.expand,
        sympy.factor,
    ):
        with at_most(1.0):
            forms.append(method(value))
    # Simplifying turns ln a / ln b into the logarithm of a power, which nobody writes.
    forms = [
        form
        for form in forms
        if not any(p.exp.has(sympy.log) for log in form.atoms(sympy.log) for p in log.atoms(sympy.Pow))
    ]
    is_surd = value.is_number and not value.has(sympy.Function)
    return (
        forms[0]
        if is_surd and sympy.count_ops(forms[0]) <= 2 * sympy.count_ops(value) + 2
        else min(forms or [value], key=sympy.count_ops)
    )


def rewritten(setting: Setting, node: Node, method: Callable[[Any], Any]) -> tuple[Node, tuple[str, ...], str]:
    """The tree in another form, the conditions under which that is equal to it, and how that was checked."""
    translator = setting.translator()
    value = method(translator.to_sympy(node))
    if value.has(sympy.nan, sympy.zoo):
        raise Nonexistent(to_latex(node), f"{math(node)} is undefined.")
    result = translator.from_sympy(value)
    if any(part.kind == "matrix" or part == INFINITY for tree in (node, result) for part in tree.walk()):
        return result, (), ""
    verdict = compare_expressions(setting.about(node, result), node, result, prove=False)
    if verdict.relation == Relation.DIFFERENT:
        raise Unsolved(to_latex(node))
    if verdict.relation == Relation.UNKNOWN:
        return result, (), ""
    return (
        result,
        verdict.conditions,
        "by exact arithmetic" if verdict.proved else "against the original at high precision",
    )


def worked_out(setting: Setting, node: Node, checks: list[str]) -> Node:
    """With its calculus done, and then the values put in that had to wait for that."""
    if node.kind == "at":
        body, variable, value = (worked_out(setting, child, checks) for child in node.children)
        if node.children[0].kind == "derivative" and node.children[0].children[1] == variable:
            own = node.children[0]
            inner = Node(own.kind, own.text, (worked_out(setting, own.children[0], []), *own.children[1:]))
            return derivative_at(setting, inner, body, value)
        return body.substitute({variable: value})
    if any(part.kind == "at" for part in node.walk()):
        node = node.map(lambda child: worked_out(setting, child, checks))
    return resolve(setting.about(node), node, checks, sums=True)


def rounded(setting: Setting, node: Node, places: int) -> str:
    def digits(part: Any) -> str:
        whole = (abs(as_fraction(part)) * 10**places + fmpq(1, 2)).floor()
        text = str(whole).rjust(places + 1, "0")
        return "-" * bool(whole and part < 0) + (f"{text[:-places]}.{text[-places:]}" if places else text)

    def show(evaluator: Any) -> str:
        value = evaluator.value(node)
        if bits(value) > 4 * _MAX_DIGITS or acb(value).rad() > fmpq(1, 10 ** (places + 10)):
            raise Uncertain
        # A half goes up. The nudge keeps an exact half from falling short as a binary fraction.
        value = acb(value) * (1 + acb(fmpq(1, 10 ** (places + 60)))) if isinstance(value, fmpq) else value
        return digits(value.real) + ("" if value.imag.contains(0) else f" + {digits(value.imag)}i".replace("+ -", "- "))

    return setting.about(node).at({}, show, 600 + 4 * places)


def present(
    task: Task, shown: Node, node: Node, method: Callable[[Any], Any] = tidiest, verb: str = "Evaluate"
) -> Solution:
    """Work out `node`, put it in the form that `method` gives, and say that `shown` equals it."""
    checks: list[str] = []
    node = interpreted(node)
    setting = Setting([node])
    worked = worked_out(setting, node, checks)
    setting = setting.about(worked)
    if not free_variables(worked):
        try:
            value = setting.at({}, lambda evaluator: evaluator.value(worked))
        except Undefined:
            raise Nonexistent(
                to_latex(node), f"{math(shown)} has no {'' if setting.is_complex else 'real '}value."
            ) from None
        except Uncertain, Unsupported:
            value = None
        if value is not None and bits(value) > 3.3 * _MAX_DIGITS:
            return Solution(
                rf"${to_latex(shown)} \approx {decimal(value, 10)}$.", decimal(value, 10), f"{verb} {math(shown)}"
            )
        worked = number_node(value) if isinstance(value, fmpq) and method is tidiest else worked
        checks += ["by exact arithmetic"] if isinstance(value, fmpq) and not checks else []
    worked, provisos = _provisos(setting, node, worked)
    result, needed, how = rewritten(setting, worked, method)
    is_unchanged = not checks and method is tidiest and canonical(result) == canonical(shown)
    if any(part.kind == "apply" for part in result.walk()) and not checks:
        raise Misread
    if is_unchanged and verb == "Evaluate" and not task.options and (free_variables(result) or not result.children):
        raise Misread
    latex, sign, aside = to_latex(result), "=", ""
    if _is_antiderivative(node):
        latex += " + " + ("K" if Node("variable", "C") in node.walk() else "C")
    elif not free_variables(result) and INFINITY not in result.walk() and result.kind != "matrix":
        latex, sign, aside = _as_number(task, setting, shown, result)
    elif "decimals" in task.options:
        raise Misread
    aside += provided(provisos if checks else needed)
    aside += ": it diverges" if INFINITY in result.walk() and node.kind in ("integral", "iterated") else ""
    check = ("; ".join(dict.fromkeys(checks)) if all(checks) else "") if checks else how
    definitions = [math(operand) for operand in givens.flattened(task.operands) if givens.definition(operand)]
    reading = f"{verb} {math(shown)}" + (
        f", where {' and '.join(definitions)}" if verb == "Evaluate" and definitions else ""
    )
    subject = result if any(part.kind == "at" for part in node.walk()) else node
    if is_unchanged and verb == "Simplify":
        return Solution(f"No simpler form of ${latex}$ was found.", latex, reading, check, subject=subject)
    left = "" if to_latex(shown) == latex else f"{to_latex(shown)} {sign} "
    return Solution(f"${left}{latex}${aside}.", latex, reading, check, subject=subject)


def _is_antiderivative(node: Node) -> bool:
    indefinite = [part for part in node.walk() if part.kind == "integral" and part.children[2] == BLANK]
    if len(indefinite) > 1 or (indefinite and node.kind not in ("integral", "multiply", "negate", "divide", "add")):
        raise Misread
    return bool(indefinite)


def _provisos(setting: Setting, node: Node, worked: Node) -> tuple[Node, tuple[str, ...]]:
    """What the parameters of an integral or a sum must satisfy, taken out of its result."""
    needed = []
    if worked.kind == "cases" and len(worked.children) == 1:
        worked, condition = worked.children[0].children
        needed = [] if condition == BLANK else [condition]
    elif _is_antiderivative(node):
        varying = {part.children[1] for part in node.walk() if part.kind == "integral"}
        needed = [condition for condition in limits(setting, worked) if not varying & set(free_variables(condition))]
    return worked, tuple(map(to_latex, needed))


def _as_number(task: Task, setting: Setting, shown: Node, result: Node) -> tuple[str, str, str]:
    """The result, the sign to put before it, and its decimal value if that says more."""
    value = setting.about(result).at({}, lambda evaluator: evaluator.value(result))
    terminates = isinstance(value, fmpq) and 10**12 % value.q == 0
    if "decimals" in task.options and (task.option("decimals") != BLANK or not terminates):
        places = 6 if task.option("decimals") == BLANK else int(task.option("decimals").text)
        if places > _MAX_DIGITS:
            raise Misread
        return rounded(setting, result, places), r"\approx", ""
    if terminates and value.q != 1:
        digits = rounded(setting, result, 12).rstrip("0")
        if "decimals" in task.options or any("." in part.text for part in shown.walk() if part.kind == "number"):
            return digits, "=", ""
    is_plain = (isinstance(value, fmpq) and value.q == 1) or IMAGINARY_UNIT in result.walk()
    return (
        to_latex(result),
        "=",
        "" if is_plain else f", which is {'' if terminates else 'about '}${decimal(value, 12 if terminates else 6)}$",
    )


def evaluate(task: Task) -> Solution:
    shown, node = givens.expression(task)
    if "round" in task.words and "decimals" not in task.options:
        raise Misread
    is_just_defined = len(task.operands) == 1 and shown != node and givens.definition(task.operands[0])
    if is_just_defined and free_variables(node) and not any(map(needs_working, node.walk())):
        raise Misread
    return present(task, shown, _with_vectors(_as_progression(node)))


def _as_progression(node: Node) -> Node:
    """`1 + 3 + 5 + … + 99`, when three terms show that each is a fixed step from the last."""
    if node.kind != "add" or len(node.children) < 5 or node.children[-2] != DOTS:
        return node
    *first, _, last = map(exact, node.children)
    if last is None or None in first or len(steps := {b - a for a, b in pairwise(first)}) != 1 or steps == {0}:  # type: ignore[operator]
        raise Misread
    count = (last - first[0]) / steps.pop() + 1
    if count.q != 1 or count < len(first):
        raise Misread
    return number_node((first[0] + last) * count / 2)


def _with_vectors(node: Node) -> Node:
    """Tuples in a calculation are column vectors."""
    if node.kind == "tuple":
        return build("matrix", *(build("list", part) for part in node.children))
    node = node.map(_with_vectors)
    are_columns = all(
        part.kind == "matrix" and len(part.children[0].children) == 1 < len(part.children) for part in node.children
    )
    return (
        function("inner", *node.children)
        if node.kind == "multiply" and len(node.children) == 2 and are_columns
        else node
    )


def simplify(task: Task) -> Solution:
    operands = [part for node in task.operands for part in (node.children if node.kind == "list" else [node])]
    task = replace(task, operands=tuple(node for node in operands if node != IMAGINARY_UNIT or len(operands) == 1))
    shown, node = givens.expression(task)
    solution, names = present(task, shown, node, verb="Simplify"), free_variables(node)
    if not names or not any(
        part.kind == "root" or (part.kind == "power" and whole_exponent(part) is None) for part in node.walk()
    ):
        return solution
    # Textbooks take the letters under a root to be positive. That form is given too, and never in place of the other.
    positive = Setting([node], Assumptions([relation(">", name, ZERO) for name in names]))
    simpler, _, _ = rewritten(positive, node, tidiest)
    if to_latex(simpler) == solution.result:
        return solution
    if compare_expressions(Setting([node, simpler]), node, simpler, prove=False).relation == Relation.EQUIVALENT:
        return present(task, shown, node, lambda _: Setting([node]).translator().to_sympy(simpler), "Simplify")
    return replace(solution, statement=f"{solution.statement} If the letters are positive, this is {math(simpler)}.")


def expand(task: Task) -> Solution:
    def multiplied_out(value: Any) -> Any:
        expanded = sympy.expand(value, force=value.has(sympy.log))
        return sympy.expand_trig(value) if expanded == value else expanded

    return present(task, *givens.expression(task), multiplied_out, "Expand")


def factor(task: Task) -> Solution:
    shown, node = givens.expression(task)
    if node.kind == "number" and node.text.isdigit() and int(node.text) > 1:
        powers = sympy.factorint(int(node.text)).items()
        latex = r" \cdot ".join(f"{prime}^{{{power}}}" if power > 1 else str(prime) for prime, power in sorted(powers))
        statement = f"${latex}$ is prime." if latex == node.text else f"${node.text} = {latex}$."
        return Solution(
            statement, latex, f"Factor {math(node)} into primes", rule="fundamental theorem of arithmetic", subject=node
        )
    if not free_variables(node):
        raise Misread
    solution = present(task, shown, node, sympy.factor, "Factor")
    factored = sympy.factor(Setting([node]).translator().to_sympy(node))
    if factored.is_Add:
        return replace(solution, statement=f"{math(shown)} has no factors with rational coefficients.", check="")
    return solution

"""An expression or a number in a form that is asked for by name."""

from dataclasses import replace

import sympy
from flint import fmpq

from mathcite.formulas.computing.domains import exact
from mathcite.formulas.printing import to_latex
from mathcite.formulas.symbols import TRIGONOMETRIC
from mathcite.formulas.tree import BLANK, PI, Node, build, function
from mathcite.formulas.variables import free_variables
from mathcite.tools.checking import shapes
from mathcite.tools.checking.setting import Setting
from mathcite.tools.solver import givens
from mathcite.tools.solver.algebra.expressions import present, rewritten, rounded
from mathcite.tools.solver.task import SUBSTITUTED, Misread, Solution, Task, math
from mathcite.tools.solver.work import Work


def partial_fractions(task: Task) -> Solution:
    shown, node = givens.expression(task)
    x = Work(node).value(givens.main_variable(node))
    return present(task, shown, node, lambda value: sympy.apart(value, x), "Split into partial fractions")


def _combined(task: Task, kind: str) -> tuple[Node, Node]:
    """The one operand, or the several that are to be multiplied or divided."""
    if len(task.operands) == 1 or any(map(givens.definition, task.operands)):
        return givens.expression(task)
    if any(map(shapes.is_statement, task.operands)) or (kind == "divide" and len(task.operands) > 2):
        raise Misread
    return build(kind, *task.operands), build(kind, *task.operands)


def multiply(task: Task) -> Solution:
    return present(task, *_combined(task, "multiply"), verb="Multiply")


def divide(task: Task) -> Solution:
    shown, node = _combined(task, "divide")
    if node.kind != "divide":
        return present(task, shown, node, verb="Divide")
    work = Work(node)
    above, below = map(work.value, node.children)
    if (
        len((above * below).free_symbols) != 1
        or not (above.is_polynomial() and below.is_polynomial())
        or below.is_number
    ):
        return present(task, shown, node, verb="Divide")
    quotient, remainder = sympy.div(above, below)
    solution = present(task, shown, node, lambda _: quotient + remainder / below, "Divide")
    return replace(
        solution, steps=(f"The quotient is ${work.latex(quotient)}$ and the remainder is ${work.latex(remainder)}$.",)
    )


def complete_the_square(task: Task) -> Solution:
    shown, node = givens.expression(task)
    work = Work(node)
    x = work.value(givens.main_variable(node))
    if not work.value(node).is_polynomial(x) or sympy.degree(work.value(node), x) != 2:
        raise Misread
    a, b, c = sympy.Poly(work.value(node), x).all_coeffs()
    solution = present(
        task, shown, node, lambda _: a * (x + b / (2 * a)) ** 2 + c - b**2 / (4 * a), "Complete the square in"
    )
    return replace(solution, rule="completing the square")


def single_logarithm(task: Task) -> Solution:
    shown, node = givens.expression(task)
    logarithms = [part for part in node.walk() if part.kind == "function" and part.text in ("ln", "log")]
    if not logarithms:
        raise Misread
    name, base = logarithms[0].text, logarithms[0].children[1:]
    work = Work(node)
    scaled = sympy.expand(sympy.expand_log(work.value(node) * (sympy.log(work.value(*base)) if base else 1)))
    inside = sympy.Mul(*(sympy.exp(sympy.simplify(term)) for term in sympy.Add.make_args(scaled)))
    if inside.has(sympy.log):
        raise Misread
    result = function(name, work.tree(inside), *base)
    work.confirm(work.value(result) - work.value(node))
    statement = f"${to_latex(shown)} = {to_latex(result)}$, where both are defined."
    return Solution(
        statement,
        to_latex(result),
        f"Write {math(shown)} as one logarithm",
        "at high precision",
        (),
        "logarithm of a product",
    )


def coefficient(task: Task) -> Solution:
    if len(task.operands) != 2:
        raise Misread
    term, node = task.operands
    work = Work(node, term)
    monomial, value = work.value(term), sympy.expand(work.value(node))
    if not monomial.free_symbols or monomial.as_coeff_Mul()[0] != 1 or value.has(sympy.Function) or monomial.is_Add:
        raise Misread
    symbols = monomial.free_symbols
    terms = [part.as_independent(*symbols, as_Add=False) for part in sympy.Add.make_args(value)]
    if any(part.is_Pow and part.base.is_Add for _, power in terms for part in sympy.Mul.make_args(power)):
        raise Misread
    result = work.latex(sympy.Add(*(factor for factor, power in terms if power == monomial)))
    check = rewritten(work.setting, node, sympy.expand)[2]
    reading = f"the coefficient of {math(term)} in {math(node)}"
    return Solution(
        f"T{reading[1:]} is ${result}$.",
        result,
        f"Find {reading}",
        check,
        rule="binomial theorem" * (node.kind == "power"),
    )


def with_roots(task: Task) -> Solution:
    roots = [member for operand in task.operands for member in shapes.members(operand)]
    if not 1 <= len(roots) <= 8 or ("quadratic" in task.words and len(roots) != 2) or any(map(free_variables, roots)):
        raise Misread
    work, x = Work(*roots), sympy.Symbol("x")
    polynomial = (
        sympy.Poly(sympy.expand(sympy.Mul(*(x - work.value(root) for root in roots))), x).clear_denoms()[1].as_expr()
    )
    work.confirm(*(polynomial.subs(x, work.value(root)) for root in roots))
    result = f"{work.latex(polynomial)} = 0"
    return Solution(
        f"${result}$.",
        result,
        f"Find an equation with the solutions {', '.join(map(math, roots))}",
        SUBSTITUTED,
    )


def scientific(task: Task) -> Solution:
    shown, node = givens.expression(task)
    value = exact(node)
    if not value:
        raise Misread
    exponent = len(str(abs(value.p))) - len(str(value.q))
    exponent -= abs(value) < fmpq(10) ** exponent
    mantissa = value / fmpq(10) ** exponent
    places = next((n for n in range(13) if 10**n % mantissa.q == 0), None)
    scaled = build("multiply", node, build("power", Node("number", "10"), Work().tree(sympy.Integer(-exponent))))
    digits = rounded(Setting([]), scaled, 3 if places is None else places)
    result, sign = rf"{digits} \times 10^{{{exponent}}}", r"\approx" if places is None else "="
    return Solution(
        f"${to_latex(shown)} {sign} {result}$.",
        result,
        f"Write {math(shown)} in scientific notation",
        "by exact arithmetic",
    )


def angle(task: Task) -> Solution:
    """The last unit named is the one wanted."""
    shown, node = givens.expression(task)
    has_degrees = any(part.text == "degrees" for part in node.walk())
    units = [word[:3] for word in task.words if word[:3] in ("deg", "rad")]
    if free_variables(node) or task.option("decimals") != BLANK or (units[-1] == "deg" and has_degrees):
        raise Misread
    if any(part.text in TRIGONOMETRIC for part in node.walk()):  # "sin 30 in degrees" is about its argument
        raise Misread
    work = Work(node)
    if units[-1] == "rad":
        if not has_degrees and ("deg" not in units or PI in node.walk()):
            raise Misread
        node = node if has_degrees else function("degrees", node)
        result = work.latex(work.value(node))
    else:
        result = to_latex(function("degrees", work.tree(sympy.simplify(work.value(node) * 180 / sympy.pi))))
    return Solution(
        f"${to_latex(node)} = {result}$.",
        result,
        f"Convert {math(shown)} to {'radians' if units[-1] == 'rad' else 'degrees'}",
        "by exact arithmetic",
    )

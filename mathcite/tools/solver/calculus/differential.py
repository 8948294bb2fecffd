"""Differential equations, recurrences and Laplace transforms."""

from contextlib import suppress
from typing import Any

import sympy
from sympy.solvers.solveset import NonlinearError, linear_coeffs

from mathcite.formulas.computing.values import Unsupported
from mathcite.formulas.printing import to_latex
from mathcite.formulas.tree import INFINITY, ONE, ZERO, Node, build
from mathcite.formulas.variables import free_variables
from mathcite.tools.calculus import Unsolved, confirm_integral
from mathcite.tools.checking.points import difference
from mathcite.tools.solver import givens
from mathcite.tools.solver.algebra.expressions import tidiest
from mathcite.tools.solver.algebra.matrices import whole
from mathcite.tools.solver.task import SUBSTITUTED, Misread, Solution, Task, math
from mathcite.tools.solver.work import Work
from mathcite.tools.worker import at_most

_S, _T, _X = (Node("variable", name) for name in "stx")


def differentiated(statements: list[Node]) -> set[Node]:
    """The letters whose derivatives appear."""
    parts = [part for statement in statements for part in statement.walk() if part.kind in ("prime", "derivative")]
    return {
        part.children[0] for part in parts if givens.is_name(part.children[0]) and part.children[0] != part.children[1]
    }


def _is_condition(statement: Node) -> bool:
    """Like `y(0) = 1` or `a_1 = 2`."""
    left = statement.children[0]
    return left.kind in ("apply", "index") and not any(map(free_variables, left.children[1:]))


def _split(statements: list[Node]) -> tuple[Node, list[Node]]:
    equations = [statement for statement in statements if not _is_condition(statement)]
    if len(equations) != 1 or any(statement.text != "=" for statement in statements):
        raise Misread
    return equations[0], [statement for statement in statements if _is_condition(statement)]


def _independent(equation: Node, y: Node) -> Node:
    named = [
        part.children[1]
        for part in equation.walk()
        if part.kind == "derivative" or (part.kind == "apply" and y in part.children[0].walk())
    ]
    others = [name for name in free_variables(equation) if name != y and name.text in "xtθ"]
    if len(set(named or others)) > 1 or not all(map(givens.is_name, named)):
        raise Misread
    return next(iter(named or others), _X if y.text == "y" else _T)


def _constant(number: int) -> Any:
    return sympy.Symbol(f"C{number}")


def solve_ode(statements: list[Node], named: list[Node]) -> Solution:
    equation, conditions = _split(statements)
    (y, *others), work = differentiated([equation]), Work(equation)
    if others or any(
        name != y and (name.children[:1] != (y,) or not free_variables(name.children[1])) for name in named
    ):
        raise Misread
    x, reading = work.translator.symbol(_independent(equation, y)), f"Solve {', '.join(map(math, statements))}"
    if any(part.kind == "matrix" for part in equation.walk()):
        return _linear_system(work, equation, conditions, y, reading)
    unknown = work.translator.functions[y] = work.translator.function(y)(x)
    gap = work.translator.to_sympy(difference(*equation.children)).doit()
    given = {}
    for left, right in (condition.children for condition in conditions):
        if left.kind != "apply" or len(left.children) != 2:
            raise Misread
        given[work.translator.to_sympy(left.children[0]).subs(x, work.value(left.children[1]))] = work.value(right)
    branches: list[Any] = []
    for hint in ("default", "Bernoulli", "1st_homogeneous_coeff_best"):
        with at_most(3), suppress(NotImplementedError, ValueError):
            found = branches or sympy.dsolve(gap, unknown, ics=given or None, hint=hint)
            branches = [
                one
                for one in (found if isinstance(found, list) else [found])
                if not one.has(sympy.I) or gap.has(sympy.I)
            ]
    if not branches or any(
        branch.lhs != unknown or branch.rhs.has(unknown, sympy.Order, sympy.Integral) for branch in branches
    ):
        raise Unsolved(to_latex(equation))
    values = [_by_constants(branch.rhs) for branch in branches]
    for value in values:
        work.confirm(gap.subs(unknown, value).doit())
        work.confirm(*(left.subs(unknown.func, sympy.Lambda(x, value)).doit() - right for left, right in given.items()))
    lines = [f"{to_latex(y)} = {work.latex(value)}" for value in values]
    statement, result = " or ".join(f"${line}$" for line in lines), r" \text{ or } ".join(lines)
    if not any(value.has(_constant(1), _constant(2)) for value in values):
        return Solution(f"{statement}.", result, reading, SUBSTITUTED)
    try:
        linear_coeffs(gap.expand(), *gap.atoms(sympy.Derivative), unknown)
    except NonlinearError:  # no formula need cover all of its solutions, so there is no one result
        return Solution(f"The solutions include {statement}, for any constant $C$. There may be others.", None, reading)
    return Solution(f"{statement}, where $C$ stands for any constant.", result, reading, SUBSTITUTED)


def _by_constants(value: Any) -> Any:
    constants = [symbol for symbol in value.free_symbols if symbol.name[0] == "C" and symbol.name[1:].isdigit()]
    if constants and value.is_polynomial(*constants):
        return sympy.collect(sympy.expand(value), constants, tidiest)
    return min(value, value if constants else tidiest(value), key=sympy.count_ops)


def _linear_system(work: Work, equation: Node, conditions: list[Node], y: Node, reading: str) -> Solution:
    """`y' = A y + f(t)` with a constant matrix, from its Jordan chains."""
    left, right = equation.children
    terms = right.children if right.kind == "add" else (right,)
    linear = [
        term for term in terms if term.kind == "multiply" and term.children[-1] == y and y not in term.children[:-1]
    ]
    if (
        left not in (build("prime", y, ONE), Node("derivative", "d", (y, _T, ONE)))
        or len(linear) != 1
        or len(conditions) > 1
    ):
        raise Misread
    matrix, t = work.value(build("multiply", *linear[0].children[:-1])), work.value(_T)
    if (
        matrix.free_symbols
        or not matrix.is_square
        or any(root.has(sympy.CRootOf) or sympy.count_ops(root) > 8 for root in matrix.eigenvals())
    ):
        raise Misread
    forcing = sum((work.value(term) for term in terms if term not in linear), sympy.zeros(matrix.rows, 1))
    chains, blocks = matrix.jordan_form()
    flow, basis = chains * (blocks * t).exp(), []
    for column in range(matrix.cols):
        rate = blocks[column, column]
        shape = whole(sympy.simplify(flow[:, column] * sympy.exp(-rate * t)))
        if rate.is_real:
            basis.append((shape, rate))
        elif sympy.im(rate) > 0:
            turned = (shape * (sympy.cos(sympy.im(rate) * t) + sympy.I * sympy.sin(sympy.im(rate) * t))).expand()
            basis += [(turned.applyfunc(part), sympy.re(rate)) for part in (sympy.re, sympy.im)]
    fundamental = sympy.Matrix.hstack(*(shape * sympy.exp(rate * t) for shape, rate in basis))
    particular = sympy.zeros(matrix.rows, 1)
    if not forcing.is_zero_matrix:
        particular = tidiest(fundamental * sympy.simplify(fundamental.LUsolve(forcing)).integrate(t))
    work.confirm(fundamental.diff(t) - matrix * fundamental, particular.diff(t) - matrix * particular - forcing)
    if conditions:
        start, value = work.value(conditions[0].children[0].children[1]), work.value(conditions[0].children[1])
        weights = fundamental.subs(t, start).solve(value - particular.subs(t, start))
        latex = work.latex((fundamental * weights + particular).expand())
    else:
        parts = [
            f"C_{{{n}}} {work.latex(shape)}" + f" {work.latex(sympy.exp(rate * t))}" * (rate != 0)
            for n, (shape, rate) in enumerate(basis, 1)
        ]
        latex = " + ".join(parts + [work.latex(particular)] * (not particular.is_zero_matrix))
    result = f"{to_latex(y)} = {latex}"
    return Solution(f"${result}$.", result, reading, SUBSTITUTED, rule="eigenvalues and eigenvectors")


def recurring(statements: list[Node]) -> tuple[Node, Node] | None:
    """The sequence and its counter, if one statement has the sequence at two places."""
    for statement in statements:
        uses = {
            part
            for part in statement.walk()
            if part.kind in ("apply", "index") and len(part.children) == 2 and free_variables(part.children[1])
        }
        counters = {name for use in uses for name in free_variables(use.children[1])}
        if (
            len(uses) > 1
            and len({use.children[0] for use in uses}) == 1 == len(counters)
            and counters <= {Node("variable", c) for c in "nkmj"}
        ):
            return next(iter(uses)).children[0], counters.pop()
    return None


def solve_recurrence(statements: list[Node], name: Node, counter: Node) -> Solution:
    def called(node: Node) -> Node:
        node = node.map(called)
        return build("apply", *node.children) if node.kind == "index" and node.children[0] == name else node

    (equation, conditions), work = _split(statements), Work()
    work.setting.integers.add(counter)
    sequence, n = work.translator.function(name), work.translator.symbol(counter)
    gap = work.value(called(difference(*equation.children)))
    given = {work.value(called(condition.children[0])): work.value(condition.children[1]) for condition in conditions}
    value = sympy.rsolve(gap, sequence(n), given or None)
    if value is None or (value == 0 and not given):
        raise Unsolved(to_latex(equation))
    closed = sympy.Lambda(n, value)
    work.confirm(*(gap.subs(n, step).subs(sequence, closed) for step in range(5, 11)))
    work.confirm(*(left.subs(sequence, closed) - right for left, right in given.items()))
    head = build("index" if any(part.kind == "index" for part in equation.walk()) else "apply", name, counter)
    return Solution(
        f"${to_latex(head)} = {work.latex(value)}$.",
        work.latex(value),
        f"Solve {', '.join(map(math, statements))}",
        SUBSTITUTED,
    )


def laplace(task: Task) -> Solution:
    found, values = givens.function_and_points(task)
    is_inverse, work = "inverse" in task.words, Work(found.body)
    s, t = sympy.Symbol("s", positive=True), sympy.Symbol("t", positive=True)
    if values or (_T if is_inverse else _S) in found.body.walk() or _X in found.body.walk():
        raise Misread
    if any(part.text in ("u", "δ", "H", "θ") for part in found.body.walk()):  # a step or an impulse, not a constant
        raise Misread
    given = work.value(found.body).subs({work.value(_S): s, work.value(_T): t})
    value = (
        sympy.inverse_laplace_transform(given, s, t)
        if is_inverse
        else sympy.laplace_transform(given, t, s, noconds=True)
    )
    value = sympy.expand(value) if is_inverse else tidiest(value)
    signal, transform = (value, given) if is_inverse else (given, value)
    # At s = 40, scaled up so that the comparison is a relative one.
    scaled = Node("integral", "∫", (work.tree(10**6 * signal * sympy.exp(-40 * t)), _T, ZERO, INFINITY))
    at_forty, confirmed = work.tree(transform.subs(s, 40) * 10**6), None
    with suppress(Unsupported):
        confirmed = confirm_integral(work.setting.about(scaled, at_forty), scaled, at_forty)
    if confirmed is False:
        raise Unsolved(to_latex(found.body))
    what = f"the {'inverse ' * is_inverse}Laplace transform of {math(found.body)}"
    return Solution(
        f"T{what[1:]} is ${work.latex(value)}$.",
        work.latex(value),
        f"Find {what}",
        "by numerical integration" * bool(confirmed),
    )

"""Sequences and series: their terms, whether they converge, and Taylor polynomials."""

import itertools
from contextlib import suppress
from dataclasses import replace

import sympy
from flint import acb, fmpq

from mathcite.formulas.computing.domains import exact
from mathcite.formulas.computing.values import Uncertain, Undefined, number_node
from mathcite.formulas.printing import to_latex
from mathcite.formulas.symbols import TRIGONOMETRIC
from mathcite.formulas.tree import BLANK, CALCULUS, DOTS, INFINITY, ONE, ZERO, Node, build, function, relation
from mathcite.formulas.variables import bound_by, free_variables
from mathcite.tools.calculus import Nonexistent, Unsolved
from mathcite.tools.checking.setting import Setting
from mathcite.tools.solver import givens
from mathcite.tools.solver.algebra.expressions import present, tidiest
from mathcite.tools.solver.task import Misread, Solution, Task, math
from mathcite.tools.solver.work import Work
from mathcite.tools.worker import at_most

_BY_DECAY = "against how quickly the terms shrink"
_MOST_TERMS = 40


def _series(node: Node) -> tuple[Node, Node, Node]:
    """The term, the counter and its first value."""
    counter = bound_by(node) or (givens.main_variable(node) if node.text == "∑" else None)
    if node.text != "∑" or counter is None or node.children[2] not in (INFINITY, BLANK):
        raise Misread
    return (
        node.children[0],
        counter,
        node.children[1].children[1] if node.children[1].text == "=" else Node("number", "2"),
    )


def _sequence(task: Task) -> tuple[Node, Node, Node]:
    if len(task.operands) != 1:
        raise Misread
    (node,), start = task.operands, ONE
    if node.kind == "power" and node.children[1] == INFINITY and node.children[0].kind == "index":  # {a_n}_{n=1}^∞
        node, start = node.children[0].children[0], node.children[0].children[1].children[-1]
    if node.kind == "list" and len(node.children) == 2 and node.children[1].text == "≥":
        node, start = node.children[0], node.children[1].children[1]
    if (
        node.text == "="
        and node.children[0].kind == "index"
        and node.children[0].children[0] not in node.children[1].walk()
    ):
        node = node.children[1]
    node = node.children[0] if node.kind == "set" and len(node.children) == 1 else node
    counters = [name for name in free_variables(node) if name.text in "nkjm"]
    if len(counters) != 1 or node.kind in ("relation", "list", "iterated"):
        raise Misread
    return node, counters[0], start


def terms(task: Task) -> Solution:
    (term, counter, start), count = _sequence(task), exact(task.option("terms"))
    if count is None or not 0 < count <= _MOST_TERMS:
        raise Misread
    work = Work(term)
    values = [
        tidiest(work.value(term.substitute({counter: build("add", start, number_node(n))}))) for n in range(int(count))
    ]
    result = ", ".join(map(work.latex, values))
    return Solution(
        f"${result}$.", result, f"List {math(term)} from {math(relation('=', counter, start))}", "by exact arithmetic"
    )


def _oscillates(term: Node, counter: Node) -> bool:
    """Whether it has a trigonometric function of something that grows."""
    angles = [part.children[0] for part in term.walk() if part.kind == "function" and part.text in TRIGONOMETRIC]
    far = {counter: number_node(10**6)}
    return Setting([term]).at(far, lambda evaluator: any(abs(acb(evaluator.value(angle))) > 5 for angle in angles))


def _seems_to_converge(term: Node, counter: Node) -> bool | None:
    """By the power of n at which the terms shrink far out, and whether they alternate."""
    setting = Setting([term])
    with suppress(Undefined, Uncertain):
        points = [{counter: number_node(n)} for n in (10**5, 10**10, 10**10 + 1, 10**10 + 2, 10**10 + 3)]
        values = [setting.at(point, lambda evaluator: acb(evaluator.value(term))) for point in points]
        power = float((abs(values[0]) / abs(values[1])).log()) / 11.5129
        alternates = all((a * b).real < 0 for a, b in itertools.pairwise(values[1:]))
        if _oscillates(term, counter):
            return True if power > 1.6 and not any(part.text == "tan" for part in term.walk()) else None
        return (
            True
            if power > (0.02 if alternates else 1.2)
            else False
            if power < (0.001 if alternates else 1.001)
            else None
        )
    return None


def converges(term: Node, counter: Node, start: Node) -> tuple[bool, str]:
    work = Work(term)
    seems, found = _seems_to_converge(term, counter), None
    with at_most(4), suppress(NotImplementedError, ValueError, TypeError):
        found = bool(
            work.translator.to_sympy(
                Node("iterated", "∑", (term, relation("=", counter, start), INFINITY))
            ).is_convergent()
        )
    # SymPy calls the sum of sin(n)/n divergent, so with a wave its word alone is not taken.
    if found is None or seems not in (None, found) or (seems is None and _oscillates(term, counter)):
        raise Unsolved(to_latex(term))
    return found, "" if seems is None else _BY_DECAY


def convergence(task: Task) -> Solution:
    if "sequence" in task.words:
        term, counter, _ = _sequence(task)
        node = Node("limit", "lim", (term, counter, INFINITY))
        solution = present(task, node, node, verb="Find")
        return replace(
            solution,
            statement=f"It {'diverges' if 'infty' in (solution.result or '') else 'converges'}: {solution.statement}",
        )
    _, node = givens.expression(task)
    if (
        {"series", "sum"} & set(task.words)
        and len(free_variables(node)) == 1
        and not any(p.kind in CALCULUS or p == DOTS for p in node.walk())
    ):
        node = Node("iterated", "∑", (node, BLANK, BLANK))
    asks_how = bool({"absolutely", "conditionally"} & set(task.words))
    if asks_how and (node.kind != "iterated" or (free_variables(node) and node.children[1] != BLANK)):
        raise Misread
    if free_variables(node) and node.children[1:2] != (BLANK,):
        return _interval_of_convergence(task, node)
    diverges = Solution("It diverges.", r"\text{diverges}", f"Does {math(node)} converge")
    if node.kind == "integral" and node.children[2] != BLANK:
        with suppress(Nonexistent):
            solution = present(task, node, node, verb="Find")
            if "infty" not in (solution.result or ""):
                return replace(solution, statement=f"It converges: {solution.statement}")
        return diverges
    term, counter, start = _series(node)
    if free_variables(term) != [counter]:
        raise Misread
    found, check = converges(term, counter, start)
    if not found:
        return replace(diverges, check=check)
    how = "converges"
    if asks_how:
        size = Work(term).tree(sympy.Abs(Work(term).value(term.substitute({build("negate", ONE): ONE}))))
        size = (
            size
            if Work(term).vanishes(Work(term).value(function("abs", term)) - Work(term).value(size))
            else function("abs", term)
        )
        how += " absolutely" if converges(size, counter, start)[0] else " conditionally"
    total = ""
    with at_most(2), suppress(Unsolved, Misread):
        total = " " + present(task, node, node).statement if node.children[1] != BLANK else ""
    return Solution(f"It {how}.{total}", rf"\text{{{how}}}", diverges.read_as, check)


def _interval_of_convergence(task: Task, node: Node) -> Solution:
    term, counter, start = _series(node)
    (x, *others), work = free_variables(node), Work(term)
    n, variable = sympy.Symbol("n_", integer=True, positive=True), work.value(x)
    value = work.value(term).subs(work.value(counter), n)
    steady, varying = (
        sympy.combsimp(sympy.powsimp(value.subs(n, n + 1) / value, force=True))
        .factor()
        .as_independent(variable, as_Add=False)
    )
    base, degree = varying.as_base_exp()
    if (
        others
        or varying.has(n)
        or not base.is_polynomial(variable)
        or sympy.degree(base, variable) != 1
        or not degree.is_positive
    ):
        raise Misread
    growth = sympy.Abs(sympy.limit(steady, n, sympy.oo))
    (centre,) = sympy.solve(base, variable)
    radius = sympy.oo if growth == 0 else 1 / (growth ** (1 / degree) * abs(base.diff(variable)))
    if radius in (0, sympy.oo):
        interval = r"\left(-\infty, \infty\right)" if radius else rf"\left\{{{work.latex(centre)}\right\}}"
    else:
        ends = [centre - radius, centre + radius]
        closed = [
            converges(
                work.tree(
                    sympy.powsimp(sympy.expand_power_base(value.subs(variable, end), force=True)).subs(
                        n, work.value(counter)
                    )
                ),
                counter,
                start,
            )[0]
            for end in ends
        ]
        inside, outside = (
            term.substitute({x: work.tree(centre + radius * scale)})
            for scale in (sympy.Rational(99, 100), sympy.Rational(101, 100))
        )
        if _seems_to_converge(inside, counter) is False or _seems_to_converge(outside, counter):
            raise Unsolved(to_latex(node))
        interval = rf"\left{'(['[closed[0]]}{work.latex(ends[0])}, {work.latex(ends[1])}\right{')]'[closed[1]]}"
    result = work.latex(radius) if "radius" in task.words and "interval" not in task.words else interval
    statement = f"The radius of convergence is ${work.latex(radius)}$, and the series converges on ${interval}$."
    return Solution(statement, result, f"Where does {math(node)} converge", _BY_DECAY, rule="ratio test")


def taylor(task: Task) -> Solution:
    found, values = givens.function_and_points(task)
    x = givens.variable_of(task, found)
    centre, limit = values.pop(x, ZERO), task.option("degree")
    limit = limit.children[1] if limit.kind == "power" else ONE if limit == x else limit
    degree, count = exact(limit) if limit != BLANK else fmpq(5), exact(task.option("terms"))
    if values or degree is None or degree.q != 1 or not 0 <= degree <= _MOST_TERMS or (count or 0) > 12:
        raise Misread
    work, step = Work(found.body, centre), sympy.Symbol("t_", real=True)
    moved = work.value(found.body).subs(work.value(x), work.value(centre) + step)
    order = 2 * int(count) + 3 if count and limit == BLANK else int(degree) + 1
    polynomial = sympy.series(moved, step, 0, order).removeO()
    if not polynomial.is_polynomial(step) or moved.has(sympy.Abs):
        raise Unsolved(to_latex(found.body))
    with suppress(Undefined, Uncertain):
        tiny = sympy.Rational(1, 10**12)
        error = work.tree(((moved - polynomial) / step ** (order - 1)).subs(step, tiny))
        if (
            not free_variables(error)
            and abs(work.setting.about(error).at({}, lambda e: acb(e.value(error)), 4000)) > 1e-3
        ):
            raise Unsolved(to_latex(found.body))
    offset = work.value(x) - work.value(centre)
    parts = [(tidiest(factor), power) for (power,), factor in reversed(sympy.Poly(polynomial, step).terms())][
        : int(count) if count else None
    ]
    shown = [
        sympy.Mul(factor, offset, evaluate=False)
        if power == 1 and offset.is_Add and factor != 1
        else factor * offset**power
        for factor, power in parts
    ]
    result = to_latex(build("add", *map(work.tree, shown)))
    reading = (
        f"Find the Taylor polynomial of {math(found.body)} at {math(relation('=', x, centre))}, "
        f"to degree {parts[-1][1] if count else degree}"
    )
    return Solution(
        f"${to_latex(found.body)} \\approx {result}$.",
        result,
        reading,
        "by how small its error is near that point",
        rule="Taylor's theorem",
    )

"""What is asked about one function of one variable: its domain, inverse, tangents, extrema, and areas."""

import itertools
from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy
from flint import fmpq

from mathcite.formulas.computing.domains import domain as conditions_of
from mathcite.formulas.computing.values import Undefined, number_node
from mathcite.formulas.printing import to_latex
from mathcite.formulas.tree import BLANK, INFINITY, MINUS_INFINITY, ONE, TWO, ZERO, Node, build, function, relation
from mathcite.formulas.variables import free_variables
from mathcite.tools.calculus import Unsolved, resolve
from mathcite.tools.checking import shapes
from mathcite.tools.checking.points import boundaries, difference, kinks
from mathcite.tools.checking.setting import Setting
from mathcite.tools.solver import givens
from mathcite.tools.solver.algebra import real_line
from mathcite.tools.solver.algebra.expressions import present, tidiest
from mathcite.tools.solver.algebra.real_line import Piece, Place
from mathcite.tools.solver.calculus.basics import bounds
from mathcite.tools.solver.task import Misread, Solution, Task, math
from mathcite.tools.solver.work import Work

_Y = Node("variable", "y")
_BY_SIGNS = "by testing each boundary point and each interval between them"
_EVERYWHERE = [Piece(None, None, False, False)]


def _one_function(task: Task) -> tuple[givens.Function, Node]:
    found, values = givens.function_and_points(task)
    names = free_variables(found.body)
    if values or len(names) != 1 or found.parameters not in ((), tuple(names)):
        raise Misread
    return found, names[0]


def _where(statement: Node, x: Node, low: Place | None = None, high: Place | None = None) -> list[Piece]:
    setting = Setting([statement, x])
    if any(part.kind == "defined" for part in statement.walk()):
        raise Misread
    if low is None and any(real_line.period(setting, [edge], x) for edge in boundaries(statement)):
        raise Unsolved(to_latex(statement))
    return real_line.solution_set(setting, statement, x, low, high)


def _defined(body: Node) -> Node:
    return Node("logic", "and", tuple(conditions_of(body)))


def domain(task: Task) -> Solution:
    found, x = _one_function(task)
    pieces = _where(_defined(found.body), x)
    result, reading = real_line.as_intervals(pieces), f"Find the domain of {math(found.body)}"
    if "excluded" not in task.words:
        return Solution(f"The domain is ${result}$.", result, reading, _BY_SIGNS)
    gaps = [before.high for before, after in itertools.pairwise(pieces) if before.high and before.high == after.low]
    if len(gaps) != len(pieces) - 1 or pieces[0].low or pieces[-1].high:
        raise Misread
    result = ", ".join(gap.latex for gap in gaps) or r"\emptyset"
    return Solution(
        f"The excluded values are ${result}$." if gaps else "No value is excluded.", result, reading, _BY_SIGNS
    )


def as_intervals(task: Task) -> Solution:
    if len(task.operands) != 1 or not (shapes.is_region(task.operands[0]) or shapes.is_statement(task.operands[0])):
        raise Misread
    (node,), x = task.operands, givens.main_variable(*task.operands)
    statement = shapes.plain(node) if shapes.is_statement(node) else shapes.membership(x, node)
    if free_variables(statement) != [x]:
        raise Misread
    result = real_line.as_intervals(_where(statement, x))
    return Solution(f"${result}$.", result, f"Write {math(node)} as intervals", _BY_SIGNS)


def inverse(task: Task) -> Solution:
    found, x = _one_function(task)
    work, y = Work(found.body), sympy.Dummy(real=True)
    candidates = [
        tidiest(root.subs(y, work.value(x))) for root in sympy.solve(work.value(found.body) - y, work.value(x))
    ]
    for candidate in (candidate for candidate in candidates if not candidate.has(sympy.I)):
        undone = work.tree(candidate).substitute({x: found.body})
        if work.vanishes(work.value(difference(undone, x))) and not real_line.period(work.setting, [found.body], x):
            name = f"{to_latex(found.name) if found.parameters else 'f'}^{{-1}}({to_latex(x)})"
            onto = "" if work.value(found.body).is_rational_function() else ", for each value that the function takes"
            return Solution(
                f"${name} = {work.latex(candidate)}${onto}.",
                work.latex(candidate),
                f"Invert {math(found.body)}",
                "by composing the two",
            )
    raise Unsolved(to_latex(found.body))


def _slope(body: Node, x: Node) -> Node:
    node = Node("derivative", "d", (build("add", body), x, ONE))
    return resolve(Setting([node]), node)


def implicit_slope(equation: Node, x: Node, y: Node) -> Node:
    gap = difference(*equation.children)
    return build("negate", build("divide", _slope(gap, x), _slope(gap, y)))


def tangent(task: Task) -> Solution:
    operands = givens.flattened(task.operands)
    if (
        len(operands) == 1
        and operands[0].text == "="
        and not givens.definition(operands[0])
        and task.option("at").kind == "tuple"
    ):
        x, curve = Node("variable", "x"), operands[0]
        if set(free_variables(curve)) != {x, _Y} or len(task.option("at").children) != 2:
            raise Misread
        (a, b), slope = task.option("at").children, implicit_slope(curve, x, _Y)
    else:
        found, values = givens.function_and_points(task)
        x = givens.variable_of(task, found)
        if x not in values or values.keys() - {x, found.name}:
            raise Misread
        a, curve, slope = values[x], relation("=", _Y, found.body), _slope(found.body, x)
        b = values.get(found.name, found.body.substitute({x: a}))
    work, point = Work(curve, a, b), {x: a, _Y: b}
    if not work.vanishes(work.value(difference(*curve.children).substitute(point))):
        return Solution(
            f"The point {math(build('tuple', a, b))} is not on that curve.", None, f"Find the tangent to {math(curve)}"
        )
    if any(work.vanishes(work.value(kink.substitute(point))) for kink in kinks(curve)):
        raise Unsolved(to_latex(curve))
    gradient = tidiest(work.value(slope.substitute(point)))
    result = f"y = {work.latex(sympy.expand(tidiest(work.value(b)) + gradient * (work.value(x) - work.value(a))))}"
    steps = (
        f"The derivative is ${work.latex(tidiest(work.value(slope)))}$.",
        f"At the point it is ${work.latex(gradient)}$.",
    )
    return Solution(
        f"${result}$.",
        result,
        f"Find the tangent to {math(curve)} at {math(relation('=', x, a))}",
        "against a numerical derivative",
        steps,
        "derivative",
    )


def _range(task: Task, setting: Setting, x: Node) -> tuple[Place | None, Place | None]:
    if "range" not in task.options:
        return None, None
    low, high = (real_line.place(setting, end) for end in bounds(task, x))
    if low.value >= high.value:
        raise Misread
    return low, high


def _critical(body: Node, x: Node, low: Place | None, high: Place | None) -> list[Place]:
    """Where the function is defined, and its derivative is zero or is not."""
    if any(part.kind == "cases" or part.text in ("sgn", "floor", "ceil") for part in body.walk()):
        raise Misread
    slope = _slope(body, x)
    singular = [relation("=", kink, ZERO) for kink in kinks(body)] + [Node("logic", "not", (_defined(slope),))]
    pieces = _where(
        Node("logic", "and", (_defined(body), Node("logic", "or", (relation("=", slope, ZERO), *singular)))),
        x,
        low,
        high,
    )
    if any(piece.low != piece.high or piece.low is None for piece in pieces):
        raise Misread
    return [piece.low for piece in pieces if piece.low]


def _kind(setting: Setting, body: Node, x: Node, at: Place) -> str:
    signs = set()
    for step in (fmpq(1, 10**5), fmpq(-1, 10**5)):
        gain = difference(body.substitute({x: number_node(at.value + step)}), body.substitute({x: at.node}))
        with suppress(Undefined):
            signs.add(setting.at({}, lambda evaluator: evaluator.sign(evaluator.value(gain))))  # noqa: B023
    return "minimum" if signs == {1} else "maximum" if signs == {-1} else "neither"


def _height(work: Work, body: Node, x: Node, at: Place) -> Place:
    node = body.substitute({x: at.node})
    return real_line.place(work.setting, work.tree(tidiest(work.value(node))) if at.exact else node)._replace(
        exact=at.exact
    )


def extrema(task: Task) -> Solution:
    found, x = _one_function(task)
    body, work = found.body, Work(found.body)
    low, high = _range(task, work.setting, x)
    wanted = [
        kind
        for kind, starts in (
            ("maximum", ("max", "larg", "great", "high")),
            ("minimum", ("min", "small", "least", "low")),
        )
        if any(word.startswith(starts) for word in task.words)
    ]
    places, reading = (
        _critical(body, x, low, high),
        f"of {math(body)}" + (f" on $[{low.latex}, {high.latex}]$" if low and high else ""),
    )
    steps = (f"The derivative is {math(work.tree(tidiest(work.value(_slope(body, x)))))}.",)
    rule = "The derivative vanishes at a maximum or minimum"
    is_local = {"local", "relative", "critical", "stationary", "turning", "maxima", "minima"} & set(task.words)
    if is_local or not (wanted or {"absolute", "global", "extreme"} & set(task.words)):
        kinds = [(at, _kind(work.setting, body, x, at)) for at in places]
        kinds = [
            (at, kind)
            for at, kind in kinds
            if kind in (wanted or ("maximum", "minimum")) or {"critical", "stationary"} & set(task.words)
        ]
        told = [
            f"{'neither a maximum nor a minimum' if kind == 'neither' else f'a local {kind}'} "
            f"at $({at.latex}, {_height(work, body, x, at).latex})$"
            for at, kind in kinds
        ]
        result = ", ".join(
            rf"\text{{{kind[:3] if kind != 'neither' else kind} at }} {to_latex(x)} = {at.latex}" for at, kind in kinds
        )
        statement = f"There is {', and '.join(told)}." if told else "There is none."
        return Solution(
            statement,
            result or r"\emptyset",
            f"Find the local extrema {reading}",
            "by the values on either side",
            steps,
            rule,
        )
    ends = _closed_ends(task, work, body, x, low, high)
    heights = [(_height(work, body, x, at), at) for at in (*places, *filter(None, (low, high)))]
    sentences, results = [], []
    for kind in wanted or ("maximum", "minimum"):
        sign = 1 if kind == "maximum" else -1
        best, at = max(heights, key=lambda pair: sign * pair[0].value, default=(None, None))
        if best is None or at is None or any(sign * end > sign * sympy.Rational(str(best.value)) for end in ends):
            sentences.append(f"There is no {kind}.")
        else:
            sentences.append(
                f"The {kind} is {'' if best.exact else 'about '}${best.latex}$, at ${to_latex(x)} = {at.latex}$."
            )
            results.append(best.latex)
    return Solution(
        " ".join(sentences),
        ", ".join(results) or None,
        f"Find the {' and '.join(wanted) or 'extrema'} {reading}",
        "by comparing the critical points and the ends",
        steps,
        rule,
    )


def _closed_ends(task: Task, work: Work, body: Node, x: Node, low: Place | None, high: Place | None) -> list[Any]:
    """The limits at infinity. The function must be defined throughout, and any range closed."""
    written = task.option("range")
    is_open = (
        written.kind == "tuple" or written.text in ("[)", "(]") or any(link.text == "<" for link in written.children)
    )
    if is_open or _where(_defined(body), x, low, high) not in (_EVERYWHERE, [Piece(low, high, True, True)]):
        raise Misread
    ends = [] if low else [MINUS_INFINITY, INFINITY]
    return [work.value(Node("limit", "lim", (body, x, end))) for end in ends]


def average(task: Task) -> Solution:
    found, x = _one_function(task)
    low, high = bounds(task, x)
    if BLANK in (low, high):
        raise Misread
    node = build("divide", Node("integral", "∫", (found.body, x, low, high)), difference(high, low))
    return present(task, node, node, verb="Find the average value,")


def arc_length(task: Task) -> Solution:
    found, x = _one_function(task)
    work = Work(found.body)
    squared = sympy.factor(sympy.simplify(1 + work.value(_slope(found.body, x)) ** 2))
    node = Node(
        "integral",
        "∫",
        (work.tree(sympy.sqrt(squared)) if squared != 1 else build("root", ONE, TWO), x, *bounds(task, x)),
    )
    if BLANK in node.children:
        raise Misread
    return present(task, node, node, verb="Find the arc length,")


def area(task: Task) -> Solution:
    operands = givens.flattened(task.operands)
    ranges = [node for node in operands if node.kind == "chain"]
    curves = [givens.definition(node) or givens.Function(node) for node in operands if node.kind != "chain"]
    names = {name for curve in curves for name in free_variables(curve.body)}
    if (
        len(names) != 1
        or len(curves) != (1 if "under" in task.words else 2)
        or len(ranges) + ("range" in task.options) > 1
    ):
        raise Misread
    if any(shapes.is_statement(curve.body) or curve.name in names for curve in curves):
        raise Misread
    (x,), gap = names, curves[0].body if len(curves) == 1 else difference(curves[0].body, curves[1].body)
    work = Work(gap)
    low, high = _range(replace(task, options={"range": tuple(ranges)}) if ranges else task, work.setting, x)
    pieces = _where(relation("=", gap, ZERO), x, low, high)
    cuts = sorted({place.value: place for place in (*(piece.low for piece in pieces), low, high) if place}.values())
    if len(cuts) < 2 or any(piece.low != piece.high for piece in pieces) or not all(cut.exact for cut in cuts):
        raise Misread
    parts = [function("abs", Node("integral", "∫", (gap, x, a.node, b.node))) for a, b in itertools.pairwise(cuts)]
    node = build("add", *parts) if len(parts) > 1 else parts[0]
    return present(task, node, node, verb="Find the area,")

"""A function's values, for drawing."""

import itertools
from collections.abc import Sequence
from contextlib import suppress
from math import ceil, floor, isfinite, nan

from flint import acb, fmpq

from mathcite.formulas.computing.values import Uncertain, Undefined, number_node
from mathcite.formulas.notation import interpreted
from mathcite.formulas.printing import to_latex
from mathcite.formulas.tree import BLANK, INFINITY, Node
from mathcite.formulas.variables import free_variables
from mathcite.tools.calculus import resolve
from mathcite.tools.checking.setting import Point, Setting
from mathcite.tools.solver import givens
from mathcite.tools.solver.calculus.basics import bounds
from mathcite.tools.solver.task import Curve, Misread, Solution, Task, math

_POINTS, _REACH = 400, 10


def _height(node: Node, point: Point) -> float:
    with suppress(Undefined, Uncertain, OverflowError):
        value: complex = Setting([node]).at(point, lambda evaluator: complex(acb(evaluator.value(node))), 64)
        return value.real if isfinite(value.real) and abs(value.real) < 1e300 and not value.imag else nan
    return nan


def plot(task: Task) -> Solution:
    function, values = givens.function_and_points(task)
    variable, body = givens.variable_of(task, function), interpreted(function.body)
    low, high = bounds(task, variable)
    low, high = (number_node(-_REACH), number_node(_REACH)) if low == BLANK else (low, high)
    if values or set(free_variables(body)) - {variable} or free_variables(low) or free_variables(high):
        raise Misread
    start, end, body = _height(low, {}), _height(high, {}), resolve(Setting([body]), body)
    if not start < end:
        raise Misread
    xs = [start + (end - start) * place / _POINTS for place in range(_POINTS + 1)]
    ys = [_height(body, {variable: number_node(fmpq(*x.as_integer_ratio()))}) for x in xs]
    seen = sorted(filter(isfinite, ys))
    where = f"{math(function.body)} from {math(low)} to {math(high)}"
    if not seen:
        return Solution(f"{where} has no real values to draw.", None, f"Plot {where}")
    # The few huge values beside a pole would flatten the rest.
    bottom, top = seen[len(seen) // 20], seen[-1 - len(seen) // 20]
    bottom, top = max(seen[0], bottom - 2 * (top - bottom)), min(seen[-1], top + 2 * (top - bottom))
    margin = (top - bottom) / 20 or abs(top) / 2 or 1
    for place, (a, b) in enumerate(itertools.pairwise(list(ys))):
        ys[place] = nan if abs(a - b) > top - bottom + 2 * margin else ys[place]  # no line is drawn across a pole
    curve = Curve(to_latex(function.body), variable.text, xs, ys, (bottom - margin, top + margin))
    return Solution(f"This is the graph of {where}.", None, f"Plot {where}", curve=curve)


def around(function: Node, places: Sequence[Node]) -> Curve | None:
    """Its graph a little to either side of these values of its variable."""
    xs = [x for place in places if INFINITY not in place.walk() and isfinite(x := _height(interpreted(place), {}))]
    if not xs:
        return plot(Task("plot", (function,))).curve
    margin = max((max(xs) - min(xs)) / 2, 1 if len(set(xs)) > 1 else 4)
    ends = (number_node(floor(min(xs) - margin)), number_node(ceil(max(xs) + margin)))
    return plot(Task("plot", (function,), {"range": ends})).curve

"""Straight lines in the plane."""

from typing import Any

import sympy

from mathcite.formulas.tree import Node
from mathcite.tools.checking.points import difference
from mathcite.tools.solver import givens
from mathcite.tools.solver.algebra.expressions import tidiest
from mathcite.tools.solver.task import Misread, Solution, Task, math
from mathcite.tools.solver.work import Work

_X, _Y = Node("variable", "x"), Node("variable", "y")


def _direction(task: Task, work: Work, points: list[Any], others: list[Node]) -> tuple[Any, Any]:
    """A run and a rise, from two points, a slope, or a line that this one is parallel or perpendicular to."""
    x, y = work.value(_X), work.value(_Y)
    turned = "perpendicular" in task.words
    if len(points) == 2 and not others and not turned:
        return tuple(points[1] - points[0])
    if len(points) > 1 or len(others) != 1:
        raise Misread
    (given,) = others
    if given.kind != "relation" or given.children[0].text == "m":
        slope = work.value(given.children[1] if given.kind == "relation" else given)
        if turned or not slope.is_number or "slope" not in task.words:
            raise Misread
        return sympy.S.One, slope
    gap = work.value(difference(*given.children))
    a, b = gap.diff(x), gap.diff(y)
    if (
        given.text != "="
        or not (a.is_number and b.is_number)
        or a == b == 0
        or (points and not turned and "parallel" not in task.words)
    ):
        raise Misread
    return (a, b) if turned else (b, -a)


def _read(task: Task) -> tuple[Work, list[Any], Any, Any, str]:
    operands = [part for node in task.operands for part in (node.children if node.kind == "list" else [node])]
    work = Work(*operands)
    points = [sympy.Matrix(work.value(node)) for node in operands if node.kind == "tuple" and len(node.children) == 2]
    if any(point.free_symbols for point in points):
        raise Misread
    run, rise = _direction(task, work, points, [node for node in operands if node.kind != "tuple"])
    if run == rise == 0:
        raise Misread
    return work, points, run, rise, ", ".join(map(math, operands))


def slope(task: Task) -> Solution:
    work, points, run, rise, shown = _read(task)
    if len(points) == 1 or any(givens.definition(node) and node.children[0].text == "m" for node in task.operands):
        raise Misread
    reading = (
        f"Find the slope {'perpendicular to' if 'perpendicular' in task.words else 'of the line given by'} {shown}"
    )
    if run == 0:
        return Solution("The line is vertical, so its slope is undefined.", None, reading)
    result = work.latex(tidiest(rise / run))
    return Solution(f"The slope is ${result}$.", result, reading, "by exact arithmetic", rule="slope of a line")


def line(task: Task) -> Solution:
    work, points, run, rise, shown = _read(task)
    if not points or ("slope" in task.words and task.words.index("slope") < task.words.index("line")):
        raise Misread
    x = work.value(_X)
    if run == 0:
        result = f"x = {work.latex(points[0][0])}"
    else:
        height = sympy.expand(points[0][1] + rise / run * (x - points[0][0]))
        work.confirm(*(height.subs(x, point[0]) - point[1] for point in points))
        result = f"y = {work.latex(height)}"
    return Solution(
        f"${result}$.",
        result,
        f"Find the {next((w + ' ' for w in task.words if w in ('parallel', 'perpendicular')), '')}line "
        f"given by {shown}",
        "by substituting the points",
    )

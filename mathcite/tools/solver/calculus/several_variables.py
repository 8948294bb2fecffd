"""Gradient, divergence, curl, Laplacian, and implicit derivatives."""

from typing import Any

import sympy

from mathcite.formulas.tree import BLANK, ONE, TWO, Node, build
from mathcite.formulas.variables import free_variables
from mathcite.tools.solver import givens
from mathcite.tools.solver.algebra.expressions import present, tidiest
from mathcite.tools.solver.calculus.functions import implicit_slope
from mathcite.tools.solver.task import Misread, Solution, Task, math
from mathcite.tools.solver.work import Work

_AXES = tuple(Node("variable", name) for name in "xyz")
_CHECK = "against numerical derivatives"


class _Field:
    def __init__(self, task: Task, is_vector: bool) -> None:
        found, self._values = givens.function_and_points(task)
        self.body, self.work = found.body, Work(found.body)
        has_parts = self.body.kind == "tuple" or self.body.text in ("angled", "inner")
        names = free_variables(self.body)
        size = (
            len(self.body.children)
            if is_vector
            else max((_AXES.index(name) + 1 for name in names if name in _AXES), default=0)
        )
        self.axes = found.parameters or _AXES[:size]
        if (
            has_parts != is_vector
            or len(self.axes) < 2
            or not set(names) <= set(self.axes)
            or (is_vector and size != len(self.axes))
        ):
            raise Misread
        if self._values and self._values.keys() != set(self.axes):
            raise Misread

    def partial(self, body: Node, axis: Node, order: Node = ONE) -> Any:
        value = self.work.value(Node("derivative", "∂", (build("add", body), axis, order)))
        return value.subs(
            {self.work.value(name): self.work.value(at) for name, at in self._values.items()}, simultaneous=True
        )

    def answer(self, what: str, value: Any) -> Solution:
        result = self.work.vector(map(tidiest, value)) if isinstance(value, list) else self.work.latex(tidiest(value))
        at = f" at {math(build('tuple', *(self._values[axis] for axis in self.axes)))}" if self._values else ""
        return Solution(
            f"The {what}{at} is ${result}$.",
            result,
            f"Find the {what} of {math(self.body)}{at}",
            _CHECK,
            rule="gradient" * (what == "gradient"),
        )


def gradient(task: Task) -> Solution:
    field = _Field(task, is_vector=False)
    return field.answer("gradient", [field.partial(field.body, axis) for axis in field.axes])


def laplacian(task: Task) -> Solution:
    field = _Field(task, is_vector=False)
    return field.answer("Laplacian", sympy.Add(*(field.partial(field.body, axis, TWO) for axis in field.axes)))


def divergence(task: Task) -> Solution:
    field = _Field(task, is_vector=True)
    return field.answer("divergence", sympy.Add(*map(field.partial, field.body.children, field.axes, strict=True)))


def curl(task: Task) -> Solution:
    field = _Field(task, is_vector=True)
    parts, axes = field.body.children, field.axes
    if len(axes) > 3:
        raise Misread
    turns = [
        field.partial(parts[j], axes[i]) - field.partial(parts[i], axes[j])
        for i, j in ((1, 2), (2, 0), (0, 1))
        if max(i, j) < len(axes)
    ]
    return field.answer("curl", turns if len(turns) == 3 else turns[0])


def implicit(task: Task) -> Solution:
    operands = givens.flattened(task.operands)
    equations, asked = (
        [node for node in operands if (node.text == "=") == is_equation] for is_equation in (True, False)
    )
    x, y = _AXES[:2]
    if asked and asked[0].kind == "derivative" and asked[0].children[2] == ONE:
        y, x = asked[0].children[:2]
    elif asked and asked != [build("prime", y, ONE)]:
        raise Misread
    if (
        len(equations) != 1
        or len(asked) > 1
        or not {x, y} <= set(free_variables(equations[0]))
        or not (asked or task.operation == "implicit derivative")
    ):
        raise Misread
    slope, point = implicit_slope(equations[0], x, y), task.option("at")
    if point != BLANK:
        if point.kind != "tuple" or len(point.children) != 2:
            raise Misread
        values, work = dict(zip((x, y), point.children, strict=True)), Work(point)
        work.confirm(
            sympy.Add(
                *(
                    sign * work.value(side.substitute(values))
                    for sign, side in zip((1, -1), equations[0].children, strict=True)
                )
            )
        )
        slope = slope.substitute(values)
    solution = present(task, Node("derivative", "d", (y, x, ONE)), slope, verb="Find")
    return Solution(
        solution.statement,
        solution.result,
        f"{solution.read_as}, where {math(equations[0])}",
        _CHECK,
        rule="chain rule",
    )

"""Derivatives, integrals, limits and sums that are asked for in words."""

from dataclasses import replace

from mathcite.formulas.computing.domains import domain
from mathcite.formulas.tree import BLANK, INFINITY, MINUS_INFINITY, ONE, Node, build, relation
from mathcite.formulas.variables import free_variables
from mathcite.tools.solver import givens
from mathcite.tools.solver.algebra.expressions import evaluate, present
from mathcite.tools.solver.task import Misread, Solution, Task

_D = Node("variable", "d")


def _is_written_out(task: Task, kind: str) -> bool:
    """Whether the question only names what its formula already says, as in "find the limit: lim …"."""
    last = [node for node in givens.flattened(task.operands) if not givens.definition(node)]
    return (
        len(last) == 1 and any(part.kind == kind for part in last[0].walk()) and not task.options.keys() - {"decimals"}
    )


def differentiate(task: Task) -> Solution:
    function, values = givens.function_and_points(task)
    if function.body.kind == "derivative" and function.name == BLANK and not task.options:
        return evaluate(task)
    variable = (
        next(iter(values)) if len(values) == 1 and "for" not in task.options else givens.variable_of(task, function)
    )
    order = ONE if task.option("order") == BLANK else task.option("order")
    values.pop(function.name, None)
    if values.keys() - {*free_variables(function.body), variable}:
        raise Misread
    node = shown = Node("derivative", "d", (build("add", function.body), variable, order))
    for name, value in values.items():
        node, shown = build("at", node, name, value), build("evaluated", shown, relation("=", name, value), BLANK)
    solution = present(task, shown, node, verb="Find")
    return replace(solution, rule=derivative_rule(function.body, variable))


def derivative_rule(body: Node, variable: Node) -> str:
    varying = [child for child in body.children if variable in free_variables(child)]
    if body.kind in ("negate", "multiply") and len(varying) == 1:
        return derivative_rule(varying[0], variable)
    if body.kind == "multiply":
        return "product rule"
    if body.kind == "divide" and body.children[1] in varying:
        return "quotient rule"
    if body.kind in ("function", "power", "root") and len(varying) == 1:
        return (
            "chain rule"
            if varying[0] != variable
            else "power rule"
            if body.children[0] == variable and body.kind == "power"
            else ""
        )
    return ""


def bounds(task: Task, variable: Node) -> tuple[Node, Node]:
    """The ends of `from a to b`, `from x = a to x = b`, `on [a, b]` or `for a ≤ x ≤ b`."""
    ends = task.options.get("range", (BLANK, BLANK))
    if len(ends) == 1 and ends[0].kind == "chain" and len(ends[0].children) == 2:
        first, second = ends[0].children
        if first.children[1] != variable or first.text not in "<≤" or second.text not in "<≤":
            raise Misread
        return first.children[0], second.children[1]
    ends = ends[0].children if len(ends) == 1 and ends[0].kind in ("interval", "tuple") else ends
    if len(ends) != 2 or any(
        end.kind == "relation" and (end.text != "=" or end.children[0] != variable) for end in ends
    ):
        raise Misread
    low, high = (end.children[1] if end.kind == "relation" else end for end in ends)
    return low, high


def _counted_variable(task: Task, function: givens.Function) -> Node:
    start = task.option("range")
    return start.children[0] if start.text == "=" and "for" not in task.options else givens.variable_of(task, function)


def integrate(task: Task) -> Solution:
    if _is_written_out(task, "integral"):
        return evaluate(task)
    function, values = givens.function_and_points(task)
    body, variable = _without_differential(function.body)
    variable = variable or _counted_variable(task, function)
    if values or task.option("for") not in (BLANK, variable) or any(part.kind == "integral" for part in body.walk()):
        raise Misread
    node = Node("integral", "∫", (body, variable, *bounds(task, variable)))
    solution = present(task, node, node, verb="Find")
    is_proper = "range" in task.options and not domain(body) and INFINITY not in node.walk()
    return replace(solution, rule="fundamental theorem of calculus" * is_proper)


def _without_differential(node: Node) -> tuple[Node, Node | None]:
    """`f(x) dx`, wherever the grammar has put the `dx`: at the end of the last term, or of its denominator."""
    if node.kind == "multiply" and node.children[-2] == _D and givens.is_name(node.children[-1]):
        rest = node.children[:-2]
        return build("multiply", *rest) if len(rest) > 1 else rest[0] if rest else ONE, node.children[-1]
    if node.kind in ("add", "negate", "multiply", "divide"):
        last, variable = _without_differential(node.children[-1])
        return Node(node.kind, "", (*node.children[:-1], last)), variable
    return node, None


def limit(task: Task) -> Solution:
    if _is_written_out(task, "limit"):
        return evaluate(task)
    function, values = givens.function_and_points(task)
    approach = task.options.get("approach") or next(iter(values.items()), ())
    if len(approach) == 1 and approach[0].text == "→":
        approach = approach[0].children
    if len(approach) != 2 or len(values) > ("approach" not in task.options) or not givens.is_name(approach[0]):
        raise Misread
    variable, target = approach
    for side, mark in (("left", "−"), ("right", "+")):
        target = Node("mark", mark, (target,)) if side in task.options else target
    node = Node("limit", "lim", (function.body, variable, target))
    return present(task, node, node, verb="Find")


def add_up(task: Task) -> Solution:
    if _is_written_out(task, "iterated"):
        return evaluate(task)
    if "range" not in task.options:
        if len(task.operands) < 2 or "integers" in task.options or any(map(givens.definition, task.operands)):
            raise Misread
        total = build("add", *task.operands)
        return present(task, total, total)
    if "integers" in task.options and not task.operands:
        function = givens.Function(Node("variable", "k"))
    else:
        function, values = givens.function_and_points(task)
        if values:
            raise Misread
    variable = _counted_variable(task, function)
    first, last = bounds(task, variable)
    if first == MINUS_INFINITY:
        raise Misread
    node = Node("iterated", "∑", (function.body, relation("=", variable, first), last))
    return present(task, node, node, verb="Find")

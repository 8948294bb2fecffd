"""Definitions among the operands (`f(x) = …`, `A = …`, `x = 5`), and putting them to use."""

from collections.abc import Sequence
from typing import NamedTuple

from mathcite.formulas.tree import BLANK, Node, build
from mathcite.formulas.variables import free_variables
from mathcite.tools.solver.task import Misread, Task

_USUAL_VARIABLES = "xtzθnyusk"


class Function(NamedTuple):
    body: Node
    parameters: tuple[Node, ...] = ()
    name: Node = BLANK

    @property
    def head(self) -> Node:
        """`f(x)`, or `y`, or else the body itself."""
        return (
            build("apply", self.name, *self.parameters)
            if self.parameters
            else self.body
            if self.name == BLANK
            else self.name
        )


def is_name(node: Node) -> bool:
    return node.kind == "variable" or (node.kind in ("index", "accent") and node.children[0].kind == "variable")


def definition(node: Node) -> Function | None:
    if node.kind == "chain" and len(node.children) == 2 and is_name(node.children[0].children[0]):  # y = f(x) = …
        return definition(node.children[1]) if node.children[0].text == "=" else None
    if node.kind != "relation" or node.text not in "=≔":
        return None
    head, body = node.children
    name, *parameters = head.children if head.kind == "apply" else (head,)
    if is_name(name) and all(map(is_name, parameters)) and name not in body.walk() and body != BLANK:
        return Function(body, tuple(parameters), name)
    return None


def flattened(operands: Sequence[Node]) -> list[Node]:
    """Statements joined by commas or "and", one by one."""
    found = []
    for node in operands:
        is_listed = node.kind == "list" and all(part.kind in ("relation", "chain") for part in node.children)
        found += flattened(node.children) if is_listed or node.text == "and" else [node]
    return found


def main_variable(*trees: Node) -> Node:
    """The variable meant when none is named. Among several, that is only clear if just one is a usual choice."""
    names = list(dict.fromkeys(name for tree in trees for name in free_variables(tree)))
    if len(names) <= 1:
        return names[0] if names else Node("variable", "x")
    usual = [name for name in names if name.text in "xyztθ"] or [
        name for name in names if name.text in _USUAL_VARIABLES
    ]
    if len(usual) != 1:
        raise Misread
    return usual[0]


def applied(node: Node, functions: Sequence[Function], depth: int = 0) -> Node:
    """The tree with each defined name replaced by what it stands for."""
    if depth > 20:
        raise Misread
    by_name = {function.name: function for function in functions}

    def call(head: Node, arguments: tuple[Node, ...]) -> Node | None:
        if head in by_name:
            own = by_name[head]
            parameters = own.parameters or (main_variable(own.body),)
            if len(parameters) != len(arguments):
                raise Misread
            others = [function for function in functions if function.name not in (head, *parameters)]
            return applied(own.body, others, depth + 1).substitute(dict(zip(parameters, arguments, strict=True)))
        if head.kind == "prime" and head.children[0] in by_name and len(arguments) == 1:
            own = by_name[head.children[0]]
            variable = own.parameters[0] if own.parameters else main_variable(own.body)
            slope = Node("derivative", "d", (build("add", own.body), variable, head.children[1]))
            return slope if arguments[0] == variable else build("at", slope, variable, *arguments)
        if head.text == "∘" and head.kind == "operation" and (inner := call(head.children[1], arguments)):
            return call(head.children[0], (inner,))
        if head.kind in ("add", "negate", "multiply", "divide") and all(
            name in by_name for name in free_variables(head)
        ):
            return head.map(lambda part: part if part.kind == "number" else call(part, arguments) or BLANK)
        return None

    def combines_functions(factor: Node) -> bool:
        names = free_variables(factor)
        return (
            bool(factor.children and names)
            and all(name in by_name and by_name[name].parameters for name in names)
            and "apply" not in {part.kind for part in factor.walk()}
        )

    if node.kind == "multiply" and len(node.children) == 2:
        head = node.children[0]
        if combines_functions(head) or (head in by_name and by_name[head].parameters):  # (f + g)(x)
            node = build("apply", *node.children)
    if node.kind == "apply" and (
        value := call(node.children[0], tuple(applied(a, functions, depth) for a in node.children[1:]))
    ):
        return value
    if node.kind == "prime" and node.children[0] in by_name:
        own = by_name[node.children[0]]
        return call(node, own.parameters or (main_variable(own.body),)) or node
    if node in by_name:
        return applied(by_name[node].body, [function for function in functions if function.name != node], depth + 1)
    if node.kind == "derivative":
        body, variable, order = node.children
        free = [function for function in functions if function.name != variable]
        slope = Node("derivative", node.text, (applied(body, free, depth), variable, order))
        return build("at", slope, variable, by_name[variable].body) if variable in by_name else slope
    return node.map(lambda child: applied(child, functions, depth))


def expression(task: Task) -> tuple[Node, Node]:
    """The one operand that is not a definition: as it was written, and with the definitions put in."""
    operands = flattened(task.operands)
    operands = [node.children[0] if node.text == "=" and node.children[1:] == (BLANK,) else node for node in operands]
    functions = [function for node in operands if (function := definition(node))]
    targets = [node for node in operands if not definition(node)]
    if len(functions) == 1 and not targets:
        return functions[0].head, functions[0].body
    if (
        len(targets) != 1
        or targets[0].kind in ("relation", "chain", "logic")
        or len({f.name for f in functions}) < len(functions)
    ):
        raise Misread
    result = applied(targets[0], functions)
    # A definition that changes nothing was meant in some other way.
    if any(applied(targets[0], [other for other in functions if other is not one]) == result for one in functions):
        raise Misread
    return targets[0], result


def function_and_points(task: Task) -> tuple[Function, dict[Node, Node]]:
    """The one function among the operands, and the values that are given for variables (`at x = 2`)."""
    operands = flattened([*task.operands, *task.options.get("at", ())])
    at = flattened(task.options.get("at", ()))
    values = {
        f.name: f.body
        for node in operands
        if (f := definition(node)) and not f.parameters and not free_variables(f.body)
    }
    rest = [node for node in operands if node not in at and not ((f := definition(node)) and f.name in values)]
    rest = [node for node in rest if not any((f := definition(other)) and node in (f.head, f.name) for other in rest)]
    if len(rest) != 1 or (rest[0].kind in ("relation", "chain", "logic", "list") and not definition(rest[0])):
        raise Misread
    function = definition(rest[0]) or Function(rest[0])
    for node in at:
        if not definition(node):
            names = function.parameters or (
                sorted(free_variables(function.body)) if node.kind == "tuple" else [main_variable(function.body)]
            )
            coordinates = node.children if node.kind == "tuple" else (node,)
            if len(coordinates) == len(names) + 1:
                names = [*names, function.name]
            if len(coordinates) != len(names) or node.kind == "relation":
                raise Misread
            values |= dict(zip(names, coordinates, strict=True))
        elif node.children[0] not in values:
            values[node.children[0]] = node.children[1]
    return function, values


def variable_of(task: Task, function: Function) -> Node:
    named = task.option("for")
    if named != BLANK:
        if not is_name(named):
            raise Misread
        return named
    return function.parameters[0] if len(function.parameters) == 1 else main_variable(function.body)

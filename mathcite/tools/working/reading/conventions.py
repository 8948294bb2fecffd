"""Notation that students mean in another way than the checker does by default."""

from collections.abc import Callable

from mathcite.formulas.notation import with_common_logarithms
from mathcite.formulas.symbols import TRIGONOMETRIC
from mathcite.formulas.tree import CALCULUS, ONE, PI, Node, build, function

Reading = Callable[[Node], Node]


def as_written(node: Node) -> Node:
    return node


def in_degrees(node: Node) -> Node:
    node = node.map(in_degrees)
    if node.kind != "function" or len(node.children) != 1:
        return node
    if node.text == "degrees":
        return node.children[0]
    if node.text in TRIGONOMETRIC:
        return function(node.text, function("degrees", *node.children))
    return build("divide", node, function("degrees", ONE)) if node.text.removeprefix("arc") in TRIGONOMETRIC else node


def other_readings(trees: list[Node]) -> list[Reading]:
    """Outside calculus, `log` may have base 10, and where there is no π, angles may be in degrees."""
    parts = [part for tree in trees for part in tree.walk()]
    if any(part.kind in (*CALCULUS, "prime") for part in parts):
        return []
    has_logarithms = any(part.text == "log" and len(part.children) == 1 for part in parts)
    has_angles = PI not in parts and any(part.text.removeprefix("arc") in TRIGONOMETRIC for part in parts)
    readings: list[Reading] = [with_common_logarithms] if has_logarithms else []
    return [*readings, in_degrees] if has_angles else readings

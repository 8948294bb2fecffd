"""The one node type of layout trees and operator trees. docs/formulas.md lists the kinds."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

MAX_DEPTH = 50
CALCULUS = ("iterated", "integral", "limit", "derivative")


class Node(NamedTuple):
    kind: str
    text: str = ""
    children: tuple[Node, ...] = ()

    def __repr__(self) -> str:
        if not self.children:
            return self.text or self.kind
        return f"({self.text or self.kind} {' '.join(map(repr, self.children))})"

    def walk(self) -> Iterator[Node]:
        """Every node, parents first, left to right."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            if node.children:
                stack += node.children[::-1]

    def map(self, change: Callable[[Node], Node]) -> Node:
        """This node with `change` applied to each child."""
        return Node(self.kind, self.text, tuple(map(change, self.children))) if self.children else self

    def substitute(self, replacements: dict[Node, Node]) -> Node:
        found = replacements.get(self)
        return self.map(lambda child: child.substitute(replacements)) if found is None else found

    @property
    def nodes(self) -> list[Node]:
        """Level by level, which is several times quicker than `walk`."""
        nodes = [self]
        for node in nodes:
            nodes += node.children
        return nodes

    @property
    def size(self) -> int:
        return len(self.nodes)

    @property
    def depth(self) -> int:
        depth, level = 0, [self]
        while level:
            depth, level = depth + 1, [child for node in level for child in node.children]
        return depth


EMPTY = Node("row")
BLANK = Node("blank")  # an operand that the notation leaves out, such as an integral's bounds
DOTS = Node("dots", "…")
ZERO, ONE, TWO = (Node("number", digit) for digit in "012")
E, IMAGINARY_UNIT, PI, INFINITY = (Node("constant", name) for name in "eiπ∞")
MINUS_INFINITY = Node("negate", "", (INFINITY,))


def row(*items: Node) -> Node:
    return Node("row", "", items)


def build(kind: str, *children: Node) -> Node:
    return Node(kind, "", children)


def function(name: str, *arguments: Node) -> Node:
    return Node("function", name, arguments)


def relation(sign: str, left: Node, right: Node) -> Node:
    return Node("relation", sign, (left, right))


def negated(node: Node) -> Node:
    return node.children[0] if node.kind == "negate" else build("negate", node)

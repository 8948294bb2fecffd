"""A place in a grouped writing line, which each layer of the grammar reads from."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from mathcite.formulas.keeping import kept
from mathcite.formulas.meaning.grouping import NoMeaning, group, sign
from mathcite.formulas.tree import BLANK, EMPTY, MAX_DEPTH, Node


class Cursor(ABC):
    def __init__(self, items: Sequence[Node], called: frozenset[str], depth: int) -> None:
        if depth > MAX_DEPTH:
            raise NoMeaning
        self.items, self.called, self.depth, self.at = list(items), called, depth, 0

    @abstractmethod
    def named(self, item: Node) -> Node:
        """The tightest rule of the grammar."""

    @abstractmethod
    def statement(self) -> Node:
        """The loosest rule of the grammar."""

    def more(self) -> bool:
        return self.at < len(self.items)

    def peek(self, ahead: int = 0) -> Node:
        return self.items[self.at + ahead] if self.at + ahead < len(self.items) else EMPTY

    def next_sign(self) -> str:
        if self.at >= len(self.items):
            return ""
        item = self.items[self.at]
        return item.text if item.kind == "symbol" else sign(item) if item.kind == "script" else ""

    def take(self) -> Node:
        if self.at == len(self.items):
            raise NoMeaning
        self.at += 1
        return self.items[self.at - 1]

    def deeper(self, rule: Callable[[], Node]) -> Node:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise NoMeaning
        node = rule()
        self.depth -= 1
        return node

    def read(self, items: Sequence[Node]) -> Node:
        """The meaning of all of these grouped items."""
        if len(items) == 1 and items[0].kind in ("number", "letter"):
            return self.named(items[0])
        return _meaning(type(self), tuple(items), self.called, self.depth + 1)

    def line(self, line: Node) -> Node:
        """The meaning of a row of the layout tree."""
        items = line.children
        return self.read(items if len(items) == 1 and items[0].kind in ("number", "letter") else group(items))

    def optional(self, line: Node) -> Node:
        return BLANK if line == EMPTY else self.line(line)


@kept
def _meaning(grammar: type[Cursor], items: tuple[Node, ...], called: frozenset[str], depth: int) -> Node:
    cursor = grammar(items, called, depth)
    node = cursor.statement()
    if cursor.more():
        raise NoMeaning
    return node

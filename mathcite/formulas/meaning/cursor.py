"""A place in a grouped writing line, which each layer of the grammar reads from."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from mathcite.formulas.meaning.grouping import NoMeaning, group, sign
from mathcite.formulas.tree import BLANK, EMPTY, MAX_DEPTH, Node


class Cursor(ABC):
    def __init__(self, items: Sequence[Node], called: frozenset[str], depth: int) -> None:
        if depth > MAX_DEPTH:
            raise NoMeaning
        self.items, self.called, self.depth, self.at = list(items), called, depth, 0

    @abstractmethod
    def over(self, items: Sequence[Node]) -> "Cursor":
        """A cursor at the start of a nested line."""

    @abstractmethod
    def statement(self) -> Node:
        """The loosest rule of the grammar."""

    def more(self) -> bool:
        return self.at < len(self.items)

    def peek(self, ahead: int = 0) -> Node:
        return self.items[self.at + ahead] if self.at + ahead < len(self.items) else EMPTY

    def next_sign(self) -> str:
        return sign(self.items[self.at]) if self.at < len(self.items) else ""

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
        if len(items) == 1 and items[0].kind == "number":
            return items[0]
        inner = self.over(items)
        node = inner.statement()
        if inner.more():
            raise NoMeaning
        return node

    def line(self, line: Node) -> Node:
        """The meaning of a row of the layout tree."""
        return self.read(group(line.children))

    def optional(self, line: Node) -> Node:
        return BLANK if line == EMPTY else self.line(line)

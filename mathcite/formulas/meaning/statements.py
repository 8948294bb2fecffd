"""The loosely binding half of the grammar: lists, logic and relations, over the terms of `terms.py`."""

from collections.abc import Sequence

from mathcite.formulas.meaning.calls import called_letters
from mathcite.formulas.meaning.grouping import NoMeaning, core, group, sign
from mathcite.formulas.meaning.terms import Terms
from mathcite.formulas.reading.layout import COMMA, GAP
from mathcite.formulas.symbols import IMPLICATIONS, ORDERS, RELATIONS
from mathcite.formulas.tree import BLANK, IMAGINARY_UNIT, MAX_DEPTH, E, Node, build, relation

STATEMENTS = frozenset({"relation", "chain", "logic", "quantifier", "modulo"})
_PUNCTUATION = frozenset(".,;:?")
_ARITHMETIC = frozenset(["", *"+−⋅"])
_MODULUS = Node("symbol", "mod")


def operator_tree(layout: Node) -> Node | None:
    """What the layout means, or None if any part of it has no known meaning."""
    items = list(layout.children)
    while items and (items[-1] == GAP or (items[-1].kind == "symbol" and items[-1].text in _PUNCTUATION)):
        items.pop()
    try:
        tree = Statements([], called_letters(layout), 0).read(group(items))
    except NoMeaning, RecursionError:
        return None
    if tree == BLANK or (len(items) > MAX_DEPTH and tree.depth > 2 * MAX_DEPTH):
        return None
    return _settle_constants(tree)


def _settle_constants(tree: Node) -> Node:
    """`i` and `e` are variables in a formula that counts with them."""
    counted: set[Node] = set()
    nodes = tree.nodes
    for node in nodes if IMAGINARY_UNIT in nodes or E in nodes else ():
        if node.kind == "index":
            counted.update(part for part in node.children[1].walk() if part == IMAGINARY_UNIT)
        elif node.kind == "iterated" and node.children[1] != BLANK:
            counted.update((node.children[1].children or node.children[1:])[:1])
        elif node.kind in ("limit", "integral", "derivative"):
            counted.add(node.children[1])
        elif node.kind == "relation" and node.text in ORDERS and IMAGINARY_UNIT in node.children:
            counted.add(IMAGINARY_UNIT)
    changed = {node: Node("variable", node.text) for node in counted if node.kind == "constant" and node.text in "ie"}
    return tree.substitute(changed) if changed else tree


def _states(items: Sequence[Node]) -> bool:
    return any(sign(item) in RELATIONS or (item.text == "()" and _states(item.children)) for item in items)


def _close_gaps(items: Sequence[Node]) -> list[Node]:
    """A wide space between two statements is a comma; any other is nothing."""
    parts: list[list[Node]] = [[]]
    for item in items:
        if item == GAP:
            parts.append([])
        else:
            parts[-1].append(item)
    joined: list[Node] = []
    for part in filter(None, parts):
        if joined and sign(joined[-1]) in ("", "∞", "…", "!", "∅") and _states(joined) and _states(part):
            joined += [COMMA] if sign(part[0]) in ("", "∑", "∫", "∏") else []
        joined += part
    return joined


class Statements(Terms):
    def __init__(self, items: Sequence[Node], called: frozenset[str], depth: int) -> None:
        super().__init__(_close_gaps(items) if GAP in items else items, called, depth)

    def statement(self) -> Node:
        if self.at == 0 and _ARITHMETIC.issuperset(map(sign, self.items)):  # as most scripts and fractions are
            items, node = self.items.copy(), self.sum()
            if not self.more():
                return node
            self.items, self.at = items, 0
        left = BLANK if self.next_sign() in IMPLICATIONS else self._conditioned()
        while (arrow := self.next_sign()) in IMPLICATIONS:
            self.take()
            left = Node("logic", arrow, (left, self._conditioned() if self.more() else BLANK))
        return left

    def _conditioned(self) -> Node:
        left = self._listed()
        while (word := self.next_sign()) in ("if", ":", "∀", "∃"):
            if word in ("if", ":"):
                self.take()
            right = self._listed()
            left = Node("logic", "if", (left, right)) if word != ":" else Node("operation", ":", (left, right))
        return left

    def _listed(self) -> Node:
        items = [self._joined(("or", "∨"))]
        while self.next_sign() in (",", ";") or (self.more() and items[-1].kind == "dots" and not self.next_sign()):
            if self.next_sign():
                self.take()
            if self.next_sign() in ("and", "or"):
                self.take()
            if not self.more() or self.next_sign() in IMPLICATIONS | {"if"}:
                break
            items.append(self._joined(("or", "∨")))
        if len(items) == 1:
            return items[0]
        stated = [place for place, item in enumerate(items) if item.kind in STATEMENTS]
        first, last = items[0], items[-1]
        if stated == [len(items) - 1] and last.kind == "relation" and last.text != "=":  # a, b ∈ S
            return relation(last.text, build("list", *items[:-1], last.children[0]), last.children[1])
        if stated == [0] and first.kind == "relation" and first.text in "=≠":  # x = 1, 2
            return relation(first.text, first.children[0], build("list", first.children[1], *items[1:]))
        return build("list", *items)

    def _conjunction(self) -> Node:
        return self._joined(("and", "∧"))

    def _joined(self, words: tuple[str, str]) -> Node:
        part = self._conjunction if words[0] == "or" else self._negated
        parts = [part()]
        written = ""
        while self.next_sign() in words:
            written = self.take().text
            parts.append(part())
        if len(parts) == 1:
            return parts[0]
        if written == words[1] and len(parts) == 2 and (mixed := _lattice_relation(written, *parts)):
            return mixed
        return Node("logic", words[0], tuple(parts))

    def _negated(self) -> Node:
        word = self.next_sign()
        if word in ("∀", "∃", "∄"):
            self.take()
            return self._quantified(word)
        return self.related()

    def _quantified(self, quantifier: str) -> Node:
        if self.next_sign() == "!":
            quantifier += self.take().text
        if self.peek(1).kind != "symbol" and core(self.peek()).kind == "letter":
            bound = self.named(self.take())
        else:
            names = [self.sum()]
            while self.next_sign() == "," and core(self.peek(1)).kind == "letter" and sign(self.peek(2)) in ",∈><":
                if self.peek(2).kind == "group":
                    break
                self.take()
                names.append(self.sum())
            bound = names[0] if len(names) == 1 else build("list", *names)
            if self.next_sign() in RELATIONS:
                bound = relation(self.take().text, bound, self.combination())
        if self.next_sign() in (",", ":", ".", ";"):
            self.take()
        body = self.deeper(self.statement) if self.more() else BLANK
        return Node("quantifier", quantifier, (bound, body))

    def related(self) -> Node:
        continues = self.next_sign() in RELATIONS and self.at == 0 and len(self.items) > 1
        sides, signs = [BLANK if continues else self._reduced()], []
        while (symbol := self.next_sign()) in RELATIONS:
            self.take()  # a script on a relation is a remark, or the name of a map
            signs.append(symbol)
            sides.append(self._reduced() if self.more() and self.next_sign() != "?" else self._left_out(signs))
        links = [relation(symbol, *sides[place : place + 2]) for place, symbol in enumerate(signs)]
        tree = sides[0] if not links else links[0] if len(links) == 1 else build("chain", *links)
        if self.at_modulus():
            return build("modulo", tree, self.read(self.take().children[1:]))
        if "≡" in signs and sides[-1].kind == "operation" and sides[-1].text == "mod":
            return build("modulo", tree.substitute({sides[-1]: sides[-1].children[0]}), sides[-1].children[1])
        return tree

    def _left_out(self, signs: list[str]) -> Node:
        if signs[-1] != "=":
            raise NoMeaning
        if self.more():
            self.take()
        return BLANK

    def _reduced(self) -> Node:
        left = self.combination()
        while self.peek() == _MODULUS:
            self.take()
            left = Node("operation", "mod", (left, self.combination()))
        return left


def _lattice_relation(symbol: str, left: Node, right: Node) -> Node | None:
    """In `a ∧ b = c` the wedge joins two terms, not a term and a statement."""
    word = "and" if symbol == "∧" else "or"
    if right.kind == "relation" and left.kind not in STATEMENTS and right.text in "=≤≥≡":
        return relation(right.text, Node("logic", word, (left, right.children[0])), right.children[1])
    if left.kind == "relation" and right.kind not in STATEMENTS and left.text in "=≤≥≡":
        return relation(left.text, left.children[0], Node("logic", word, (left.children[1], right)))
    return None

"""The meaning of one item of a line: a symbol, a fraction, a bracketed part, with its scripts."""

from collections.abc import Sequence

from mathcite.formulas.meaning.cursor import Cursor
from mathcite.formulas.meaning.grouping import NoMeaning, group, sign, split
from mathcite.formulas.symbols import CONSTANTS, MARKS, RELATIONS
from mathcite.formulas.tree import BLANK, DOTS, EMPTY, TWO, Node, build, function

_FENCED_FUNCTIONS = {"||": "abs", "‖‖": "norm", "⌊⌋": "floor", "⌈⌉": "ceil"}
_PLACEHOLDERS = ([Node("symbol", "⋅")], [Node("symbol", "−")], [Node("symbol", "∙")], [Node("symbol", ".")])
_TRANSPOSES = ("T", "𝖳", "⊤", "⊺")


class Atoms(Cursor):
    def named(self, item: Node) -> Node:
        kind = item.kind
        if kind in ("number", "wildcard"):
            return item
        if kind in ("letter", "name"):
            return Node("constant" if item.text in CONSTANTS else "variable", item.text)
        if kind == "script":
            base, below, above = item.children
            return self.scripted(self.named(base), below, above)
        if kind == "group":
            return self._fenced(item.text, item.children)
        if kind == "fraction":
            return build("divide", *map(self.line, item.children))
        if kind == "root":
            return build(
                "root", self.line(item.children[0]), TWO if item.children[1] == EMPTY else self.line(item.children[1])
            )
        if kind == "accent":
            return self._accented(item)
        if kind == "table":
            return self._matrix(item)
        if kind == "symbol" and item.text in CONSTANTS:
            return Node("constant", item.text)
        if kind == "symbol" and item.text == "…":
            return DOTS
        raise NoMeaning

    def _accented(self, item: Node) -> Node:
        base = self.line(item.children[0])
        if base.kind == "constant" and base.text in "ie":  # unit vectors
            base = Node("variable", base.text)
        return Node("accent", item.text, (base,))

    def scripted(self, base: Node, below: Node, above: Node) -> Node:
        if below != EMPTY:
            if base.kind == "constant" and base.text in "eiπ":
                base = Node("variable", base.text)
            mark = sign(below.children[0]) if len(below.children) == 1 else ""
            base = build("index", base, Node("constant", mark) if mark in MARKS else self.line(below))
        raised = list(above.children)
        primes = 0
        while raised and sign(raised[0]) == "′" and raised[0].kind == "symbol":
            primes, raised = primes + 1, raised[1:]
        if primes:
            base = build("prime", base, Node("number", str(primes)))
        if not raised:
            return base
        if len(raised) == 1 and raised[0].text in _TRANSPOSES and base.kind not in ("number", "constant"):
            return Node("mark", "⊤", (base,))
        if all(item.kind == "symbol" and item.text in MARKS for item in raised):
            mark = "".join(item.text for item in raised)
            return function("degrees", base) if mark == "∘" and base.kind != "variable" else Node("mark", mark, (base,))
        grouped = group(raised)
        if len(grouped) == 1 and grouped[0].text == "()" and base.kind in ("variable", "index"):
            if base.text in self.called or base.text in ("f", "g", "y") or len(grouped[0].children) == 1:
                return build("prime", base, self.read(grouped[0].children))
        return build("power", base, self.read(grouped))

    def arguments(self, items: Sequence[Node]) -> tuple[Node, ...]:
        if any(sign(item) in ("∀", "∃") for item in items):
            return (self.read(items),)
        return tuple(BLANK if part in _PLACEHOLDERS else self.read(part) for part in split(items, ",;"))

    def _fenced(self, brackets: str, items: tuple[Node, ...]) -> Node:
        if len(items) == 1 and items[0].kind == "stack" and brackets == "()":
            return function("binomial", *map(self.line, items[0].children))
        if len(items) == 1 and items[0].kind == "table":
            if brackets == "{":
                return self._cases(items[0])
            matrix = self._matrix(items[0])
            return function("det", matrix) if brackets == "||" else matrix
        if brackets == "{}":
            return self._set(items)
        parts = self.arguments(items)
        if brackets in _FENCED_FUNCTIONS and len(parts) == 1:
            return function(_FENCED_FUNCTIONS[brackets], *parts)
        if brackets == "⟨⟩":
            if len(parts) == 1 and parts[0].kind == "relation" and parts[0].text == "∣":
                parts = parts[0].children
            return function("inner" if len(parts) == 2 else "angled", *parts)
        if brackets in ("()", "[]") and len(parts) == 1:
            # Round one symbol, square brackets can't be for grouping: [x] is a class or an integer part.
            return function("bracket", *parts) if brackets == "[]" and not parts[0].children else parts[0]
        if brackets in ("[]", "[)", "(]") and len(parts) == 2:
            return Node("interval", brackets, parts)
        if brackets in ("()", "[]"):
            return build("tuple", *parts)
        raise NoMeaning

    def _set(self, items: tuple[Node, ...]) -> Node:
        for place, item in enumerate(items):
            if item.kind == "symbol" and item.text in (":", "∣"):
                return build("setbuilder", self.read(items[:place]), self.read(items[place + 1 :]))
        return build("set", *self.arguments(items)) if items else Node("constant", "∅")

    def _matrix(self, table: Node) -> Node:
        if not table.children:
            raise NoMeaning
        return build("matrix", *(build("list", *map(self.optional, line.children)) for line in table.children))

    def _cases(self, table: Node) -> Node:
        lines = []
        for line in table.children:
            cells = [_trimmed(cell.children) for cell in line.children]
            cells = [cell for cell in cells if cell]
            if not cells:
                raise NoMeaning
            rest = [item for cell in cells[1:] for item in cell]
            if not rest or sign(rest[0]) in RELATIONS or any(sign(item) in RELATIONS for item in cells[0]):
                lines.append(self.read(group(cells[0] + rest)))  # a line of a system
            else:
                condition = BLANK if sign(rest[0]) == "otherwise" else self.read(group(rest))
                lines.append(build("case", self.read(group(cells[0])), condition))
        return build("cases" if lines and all(line.kind == "case" for line in lines) else "list", *lines)


def _trimmed(items: Sequence[Node]) -> list[Node]:
    kept = [item for item in items if item.kind != "gap"]
    while kept and sign(kept[0]) in ("if", ",", ":"):
        del kept[0]
    while kept and sign(kept[-1]) in (",", ".", ";", "if"):
        kept.pop()
    return kept

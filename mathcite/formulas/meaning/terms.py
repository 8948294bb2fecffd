"""The tightly binding half of the grammar: sums, products, functions and the operators of calculus."""

import re

from mathcite.formulas.meaning.atoms import Atoms
from mathcite.formulas.meaning.differentials import find_differential, leibniz, slashed_leibniz
from mathcite.formulas.meaning.grouping import NoMeaning, core, sign
from mathcite.formulas.symbols import (
    CONSTANTS,
    EXTREMA,
    FUNCTIONS,
    INTEGRALS,
    ITERATED,
    LIMITS,
    PREFIXES,
    PRODUCTS,
    SET_OPERATIONS,
    SIGNS,
    TRIGONOMETRIC,
)
from mathcite.formulas.tree import BLANK, EMPTY, ONE, Node, build, function

_STARTS_FACTOR = ITERATED | INTEGRALS | PREFIXES | CONSTANTS | {"…", "¬"}
_SMALL_ITERATED = dict(zip("∪∩⊕⊗", "⋃⋂⨁⨂", strict=True))
_REPEATING = re.compile(r"(?:(\d)\1\1|(\d{2,})\2)$")
_MINUS_ONE = build("negate", ONE)
_AFTER_A_LETTER = frozenset(["()", "[]", *"!%′|"])  # and that belong to it
_EXPECTATIONS = frozenset("EP𝔼ℙ𝐄V")


def _product(factors: list[Node]) -> Node:
    return factors[0] if len(factors) == 1 else build("multiply", *factors)


def _signed(symbol: str, term: Node) -> Node:
    return term if symbol == "+" else build("negate", term) if symbol == "−" else Node("plusminus", symbol, (term,))


def is_scalar_letter(name: str) -> bool:
    """Bold, blackboard and script letters name vectors, matrices and sets."""
    return len(name) > 1 or name < "\u2100" or name in "ℓℏ"


def _is_set_or_vector(node: Node) -> bool:
    while node.kind in ("index", "power", "mark") or (node.kind, node.text) == ("operation", "×"):
        node = node.children[0]
    if node.kind in ("variable", "constant"):
        return node.text.isupper() or not (is_scalar_letter(node.text) or node.text == "∞")
    return node.kind in ("set", "interval", "tuple", "matrix", "setbuilder", "accent", "operation")


def _is_vector(node: Node) -> bool:
    """A small bold letter, one with an arrow, or a sum or cross product of those."""
    if node.kind in ("add", "negate", "index") or node.text == "×":
        return _is_vector(node.children[0])
    return node.text == "vec" or (node.kind == "variable" and node.text.islower() and not is_scalar_letter(node.text))


class Terms(Atoms):
    def combination(self) -> Node:
        left = self.sum()
        while (symbol := self.next_sign()) in SET_OPERATIONS:
            self.take()
            left = Node("operation", symbol, (left, self.sum()))
        return left

    def sum(self) -> Node:
        terms = [self._term()]
        while (symbol := self.next_sign()) in SIGNS:
            if self.take().kind != "symbol":
                raise NoMeaning
            terms.append(_signed(symbol, self._term()))
        return terms[0] if len(terms) == 1 else build("add", *terms)

    def _term(self) -> Node:
        if self.peek().kind == "symbol" and self.peek().text in SIGNS:
            return _signed(self.take().text, self.deeper(self._term))
        factors = self._adjacent()
        while (symbol := self.next_sign()) in ("⋅", "×", "/", "÷") or symbol in PRODUCTS or self._dot_product():
            operator = self.take()
            if symbol in ("/", "÷"):
                # 1/2x is half of x, as calculators have it, but a/bc is a over bc, as books do.
                numeric = self.peek().kind == "number" and [factor.kind for factor in factors] == ["number"]
                below = [self._factor()] if numeric else self._operand(denominator=True)
                factors = [build("divide", _product(factors), _product(below))]
                factors += self._adjacent() if self._starts_factor() else []
                continue
            right = self._operand()
            crossed = symbol == "×" and (_is_set_or_vector(factors[-1]) and _is_set_or_vector(right[0]))
            if crossed or (
                symbol in PRODUCTS and not (symbol == "∗" and "number" in (factors[-1].kind, right[0].kind))
            ):
                subscript = (self.line(operator.children[1]),) if operator.kind == "script" else ()
                factors = [Node("operation", symbol, (_product(factors), _product(right), *subscript))]
            elif symbol == "⋅" and _is_vector(factors[-1]) and _is_vector(right[-1]):
                factors = [function("inner", _product(factors), _product(right))]
            elif operator.kind == "symbol":
                factors += right
            else:
                raise NoMeaning
        return _product(factors)

    def _dot_product(self) -> bool:
        """A full stop between two factors, as in `a.b`."""
        return self.next_sign() == "." and core(self.peek(1)).kind in ("letter", "group", "fraction", "name", "root")

    def _operand(self, denominator: bool = False) -> list[Node]:
        if self.peek().kind == "symbol" and self.peek().text in SIGNS:
            return [_signed(self.take().text, self.deeper(lambda: _product(self._operand(denominator))))]
        if not denominator:
            return self._adjacent()
        closed = core(self.peek()).kind == "group"
        factors = [self._factor()]
        while self._starts_factor() and core(self.peek()).kind != "name" and self.next_sign() not in _STARTS_FACTOR:
            if closed and core(self.peek()).kind != "group":
                break
            factors.append(self._factor())
        return factors

    def at_modulus(self) -> bool:
        item = self.peek()
        return item.kind == "group" and bool(item.children) and sign(item.children[0]) == "mod"

    def _starts_factor(self) -> bool:
        symbol = self.next_sign()
        return symbol in _STARTS_FACTOR if symbol else self.more() and not self.at_modulus()

    def _adjacent(self) -> list[Node]:
        factors = [self._factor()]
        while self._starts_factor():
            if self.items[self.at - 1].kind == "number" == core(self.peek()).kind:
                raise NoMeaning
            factors.append(self._factor())
        return factors

    def _factor(self) -> Node:
        item, following = self.peek(), self.peek(1)
        # The commonest cases by far, in which none of the rest applies.
        if following.kind != "script" and following.text not in _AFTER_A_LETTER:
            if item.kind == "letter" and item.text not in "dΔ":
                return self.named(self.take())
            if (
                item.kind == "number"
                and following.kind not in ("fraction", "accent")
                and following.text not in (".", "…")
            ):
                return self.take()
        if self.more() and (slashed := slashed_leibniz(self.items, self.at)):
            self.items[self.at : self.at + slashed[1]] = [slashed[0]]
        item = self.take()
        if sign(item) in _SMALL_ITERATED:  # with nothing on its left, ∪ stands for ⋃
            item = item.substitute({core(item): Node("symbol", _SMALL_ITERATED[sign(item)])})
        base, below, above = item.children if item.kind == "script" else (item, EMPTY, EMPTY)
        symbol = base.text if base.kind == "symbol" else ""
        if symbol in ITERATED or (base.kind == "name" and base.text in EXTREMA and below != EMPTY):
            return Node("iterated", base.text, (self.deeper(self._term), self.optional(below), self.optional(above)))
        if symbol in INTEGRALS:
            return self.deeper(lambda: self._integral(symbol, self.optional(below), self.optional(above)))
        if symbol in PREFIXES or symbol == "¬":
            operator = Node("prefix", symbol, (self._prefixed(symbol), self.optional(below), self.optional(above)))
            return Node("logic", "not", operator.children[:1]) if symbol == "¬" else operator
        if base.kind == "name" and base.text in LIMITS:
            return self._limit(base.text, below)
        if base.kind == "name" and base.text in FUNCTIONS:
            node = self.deeper(lambda: self._function(base.text, below, above))
        elif item.kind == "fraction" and (parts := leibniz(item)):
            node = self._derivative(sign(item.children[0].children[0]) or "d", *parts)
        elif item[:2] == ("letter", "Δ") and self.peek().kind == "letter":  # an increment, not a product
            node = Node("variable", item.text + self.take().text)
        elif item.kind == "number":
            node = self._number(item)
        else:
            node = self._applied(self.named(item), base)
            if node.kind == "apply" and len(node.children) == 2 and node.children[0].text in ("abs", "floor", "ceil"):
                node = function(node.children[0].text, node.children[1])  # by name, in place of its brackets
        return self._postfixed(node)

    def _prefixed(self, symbol: str) -> Node:
        if symbol == "∇" and self.next_sign() in ("⋅", "×"):
            return function("div" if self.take().text == "⋅" else "curl", self.deeper(self._factor))
        if symbol in "∠∡△":
            return self.deeper(lambda: _product(self._adjacent()))
        return self.deeper(self._factor)

    def _number(self, number: Node) -> Node:
        following = self.peek()
        if following.kind == "fraction" and number.text.isdigit():
            parts = [line.children[0].text for line in following.children if len(line.children) == 1]
            if len(parts) == 2 and all(part.isascii() and part.isdigit() for part in parts):
                if float(parts[0]) < float(parts[1]):  # a mixed number
                    return build("add", number, self.named(self.take()))
        digits = number.text
        if self.next_sign() == "." and digits.isdigit() and self.peek(1).kind == "accent":
            digits += self.take().text
        if "." in digits and self.peek().kind == "accent" and self.peek().text in ("bar", "dot"):
            period = self.line(self.take().children[0]).text
        elif "." in digits and self.next_sign() == "…":
            self.take()
            repeated = _REPEATING.search(digits[-60:])
            if not repeated:
                return function("truncated", number)
            period = repeated[1] or repeated[2]
        else:
            return number
        if not period.isdigit():
            raise NoMeaning
        nines = "9" * len(period) + "0" * len(digits.partition(".")[2])
        return build("add", number, build("divide", Node("number", period), Node("number", nines)))

    def _postfixed(self, node: Node) -> Node:
        while (symbol := self.next_sign()) in ("!", "%", "′", "|"):
            item = self.take()
            if symbol == "|":
                return build("evaluated", node, self.optional(item.children[1]), self.optional(item.children[2]))
            if symbol == "!" and item.kind == "symbol" and self.next_sign() == "!":
                item, node = self.take(), function("doublefactorial", node)
            elif symbol == "%":
                node = build("divide", node, Node("number", "100"))
            else:
                node = function("factorial", node) if symbol == "!" else build("prime", node, ONE)
            if item.kind == "script":
                node = self.scripted(node, *item.children[1:])
        return node

    def _applied(self, head: Node, written: Node) -> Node:
        """`head` applied to the brackets after it, if it is a function."""
        while core(self.peek()).kind == "group" and not self.at_modulus():
            brackets = core(self.peek())
            if written.kind == "accent" and len(written.children[0].children) == 1:
                written = written.children[0].children[0]
            if brackets.text == "()" and brackets.children and brackets.children[0].kind not in ("stack", "table"):
                kind = "apply"
                composed = head.kind == "operation" or (head.kind == "derivative" and len(brackets.children) == 1)
                is_function = written.text in self.called or written.kind == "name" or head.kind == "prime"
                if not (is_function or composed or self._is_initial_value(head, brackets)):
                    break
            elif brackets.text == "[]" and (written.text in _EXPECTATIONS or written.kind == "name"):
                kind = "apply"
            elif brackets.text == "[]" and written.kind == "letter" and _is_set_or_vector(head):
                kind = "adjoin"
            else:
                break
            item = self.take()
            if head.kind == "constant" and head.text in "eiπ":
                head = Node("variable", head.text)
            head = build(kind, head, *self.arguments(brackets.children))
            head, written = self.scripted(head, *item.children[1:]) if item.kind == "script" else head, EMPTY
        return head

    def _is_initial_value(self, head: Node, brackets: Node) -> bool:
        """`y(0) = 1` after a comma, in a formula that has used `y` as a number."""
        follows_comma = self.at > 1 and sign(self.items[self.at - 2]) in (",", ";")
        is_constant = all(part.kind != "letter" or part.text in "πe" for part in brackets.walk())
        return head.kind == "variable" and follows_comma and is_constant and sign(self.peek(1)) == "="

    def _function(self, name: str, below: Node, above: Node) -> Node:
        exponent = self.optional(above)
        if exponent == _MINUS_ONE:
            if name not in TRIGONOMETRIC:
                raise NoMeaning
            name, exponent = "arc" + name, BLANK
        item = self.peek()
        brackets = core(item)
        enclosed = brackets.kind == "group" and brackets.text in ("()", "[]", "{}") and bool(brackets.children)
        if enclosed and brackets.children[0].kind not in ("stack", "table"):
            self.take()
            is_list = brackets.text != "{}" or not any(sign(part) in (":", "∣") for part in brackets.children)
            arguments = self.arguments(brackets.children) if is_list else (self.named(brackets),)
        elif self.more() and (self._starts_factor() or self.next_sign() == "−"):
            item, arguments = EMPTY, (self._bare_argument(),)
        else:
            item, arguments = EMPTY, (BLANK,)
        node = function(name, *arguments)
        if below != EMPTY and name == "log" and len(arguments) == 1:
            node = function(name, *arguments, self.line(below))
        elif below != EMPTY:
            node = build("apply", build("index", Node("variable", name), self.line(below)), *arguments)
        if exponent != BLANK:
            node = build("power", node, exponent)
        return self.scripted(node, *item.children[1:]) if item.kind == "script" else node

    def _bare_argument(self) -> Node:
        """`sin 2πx` takes all three factors; `sin x cos x`, `sin x (1 + x)` and `sin x dx` take one."""
        if self.next_sign() == "−":
            return _signed(self.take().text, self.deeper(self._bare_argument))
        first = self.peek()
        if first.kind == "letter" and first.text not in self.called:
            factors = [self._postfixed(self.named(self.take()))]
        else:
            factors = [self._factor()]
        while self._starts_factor() and not self.next_sign() and core(first).kind != "name":
            following = core(self.peek())
            only_numbers = all(factor.kind in ("number", "constant") for factor in factors)
            is_letter = following.kind == "letter" and following.text not in ("d", "e", *self.called)
            if not (is_letter or (only_numbers and following.kind in ("group", "fraction", "root"))):
                break
            factors.append(self._factor())
        return _product(factors)

    def _limit(self, name: str, below: Node) -> Node:
        approach = self.optional(below)
        variable, target = approach, BLANK
        if approach.kind == "relation" and approach.text in "→↑↓↗↘":
            variable, target = approach.children
            if approach.text != "→":
                target = Node("mark", "−" if approach.text in "↑↗" else "+", (target,))
        body = self.deeper(self._term)
        # The limit of `√(x²+x) − x` is of both terms, since x means nothing outside it.
        terms = [body]
        while self.next_sign() in ("+", "−") and core(self.peek(1)).text not in LIMITS:
            place, symbol = self.at, self.take().text
            term = self.deeper(self._term)
            if variable not in term.walk() or any(part.kind == "limit" for part in term.walk()):
                self.at = place
                break
            terms.append(_signed(symbol, term))
        return Node("limit", name, (body if len(terms) == 1 else build("add", *terms), variable, target))

    def _derivative(self, d: str, numerator: list[Node], variables: list[tuple[Node, Node]]) -> Node:
        if numerator:
            node = self.read(numerator)
        elif core(self.peek()).kind == "group" and core(self.peek(1)).kind in ("row", "symbol"):
            node = self.deeper(self._factor)
        elif self._starts_factor():
            node = self.deeper(self._term)
        else:
            node = BLANK
        for variable, order in variables:
            node = Node("derivative", d, (node, self.named(variable), self.line(order)))
        return self._applied(node, EMPTY) if numerator else node

    def _integral(self, symbol: str, lower: Node, upper: Node) -> Node:
        end = find_differential(self.items, self.at)
        if end is None:
            return Node("integral", symbol, (self._term() if self.more() else BLANK, BLANK, lower, upper))
        inside = self.items[self.at : end]
        if inside and sign(inside[-1]) == "⋅":
            inside.pop()
        self.at = end + 1
        measure = self.take()
        variable = self.named(measure)
        if measure.text in self.called:
            variable = self._applied(variable, measure)
        if self.next_sign() == "/" or (not inside and self._starts_factor()):  # ∫ dx/x, ∫ dx f(x)
            self.items[self.at : self.at] = inside or ([ONE] if self.next_sign() == "/" else [])
            body = self._term()
        else:
            body = self.read(inside) if inside else ONE
        while symbol in "∬∭" and self.peek() == Node("letter", "d"):
            self.take()
            variable = build("list", variable, self.named(self.take()))
        return Node("integral", symbol, (body, variable, lower, upper))

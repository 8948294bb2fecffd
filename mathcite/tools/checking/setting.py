"""What the variables of a comparison range over, and values at points of that range."""

from collections.abc import Callable, Mapping, Sequence

from flint import acb, ctx, fmpq

from mathcite.formulas.computing.domains import exact
from mathcite.formulas.computing.symbolic import Translator
from mathcite.formulas.computing.values import Evaluator, Uncertain, Undefined, Value, bits, number_node, unknowns
from mathcite.formulas.printing import to_latex
from mathcite.formulas.symbols import ORDERS
from mathcite.formulas.tree import IMAGINARY_UNIT, TWO, ZERO, Node
from mathcite.tools.assumptions import Assumptions

Point = Mapping[Node, Node]  # each value is a tree, such as 1/2 or π, so that it can be shown
_MAX_WRITTEN = 10**12  # binary places
_PARTS = ("Re", "Im", "arg", "conjugate")
_PRECISION, _MAX_PRECISION = 384, 40_000


def counters(tree: Node) -> set[Node]:
    """The variables that only make sense as whole numbers: in a sum's bounds, a factorial, or `(-1)^n`."""
    counted: list[Node] = []
    for node in tree.walk():
        if node.kind == "iterated" and node.text in "∑∏":
            counted += [*node.children[1].children[1:], node.children[2]]
        elif node.kind == "function" and node.text in ("factorial", "doublefactorial", "gcd", "lcm"):
            counted += node.children
        elif node.text == "binomial" or (node.kind == "power" and _is_negative_number(node.children[0])):
            counted += node.children[1:]
    return {part for node in counted for part in node.walk() if part.kind in ("variable", "index")}


def _is_negative_number(node: Node) -> bool:
    return node.kind == "negate" and not any(part.kind == "variable" for part in node.walk())


def _is_imaginary(node: Node) -> bool:
    """The imaginary unit, written as `i` or as the square root of a negative number."""
    return node == IMAGINARY_UNIT or (
        node.kind == "root" and node.children[1] == TWO and (exact(node.children[0]) or 0) < 0
    )


def _cartesian_parts(parts: list[Node]) -> set[Node]:
    """The letters that multiply i, and those that such a product is added to."""
    letters: set[Node] = set()
    for node in parts:
        terms = (
            [term.children[0] if term.kind == "negate" else term for term in node.children]
            if node.kind == "add"
            else [node]
        )
        products = [term for term in terms if term.kind == "multiply" and IMAGINARY_UNIT in term.children]
        if any(part.kind in ("variable", "index") for product in products for part in product.children):
            letters.update(terms, *(product.children for product in products))
    return {letter for letter in letters if letter.kind in ("variable", "index") and letter.text not in ("z", "w")}


class Setting:
    def __init__(self, trees: Sequence[Node], assumptions: Assumptions | None = None) -> None:
        self.assumptions = assumptions = assumptions or Assumptions()
        self.trees, self.facts = tuple(trees), assumptions.facts
        everything = (*trees, *self.facts)
        parts = [part for tree in everything for part in tree.walk()]
        # Taking the real part or the conjugate of z says that z is complex.
        taken_apart = {name for part in parts if part.text in _PARTS for name in part.walk() if name.text in ("z", "w")}
        self._complexes = assumptions.complexes | taken_apart
        self._all_complex = any(map(_is_imaginary, parts)) and not assumptions.complexes
        self.is_complex = self._all_complex or bool(self._complexes)
        self.integers = assumptions.integers | (
            set().union(*map(counters, trees)) - assumptions.reals - assumptions.complexes
        )
        # An order, such as x > 0, says that its variable is real.
        ordered = {side for fact in self.facts if fact.text in ORDERS for side in fact.children}
        self._reals = assumptions.reals | ordered
        # So does being the a or the b of a + bi, unless there is an equation that it may have to solve.
        is_stated = any(part.kind == "relation" for tree in trees for part in tree.walk())
        self.cartesian = set() if is_stated else _cartesian_parts(parts) - self._complexes

    @property
    def variables(self) -> list[Node]:
        return sorted({name for tree in (*self.trees, *self.facts) for name in unknowns(tree)})

    def about(self, *trees: Node) -> Setting:
        """The same ranges, for other trees."""
        other = Setting(trees, self.assumptions)
        other.is_complex |= self.is_complex
        other._all_complex |= self._all_complex
        other._complexes = other._complexes | self._complexes
        other.integers |= self.integers
        return other

    def is_real(self, variable: Node) -> bool:
        if variable in self._reals or variable in self.integers or variable in self.cartesian:
            return True
        return not (self._all_complex or variable in self._complexes)

    def translator(self) -> Translator:
        def known(variable: Node) -> dict[str, bool]:
            properties = (
                {"integer": True} if variable in self.integers else {"real": True} if self.is_real(variable) else {}
            )
            for fact in self.facts:
                if fact.kind == "relation" and fact.children[0] == variable and fact.children[1].kind == "number":
                    strict = fact.text == ">" or (
                        fact.text == "≥" and fact.children[1] != ZERO and float(fact.children[1].text) > 0
                    )
                    properties |= {"positive": True} if strict else {"nonnegative": True} if fact.text == "≥" else {}
            return properties

        return Translator(known)

    def at[T](self, point: Point, question: Callable[[Evaluator], T], precision: int = _PRECISION) -> T:
        """Ask something at a point, with as much precision as it takes. Outside the assumptions, it is `Undefined`."""
        while True:
            evaluator = Evaluator({}, self.is_complex)
            try:
                with ctx.workprec(precision):
                    evaluator.point = {name: evaluator.value(value) for name, value in point.items()}
                    evaluator.scale = 0
                    if not all(map(evaluator.holds, self.facts)):
                        raise Undefined
                    return question(evaluator)
            except Uncertain:
                needed = max(2 * precision if precision < 1000 else 0, 6 * evaluator.scale + 256)
                if not precision < needed <= _MAX_PRECISION:
                    raise
                precision = needed


def shown(point: Point) -> dict[str, str]:
    return {name.text if name.kind == "variable" else to_latex(name): to_latex(value) for name, value in point.items()}


def where(point: Point) -> str:
    return ", ".join(f"${to_latex(name)} = {to_latex(value)}$" for name, value in point.items())


def in_words(value: Value) -> str:
    """A short fraction exactly, and anything else rounded."""
    if bits(value) > _MAX_WRITTEN:
        return "too far from 1 to write"
    if isinstance(value, fmpq) and value.height_bits() < (200 if value.q == 1 else 32):
        return f"${to_latex(number_node(value))}$"
    return (
        f"${decimal(value)}$"
        if isinstance(value, acb) and value.is_exact() and bits(value) < 10
        else f"about ${decimal(value)}$"
    )


def decimal(value: Value, digits: int = 6) -> str:
    if bits(value) > _MAX_WRITTEN:
        return r"\text{a number too extreme to write}"
    parts = []
    for part, unit in ((acb(value).real, ""), (acb(value).imag, "i")):
        if not part.contains(0):
            mantissa, _, exponent = part.str(digits, radius=False).partition("e")
            mantissa = mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa
            parts.append(mantissa + (rf" \times 10^{{{int(exponent)}}}" if exponent else "") + unit)
    return " + ".join(parts).replace("+ -", "- ") or "0"

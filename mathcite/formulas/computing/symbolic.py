"""Operator trees to SymPy objects and back. Each object is built by its constructor: no text reaches `sympify`."""

import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.matrices.exceptions import MatrixError

from mathcite.formulas.computing.values import Unsupported, rational
from mathcite.formulas.printing import to_latex
from mathcite.formulas.symbols import TRIGONOMETRIC
from mathcite.formulas.tree import BLANK, ONE, E, Node, build, function, relation
from mathcite.formulas.variables import bound_by, is_number

_CONSTANTS = {
    "π": sympy.pi, "e": sympy.E, "i": sympy.I, "∞": sympy.oo, "∅": sympy.S.EmptySet, "ℕ": sympy.S.Naturals,
    "ℤ": sympy.S.Integers, "ℚ": sympy.S.Rationals, "ℝ": sympy.S.Reals, "ℂ": sympy.S.Complexes,
}  # fmt: skip
_NAMED = {
    **{name: getattr(sympy, name) for name in (*TRIGONOMETRIC, "erf", "erfc", "floor", "factorial", "binomial", "arg")},
    **{"arc" + name: getattr(sympy, "a" + name) for name in TRIGONOMETRIC},
    "ln": sympy.log, "abs": sympy.Abs, "ceil": sympy.ceiling, "sgn": sympy.sign, "max": sympy.Max, "min": sympy.Min,
    "doublefactorial": sympy.factorial2, "Re": sympy.re, "Im": sympy.im, "conjugate": sympy.conjugate,
    "Γ": sympy.gamma, "ζ": sympy.zeta, "Si": sympy.Si, "Ci": sympy.Ci, "Ei": sympy.Ei, "erfi": sympy.erfi,
    "Ai": sympy.airyai, "Bi": sympy.airybi, "besselJ": sympy.besselj, "besselY": sympy.bessely,
    "besselI": sympy.besseli, "besselK": sympy.besselk,
}  # fmt: skip
_NAMES = {made: name for name, made in _NAMED.items()}
_RELATIONS = {"=": sympy.Eq, "≠": sympy.Ne, "<": sympy.Lt, "≤": sympy.Le, ">": sympy.Gt, "≥": sympy.Ge}
_SIGNS = {made: sign for sign, made in _RELATIONS.items()}
_LOGIC = {"and": sympy.And, "or": sympy.Or, "not": sympy.Not, "⇒": sympy.Implies, "⇔": sympy.Equivalent}
_OPERATIONS = {"∪": sympy.Union, "∩": sympy.Intersection, "∖": sympy.Complement, "mod": sympy.Mod}
_MAX_BITS = 200_000


def _whole(made: Callable[..., Any]) -> Callable[..., Any]:
    def apply(*numbers: Any) -> Any:
        if not all(number.is_Integer for number in numbers):  # SymPy would take the letters for polynomials
            raise Unsupported("gcd and lcm of letters")
        return sympy.Integer(made(*numbers))

    return apply


_FUNCTIONS: dict[str, Callable[..., Any]] = _NAMED | {
    "ψ": sympy.digamma, "exp": sympy.exp, "log": sympy.log, "lg": lambda x: sympy.log(x, 10),
    "degrees": lambda x: x * sympy.pi / 180,
    "gcd": _whole(sympy.igcd), "lcm": _whole(sympy.ilcm), "det": lambda m: m.det(), "tr": lambda m: m.trace(),
    "rank": lambda m: sympy.Integer(m.rank()), "norm": lambda m: m.norm(), "inner": lambda u, v: u.dot(v),
    "factorial": lambda n: sympy.factorial(n, evaluate=not (n.is_Integer and n > 20_000)),
}  # fmt: skip


class Translator:
    """Remembers which tree each symbol stands for, so that results can be translated back."""

    def __init__(self, assumptions: Callable[[Node], Mapping[str, bool]] = lambda _: {}) -> None:
        self._assumptions = assumptions
        self._trees: dict[str, Node] = {}
        self.functions: dict[Node, Any] = {}  # letters that stand for functions, such as y for y(x)

    def _name(self, node: Node) -> str:
        name = node.text if node.kind == "variable" else to_latex(node).replace("{", "").replace("}", "")
        while self._trees.setdefault(name, node) != node:
            name += "'"
        return name

    def symbol(self, node: Node) -> Any:
        return sympy.Symbol(
            self._name(node), **(self._assumptions(node) if is_number(node) else {"commutative": False})
        )

    def function(self, head: Node) -> Any:
        return sympy.Function(self._name(head))

    def to_sympy(self, node: Node) -> Any:
        try:
            return self._convert(node, {})
        except (
            TypeError,
            ValueError,
            AttributeError,
            IndexError,
            KeyError,
            ArithmeticError,
            MatrixError,
        ) as error:
            raise Unsupported(to_latex(node)) from error  # SymPy's constructors refuse ill-typed operands

    def _convert(self, node: Node, bound: dict[Node, Any]) -> Any:
        kind, text = node.kind, node.text
        if node in bound or node in self.functions:
            return bound[node] if node in bound else self.functions[node]
        if kind == "number":
            value = rational(text)
            return sympy.Rational(int(value.p), int(value.q))
        if kind == "constant":
            return _CONSTANTS[text]
        if kind == "index" and any(part in bound for part in node.children[1].walk()):
            return sympy.Indexed(self._name(node.children[0]), self._convert(node.children[1], bound))
        if kind == "variable" or (kind in ("index", "accent") and node.children[0].kind == "variable"):
            return self.symbol(node)
        if kind in ("iterated", "integral", "limit", "derivative", "evaluated"):
            return self._calculus(node, bound)
        if kind == "apply":
            return self._application(node, bound)
        if kind == "cases":
            pairs = [case.children for case in node.children]
            return sympy.Piecewise(
                *((self._convert(v, bound), c == BLANK or self._convert(c, bound)) for v, c in pairs)
            )
        if kind == "matrix":
            return sympy.ImmutableMatrix(
                [[self._convert(cell, bound) for cell in line.children] for line in node.children]
            )
        if kind == "prime" and node.children[0] in self.functions:
            unknown = self.functions[node.children[0]]
            return unknown.diff(unknown.args[0], self._convert(node.children[1], bound))
        return _combine(kind, text, [self._convert(child, bound) for child in node.children])

    def _application(self, node: Node, bound: dict[Node, Any]) -> Any:
        head, arguments = node.children[0], [self._convert(child, bound) for child in node.children[1:]]
        if head.text in ("Γ", "ζ"):
            return _NAMED[head.text](*arguments)
        if head.kind == "prime":
            dummy = arguments[0] if arguments[0].is_Symbol else sympy.Dummy()
            order = self._convert(head.children[1], bound)
            return self.function(head.children[0])(dummy).diff(dummy, order).subs(dummy, *arguments)
        if head.kind not in ("variable", "index"):
            raise Unsupported(to_latex(head))
        return self.function(head)(*arguments)

    def _calculus(self, node: Node, bound: dict[Node, Any]) -> Any:
        body, second, third, *rest = node.children
        name = bound_by(node) or second
        if name.kind not in ("variable", "index") or node.kind == "evaluated" or body == BLANK:
            raise Unsupported(to_latex(node))
        counts = node.kind == "iterated"
        variable = sympy.Symbol(self._name(name), integer=True) if counts else self._convert(name, bound)
        if (
            node.kind == "derivative"
            and body.kind in ("variable", "index")
            and body != name
            and body not in self.functions
        ):
            return self.function(body)(variable).diff(variable, self._convert(third, bound))
        inner = self._convert(body, {**bound, name: variable})
        if node.kind == "derivative":
            return sympy.Derivative(inner, (variable, self._convert(third, bound)))
        if counts and second.text == "=":
            limits = (variable, self._convert(second.children[1], bound), self._convert(third, bound))
            return {"∑": sympy.Sum, "∏": sympy.Product}[node.text](inner, limits)
        if node.text == "∫":
            return sympy.Integral(
                inner, (variable, *(self._convert(end, bound) for end in (third, *rest) if end != BLANK))
            )
        if node.text != "lim":
            raise Unsupported(to_latex(node))
        side = {"+": "+", "−": "-"}[third.text] if third.kind == "mark" else "+-"
        return sympy.Limit(
            inner, variable, self._convert(third.children[0] if third.kind == "mark" else third, bound), side
        )

    def from_sympy(self, value: Any) -> Node:
        if isinstance(value, sympy.MatrixBase):
            return build("matrix", *(build("list", *map(self.from_sympy, line)) for line in value.tolist()))
        for text, constant in _CONSTANTS.items():
            if value is constant:
                return Node("constant", text)
        if value.is_Symbol:
            return self._trees.get(value.name) or _fresh(value.name)
        if value.is_Integer and value >= 0:
            return Node("number", str(rational("0") + int(value)))  # flint prints any length; Python refuses long ones
        if isinstance(value, sympy.Expr) and (value.is_Mul or value.is_Number or value.is_Pow):
            return self._product(value)
        if value.is_Add:
            terms = value.as_ordered_terms()
            if len(terms) == 2 and terms[0].could_extract_minus_sign() and not terms[1].could_extract_minus_sign():
                terms = terms if value.has(sympy.I) or terms[1].is_negative else terms[::-1]
            return build("add", *map(self.from_sympy, terms))
        if isinstance(value, sympy.Piecewise):
            cases = [(self.from_sympy(v), BLANK if c is sympy.true else self.from_sympy(c)) for v, c in value.args]
            return build("cases", *(build("case", *case) for case in cases))
        if isinstance(value, sympy.Interval):
            ends = "[("[bool(value.left_open)] + "])"[bool(value.right_open)]
            return Node("interval", ends, (self.from_sympy(value.start), self.from_sympy(value.end)))
        if isinstance(value, sympy.Derivative) and isinstance(value.expr, AppliedUndef) and len(value.expr.args) == 1:
            head = build("prime", self._trees[value.expr.name], self.from_sympy(sympy.Integer(value.derivative_count)))
            return build("apply", head, self.from_sympy(value.expr.args[0]))
        return self._compound(value, tuple(map(self.from_sympy, value.args)) if value.args else ())

    def _compound(self, value: Any, parts: tuple[Node, ...]) -> Node:
        made = type(value)
        if made is sympy.exp:
            return build("power", E, *parts)
        if made in _NAMES:
            return function(_NAMES[made], *parts)
        if made in _SIGNS:
            return relation(_SIGNS[made], *parts)
        if isinstance(value, AppliedUndef):
            return build("apply", self._trees[value.name], *parts)
        if made in (sympy.FiniteSet, sympy.Tuple):
            return build("set" if made is sympy.FiniteSet else "tuple", *parts)
        for kind, table in (("logic", _LOGIC), ("operation", _OPERATIONS)):
            for text, candidate in table.items():
                if made is candidate:
                    return Node(kind, text, parts)
        raise Unsupported(made.__name__)

    def _product(self, value: Any) -> Node:
        if not (value.is_Mul or value.is_Pow or value.is_Rational or value is -sympy.oo):
            raise Unsupported("an undefined value")
        coefficient, factors = value.as_coeff_mul() if not value.is_Pow else (sympy.S.One, (value,))
        if value is -sympy.oo:
            return build("negate", self.from_sympy(sympy.oo))
        if coefficient.is_negative:
            return build(
                "negate", self.from_sympy(sympy.Mul(-coefficient, *factors, evaluate=False) if factors else -value)
            )
        above, below = ([self.from_sympy(sympy.Integer(n))] * (n != 1) for n in (coefficient.p, coefficient.q))
        ordered = sympy.Mul(*factors, evaluate=False).as_ordered_factors() if len(factors) > 1 else factors
        for factor in ordered:
            base, exponent = factor.as_base_exp() if factor.is_Pow else (factor, sympy.S.One)
            if factor is sympy.S.One:
                continue
            if exponent.is_Rational and exponent < 0:
                below.append(self._raised(base, -exponent))
            else:
                above.append(self._raised(base, exponent))
        top, bottom = (
            build("multiply", *side) if len(side) > 1 else side[0] if side else ONE for side in (above, below)
        )
        return build("divide", top, bottom) if below else top

    def _raised(self, base: Any, exponent: Any) -> Node:
        inner = self.from_sympy(base)
        if exponent.is_Rational and exponent.p == 1:
            return inner if exponent.q == 1 else build("root", inner, Node("number", str(exponent.q)))
        return build("power", inner, self.from_sympy(exponent))


def _fresh(name: str) -> Node:
    """A symbol that SymPy made up, such as the C1 of a differential equation."""
    letter = Node("variable", name.lstrip("_")[0])
    digits = "".join(filter(str.isdigit, name))
    return build("index", letter, Node("number", digits)) if digits else letter


def _raise(base: Any, exponent: Any) -> Any:
    if isinstance(base, sympy.MatrixBase):
        return base**exponent
    if base.is_number and exponent.is_Rational:
        if exponent.q % 2 and exponent.q > 1 and base.is_negative:  # a real odd root
            return (-1) ** exponent.p * _raise(-base, exponent)
        if base.is_Rational and abs(exponent) * (max(abs(base.p), base.q).bit_length() - 1) > _MAX_BITS:
            raise Unsupported("a number this large")
    return base**exponent


def _combine(kind: str, text: str, parts: list[Any]) -> Any:
    if kind in ("add", "multiply"):
        if any(isinstance(part, sympy.MatrixBase) for part in parts):
            return reduce(operator.add if kind == "add" else operator.mul, parts)
        if not all(isinstance(part, sympy.Expr) for part in parts):
            raise TypeError
        return (sympy.Add if kind == "add" else sympy.Mul)(*parts)
    if kind == "function":
        return _FUNCTIONS[text](*parts)
    if kind == "relation" and text == "∈":
        return sympy.Contains(*parts)
    if kind == "relation":
        return _RELATIONS[text](*parts, evaluate=False)
    if kind == "interval":
        return sympy.Interval(*parts, text[0] == "(", text[1] == ")")
    if (kind, text) == ("operation", "×"):
        return parts[0] * parts[1] if parts[0].is_commutative and parts[1].is_commutative else parts[0].cross(parts[1])
    if (kind, text) == ("operation", "∙"):
        return parts[0].dot(parts[1])
    if kind in ("logic", "operation"):
        return (_LOGIC | _OPERATIONS)[text](*parts)
    return _OTHERS[text or kind](*parts)


_OTHERS: dict[str, Callable[..., Any]] = {
    "negate": operator.neg, "divide": operator.truediv, "power": _raise, "root": lambda x, n: _raise(x, 1 / n),
    "chain": sympy.And, "list": sympy.Tuple, "tuple": sympy.Tuple, "set": sympy.FiniteSet, "⊤": lambda matrix: matrix.T,
    "bar": sympy.conjugate,
}  # fmt: skip

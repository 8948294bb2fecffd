"""The value of an operator tree at a point: exact while it is rational, and a rigorous ball after that."""

import math
import operator
from collections.abc import Callable, Mapping
from functools import lru_cache, reduce

from flint import acb, arb, fmpq, fmpz

from mathcite.formulas.tree import BLANK, INFINITY, Node
from mathcite.formulas.variables import bound_by, is_number

type Value = fmpq | acb
_MAX_EXACT_BITS = 400_000
_MAX_TERMS = 20_000
_MAX_FACTORIAL = 20_000


class Undefined(Exception):
    """There is no value here."""


class Uncertain(Exception):
    """This precision can't tell."""


class Unsupported(Exception):
    """A notation that has no computed meaning."""


@lru_cache(maxsize=256)
def rational(digits: str) -> fmpq:
    whole, _, decimals = digits.partition(".")
    if not (whole + decimals).isdigit():
        raise Unsupported(digits)
    return fmpq(fmpz(whole + decimals), fmpz(10) ** len(decimals))


def number_node(value: fmpq | int) -> Node:
    value = fmpq(value)
    node = Node("number", str(abs(value.p)))
    if value.q != 1:
        node = Node("divide", "", (node, Node("number", str(value.q))))
    return Node("negate", "", (node,)) if value < 0 else node


def bits(value: Value) -> int:
    """How many binary places from the point the value's leading digit is."""
    if isinstance(value, fmpq):
        return abs(int(value.p.bit_length()) - int(value.q.bit_length()))
    if value.contains(0):
        return 0
    mantissa, exponent = abs(value).mid().man_exp()
    return abs(int(exponent) + int(mantissa.bit_length()))


def _reciprocal(name: str) -> Callable[[acb], acb]:
    return lambda z: getattr(1 / z, name)()


_ANALYTIC: dict[str, Callable[[acb], acb]] = {
    **{name: getattr(acb,
    name) for name in "sin cos tan cot sec csc sinh cosh tanh coth sech csch exp erf erfc".split()},
    **{"arc" + name: getattr(acb, "a" + name) for name in "sin cos tan sinh cosh tanh".split()},
    "arcsec": _reciprocal("acos"), "arccsc": _reciprocal("asin"), "arccoth": _reciprocal("atanh"),
    "arcsech": _reciprocal("acosh"), "arccsch": _reciprocal("asinh"), "arccot": _reciprocal("atan"),
    "ln": acb.log, "log": acb.log, "lg": lambda z: z.log() / acb(10).log(), "Γ": acb.gamma, "ζ": acb.zeta,
    "ψ": acb.digamma, "Si": acb.si, "Ci": acb.ci, "Ei": acb.ei, "erfi": acb.erfi, "Ai": acb.airy_ai, "Bi": acb.airy_bi,
    "degrees": lambda z: z * acb.pi() / 180, "Re": lambda z: acb(z.real), "Im": lambda z: acb(z.imag),
    "arg": lambda z: acb(z.arg()), "conjugate": acb.conjugate,
}  # fmt: skip
BESSEL = ("besselJ", "besselY", "besselI", "besselK")
_NEVER_ZERO = frozenset({"exp", "erfc", "sech", "csch", "Γ"})
_TESTS = {"=": (0,), "≠": (-1, 1), "<": (-1,), "≤": (-1, 0), ">": (1,), "≥": (0, 1)}


class Evaluator:
    """Works at flint's current precision. Unless `is_complex`, whatever leaves the real line is undefined."""

    def __init__(self, point: Mapping[Node, Value], is_complex: bool = False) -> None:
        self.point, self.is_complex = dict(point), is_complex
        self.scale = 0  # the most binary places that any number met on the way needs: agreement must go far past it
        self.assumed_equal = False  # whether two balls were taken as equal because they agree closely
        self._terms = 0

    def value(self, node: Node) -> Value:
        if node.kind == "number":
            self.scale = max(self.scale, 4 * len(node.text))
            return rational(node.text)
        if node in self.point:
            return self.point[node]
        rule = getattr(self, "_" + node.kind, None)
        if rule is None:
            raise Unsupported(node.text or node.kind)
        value: Value = rule(node, *node.children)
        if isinstance(value, acb):
            if not value.is_finite() or (value.contains(0) and self._is_never_zero(node)):
                raise Uncertain
            if not (self.is_complex or value.imag.is_zero()):
                raise Uncertain if value.imag.contains(0) else Undefined
        self.scale = max(self.scale, bits(value))
        return value

    def _is_never_zero(self, node: Node) -> bool:
        """If so, a ball that takes in zero is one that is too small to write."""
        return node.text in _NEVER_ZERO or (node.kind == "power" and not acb(self.value(node.children[0])).contains(0))

    def sign(self, value: Value) -> int:
        if isinstance(value, fmpq):
            return int(value > 0) - int(value < 0)
        if not value.imag.contains(0):
            raise Undefined
        if value.real.contains(0):
            if not self.vanishes(value):
                raise Uncertain
            return 0
        return 1 if value.real > 0 else -1

    def vanishes(self, value: Value) -> bool:
        """Whether a value is zero, to far more places than anything that went into it has."""
        if isinstance(value, fmpq):
            return bool(value == 0)
        if not value.contains(0):
            return False
        if value.rad() != 0 and not value.rad() < arb(2) ** -(100 + 4 * self.scale):
            raise Uncertain
        self.assumed_equal |= bool(value.rad() != 0)
        return True

    def holds(self, node: Node) -> bool:
        """A statement about something undefined is false."""
        if node.kind == "logic" and node.text == "or":
            return any(map(self.holds, node.children))
        if node.kind == "chain" or (node.kind, node.text) == ("logic", "and"):
            return all(map(self.holds, node.children))
        if (node.kind, node.text) == ("logic", "not"):
            return not self.holds(node.children[0])
        if node.kind != "relation" or node.text not in _TESTS:
            raise Unsupported(node.text or node.kind)
        try:
            difference = self.value(node.children[0]) - self.value(node.children[1])
            if node.text in "=≠":
                return self.vanishes(difference) == (node.text == "=")
            return self.sign(difference) in _TESTS[node.text]
        except Undefined:
            return False

    def integer(self, node: Node) -> int:
        value = self.value(node)
        if not isinstance(value, fmpq):
            raise Uncertain
        if value.q != 1:
            raise Undefined
        return int(value.p)

    def _constant(self, node: Node) -> Value:
        if node.text not in ("π", "e", "i"):
            raise Unsupported(node.text)
        return acb.pi() if node.text == "π" else acb(1).exp() if node.text == "e" else acb(0, 1)

    def _add(self, _: Node, *terms: Node) -> Value:
        return reduce(operator.add, map(self.value, terms))

    def _multiply(self, _: Node, *factors: Node) -> Value:
        return reduce(operator.mul, map(self.value, factors))

    def _negate(self, _: Node, term: Node) -> Value:
        return -self.value(term)

    def _divide(self, _: Node, above: Node, below: Node) -> Value:
        numerator, denominator = self.value(above), self.value(below)
        if self.vanishes(denominator):
            raise Undefined
        return numerator / denominator

    def _root(self, _: Node, radicand: Node, index: Node) -> Value:
        order = self.value(index)
        if self.vanishes(order):
            raise Undefined
        return self._raise(self.value(radicand), 1 / order)

    def _power(self, _: Node, base: Node, exponent: Node) -> Value:
        if base.kind == "constant" and base.text == "e":
            return acb(self.value(exponent)).exp()
        return self._raise(self.value(base), self.value(exponent))

    def _raise(self, base: Value, exponent: Value) -> Value:
        whole = isinstance(exponent, fmpq) and exponent.q == 1
        if not (whole and exponent > 0) and self.vanishes(base):
            if whole and exponent == 0:
                return fmpq(1)
            if self.sign(exponent) <= 0:
                raise Undefined
            return fmpq(0)
        if isinstance(exponent, fmpq):
            if exponent.q % 2 and not whole and not self.is_complex and self.sign(base) < 0:  # a real odd root
                return self._raise(-base, exponent) * (-1 if exponent.p % 2 else 1)
            if isinstance(base, fmpq) and (whole or base > 0) and exponent.q < 100:
                root = base if whole else fmpq(base.p.root(int(exponent.q)), base.q.root(int(exponent.q)))
                if root ** int(exponent.q) == base and abs(exponent.p) * root.height_bits() <= _MAX_EXACT_BITS:
                    return root ** int(exponent.p)
            if whole:
                return acb(base) ** exponent.p
        return acb(base) ** acb(exponent)

    def _function(self, node: Node, *arguments: Node) -> Value:
        name = node.text
        if name in ("gcd", "lcm"):
            return fmpq(getattr(math, name)(*map(self.integer, arguments)))
        if name in ("factorial", "doublefactorial", "binomial"):
            return self._count(name, *map(self.value, arguments))
        values = list(map(self.value, arguments))
        if name in ("max", "min") and len(values) > 1:
            wanted = 1 if name == "max" else -1
            return reduce(lambda best, other: other if self.sign(other - best) == wanted else best, values)
        if name == "log" and len(values) == 2:
            top, bottom = (self._analytic("ln", value) for value in values)
            if self.vanishes(bottom) or not (self.is_complex or (self.sign(values[0]) > 0 < self.sign(values[1]))):
                raise Undefined
            return top / bottom
        if name in BESSEL and len(values) == 2:
            return getattr(acb(values[1]), "bessel_" + name[-1].lower())(acb(values[0]))
        if len(values) != 1:
            raise Unsupported(name)
        value = values[0]
        if name == "abs":
            return abs(value) if isinstance(value, fmpq) else acb(abs(value))
        if name == "sgn":
            return fmpq(self.sign(value))
        if name in ("floor", "ceil"):
            return self._rounded(value, name)
        return self._analytic(name, value)

    def _analytic(self, name: str, value: Value) -> acb:
        if name not in _ANALYTIC:
            raise Unsupported(name)
        if name in ("ln", "log", "lg") and self.vanishes(value):
            raise Undefined
        if name == "arccot" and not self.is_complex and self.sign(value) <= 0:
            raise Uncertain  # books disagree about its range
        if name in ("tan", "sec", "cot", "csc") and self.vanishes(
            _ANALYTIC["cos" if name in "tansec" else "sin"](acb(value))
        ):
            raise Undefined
        if name in ("tanh", "coth", "erf"):  # these come within exp(-2x), or exp(-x²), of 1
            self.scale = max(self.scale, bits((acb(value) ** 2 if name == "erf" else 2 * acb(value)).exp()))
        result = _ANALYTIC[name](acb(value))
        if name in ("arctanh", "arccoth") and acb(value).imag.is_zero() and result.imag.contains(0):
            return acb(result.real)  # flint leaves an imaginary part of nothing but error
        return result

    def _rounded(self, value: Value, name: str) -> fmpq:
        if isinstance(value, fmpq):
            return fmpq(getattr(value, name)())
        if not value.imag.is_zero() or bits(value) > _MAX_EXACT_BITS:
            raise Uncertain
        whole = getattr(value.real, name)().unique_fmpz()
        if whole is None:
            raise Uncertain
        return fmpq(whole)

    def _count(self, name: str, n: Value, k: Value | None = None) -> Value:
        small = isinstance(n, fmpq) and n.q == 1 and n <= _MAX_FACTORIAL
        if name == "binomial" and k is not None:
            if isinstance(k, fmpq) and k.q == 1 and k <= _MAX_FACTORIAL // 10:
                return reduce(lambda total, j: total * (n - j) / (j + 1), range(int(k.p)), fmpq(int(k >= 0)))
            return (acb(n) + 1).gamma() * (acb(k) + 1).rgamma() * (acb(n - k) + 1).rgamma()
        if small and n < (0 if name == "factorial" else -1):
            raise Undefined
        if small:
            return fmpq(fmpz.fac_ui(int(n)) if name == "factorial" else math.prod(range(int(n), 0, -2)))
        if name != "factorial":
            raise Uncertain
        return (acb(n) + 1).gamma()

    def _operation(self, node: Node, *operands: Node) -> Value:
        if node.text != "mod":
            raise Unsupported(node.text)
        left, right = operands
        modulus = self.value(right)
        if self.vanishes(modulus):
            raise Undefined
        if (
            left.kind == "power"
            and isinstance(modulus, fmpq)
            and modulus.q == 1
            and self.integer(left.children[1]) >= 0
        ):
            return fmpq(pow(self.integer(left.children[0]), self.integer(left.children[1]), int(modulus.p)))
        value = self.value(left)
        return value - modulus * self._rounded(value / modulus, "floor")

    def _cases(self, _: Node, *cases: Node) -> Value:
        for value, condition in (case.children for case in cases):
            if condition == BLANK or self.holds(condition):
                return self.value(value)
        raise Undefined

    def _iterated(self, node: Node, body: Node, below: Node, above: Node) -> Value:
        counter = bound_by(node)
        if node.text not in "∑∏" or counter is None or below.text != "=" or above in (BLANK, INFINITY):
            raise Unsupported(node.text)
        first, last = self.integer(below.children[1]), self.integer(above)
        if last < first:
            raise Undefined
        self._terms += last - first + 1
        if self._terms > _MAX_TERMS:
            raise Uncertain
        outer, total = dict(self.point), fmpq(int(node.text == "∏"))
        try:
            for step in range(first, last + 1):
                self.point[counter] = fmpq(step)
                total = total + self.value(body) if node.text == "∑" else total * self.value(body)
        finally:
            self.point = outer
        return total


def unknowns(node: Node) -> list[Node]:
    """What a point must give values to: the free variables, with `a_1` as one of them."""
    if node.kind == "variable" or (node.kind in ("index", "accent") and node.children[0].kind == "variable"):
        if not is_number(node):
            raise Unsupported("vectors, matrices and sets that are given only by name")
        return [node]
    bound = bound_by(node)
    found = [name for child in node.children[:2] for name in unknowns(child)]
    if bound and any(name != bound and bound in name.walk() for name in found):
        raise Unsupported("a sequence that is given only by name")
    found = [name for name in found if name != bound] + [
        name for child in node.children[2:] for name in unknowns(child)
    ]
    return list(dict.fromkeys(found))

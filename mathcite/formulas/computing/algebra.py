"""Operator trees as exact quotients of polynomials. Whatever is not algebra, such as `sin x`, is one more unknown."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from mathcite.formulas.canonical import canonical
from mathcite.formulas.computing.values import Undefined, Unsupported, number_node, rational
from mathcite.formulas.tree import BLANK, IMAGINARY_UNIT, INFINITY, Node, build
from mathcite.formulas.variables import is_number

_MAX_TERMS, _MAX_DEGREE, _MAX_BITS, _MAX_ATOMS = 20_000, 10_000, 200_000, 60
_ARITHMETIC = ("add", "negate", "multiply", "divide")


class Quotient(NamedTuple):
    numerator: fmpq_mpoly
    denominator: fmpq_mpoly


def whole_exponent(node: Node) -> int | None:
    if node.kind != "power":
        return None
    exponent, sign = node.children[1], 1
    if exponent.kind == "negate":
        exponent, sign = exponent.children[0], -1
    return (
        sign * int(exponent.text)
        if exponent.kind == "number" and exponent.text.isdigit() and len(exponent.text) < 10
        else None
    )


def atoms(node: Node) -> list[Node]:
    """The parts that algebra can't see into."""
    if node.kind in _ARITHMETIC:
        return [atom for child in node.children for atom in atoms(child)]
    if whole_exponent(node) is not None:
        return atoms(node.children[0])
    return [] if node.kind == "number" else [node]


def has_one_value(atom: Node) -> bool:
    for part in atom.walk():
        indefinite = part.kind == "integral" and part.children[2] == BLANK
        landau = part.kind == "apply" and part.children[0].text in ("O", "o", "Θ", "Ω", "𝒪")
        if indefinite or landau or part.kind in ("plusminus", "dots", "wildcard") or part.text == "truncated":
            return False
    return atom not in (INFINITY, BLANK)


class Algebra:
    """The ring of some trees' atoms. Work past a fixed size raises `Unsupported`, so none of it can run long."""

    def __init__(self, trees: Iterable[Node], capitals_commute: bool = True) -> None:
        self._keys = {atom: canonical(atom, capitals_commute) for tree in trees for atom in atoms(tree)}
        self.atoms = sorted(set(self._keys.values()))
        if len(self.atoms) > _MAX_ATOMS or not all(
            has_one_value(a) and is_number(a, capitals_commute) for a in self.atoms
        ):
            raise Unsupported("this kind of quantity")
        self._ring = fmpq_mpoly_ctx.get(("t", max(1, len(self.atoms))), "lex")
        self._generators = dict(zip(self.atoms, self._ring.gens(), strict=False))

    def quotient(self, node: Node) -> Quotient:
        one = self._ring.constant(1)
        if node.kind == "number":
            return Quotient(self._ring.constant(rational(node.text)), one)
        if node in self._keys:
            return Quotient(self._generators[self._keys[node]], one)
        top, bottom = self.quotient(node.children[0])
        if node.kind == "negate":
            return Quotient(-top, bottom)
        if (exponent := whole_exponent(node)) is not None:
            if exponent < 0:
                top, bottom = bottom, self._nonzero(top)
            return Quotient(self._raised(top, abs(exponent)), self._raised(bottom, abs(exponent)))
        for child in node.children[1:]:
            above, below = self.quotient(child)
            if node.kind == "divide":
                above, below = below, self._nonzero(above)
            if node.kind != "add":
                top, bottom = self._times(top, above), self._times(bottom, below)
            elif bottom == below:
                top = top + above
            else:
                top, bottom = self._times(top, below) + self._times(above, bottom), self._times(bottom, below)
        return Quotient(top, bottom)

    def cross_multiplied(self, left: Node, right: Node) -> tuple[fmpq_mpoly, fmpq_mpoly]:
        (a, b), (c, d) = self.quotient(left), self.quotient(right)
        return self._times(a, d), self._times(b, c)

    def tree(self, polynomial: fmpq_mpoly) -> Node:
        terms = []
        for exponents, coefficient in polynomial.terms():
            powers = [
                atom if power == 1 else build("power", atom, number_node(power))
                for atom, power in zip(self.atoms, exponents, strict=False)
                if power
            ]
            factors = powers if abs(coefficient) == 1 and powers else [number_node(abs(coefficient)), *powers]
            term = factors[0] if len(factors) == 1 else build("multiply", *factors)
            terms.append(build("negate", term) if coefficient < 0 else term)
        return build("add", *terms) if len(terms) > 1 else terms[0] if terms else number_node(0)

    def _nonzero(self, polynomial: fmpq_mpoly) -> fmpq_mpoly:
        if polynomial.is_zero():
            raise Undefined
        return polynomial

    def _times(self, left: fmpq_mpoly, right: fmpq_mpoly) -> fmpq_mpoly:
        if len(left) * len(right) > 20 * _MAX_TERMS:
            raise Unsupported("a polynomial this large")
        return self._reduced(left * right)

    def _raised(self, base: fmpq_mpoly, exponent: int) -> fmpq_mpoly:
        if exponent > 1 and not base.is_zero():
            height = max(fmpq(coefficient).height_bits() for coefficient in base.coeffs()) + len(base) - 1
            if exponent * base.total_degree() > _MAX_DEGREE or exponent * height > _MAX_BITS:
                raise Unsupported("a power this large")
            dense = math.prod(exponent * int(degree) + 1 for degree in base.degrees())
            if min(dense, math.comb(exponent + len(base) - 1, len(base) - 1)) > min(
                _MAX_TERMS, 2e7 / exponent / height
            ):
                raise Unsupported("a power this large")
        return self._reduced(base**exponent)

    def _reduced(self, polynomial: fmpq_mpoly) -> fmpq_mpoly:
        unit = self._generators.get(IMAGINARY_UNIT)
        return polynomial if unit is None else polynomial % (unit**2 + 1)


def equal_by_algebra(left: Node, right: Node, capitals_commute: bool = True) -> bool:
    """True proves them equal wherever both are defined. False proves nothing."""
    try:
        first, second = Algebra((left, right), capitals_commute).cross_multiplied(left, right)
    except Unsupported, Undefined:
        return False
    return bool(first == second)


def constant_ratio(left: Node, right: Node, capitals_commute: bool = True) -> fmpq | None:
    """The rational number that one is times the other, if there is one and neither is zero."""
    try:
        algebra = Algebra((left, right), capitals_commute)
        first, second = algebra.cross_multiplied(left, right)
    except Unsupported, Undefined:
        return None
    if first.is_zero() or second.is_zero():
        return None
    ratio = first.leading_coefficient() / second.leading_coefficient()
    return ratio if first == second * ratio else None

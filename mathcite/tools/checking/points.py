"""Where to look for a difference: at simple values, at every scale and sign, and around every break."""

import itertools
import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from flint import acb, arb, ctx, fmpq, fmpq_poly

from mathcite.formulas.computing.algebra import Algebra
from mathcite.formulas.computing.domains import domain, exact
from mathcite.formulas.computing.values import (
    Evaluator,
    Uncertain,
    Undefined,
    Unsupported,
    number_node,
    rational,
    unknowns,
)
from mathcite.formulas.tree import IMAGINARY_UNIT, ONE, Node, build
from mathcite.tools.checking.setting import Point, Setting

_SIMPLE = [fmpq(n) for n in (1, 2, 3, -1, 0, -2, 4, 5)] + [fmpq(1, 2), fmpq(-1, 2)]
_EXPONENTS = (fmpq(-2), fmpq(2), fmpq(1, 2))
_SCALES = (1, 3, 1, 10, 3, fmpq(1, 10), 30, 1, 300, fmpq(1, 1000), 3, 30_000)
_MAX_DEGREE = 60


def difference(left: Node, right: Node) -> Node:
    return build("add", left, build("negate", right))


def simple_points(setting: Setting) -> Iterator[Point]:
    """The values that a reader can check by hand."""
    names = setting.variables
    combinations = itertools.product(
        _SIMPLE[: 10 if len(names) == 1 else 5 if len(names) == 2 else 3], repeat=len(names)
    )
    staggered = ([_SIMPLE[(start + place) % 8] for place in range(len(names))] for start in range(8))
    # A negative base has a power only at special exponents, which no random point would hit.
    has_powers = any(n.kind == "power" and exact(n.children[1]) is None for tree in setting.trees for n in tree.walk())
    exponents = itertools.product(_EXPONENTS, repeat=len(names)) if has_powers and 1 < len(names) < 5 else ()
    for values in itertools.chain(itertools.islice(combinations, 27), staggered if len(names) > 1 else (), exponents):
        if all(value.q == 1 for name, value in zip(names, values, strict=True) if name in setting.integers):
            yield pinned(setting, dict(zip(names, map(number_node, values), strict=True)))


def random_points(setting: Setting, count: int) -> Iterator[Point]:
    """Seeded, so that a verdict never changes between runs."""
    chance, names = random.Random(1729), setting.variables
    literals = sorted({rational(n.text) for tree in setting.trees for n in tree.walk() if n.kind == "number"} - {0})
    extremes = [scale for n in literals[-2:] + literals[:1] if n > 20 or n < fmpq(1, 20) for scale in (10 * n, 10 / n)]
    scales = [*_SCALES, *extremes]

    def draw(scale: fmpq | int, negative: bool) -> fmpq:
        return fmpq(chance.randint(1, 10_006), 10_007) * scale * (-1 if negative else 1)

    for turn in range(count if names else 0):
        point = {}
        for place, name in enumerate(names):
            scale = chance.choice(scales) if turn % 3 == 2 else scales[turn // 2 % len(scales)]
            # Every pattern of signs comes up, and all positive comes up most: it is where most formulas are defined.
            negative = turn % 2 == 1 and bool((turn // 2 + 1) >> (place % 5) & 1 if len(names) > 1 else True)
            if name in setting.integers:
                whole = chance.randint(0, (6, 12, 40, 150)[turn // 2 % 4])
                point[name] = number_node(-whole if negative and name in setting.assumptions.integers else whole)
            elif setting.is_real(name) or turn % 4 == 0:
                point[name] = number_node(draw(scale, negative))
            else:
                imaginary = build("multiply", number_node(draw(min(scale, 10), chance.random() < 0.5)), IMAGINARY_UNIT)
                point[name] = build("add", number_node(draw(min(scale, 10), negative)), imaginary)
        yield pinned(setting, point)


def pinned(setting: Setting, point: Point) -> Point:
    """The point moved onto the equations that are assumed, which no free choice would satisfy."""
    moved: set[Node] = set()
    for fact in setting.facts:
        if fact.kind == "relation" and fact.text == "=":
            for name in (name for name in unknowns(fact) if name not in moved):
                if found := [
                    root for root, is_exact in zeros(setting, difference(*fact.children), name, point) if is_exact
                ]:
                    point = {**point, name: number_node(found[hash(tuple(point.values())) % len(found)])}
                    moved.add(name)
                    break
    return point


def breaks(tree: Node) -> list[Node]:
    """The expressions at whose zeros a tree changes branch, or stops being defined."""
    found = [
        difference(*part.children) for condition in domain(tree) for part in condition.walk() if part.kind == "relation"
    ]
    return list(dict.fromkeys(found + kinks(tree)))


def boundaries(statement: Node) -> list[Node]:
    """The expressions at whose zeros a statement can change from true to false."""
    sides = [part.children for part in statement.walk() if part.kind == "relation"]
    return [edge for left, right in sides for edge in (difference(left, right), *breaks(left), *breaks(right))]


def kinks(tree: Node) -> list[Node]:
    """The expressions on whose sign a tree's formula depends."""
    found: list[Node] = []
    for node in tree.walk():
        if node.kind == "function" and node.text in ("abs", "sgn"):
            found += node.children
        elif node.kind == "function" and node.text in ("max", "min"):
            found += itertools.starmap(difference, itertools.combinations(node.children, 2))
        elif node.kind == "case":
            found += [difference(*part.children) for part in node.children[1].walk() if part.kind == "relation"]
        elif node.kind == "root" or (node.kind == "power" and (exact(node.children[1]) or fmpq(1, 2)).q != 1):
            found += [
                part.children[0] for part in node.children[0].walk() if part.kind == "power" and exact(part.children[1])
            ]
    return found


def zeros(setting: Setting, expression: Node, variable: Node, point: Point) -> list[tuple[fmpq, bool]]:
    """Its real zeros in one variable, with the others as at the point, and whether each is exact."""
    fixed = expression.substitute({name: value for name, value in point.items() if name != variable})
    with suppress(Unsupported, Undefined):
        algebra = Algebra([fixed])
        if algebra.atoms == [variable]:
            numerator = algebra.quotient(fixed).numerator
            if 0 < numerator.total_degree() <= _MAX_DEGREE:
                terms = numerator.to_dict()
                return _polynomial_zeros(fmpq_poly([terms.get((n,), 0) for n in range(numerator.total_degree() + 1)]))
    return scanned_zeros(fixed, variable, wide_grid(8)) if variable in fixed.walk() and not setting.is_complex else []


def as_fraction(value: arb) -> fmpq:
    mantissa, exponent = value.mid().man_exp()
    return fmpq(mantissa) * fmpq(2) ** int(exponent)


def _polynomial_zeros(polynomial: fmpq_poly) -> list[tuple[fmpq, bool]]:
    found = []
    for factor, _ in polynomial.factor()[1]:
        if factor.degree() == 1:
            found.append((-factor[0] / factor[1], True))
        else:
            found += [(as_fraction(root.real), False) for root, _ in factor.complex_roots() if root.imag.is_zero()]
    return sorted(found)


def wide_grid(steps: int) -> list[fmpq]:
    """`steps` points to the unit near the origin, thinning out towards the very large and the very small."""
    outward = [fmpq(n, steps) for n in range(1, 8 * steps)] + [fmpq(1, 4**n) for n in range(3, 10)]
    outward += [fmpq(2) ** n * (1 + fmpq(8 * k, steps)) for n in range(3, 24) for k in range(steps // 8)]
    return sorted({fmpq(0), *outward, *(-x for x in outward)})


def scanned_zeros(expression: Node, variable: Node, grid: Sequence[fmpq], most: int = 12) -> list[tuple[fmpq, bool]]:
    """Isolated zeros on the grid, and sign changes between its points, narrowed by bisection. A pole is one too."""

    def sign(x: fmpq) -> int | None:
        evaluator = Evaluator({variable: acb(x)})  # exact arithmetic would be slow far out
        try:
            value = evaluator.value(expression)
        except Undefined, Uncertain, Unsupported:
            return None
        return 0 if isinstance(value, acb) and value.contains(0) else evaluator.sign(value)

    with ctx.workprec(128):
        signs = [None, *map(sign, grid), None]
        found = [(x, True) for at, x in enumerate(grid) if signs[at + 1] == 0 and 0 not in (signs[at], signs[at + 2])]
        steps = zip(itertools.pairwise(grid), itertools.pairwise(signs[1:]), strict=False)
        changes = [(low, high, s) for (low, high), (s, t) in steps if s and t and s != t]
        for low, high, low_sign in sorted(changes, key=lambda change: abs(change[0]))[:most]:
            for _ in range(48):
                middle = (low + high) / 2
                low, high = (middle, high) if sign(middle) == low_sign else (low, middle)
            found.append((high, False))
    return sorted(found)


def simplest_between(low: fmpq, high: fmpq) -> fmpq:
    """A short fraction well inside the interval."""
    low, high, unit = (3 * low + high) / 4, (low + 3 * high) / 4, fmpq(1)
    while (low / unit).ceil() * unit > high:
        unit /= 10
    return (low / unit).ceil() * unit


def critical_points(setting: Setting, expressions: Iterable[Node], bases: Sequence[Point]) -> Iterator[Point]:
    """From each base, along each variable: at the zeros of the expressions, between them, and beyond them."""
    expressions = [e for e in expressions if any(part.kind == "variable" for part in e.walk())][:16]
    for base, name in itertools.product(bases if expressions else (), setting.variables):
        found = dict(zero for e in expressions if name in e.walk() for zero in zeros(setting, e, name, base))
        if not found:
            continue
        edges = [min(found) - 4 - abs(min(found)), *sorted(found), max(found) + 4 + abs(max(found))]
        values = [root for root, is_exact in found.items() if is_exact]
        for low, high in itertools.pairwise(edges):
            values += [
                simplest_between(low, high),
                low + (high - low) * fmpq(37, 1009),
                high - (high - low) * fmpq(41, 1013),
            ]
        if name in setting.integers:
            values = [fmpq(value.floor() + step) for value in values for step in (0, 1)]
        yield from (pinned(setting, {**base, name: number_node(value)}) for value in dict.fromkeys(values))


def base_points(setting: Setting) -> list[Point]:
    names = setting.variables
    if len(names) == 1:
        return [{names[0]: ONE}]
    return [{name: number_node(sign * (2 + place)) for place, name in enumerate(names)} for sign in (1, -1)]

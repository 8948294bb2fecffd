"""Where on the real line a statement in one variable holds.

Find every point at which that can change, and test between.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

import sympy
from flint import acb, fmpq

from mathcite.formulas.computing.values import Uncertain, Undefined, Unsupported, number_node
from mathcite.formulas.printing import to_latex
from mathcite.formulas.tree import ZERO, Node, function, relation
from mathcite.tools.calculus import Unsolved
from mathcite.tools.checking.points import as_fraction, boundaries, scanned_zeros, simplest_between, wide_grid
from mathcite.tools.checking.setting import Setting, decimal
from mathcite.tools.checking.smt import search
from mathcite.tools.solver.algebra.expressions import tidiest
from mathcite.tools.worker import at_most

CLOSE = fmpq(1, 10**9)
_MOST_ROOTS = 60
_PERIODIC = (sympy.sin, sympy.cos, sympy.tan, sympy.cot, sympy.sec, sympy.csc)


class Place(NamedTuple):
    value: fmpq  # to many places, for ordering
    node: Node
    exact: bool = True

    @property
    def latex(self) -> str:
        return to_latex(self.node) if self.exact else decimal(self.value, 8)


class Piece(NamedTuple):
    """An interval, or a point if its ends are the same. A missing end is infinite."""

    low: Place | None
    high: Place | None
    has_low: bool
    has_high: bool


def place(setting: Setting, node: Node) -> Place:
    return Place(setting.about(node).at({}, lambda evaluator: as_fraction(acb(evaluator.value(node)).real)), node)


def polynomial_roots(polynomial: Any, x: Any) -> Iterator[tuple[Any, bool]]:
    """Every complex root, and whether it is exact. The formulas for cubics and quartics say less than decimals do."""
    for factor, _ in sympy.factor_list(polynomial, x)[1]:
        roots = sympy.roots(factor, x, cubics=False, quartics=False, quintics=False)
        if sum(roots.values()) == sympy.degree(factor, x):
            yield from ((tidiest(root), True) for root in roots)
        else:
            yield from (
                (sympy.nsimplify(root, rational=True), False) for root in sympy.Poly(factor, x).nroots(30, maxsteps=500)
            )


def period(setting: Setting, trees: Sequence[Node], variable: Node) -> Node | None:
    """A common period, if the variable appears only inside trigonometric functions of multiples of it."""
    translator = setting.translator()
    x, periods = translator.symbol(variable), []
    for value in map(translator.to_sympy, trees):
        waves = [wave for wave in value.atoms(*_PERIODIC) if wave.has(x)]
        slopes = [wave.args[0].diff(x) for wave in waves]
        if value.xreplace(dict.fromkeys(waves, sympy.Dummy())).has(x) or any(slope.free_symbols for slope in slopes):
            return None
        periods += [2 * sympy.pi / abs(slope) for slope in slopes]
    ratios = [other / periods[0] for other in periods]
    if not periods or not all(ratio.is_Rational for ratio in ratios):
        return None
    return translator.from_sympy(periods[0] * sympy.ilcm(1, *(ratio.p for ratio in ratios)))


def roots(setting: Setting, edge: Node, variable: Node, low: Place | None, high: Place | None) -> list[Place]:
    translator = setting.translator()
    x, value = translator.symbol(variable), translator.to_sympy(edge)
    if not value.has(x):
        return []
    if value.is_rational_function(x):
        found = polynomial_roots(sympy.numer(sympy.together(value)), x)
        return [
            place(setting, translator.from_sympy(root))._replace(exact=exact) for root, exact in found if root.is_real
        ]

    waves = any(wave.has(x) for wave in value.atoms(*_PERIODIC))
    if waves and not (low and high):
        low, high = _reach(setting, edge, variable)
    grid = (
        [low.value + (high.value - low.value) * fmpq(n, 1499) for n in range(1500)] if low and high else wide_grid(32)
    )
    crossings = scanned_zeros(edge, variable, grid, _MOST_ROOTS + 1)
    if len(crossings) > _MOST_ROOTS:
        raise Unsolved(to_latex(edge))
    # A zero that the graph only touches is a zero of the derivative.
    with suppress(Unsupported):
        crossings += scanned_zeros(translator.from_sympy(value.diff(x)), variable, grid, _MOST_ROOTS)
    zeros = [zero for zero, _ in crossings if _is_zero(setting, edge, variable, zero)]

    def exact_places(candidates: Iterable[Any]) -> Iterator[Place]:
        for candidate in candidates:
            with suppress(Unsupported, Undefined, Uncertain):
                node = translator.from_sympy(candidate)
                if setting.at({variable: node}, lambda evaluator: evaluator.vanishes(evaluator.value(edge))):
                    yield place(setting, node)

    def unnamed(known: list[Place]) -> list[fmpq]:
        return [zero for zero in zeros if not any(abs(zero - other.value) < CLOSE * (1 + abs(zero)) for other in known)]

    places = list(exact_places(guess for zero in zeros for guess in _guesses(zero)))
    if unnamed(places) or not waves:
        with (
            at_most(2.5 if unnamed(places) or not places else 0.3),
            suppress(NotImplementedError, ValueError, TypeError, RecursionError),
        ):
            solved = _real_solutions(value, x)
            places += exact_places(_shifted(solved, unnamed(places)) if waves else map(tidiest, solved))
    return places + [Place(zero, number_node(zero), False) for zero in unnamed(places)]


def _reach(setting: Setting, edge: Node, variable: Node) -> tuple[Place, Place]:
    """A range outside which a wave provably can't bring the expression to zero."""
    for bound in (10, 100):
        if search(
            setting, relation("=", edge, ZERO), relation("≥", function("abs", variable), number_node(bound))
        ).impossible:
            return place(setting, number_node(-bound)), place(setting, number_node(bound))
    raise Unsolved(to_latex(edge))


def _guesses(zero: fmpq) -> Iterator[Any]:
    """The simple fractions, and fractions of π, that the number may be."""
    for unit in (sympy.S.One, sympy.pi):
        ratio = float(zero) / float(unit)
        simple = Fraction(ratio).limit_denominator(360)
        if abs(simple - Fraction(ratio)) < 1e-9 * (1 + abs(ratio)):
            yield sympy.Rational(simple) * unit


def _real_solutions(value: Any, x: Any) -> list[Any]:
    found = [
        (root, complex(root))
        for root in sympy.solve(value, x, check=False, simplify=False)
        if root.is_number and root.is_finite
    ]
    real = [sympy.re(root) if root.has(sympy.I) else root for root, number in found if abs(number.imag) < 1e-12]
    # SymPy's odd roots are complex where ours are real, so the mirror image of a solution may be one too.
    return (
        real
        + [-root for root in real]
        + [sign * abs(root) for root, number in found[:6] if number.imag for sign in (1, -1)]
    )


def _shifted(solved: list[Any], zeros: list[fmpq]) -> Iterator[Any]:
    """For each zero, a solution that is a simple multiple of π away."""
    for zero, root in itertools.product(zeros, solved):
        for guess in _guesses(zero - as_fraction(acb(float(root)).real)):
            if guess.has(sympy.pi) or guess == 0:
                yield root + guess


def _is_zero(setting: Setting, edge: Node, variable: Node, near: fmpq) -> bool:
    """Whether the expression is far smaller here than a little way off, as it is not at a pole or a jump."""
    sizes = []
    for x in (near, near + fmpq(1, 10**4) * (1 + abs(near)), near - fmpq(1, 10**4) * (1 + abs(near))):
        try:
            sizes.append(setting.at({variable: number_node(x)}, lambda evaluator: abs(acb(evaluator.value(edge)))))
        except Undefined, Uncertain:
            if x == near:
                return False
    return len(sizes) > 1 and all(sizes[0] < size / 1000 for size in sizes[1:])


def solution_set(
    setting: Setting, statement: Node, variable: Node, low: Place | None = None, high: Place | None = None
) -> list[Piece]:
    """The pieces of the line, or of the closed range given, on which the statement holds."""
    if any(part.text in ("floor", "ceil", "mod", "factorial") or part.kind == "iterated" for part in statement.walk()):
        raise Unsolved(to_latex(statement))
    found = [
        (p, edge) for edge in dict.fromkeys(boundaries(statement)) for p in roots(setting, edge, variable, low, high)
    ]
    places: list[Place] = []
    inside = [
        p
        for p, _ in found
        if (low is None or p.value > low.value + CLOSE) and (high is None or p.value < high.value - CLOSE)
    ]
    for candidate in sorted([*inside, *filter(None, (low, high))], key=lambda p: (not p.exact, p.node.size)):
        if all(abs(candidate.value - known.value) > CLOSE**3 * (1 if candidate.exact else 10**18) for known in places):
            places.append(candidate)
    places.sort()

    def holds(at: Place) -> bool:
        # Only to some places is an inexact root a root, so its own comparison is taken as a tie.
        ties = {edge for p, edge in found if not at.exact and abs(p.value - at.value) < CLOSE}
        return setting.at({variable: at.node}, lambda evaluator: evaluator.holds(_tied(statement, ties)))

    pieces: list[Piece] = []
    ends: list[Place | None] = [*([None] if low is None else []), *places, *([None] if high is None else [])]
    for start, end in itertools.pairwise(ends):
        a = start.value if start else (end.value if end else fmpq(0)) - 4
        b = end.value if end else a + 4
        samples = (simplest_between(a, b), a + (b - a) * fmpq(10, 31), a + (b - a) * fmpq(29, 37))
        if start and holds(start):
            _extend(pieces, Piece(start, start, True, True))
        if all(holds(Place(sample, number_node(sample))) for sample in samples):
            _extend(pieces, Piece(start, end, False, False))
    if high and holds(places[-1]):
        _extend(pieces, Piece(places[-1], places[-1], True, True))
    return pieces


def _tied(node: Node, ties: set[Node]) -> Node:
    if node.kind == "relation":
        return relation(node.text, ZERO, ZERO) if boundaries(node)[0] in ties else node
    return node.map(lambda child: _tied(child, ties))


def _extend(pieces: list[Piece], piece: Piece) -> None:
    if pieces and pieces[-1].high == piece.low and (pieces[-1].has_high or piece.has_low):
        piece = Piece(pieces[-1].low, piece.high, pieces.pop().has_low, piece.has_high)
    pieces.append(piece)


def as_intervals(pieces: Sequence[Piece]) -> str:
    def interval(piece: Piece) -> str:
        low, high = piece.low.latex if piece.low else r"-\infty", piece.high.latex if piece.high else r"\infty"
        if piece.low and piece.low == piece.high:
            return rf"\left\{{{low}\right\}}"
        return rf"\left{'(['[piece.has_low]}{low}, {high}\right{')]'[piece.has_high]}"

    return r" \cup ".join(map(interval, pieces)) or r"\emptyset"


def as_inequalities(pieces: Sequence[Piece], name: str) -> str:
    def inequality(piece: Piece) -> str:
        below, above = (r"\le" if closed else "<" for closed in (piece.has_low, piece.has_high))
        if piece.low and piece.high:
            return (
                f"{name} = {piece.low.latex}"
                if piece.low == piece.high
                else f"{piece.low.latex} {below} {name} {above} {piece.high.latex}"
            )
        if piece.low:
            return f"{name} {'>' if below == '<' else chr(92) + 'ge'} {piece.low.latex}"
        return f"{name} {above} {piece.high.latex}" if piece.high else rf"{name} \in \mathbb{{R}}"

    return r" \text{ or } ".join(map(inequality, pieces))

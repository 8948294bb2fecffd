"""Derivatives, integrals, limits and sums by SymPy, each checked by a route that doesn't use SymPy."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import mpmath
import sympy
from flint import acb, ctx, fmpq

from mathcite.formulas.computing.values import Evaluator, Uncertain, Undefined, Unsupported, number_node
from mathcite.formulas.printing import to_latex
from mathcite.formulas.tree import BLANK, INFINITY, MINUS_INFINITY, ONE, Node, build, relation
from mathcite.formulas.variables import bound_by
from mathcite.tools.checking.points import difference, random_points
from mathcite.tools.checking.setting import Point, Setting
from mathcite.tools.worker import at_most, seconds_left

_FAILURES = (Undefined, Uncertain, Unsupported, ArithmeticError)


class Unsolved(Exception):
    """No result was found, or the one that was found failed its check."""


class Nonexistent(Unsolved):
    """There is no such value, and `reason` says why."""

    def __init__(self, latex: str, reason: str) -> None:
        super().__init__(latex)
        self.reason = reason


def needs_working(node: Node) -> bool:
    """A finite sum doesn't: it has a value at each point as it stands."""
    return node.kind in ("derivative", "limit", "integral") or (
        node.kind == "iterated" and node.children[2] == INFINITY
    )


def resolve(setting: Setting, node: Node, checks: list[str] | None = None, sums: bool = False) -> Node:
    """The tree with its calculus worked out, innermost first. `checks` gets a line on how each part was confirmed."""
    if not any(needs_working(part) or (sums and part.kind == "iterated") for part in node.walk()):
        return node
    node = node.map(lambda child: resolve(setting, child, checks, sums))
    if not (needs_working(node) or (sums and node.kind == "iterated")):
        return node
    if (
        node.kind == "derivative"
        and node.children[0].kind in ("variable", "index")
        and node.children[0] != node.children[1]
    ):
        raise Unsupported("the derivative of a function that is given only by name")
    own = setting.about(node)
    work, confirm, how = _METHODS[
        node.kind if node.kind != "integral" or node.children[2] != BLANK else "antiderivative"
    ]
    try:
        result = work(own, node)
    except Unsolved, Unsupported:
        raise
    except Exception as error:  # SymPy gives up in many ways
        raise Unsolved(to_latex(node)) from error
    confirmed = None
    with at_most(seconds_left() / 2), suppress(Unsolved, *_FAILURES):
        confirmed = confirm(own.about(node, result), node, result)
    if confirmed is False:
        raise Unsolved(to_latex(node))
    if checks is not None:
        checks.append(how if confirmed else "")
    return result


def _back(setting: Setting, node: Node, work: Callable[[Any], Any]) -> Node:
    translator = setting.translator()
    value = work(translator.to_sympy(node))
    # Of a result by cases, keep those that have a closed form; elsewhere it is then undefined.
    value = sympy.piecewise_fold(value) if value.has(sympy.Piecewise) else value
    if isinstance(value, sympy.Piecewise):
        # For a real number, SymPy's |arg a| < π/2 says that a > 0.
        value = value.replace(lambda part: part.is_Relational and part.lhs.has(sympy.arg), _as_sign)
        value = sympy.Piecewise(*(case for case in value.args if not case[0].has(sympy.Integral, sympy.Sum)))
    if value.has(sympy.Integral, sympy.Sum, sympy.Product, sympy.Limit, sympy.nan, sympy.zoo):
        raise Unsolved(to_latex(node))
    try:
        return translator.from_sympy(value)
    except Unsupported:
        raise Unsolved(to_latex(node)) from None


def _as_sign(condition: Any) -> Any:
    (angle, *others) = condition.atoms(sympy.arg)
    is_sign = (
        not others
        and angle.args[0].is_real
        and (condition.subs(angle, 0), condition.subs(angle, sympy.pi)) == (True, False)
    )
    return angle.args[0] > 0 if is_sign else condition


def sample_points(setting: Setting, count: int = 3) -> Iterator[Point]:
    """Moderate values for the free variables."""
    if not setting.variables:
        yield {}
    found = 0
    for point in random_points(setting, 60):
        with suppress(*_FAILURES):
            if setting.at(point, lambda e: all(0.05 < abs(acb(value)) < 13 for value in e.point.values())):
                yield point
                if (found := found + 1) == 4 * count:
                    return


def _agree(setting: Setting, test: Callable[[Point], bool | None], count: int = 3) -> bool | None:
    """True if the test passes at a few points, False if it fails at one, None if it could be made at none."""
    passed = 0
    for point in sample_points(setting, count):
        with suppress(Undefined, Uncertain, ArithmeticError):
            outcome = test(point)
            if outcome is False:
                return False
            passed += bool(outcome)
            if passed == count:
                break
    return True if passed else None


def _number(setting: Setting, point: Point, node: Node) -> complex:
    return complex(setting.at(point, lambda evaluator: acb(evaluator.value(node))))


def _near(a: complex, b: complex, tolerance: float) -> bool:
    return abs(a - b) <= tolerance * max(1, abs(a), abs(b))


def _derivative(setting: Setting, node: Node) -> Node:
    return _back(setting, node, lambda derivative: derivative.doit())


def _has_slope(setting: Setting, curve: Node, variable: Node, slope: Node) -> bool | None:
    step = number_node(fmpq(1, 10**25))
    ahead, behind = (
        curve.substitute({variable: moved}) for moved in (build("add", variable, step), difference(variable, step))
    )
    quotient = build("divide", difference(ahead, behind), build("add", step, step))
    setting = setting.about(curve, slope, variable)
    return _agree(
        setting, lambda point: _near(_number(setting, point, quotient), _number(setting, point, slope), 1e-12), 4
    )


def _confirm_derivative(setting: Setting, node: Node, result: Node) -> bool | None:
    body, variable, order = node.children
    lower = (
        body
        if order == ONE
        else _derivative(setting, Node("derivative", "d", (body, variable, difference(order, ONE))))
    )
    return _has_slope(setting, lower, variable, result)


def derivative_at(setting: Setting, node: Node, slope: Node, value: Node) -> Node:
    """A derivative's worked-out `slope` at a point, if there is one there: |x| has a formula at 0, but no slope."""
    body, variable, order = node.children
    result = slope.substitute({variable: value})
    lower = (
        body
        if order == ONE
        else _derivative(setting, Node("derivative", "d", (body, variable, difference(order, ONE))))
    )
    height = lower.substitute({variable: value})
    setting = setting.about(result, height)
    if setting.variables:
        return result
    steps = [number_node(fmpq(side, 10**40)) for side in (-1, 1)]
    rises = [difference(lower.substitute({variable: build("add", value, step)}), height) for step in steps]
    with suppress(Undefined):
        left, right = (_number(setting, {}, build("divide", *pair)) for pair in zip(rises, steps, strict=True))
        with suppress(Undefined):
            if all(_near(side, _number(setting, {}, result), 1e-6) for side in (left, right)):
                return result
        if _near(left, right, 1e-6) and abs(left) < 1e6:  # there is a slope, but not the formula's
            raise Unsolved(to_latex(node))
    at = to_latex(relation("=", variable, value))
    raise Nonexistent(to_latex(node), f"${to_latex(body)}$ has no derivative at ${at}$.")


def _antiderivative(setting: Setting, node: Node) -> Node:
    def integrate(integral: Any) -> Any:
        x, value = integral.variables[0], integral
        for manual in (True, False):  # the textbook method first: its results look like a textbook's
            with at_most(seconds_left() / (3 if manual else 1.5)):
                value = sympy.integrate(
                    integral.function, x, manual=manual or None, conds="none" if not manual else "piecewise"
                )
            if not value.has(sympy.Integral) and (setting.is_complex or not value.has(sympy.I)):
                break
        value = value.replace(lambda e: isinstance(e, sympy.Piecewise) and not e.args[0][1].has(x), _generic_case)
        if setting.is_complex:
            return value
        # Over the reals the antiderivative of 1/x is ln|x|. A logarithm of the integrand's own keeps its domain.
        own = integral.function.atoms(sympy.log)
        return value.replace(lambda e: isinstance(e, sympy.log) and e not in own and e.has(x), _absolute_logarithm)

    return _back(setting, node, integrate)


def _generic_case(cases: Any) -> Any:
    return next(value for value, condition in cases.args if not isinstance(condition, sympy.Eq))


def _absolute_logarithm(logarithm: Any) -> Any:
    (argument,) = logarithm.args
    symbols = argument.free_symbols
    is_positive = argument.is_nonnegative or (
        len(symbols) == 1
        and argument.is_polynomial()
        and argument.as_poly(*symbols).LC() > 0
        and not sympy.real_roots(argument)
    )
    return logarithm if is_positive else sympy.log(sympy.Abs(argument, evaluate=False))


def _confirm_antiderivative(setting: Setting, node: Node, result: Node) -> bool | None:
    return _has_slope(setting, result, node.children[1], node.children[0])


def _integral(setting: Setting, node: Node) -> Node:
    def integrate(integral: Any) -> Any:
        value = integral.doit()
        if (
            value is sympy.nan
            or isinstance(value, sympy.AccumBounds)
            or (value.has(sympy.oo, -sympy.oo) and value.is_number and not value.is_extended_real)
        ):
            raise Nonexistent(to_latex(node), "The integral diverges.")
        return value

    return _back(setting, node, integrate)


def _function_of(setting: Setting, body: Node, variable: Node, point: Point) -> Callable[[Any], complex]:
    fixed = setting.at(point, lambda evaluator: dict(evaluator.point))

    def at(x: Any) -> complex:
        mantissa, exponent = mpmath.mpf(x).man_exp
        with ctx.workprec(200):
            value = fmpq(int(mantissa) * (-1 if x < 0 else 1)) * fmpq(2) ** int(exponent)
            return complex(acb(Evaluator({**fixed, variable: value}, setting.is_complex).value(body)))

    return at


def _end(setting: Setting, point: Point, node: Node) -> float:
    infinite = {INFINITY: mpmath.inf, MINUS_INFINITY: -mpmath.inf}
    return float(infinite[node]) if node in infinite else _number(setting, point, node).real


def confirm_integral(setting: Setting, node: Node, result: Node) -> bool | None:
    body, variable, lower, upper = node.children

    def test(point: Point) -> bool | None:
        ends = [_end(setting, point, end) for end in (lower, upper)]
        claimed = _end(setting, point, result) if INFINITY in result.walk() else _number(setting, point, result)
        integrand, gaps = _function_of(setting, body, variable, point), []

        def sampled(x: Any) -> complex:
            try:
                return integrand(x)
            except Uncertain:
                return 0
            except Undefined:
                gaps.append(x)
                return 0

        value, error = mpmath.quad(sampled, ends, error=True)
        if len(gaps) > 40:
            return False if not point else None  # the integrand isn't real on part of the range
        if error > 1e-7 * max(1, abs(value)) or abs(value) > 1e12 or abs(claimed) == mpmath.inf:
            return None
        return _near(complex(value), claimed, 1e-5)

    return _agree(setting, test, 2)


def _sides(node: Node) -> tuple[Node, list[int]]:
    target = node.children[2]
    if target.kind == "mark":
        return target.children[0], [1 if target.text == "+" else -1]
    return target, [-1] if target == INFINITY else [1] if target == MINUS_INFINITY else [-1, 1]


def _approach(node: Node, side: int, digits: int) -> Node:
    """The limit's body, this close to the target."""
    target, step = _sides(node)[0], fmpq(10) ** digits
    near = number_node(-side * step) if INFINITY in target.walk() else build("add", target, number_node(side / step))
    return node.children[0].substitute({node.children[1]: near})


def _limit(setting: Setting, node: Node) -> Node:
    def is_defined(side: int) -> bool:
        for point in sample_points(setting, 1):
            try:
                _number(setting, point, _approach(node, side, 6))
            except Undefined:
                continue
            except Uncertain, Unsupported:
                pass
            return True
        return False

    def take(limit: Any) -> Any:
        body, x, target, _ = limit.args
        values = [
            sympy.limit(body, x, target, "+" if side > 0 else "-") for side in _sides(node)[1] if is_defined(side)
        ]
        if not values:
            raise Nonexistent(
                to_latex(node), "The limit does not exist: the expression has no real value near that point."
            )
        if any(isinstance(value, sympy.AccumBounds) for value in values):
            if not any(isinstance(value, sympy.AccumBounds) and value.is_real for value in values) or not _oscillates(
                setting, node
            ):
                raise Unsolved(to_latex(node))
            raise Nonexistent(to_latex(node), "The limit does not exist: the values oscillate.")
        if values[0] != values[-1] and sympy.simplify(values[0] - values[-1]) != 0:
            left, right = (to_latex(setting.translator().from_sympy(value)) for value in values)
            raise Nonexistent(
                to_latex(node), f"The limit does not exist: it is ${left}$ from the left and ${right}$ from the right."
            )
        return values[0]

    if node.text != "lim" or node.children[2] == BLANK or any(part.kind == "cases" for part in node.walk()):
        raise Unsolved(to_latex(node))
    if node.children[1].text == "n" and node.children[2] == INFINITY:
        setting.integers.add(node.children[1])
    return _back(setting, node, take)


def _oscillates(setting: Setting, node: Node) -> bool:
    values = [_number(setting, {}, _approach(node, _sides(node)[1][-1], digits)).real for digits in range(10, 20)]
    return max(values) - min(values) > 1e-3


def _confirm_limit(setting: Setting, node: Node, result: Node) -> bool | None:
    def test(point: Point) -> bool | None:
        outcomes = []
        for side in _sides(node)[1]:
            with suppress(Undefined):
                far, close = (_number(setting, point, _approach(node, side, digits)) for digits in (8, 24))
                if INFINITY in result.walk():
                    sign = 1 if result == INFINITY else -1
                    outcomes.append(sign * close.real > sign * far.real + 0.1 or sign * close.real > 1e300)
                else:
                    claimed = _number(setting, point, result)
                    outcomes.append(_near(close, claimed, 1e-9) or abs(close - claimed) < 0.8 * abs(far - claimed))
        return all(outcomes) if outcomes else None

    return _agree(setting, test, 2)


def _sum(setting: Setting, node: Node) -> Node:
    def add_up(total: Any) -> Any:
        # A sum is taken to have terms, so the letters of its upper bound are positive.
        counted = {n: sympy.Symbol(n.name, integer=True, positive=True) for n in total.limits[0][2].free_symbols}
        value = total.subs(counted).doit().subs({positive: n for n, positive in counted.items()})
        value = sympy.simplify(value) if counted and value.has(sympy.gamma, sympy.factorial, sympy.Piecewise) else value
        if (
            node.children[2] == INFINITY and node.text == "∑" and not total.free_symbols and not value.is_finite
        ) or value.has(sympy.Sum):
            if not total.free_symbols and value not in (sympy.oo, -sympy.oo) and total.is_convergent() is sympy.false:
                raise Nonexistent(to_latex(node), "The series diverges.")
        return sympy.factor(value) if value.free_symbols and value.is_polynomial() else value

    return _back(setting, node, add_up)


def _confirm_sum(setting: Setting, node: Node, result: Node) -> bool | None:
    if node.children[2] != INFINITY:
        return _agree(
            setting, lambda point: setting.at(point, lambda e: e.vanishes(e.value(difference(node, result)))), 5
        )
    if bound_by(node) is None or INFINITY in result.walk():
        return None

    def test(point: Point) -> bool | None:
        claimed = _number(setting, point, result)
        start = node.children[1].children[1]
        partial = [
            Node(node.kind, node.text, (*node.children[:2], build("add", start, number_node(n)))) for n in (40, 400)
        ]
        early, late = (_number(setting, point, node) for node in partial)
        if _near(late, claimed, 1e-9):
            return True
        # What is left after the later partial sum should be of the order of what was gained since the earlier.
        return abs(late - claimed) < 0.9 * abs(early - claimed) or (
            None if abs(late - claimed) < 20 * abs(late - early) else False
        )

    return _agree(setting, test, 2)


_METHODS = {
    "derivative": (_derivative, _confirm_derivative, "against a numerical derivative"),
    "antiderivative": (_antiderivative, _confirm_antiderivative, "by differentiating it numerically"),
    "integral": (_integral, confirm_integral, "by numerical integration"),
    "limit": (_limit, _confirm_limit, "by evaluating ever closer to the limit"),
    "iterated": (_sum, _confirm_sum, "by adding up terms"),
}

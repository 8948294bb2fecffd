"""The statistics of a list of numbers, and probabilities under the common distributions."""

import statistics
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import sympy

from mathcite.formulas.computing.domains import exact
from mathcite.formulas.symbols import MIRRORED
from mathcite.formulas.tree import Node
from mathcite.tools.solver import givens
from mathcite.tools.solver.algebra.expressions import present
from mathcite.tools.solver.task import Misread, Solution, Task, math
from mathcite.tools.solver.work import Work

_MAX_TERMS = 2000


def _in_words(task: Task, work: Work, value: Any, what: str) -> Solution:
    """The value, exactly and in decimals, as "The … is …"."""
    name = Node("variable", "value")
    solution = present(task, name, work.tree(value), verb="Find")
    _, sign, rest = solution.statement.partition(r"\approx " if r"} \approx" in solution.statement else "= ")
    return replace(solution, statement=f"The {what} is {'about ' * (sign != '= ')}${rest}", read_as=f"Find the {what}")


def describe(task: Task) -> Solution:
    if any(node.text == "∼" for node in givens.flattened(task.operands)):
        return distribution(task)
    values = [
        exact(part)
        for node in task.operands
        for part in (node.children if node.kind in ("list", "tuple", "set") else [node])
    ]
    asked = [word for word in task.words if word in ("mean", "average", "median", "mode", "variance", "deviation")]
    if len(values) < 2 or None in values or len(asked) != 1:
        raise Misread
    data, work = [Fraction(int(value.p), int(value.q)) for value in values if value is not None], Work()
    if asked[0] == "mode":
        modes = ", ".join(work.latex(sympy.Rational(mode)) for mode in sorted(statistics.multimode(data)))
        return Solution(f"The commonest of these numbers: ${modes}$.", modes, "Find the mode", "by counting")
    if asked[0] in ("mean", "average", "median"):
        centre = statistics.median(data) if asked[0] == "median" else statistics.mean(data)
        return _in_words(task, work, sympy.Rational(centre), f"{asked[0]} of these {len(data)} numbers")
    what = "standard deviation" if asked[0] == "deviation" else "variance"
    kinds = [kind for kind in ("sample", "population") if kind in task.words] or ["sample", "population"]
    spreads = [
        sympy.Rational((statistics.variance if kind == "sample" else statistics.pvariance)(data)) for kind in kinds
    ]
    found = [
        _in_words(task, work, sympy.sqrt(spread) if what != "variance" else spread, f"{kind} {what}")
        for kind, spread in zip(kinds, spreads, strict=True)
    ]
    # If the question doesn't say which it means, both are given and neither is the result.
    both = Solution(" ".join(one.statement for one in found), None, f"Find the {what}")
    return found[0] if len(found) == 1 else both


class _Distribution(NamedTuple):
    mean: Any
    variance: Any
    at_most: Callable[[Any], Any]  # P(X ≤ x)
    is_discrete: bool
    reading: str


def _summed(mass: Callable[[int], Any], first: int = 0) -> Callable[[Any], Any]:
    def at_most(x: Any) -> Any:
        if x > _MAX_TERMS:
            raise Misread
        return sympy.Add(*map(mass, range(first, int(sympy.floor(x)) + 1)))

    return at_most


def _distribution(name: str, parameters: list[Any]) -> _Distribution:
    a, b, count = parameters[0], parameters[-1], len(parameters)
    if name in ("b", "bin", "binom", "binomial") and count == 2 and a.is_Integer and a >= 0 and 0 <= b <= 1:
        mass = _summed(lambda k: sympy.binomial(a, k) * b**k * (1 - b) ** max(a - k, 0))
        return _Distribution(a * b, a * b * (1 - b), mass, True, "binomial")
    if name in ("po", "poi", "pois", "poisson") and count == 1 and a > 0:
        return _Distribution(a, a, _summed(lambda k: sympy.exp(-a) * a**k / sympy.factorial(k)), True, "Poisson")
    if name in ("geo", "geom", "geometric") and count == 1 and 0 < a <= 1:
        mass = _summed(lambda k: a * (1 - a) ** (k - 1), 1)
        return _Distribution(1 / a, (1 - a) / a**2, mass, True, "geometric, counting trials from 1")
    if name in ("n", "𝒩", "normal") and count == 2 and b > 0:
        return _Distribution(
            a,
            b,
            lambda x: (1 + sympy.erf((x - a) / sympy.sqrt(2 * b))) / 2,
            False,
            "normal, with mean and variance as given",
        )
    if name in ("exp", "exponential") and count == 1 and a > 0:
        return _Distribution(
            1 / a, 1 / a**2, lambda x: 1 - sympy.exp(-a * max(x, 0)), False, "exponential, with that rate"
        )
    if name in ("u", "unif", "uniform") and count == 2 and a < b:
        return _Distribution(
            (a + b) / 2, (b - a) ** 2 / 12, lambda x: min(max((x - a) / (b - a), 0), 1) + sympy.S.Zero, False, "uniform"
        )
    raise Misread


def _probability(event: Node, name: Node, law: _Distribution, work: Work) -> Any:
    if event.kind == "chain" and len(event.children) == 2 and all(link.text in "<≤" for link in event.children):
        return max(sum(_probability(link, name, law, work) for link in event.children) - 1, sympy.S.Zero)
    if event.kind != "relation" or name not in event.children or event.text not in "<≤>≥=":
        raise Misread
    is_turned = event.children[1] == name
    sign = {**MIRRORED, "<": ">", "≤": "≥"}.get(event.text, "=") if is_turned else event.text
    x = work.value(event.children[not is_turned])
    if not x.is_number:
        raise Misread
    at_most, below = law.at_most(x), law.at_most(sympy.ceiling(x) - 1 if law.is_discrete else x)
    return {"≤": at_most, "<": below, "≥": 1 - below, ">": 1 - at_most, "=": at_most - below}[sign]


def distribution(task: Task) -> Solution:
    operands = givens.flattened(task.operands)
    laws, targets = ([node for node in operands if (node.text == "∼") == is_law] for is_law in (True, False))
    if len(laws) != 1 or len(targets) > 1:
        raise Misread
    (name, family), work = laws[0].children, Work()
    head, *arguments = family.children if family.kind == "apply" else (family, *family.children)
    parameters = list(map(work.value, arguments))
    if not parameters or not all(parameter.is_number for parameter in parameters):
        raise Misread
    law = _distribution(head.text.lower(), parameters)
    target = targets[0] if targets else name
    word = target.children[0].text if target.kind == "apply" else target.text
    moments = {
        "mean": law.mean,
        "expectation": law.mean,
        "expected": law.mean,
        "variance": law.variance,
        "deviation": sympy.sqrt(law.variance),
    }
    asked = [moment for moment in moments if moment in task.words] if target == name else []
    asked += (
        [{"Var": "variance"}.get(word, "mean")] if word in ("E", "𝔼", "Var") and target.children[-1] == name else []
    )
    if len(asked) == 1:
        solution = _in_words(
            task,
            work,
            moments[asked[0]],
            {"deviation": "standard deviation", "variance": "variance"}.get(asked[0], "mean"),
        )
    elif not asked and word in ("P", "ℙ", "Pr") and len(target.children) == 1 + (target.kind == "apply"):
        solution = present(task, target, work.tree(_probability(target.children[-1], name, law, work)), verb="Find")
    else:
        raise Misread
    return replace(solution, read_as=f"{solution.read_as}, for {math(laws[0])} ({law.reading})", check="")

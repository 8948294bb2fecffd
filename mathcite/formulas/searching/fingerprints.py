"""A formula's values at fixed points, under which forms that are equal after algebra meet in the index.

A document's variables take the points in alphabetical order. A query tries each order, so that it finds a renaming too.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flint import acb, fmpq

from mathcite.formulas.computing.values import Evaluator, Uncertain, Undefined, Unsupported, Value
from mathcite.formulas.keeping import kept
from mathcite.formulas.meaning.terms import is_scalar_letter
from mathcite.formulas.printing import to_latex
from mathcite.formulas.symbols import MIRRORED, TRIGONOMETRIC
from mathcite.formulas.tree import Node

# Positive, as textbooks take their letters to be, and no two in a simple ratio.
_POINTS = [
    [acb(value) for value in point]
    for point in (
        (1.3819, 0.6271, 2.1937, 0.8563, 1.7489, 0.4177, 1.1293, 2.5741),
        (0.7213, 1.5647, 0.9371, 2.3099, 0.5483, 1.9157, 2.7361, 1.2449),
    )
]
_ARITHMETIC = frozenset({"add", "negate", "multiply", "divide", "power", "root"})
# Only functions that are quick for any argument: this runs on every formula of every document.
_FUNCTIONS = TRIGONOMETRIC | set("exp ln log lg abs factorial binomial degrees arcsin arccos arctan".split())
_TRIVIAL = ("0,0", "1.00000000e+00,0")
_MAX_SIZE, _MIN_INNER_SIZE, _MAX_PERMUTED, _MAX_PARTS = 150, 4, 5, 12


class Part(NamedTuple):
    """An expression that has a value, or an equation or inequality between two."""

    tree: Node
    variables: tuple[Node, ...]
    size: int


class _Seen(NamedTuple):
    size: int  # 0 if it has no value
    variables: frozenset[Node] = frozenset()
    has_capital: bool = False
    parts: tuple[Part, ...] = ()  # if it has no value: those within it that have


def parts(tree: Node) -> list[Part]:
    """The largest parts that have values, such as the sides of an equation or the integrand of an integral."""
    whole = _seen(tree)
    found = _part(tree, whole.size, whole.variables) if whole.size and tree not in whole.variables else whole.parts
    return sorted(dict.fromkeys(found), key=lambda part: -part.size)[:_MAX_PARTS]


def _part(node: Node, size: int, variables: frozenset[Node]) -> tuple[Part, ...]:
    is_small = size <= _MAX_SIZE and len(variables) <= len(_POINTS[0])
    return (Part(node, tuple(sorted(variables)), size),) if is_small else ()


@kept
def _seen(node: Node) -> _Seen:
    if node.kind == "number" or (node.kind == "constant" and node.text in "eiπ"):
        return _Seen(1)
    letter = node.children[0] if node.kind == "index" and not node.children[1].children else node
    if letter.kind == "variable":
        return _Seen(len(letter.text) == 1 and is_scalar_letter(letter.text), frozenset([node]), letter.text.isupper())
    if not node.children:
        return _Seen(0)
    below = list(map(_seen, node.children))
    sizes, names, capitals, inner = zip(*below, strict=True)
    found: list[Part] = list(itertools.chain(*inner))
    if all(sizes):
        size, variables = 1 + sum(sizes), frozenset[Node]().union(*names)
        is_computed = node.kind in _ARITHMETIC or (node.kind == "function" and node.text in _FUNCTIONS)
        if is_computed and not (node.kind == "multiply" and sum(capitals) > 1):  # those may be matrices
            return _Seen(size, variables, any(capitals))
        if node.kind == "relation" and node.text in "=<≤>≥" and variables and size > _MIN_INNER_SIZE:
            found += _part(node, size, variables)
    for child, seen in zip(node.children, below, strict=True):
        if seen.size >= _MIN_INNER_SIZE - (node.kind == "relation"):
            found += _part(child, seen.size, seen.variables)
    return _Seen(0, parts=tuple(found))


def fingerprint(part: Part, order: Sequence[Node | None]) -> str | None:
    """With the variables at the points in this order."""
    tree = part.tree

    def at(point: list[acb], *sides: Node) -> list[Value]:
        evaluator = Evaluator({name: value for name, value in zip(order, point, strict=False) if name}, True)
        return list(map(evaluator.value, sides))

    try:
        if tree.kind != "relation":
            return _digits(at(_POINTS[0], tree)[0])
        # Moving terms across and scaling both sides leaves the ratio of the differences at two points as it is.
        first, second = (acb(left - right) for left, right in (at(point, *tree.children) for point in _POINTS))
    except Undefined, Uncertain, Unsupported:
        return None
    digits = _digits(first / second)  # none for an identity, which is 0/0
    is_met = (first.real < 0) != (tree.text in MIRRORED)
    return digits and ("=" if tree.text == "=" else MIRRORED.get(tree.text, tree.text) + "ny"[is_met]) + digits


def _digits(value: Value) -> str | None:
    ball = acb(value)
    if not ball.is_finite() or not (ball.rel_accuracy_bits() > 36 or (isinstance(value, fmpq) and value == 0)):
        return None
    number = complex(ball)
    size = max(abs(number.real), abs(number.imag))
    if not (1e-300 < size < 1e300 or ball.is_zero()):
        return None
    return ",".join(f"{part:.8e}" if abs(part) > 1e-10 * size else "0" for part in (number.real, number.imag))


@kept
def _name(variable: Node | None) -> str:
    return "".join(to_latex(variable).split()) if variable else ""


def named(value: str, order: Sequence[Node | None]) -> str:
    return f"{value}:{';'.join(map(_name, order))}"


def fingerprints(tree: Node) -> Iterator[str]:
    """A document's terms: each value by itself, and with the names of its variables."""
    return itertools.chain(*map(_terms, parts(tree)))


@kept
def _terms(part: Part) -> tuple[str, ...]:
    value = fingerprint(part, part.variables)
    # A form whose variables all cancel would meet every other that is 1, and none has to do with another.
    return (value, named(value, part.variables)) if value and not (part.variables and value in _TRIVIAL) else ()


def orders(part: Part) -> Iterator[tuple[Node | None, ...]]:
    """The ways to try a query's variables. A gap is for a variable that cancels out of the document's form."""
    count = len(part.variables)
    if count > _MAX_PERMUTED:
        return iter([part.variables])
    return itertools.permutations([*part.variables, *[None] * (0 < count < 3)])

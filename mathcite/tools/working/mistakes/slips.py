"""The wrong rules that no one pattern states. Each gives what one part of a formula might wrongly become."""

import itertools
import math
from collections.abc import Iterator
from contextlib import suppress

from mathcite.formulas.computing.domains import exact
from mathcite.formulas.computing.values import number_node
from mathcite.formulas.tree import BLANK, ONE, ZERO, Node, build, negated, relation
from mathcite.formulas.variables import free_variables
from mathcite.tools.calculus import resolve
from mathcite.tools.checking.setting import Setting
from mathcite.tools.working.logic import UNDECIDED

Slips = Iterator[Node]
_INSIDE = Node("variable", "ϑ")
_TEN = Node("number", "10")
_REVERSED = {"<": ">", ">": "<", "≤": "≥", "≥": "≤"}


def terms_of(node: Node) -> list[Node]:
    return list(node.children) if node.kind == "add" else [node]


def total(terms: list[Node]) -> Node:
    return build("add", *terms) if len(terms) > 1 else terms[0] if terms else ZERO


def inner_part(body: Node, variable: Node) -> Node | None:
    """The g of f(g(x)), unless it is x itself."""
    varying = [child for child in body.children if variable in free_variables(child)]
    is_composite = body.kind in ("function", "power", "root") and len(varying) == 1
    return varying[0] if is_composite and varying[0] != variable else None


def _by_the_outer(node: Node) -> Slips:
    body, variable, *rest = node.children
    if (inner := inner_part(body, variable)) is not None:
        outer = Node(node.kind, node.text, (body.substitute({inner: _INSIDE}), _INSIDE, *rest))
        with suppress(*UNDECIDED):
            yield resolve(Setting([outer]), outer).substitute({_INSIDE: inner})


def outer_derivative_only(node: Node) -> Slips:
    if node.kind == "derivative" and node.children[2] == ONE:
        yield from _by_the_outer(node)


def inner_factor_left_out(node: Node) -> Slips:
    if node.kind == "integral" and node.children[2] == BLANK:
        for outer in _by_the_outer(node):
            inner = inner_part(*node.children[:2]) or ONE
            yield from (outer, build("multiply", outer, Node("derivative", "d", (inner, node.children[1], ONE))))


def other_direction(node: Node) -> Slips:
    if node.kind == "relation" and node.text in _REVERSED:
        yield relation(_REVERSED[node.text], *node.children)


def _factor_and_bracket(node: Node) -> Iterator[tuple[Node, list[Node]]]:
    for place, factor in enumerate(node.children if node.kind == "multiply" else ()):
        if factor.kind == "add":
            yield build("multiply", ONE, *node.children[:place], *node.children[place + 1 :]), list(factor.children)


def minus_on_first_term(node: Node) -> Slips:
    if node.kind == "negate":
        inner = node.children[0]
        for factor, (first, *rest) in (
            [(ONE, list(inner.children))] if inner.kind == "add" else _factor_and_bracket(inner)
        ):
            yield build("multiply", factor, total([negated(first), *rest]))
        if inner.kind == "divide" and inner.children[0].kind == "add":
            first, *rest = inner.children[0].children
            yield build("divide", total([negated(first), *rest]), inner.children[1])


def first_term_only(node: Node) -> Slips:
    for factor, (first, *rest) in _factor_and_bracket(node.children[0] if node.kind == "negate" else node):
        yield total([build("multiply", negated(factor) if node.kind == "negate" else factor, first), *rest])


def moved_with_its_sign(node: Node) -> Slips:
    for side in (0, 1) if node.kind == "relation" else ():
        terms, others = terms_of(node.children[side]), terms_of(node.children[1 - side])
        for place in range(len(terms) if len(terms) > 1 else 0):
            if free_variables(terms[place]) and not free_variables(node.children[1 - side]):
                continue  # nobody moves the unknown to a side that is without one
            sides = [total(terms[:place] + terms[place + 1 :]), total([*others, terms[place]])]
            yield relation(node.text, *(sides[::-1] if side else sides))


def moved_and_reversed(node: Node) -> Slips:
    """`ax + b = c` as `ax = b - c`."""
    if node.kind == "relation" and len(terms := terms_of(node.children[0])) == 2:
        for kept, moved in (terms, terms[::-1]):
            yield relation(node.text, kept, total([moved, negated(node.children[1])]))


def left_to_right(node: Node) -> Slips:
    terms = terms_of(node)
    for place, term in enumerate(terms[1:] if not free_variables(node) else (), 1):
        is_negative, term = term.kind == "negate", term.children[0] if term.kind == "negate" else term
        if term.kind in ("multiply", "divide"):
            first, *rest = term.children
            so_far = total([*terms[:place], negated(first) if is_negative else first])
            yield total([Node(term.kind, "", (so_far, *rest)), *terms[place + 1 :]])


def _two_numbers(node: Node) -> tuple[str, str, bool] | None:
    """The digits of `a + b` or `a - b`, and whether it is a difference."""
    if node.kind == "add" and len(node.children) == 2:
        first, second = node.children
        is_difference = second.kind == "negate"
        second = second.children[0] if is_difference else second
        if first.kind == second.kind == "number" and len(first.text + second.text) < 40:
            return first.text, second.text, is_difference
    return None


def sum_with_other_sign(node: Node) -> Slips:
    values = [exact(term) for term in terms_of(node)]
    if len(values) == 2 and values[0] is not None and values[1] is not None and values[0] * values[1] < 0:
        if values[0] < 0 or values[0] + values[1] > 0:
            yield negated(node)


def digit_by_digit(node: Node) -> Slips:
    if (found := _two_numbers(node)) and found[2] and (found[0] + found[1]).isdigit():
        pairs = itertools.zip_longest(found[0][::-1], found[1][::-1], fillvalue="0")
        yield Node("number", "".join(str(abs(int(a) - int(b))) for a, b in pairs)[::-1])


def decimals_brought_down(node: Node) -> Slips:
    if (found := _two_numbers(node)) and found[2]:
        shown, (whole, _, decimals) = len(found[0].partition(".")[2]), found[1].partition(".")
        if len(decimals) > shown:
            kept, extra = f"{whole}.{decimals[:shown]}".rstrip("."), "0." + "0" * shown + decimals[shown:]
            yield total([node.children[0], negated(Node("number", kept)), Node("number", extra)])


def decimals_apart(node: Node) -> Slips:
    if (found := _two_numbers(node)) and not found[2] and "." in found[0] and "." in found[1]:
        wholes, decimals = zip(*(map(int, text.split(".")) for text in found[:2]), strict=True)
        yield Node("number", f"{sum(wholes)}.{sum(decimals)}")


def point_moved(node: Node) -> Slips:
    if node.kind in ("multiply", "divide") and any("." in part.text for part in node.children):
        for shift in (-3, -2, -1, 1, 2, 3):
            yield build("multiply", node, build("power", _TEN, number_node(shift)))


def one_part_reduced(node: Node) -> Slips:
    if node.kind == "divide" and all(part.text.isdigit() and len(part.text) < 7 for part in node.children):
        above, below = (int(part.text) for part in node.children)
        common = math.gcd(above, below)
        for factor in (factor for factor in range(2, min(common, 100) + 1) if common % factor == 0):
            yield from (build(kind, node, number_node(factor)) for kind in ("divide", "multiply"))
        if common > 1:
            yield build("divide", ONE, node.children[1])


def denominator_enlarged(node: Node) -> Slips:
    if node.kind == "divide" and all(part.text.isdigit() for part in node.children):
        if math.gcd(*(int(part.text) for part in node.children)) == 1:
            yield from (build("divide", node, number_node(factor)) for factor in range(2, 10))


def sign_dropped(node: Node) -> Slips:
    if node.kind == "negate":
        yield node.children[0]

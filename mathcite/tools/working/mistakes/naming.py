"""Name a mistake, by finding the wrong rule that turns the line before into this one. This runs in the worker."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache

from flint import acb, fmpq

from mathcite.formulas.computing.values import number_node
from mathcite.formulas.formula import parse
from mathcite.formulas.symbols import ORDERS
from mathcite.formulas.tree import BLANK, ONE, TWO, ZERO, Node, build, negated
from mathcite.formulas.variables import free_variables
from mathcite.tools.assumptions import Assumptions
from mathcite.tools.calculus import resolve
from mathcite.tools.checking.setting import Setting
from mathcite.tools.worker import at_most
from mathcite.tools.working.findings import Mistake
from mathcite.tools.working.logic import UNDECIDED, counterexample, gap, is_indefinite, names
from mathcite.tools.working.mistakes import slips
from mathcite.tools.working.mistakes.rules import (
    DIVIDED_BY_ZERO,
    LONGER_IS_LARGER,
    LOST_ROOT,
    RUNNING_EQUALS,
    WRONG_RULES,
)
from mathcite.tools.working.mistakes.slips import inner_part, total

Rewrite = Callable[[Node], Iterator[Node]]
Bindings = dict[Node, Node]
_SECONDS, _MAX_SIZE = 2.0, 150
_KINDS = {"x": "variable", "y": "variable", "p": "number", "q": "number"}
_POINTS = (fmpq(7, 11), fmpq(23, 13), fmpq(-19, 17), fmpq(53, 19))


def tidy(node: Node) -> Node:
    """With `+ -b` and `- b` alike, and `4/5 * 3/4`, which parses from the left, as a product of two fractions."""
    node = node.map(tidy)
    if node.kind == "add" and len(node.children) == 1:
        return node.children[0]
    if node.kind == "divide" and (top := node.children[0]).kind == "multiply" and not free_variables(node):
        return build("multiply", *top.children[:-1], build("divide", top.children[-1], node.children[1]))
    return Node("function", "ln", node.children) if node.text == "log" and len(node.children) == 1 else node


def _match(pattern: Node, node: Node, bound: Bindings) -> Iterator[Bindings]:
    if pattern.kind == "variable":
        if bound.get(pattern, node) == node and _KINDS.get(pattern.text, node.kind) == node.kind:
            yield {**bound, pattern: node}
    elif pattern[:2] == node[:2] and len(pattern.children) == len(node.children):
        is_unordered = pattern.kind in ("add", "multiply") or pattern.text == "="
        for order in (node.children, node.children[::-1]) if is_unordered else (node.children,):
            found = [bound]
            for part, child in zip(pattern.children, order, strict=True):
                found = [more for known in found for more in _match(part, child, known)]
            yield from found


@cache
def _rewrite(text: str) -> Rewrite:
    if "->" not in text:
        function: Rewrite = getattr(slips, text)
        return function
    pattern, result = (tidy(parse(side).opt or BLANK) for side in text.split("->"))

    def rewrite(node: Node) -> Iterator[Node]:
        if node.kind == pattern.kind in ("add", "multiply") and len(node.children) > 2:  # any two of its parts
            for i, j in itertools.combinations(range(len(node.children)), 2):
                rest = [child for place, child in enumerate(node.children) if place not in (i, j)]
                for new in rewrite(build(node.kind, node.children[i], node.children[j])):
                    yield build(node.kind, new, *rest)
        yield from (result.substitute(bound) for bound in _match(pattern, node, {}))

    return rewrite


def _once(node: Node, rewrite: Rewrite) -> Iterator[Node]:
    yield from rewrite(node)
    for place, child in enumerate(node.children):
        for new in _once(child, rewrite):
            yield Node(node.kind, node.text, (*node.children[:place], new, *node.children[place + 1 :]))


def _everywhere(node: Node, rewrite: Rewrite) -> Node:
    return next(rewrite(node), None) or node.map(lambda child: _everywhere(child, rewrite))


def unfolded(node: Node) -> Node:
    """One more step of differentiating or integrating by the right rules, so that a wrong one can apply further in."""
    is_first = node.kind == "derivative" and node.children[2] == ONE
    if not (is_first or (node.kind == "integral" and node.children[2] == BLANK)):
        return node.map(unfolded)
    body, variable, *rest = node.children

    def of(part: Node) -> Node:
        return Node(node.kind, node.text, (part, variable, *rest))

    varying = [part for part in body.children if variable in free_variables(part)]
    if body.kind in ("add", "negate"):
        return body.map(of)
    if body.kind == "multiply" and varying and (is_first or len(varying) == 1):
        return total([body.map(lambda part: of(part) if part is one else part) for one in varying])  # noqa: B023
    if body.kind == "divide" and varying == [body.children[0]]:
        return build("divide", of(varying[0]), body.children[1])
    if body.kind == "divide" and is_first:
        above, below = body.children
        top = total([build("multiply", of(above), below), negated(build("multiply", above, of(below)))])
        return build("divide", top, build("power", below, TWO))
    if is_first and (inner := inner_part(body, variable)) is not None:
        return next((build("multiply", outer, of(inner)) for outer in slips.outer_derivative_only(node)), node)
    return node


def _values(node: Node, letters: list[Node]) -> list[complex | None]:
    values: list[complex | None] = [None] * len(_POINTS)
    with suppress(*UNDECIDED):
        node = resolve(Setting([node]), node)
        for turn, start in enumerate(_POINTS if letters else _POINTS[:1]):
            point = {
                name: number_node(start + place * start**2 / 3 + fmpq(place**2, 7))
                for place, name in enumerate(letters)
            }
            with suppress(*UNDECIDED):
                values[turn] = Setting([node]).at(point, lambda evaluator: complex(acb(evaluator.value(node))))
    return values


def _are_close(a: complex, b: complex) -> bool:
    return abs(a - b) <= 1e-9 * max(abs(a), abs(b), 1e-6)


def _explainer(before: Node, after: Node) -> Callable[[Node], bool]:
    """A test of whether a candidate says the same as `after`."""
    letters = sorted(names(before, after))
    is_statement = before.kind == "relation"
    has_constant = is_indefinite(before)
    if has_constant:  # only the variable of integration moves, so that the constant stays one
        constants = dict.fromkeys(names(after) - names(before), ONE)
        wanted = _values(after.substitute(constants), letters)
    else:
        wanted = _values(gap(after) if is_statement else after, letters)

    def explains(candidate: Node) -> bool:
        found = _values(gap(candidate) if is_statement else candidate, letters)
        pairs = [(a, b) for a, b in zip(found, wanted, strict=True) if a is not None and b is not None]
        if len(pairs) < (2 if letters else 1):
            return False
        if not is_statement:
            shift = pairs[0][0] - pairs[0][1] if has_constant else 0
            return all(_are_close(a, b + shift) for a, b in pairs)
        if not all(b for _, b in pairs) or not pairs[0][0]:
            return False
        ratio = pairs[0][0] / pairs[0][1]
        turned = (candidate.text in "<≤") != (after.text in "<≤")
        return all(_are_close(a / b, ratio) for a, b in pairs) and (after.text == "=" or (ratio.real < 0) == turned)

    return explains


def _by_table(before: Node, after: Node) -> Mistake | None:
    explains = _explainer(before, after)
    forms = [tidy(before)]
    while len(forms) < 5 and (deeper := tidy(unfolded(forms[-1]))) != forms[-1]:
        forms.append(deeper)
    for rule in WRONG_RULES:
        for form, rewrite in itertools.product(forms, map(_rewrite, rule.rewrites)):
            candidates = dict.fromkeys([*_once(form, rewrite), _everywhere(form, rewrite)])
            if rewrite is slips.denominator_enlarged:  # inside a larger formula, it would explain too much
                candidates = dict.fromkeys(rewrite(form))
            if any(candidate != form and explains(candidate) for candidate in candidates):
                return rule.mistake
    # A sign may also have come from nowhere.
    is_signed = any(
        explains(before) for explains in (_explainer(before, new) for new in _once(after, slips.sign_dropped))
    )
    return WRONG_RULES[-1].mistake if is_signed else None


def name_mistake(before: Node, after: Node) -> Mistake | None:
    """Both are expressions, or both statements."""
    if before.size + after.size > _MAX_SIZE or (before.kind == "relation") != (after.kind == "relation"):
        return None
    if any(part.kind == "limit" for part in before.walk()) or (before.text in ORDERS) != (after.text in ORDERS):
        return None
    if before.kind == "relation" and before.text == after.text and before.children[1] == after.children[1] == ZERO:
        before, after = before.children[0], after.children[0]  # nothing was moved across
    with at_most(_SECONDS), suppress(*UNDECIDED):
        if not names(before, after) and after.kind in ("add", "multiply") and after.children[0].kind == "number":
            is_new = not set(before.walk()) & set(after.children[1].walk())
            if before.children and is_new and _explainer(before, after.children[0])(before):
                return RUNNING_EQUALS
        return _by_table(before, after)
    return None


def name_comparison(link: Node) -> Mistake | None:
    """Of a false comparison between two numbers."""
    larger, smaller = link.children if link.text in ">≥" else link.children[::-1]
    decimals = [len(side.text.partition(".")[2]) for side in (larger, smaller)]
    return LONGER_IS_LARGER if decimals[0] > decimals[1] > 0 else None


def name_loss(whole: Node, case: Node) -> Mistake | None:
    """Why `case` has only some of the solutions of `whole`."""
    if whole.kind != "relation" or case.kind != "relation" or whole.text != "=":
        return name_mistake(whole, case)
    sides = whole.children
    if any(part.kind == "power" for side in sides for part in side.walk()) and not all(map(names, sides)):
        mirrored = Node("logic", "or", (case, Node("relation", "=", (case.children[0], negated(case.children[1])))))
        if counterexample([whole], mirrored, Assumptions()).impossible:
            return LOST_ROOT
    return DIVIDED_BY_ZERO if all(map(names, sides)) or any(side.kind == "multiply" for side in sides) else None

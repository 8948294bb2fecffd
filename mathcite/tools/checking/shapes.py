"""Notation rewritten into the few forms that the checker compares: expressions, plain statements and collections."""

from flint import fmpq

from mathcite.formulas.computing.algebra import whole_exponent
from mathcite.formulas.computing.domains import exact
from mathcite.formulas.computing.values import Unsupported
from mathcite.formulas.tree import DOTS, INFINITY, MINUS_INFINITY, ONE, ZERO, Node, build, relation
from mathcite.formulas.variables import free_variables, is_number
from mathcite.tools.checking.setting import Setting
from mathcite.tools.checking.smt import negation, search

TRUE, FALSE = relation("=", ZERO, ZERO), relation("=", ZERO, ONE)


def is_statement(node: Node) -> bool:
    if node.kind in ("list", "tuple"):
        return all(map(is_statement, node.children))
    return node.kind in ("relation", "chain", "logic", "modulo", "quantifier")


def is_region(node: Node) -> bool:
    """A set of numbers that is not just a list of them."""
    is_combined = (
        node.kind == "operation"
        and node.text in "∪∩∖"
        and all(is_region(c) or c.kind in ("set", "tuple") for c in node.children)
    )
    return (
        node.kind in ("interval", "setbuilder")
        or node.text in ("ℝ", "∅")
        or is_combined
        or (node.kind == "tuple" and len(node.children) == 2 and bool({INFINITY, MINUS_INFINITY} & set(node.children)))
    )


def has_signs(node: Node) -> bool:
    return any(part.kind == "plusminus" for part in node.walk())


def has_linked_signs(node: Node) -> bool:
    """In `cos(a ± b)` the sign is part of an identity, and must agree with the other side's.

    In `1 ± √2` it lists values.
    """
    return any(part.kind in ("function", "power") and has_signs(part) for part in node.walk())


def with_sign(node: Node, upper: bool) -> Node:
    """The reading with every upper sign, or every lower one."""
    node = node.map(lambda child: with_sign(child, upper))
    if node.kind == "plusminus":
        return node.children[0] if (node.text == "±") == upper else build("negate", *node.children)
    return node


def members(node: Node) -> list[Node]:
    items = node.children if node.kind in ("list", "set") else () if node.text == "∅" else (node,)
    return [
        reading
        for item in items
        for reading in ([with_sign(item, True), with_sign(item, False)] if has_signs(item) else [item])
    ]


def _joined(word: str, parts: list[Node]) -> Node:
    return (
        parts[0]
        if len(parts) == 1
        else Node("logic", word, tuple(parts))
        if parts
        else TRUE
        if word == "and"
        else FALSE
    )


def membership(element: Node, region: Node) -> Node:
    if region.kind in ("set", "list") or region.text == "∅":
        if not all(map(is_number, members(region))):
            raise Unsupported("a set of things that are not numbers")
        return _joined("or", [relation("=", element, member) for member in members(region)])
    if region.text == "ℝ":
        return relation("=", element, element)
    if region.kind == "interval" or (region.kind == "tuple" and len(region.children) == 2):
        (low, high), ends = region.children, region.text or "()"
        if (exact(build("add", low, build("negate", high))) or 0) > 0:
            raise Unsupported("a pair whose first number is the larger, as an interval")
        bounds = [
            relation("<" if ends[0] == "(" else "≤", low, element),
            relation("<" if ends[1] == ")" else "≤", element, high),
        ]
        return plain(_joined("and", bounds))
    if region.kind == "operation" and region.text in "∪∩∖":
        first, *others = (membership(element, part) for part in region.children)
        return _joined(
            "or" if region.text == "∪" else "and", [first, *(map(negation, others) if region.text == "∖" else others)]
        )
    if region.kind == "setbuilder":
        name, condition = region.children
        if name.text == "∈" and name.children[1].text == "ℝ":
            name = name.children[0]
        if name.kind == "variable":
            return plain(condition).substitute({name: element})
    raise Unsupported("this kind of set")


def plain(node: Node) -> Node:
    """A statement with nothing but and, or, not, and comparisons of two numbers."""
    parts = node.children
    if node.kind in ("list", "tuple"):
        # `x = 1, y = 2` is one solution, but `x = 1, x = 2` and `x < 1, x > 3` can only list alternatives.
        listed = list(map(plain, parts))
        both = _joined("and", listed)
        are_alternatives = len(free_variables(node)) == 1 and search(Setting([both]), both).impossible
        is_solved = all(part.text == "=" and part.children[0] == parts[0].children[0] for part in parts)
        return _joined("or", listed) if are_alternatives or (is_solved and len(free_variables(node)) == 1) else both
    if node.kind == "chain":
        return _joined("and", list(map(plain, parts)))
    if node.kind == "logic":
        parts = tuple(map(plain, parts))
        if node.text in ("⇒", "⇐"):
            given, follows = parts if node.text == "⇒" else parts[::-1]
            return _joined("or", [negation(given), follows])
        if node.text == "⇔":
            return _joined("or", [_joined("and", list(parts)), _joined("and", list(map(negation, parts)))])
        if node.text != "if":
            return Node("logic", node.text, parts)
    if node.kind == "modulo" and parts[0].kind == "relation" and parts[0].text in "≡=":
        inverses = (p for p in parts[0].walk() if p.kind == "divide" or (whole_exponent(p) or 0) < 0)
        if parts[1].kind == "number" and any(exact(p) is None or (exact(p) or fmpq()).q != 1 for p in inverses):
            raise Unsupported("inverses modulo a number")  # 3⁻¹ is 5 modulo 7, and not a third
        return relation("=", *(Node("operation", "mod", (side, parts[1])) for side in parts[0].children))
    if node.kind == "variable":
        return node
    if node.kind != "relation":
        raise Unsupported("this kind of statement")
    return _plain_relation(node.text, *parts)


def _plain_relation(sign: str, left: Node, right: Node) -> Node:
    if left.kind == "list" and sign != "=":
        return _joined("and", [_plain_relation(sign, item, right) for item in left.children])
    if sign in "∈∉":
        return membership(left, right) if sign == "∈" else negation(membership(left, right))
    if sign == "∣":
        return relation("=", Node("operation", "mod", (right, left)), ZERO)
    if sign == "=" and left.kind == right.kind == "tuple" and len(left.children) == len(right.children):
        return _joined("and", [_plain_relation("=", *pair) for pair in zip(left.children, right.children, strict=True)])
    if sign in "=≠" and right.kind == "list" and DOTS not in right.children:
        return _joined("or" if sign == "=" else "and", [_plain_relation(sign, left, item) for item in right.children])
    statement = relation(sign, left, right)
    if has_signs(statement):
        return _joined("and" if sign == "≠" else "or", [with_sign(statement, True), with_sign(statement, False)])
    if sign in "<≤>≥":
        low, high = (left, right) if sign in "<≤" else (right, left)
        if low == MINUS_INFINITY or high == INFINITY:
            finite = high if low == MINUS_INFINITY else low
            return TRUE if finite in (INFINITY, MINUS_INFINITY) else relation("=", finite, finite)
    return statement

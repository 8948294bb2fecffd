"""One operator tree for the ways of writing the same thing. No rewrite here changes a value or a domain."""

from mathcite.formulas.keeping import kept
from mathcite.formulas.symbols import MIRRORED, SYMMETRIC
from mathcite.formulas.tree import DOTS, ONE, TWO, E, Node, build, negated
from mathcite.formulas.variables import bound_by, is_number

COMMUTATIVE = frozenset({"∪", "∩", "and", "or", "⇔", "gcd", "lcm", "max", "min"}) | SYMMETRIC


def is_commutative(node: Node) -> bool:
    """Whether the children can be in any order. A product's can only if they are numbers."""
    return (node.kind in ("add", "set") or node.text in COMMUTATIVE) and node.kind != "iterated" and not _elides(node)


def _elides(node: Node) -> bool:
    return DOTS in node.children or any(DOTS in child.children for child in node.children)


@kept
def canonical(node: Node, capitals_commute: bool = True) -> Node:
    """Sums and products flat and sorted, signs outermost, one quotient for a product, `>` as `<`."""
    if not node.children:
        if node.kind == "number" and (node.text[0] == "0" or "." in node.text):
            whole, _, decimals = node.text.partition(".")
            return Node("number", f"{whole.lstrip('0') or '0'}.{decimals.rstrip('0')}".rstrip("."))
        return node
    kind, text = node.kind, node.text
    parts = [canonical(child, capitals_commute) for child in node.children]
    if kind == "iterated" and node.children[1].kind == "relation":  # `k = 1` binds its left side, so it can't turn
        parts[1] = node.children[1].map(lambda side: canonical(side, capitals_commute))
    if kind == "negate":
        return negated(parts[0])
    if kind in ("multiply", "divide"):
        return _product(kind, parts, capitals_commute)
    if kind == "function" and text == "exp" and len(parts) == 1:
        return build("power", E, parts[0])
    if kind == "power" and parts[1] == build("divide", ONE, TWO):
        return build("root", parts[0], TWO)
    if kind == "relation" and text in MIRRORED:
        text, parts = MIRRORED[text], parts[::-1]
    if kind == "add" or (text in ("∪", "∩", "and", "or") and not _elides(node)):
        parts = [inner for part in parts for inner in (part.children if part[:2] == (kind, text) else [part])]
    node = Node(kind, text, tuple(parts))
    return Node(kind, text, tuple(sorted(parts))) if is_commutative(node) else node


def _product(kind: str, parts: list[Node], capitals_commute: bool) -> Node:
    negative = False
    above: list[Node] = []
    below: list[Node] = []
    for place, part in enumerate(parts):
        if part.kind == "negate":
            negative, part = not negative, part.children[0]
        if kind == "divide" and place:
            below.append(part)
        elif part.kind == "divide" and is_number(part.children[1], capitals_commute) and DOTS not in parts:
            above.append(part.children[0])
            below.append(part.children[1])
        else:
            above.append(part)
    node = _sorted_product(above, capitals_commute)
    if below:
        node = build("divide", node, _sorted_product(below, capitals_commute))
    return negated(node) if negative else node


def _sorted_product(parts: list[Node], capitals_commute: bool) -> Node:
    factors = [inner for part in parts for inner in (part.children if part.kind == "multiply" else [part])]
    factors = [factor for factor in factors if factor != ONE] or [ONE]
    if len(factors) > 1 and not any(factor == DOTS or factor.kind == "derivative" for factor in factors):
        numbers = [factor for factor in factors if is_number(factor, capitals_commute)]
        factors = sorted(numbers) + [factor for factor in factors if factor not in numbers]
    return factors[0] if len(factors) == 1 else build("multiply", *factors)


def rename_bound(node: Node, depth: int = 0) -> Node:
    """Bound variables named for how deep they are bound, so that the letter chosen doesn't matter."""
    bound = bound_by(node)
    if bound is None:
        return node.map(lambda child: rename_bound(child, depth))
    renaming = {bound: Node("variable", f"#{depth}")}
    scoped = [rename_bound(child.substitute(renaming), depth + 1) for child in node.children[:2]]
    return Node(node.kind, node.text, (*scoped, *(rename_bound(child, depth) for child in node.children[2:])))

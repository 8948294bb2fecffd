"""Where an expression is defined, as statements about its parts."""

from flint import fmpq

from mathcite.formulas.computing.values import Evaluator, Uncertain, Undefined, Unsupported
from mathcite.formulas.tree import BLANK, CALCULUS, ONE, PI, ZERO, E, Node, build, function, relation

_TOTAL = frozenset(
    "sin cos sinh cosh tanh sech exp erf erfc arctan arccot arcsinh abs "
    "sgn floor ceil max min degrees Re Im conjugate".split()
)
_TOTAL_KINDS = frozenset("number variable constant add negate multiply".split())


def exact(node: Node) -> fmpq | None:
    """The value of a tree that is a rational number."""
    try:
        value = Evaluator({}).value(node)
    except Unsupported, Undefined, Uncertain:
        return None
    return value if isinstance(value, fmpq) else None


def exponent_of(node: Node) -> fmpq | None:
    """The rational exponent of a power or a root."""
    value = exact(node.children[1])
    return value if node.kind == "power" else 1 / value if value else None


def domain(node: Node, is_complex: bool = False) -> list[Node]:
    """Statements that hold exactly where the tree has a value. `defined` stands for one that can't be written."""
    if node.kind in ("index", "accent", "apply"):
        return []
    if node.kind == "cases":
        branches: list[Node] = []
        earlier: list[Node] = []
        for value, condition in (case.children for case in node.children):
            own = [] if condition == BLANK else [condition]
            branches.append(Node("logic", "and", (*earlier, *own, *domain(value, is_complex))))
            earlier += [Node("logic", "not", (part,)) for part in own]
        return [Node("logic", "or", tuple(branches))]
    if node.kind in CALCULUS:
        return [build("defined", node)]
    inner = [condition for child in node.children for condition in domain(child, is_complex)]
    return list(dict.fromkeys(inner + _own(node, is_complex)))


def _own(node: Node, is_complex: bool) -> list[Node]:
    if node.kind in _TOTAL_KINDS or (node.kind == "function" and node.text in _TOTAL):
        return []
    if node.kind == "divide" or node.text == "mod":
        return [relation("≠", node.children[1], ZERO)]
    if node.kind in ("power", "root"):
        base, exponent = node.children[0], exponent_of(node)
        if exponent is None:
            positive = base in (E, PI) or (exact(base) or 0) > 0
            return [] if positive and node.kind == "power" else [build("defined", node)]
        if exponent.q % 2 == 0 and not is_complex:
            return [relation("≥" if exponent > 0 else ">", base, ZERO)]
        return [relation("≠", base, ZERO)] if exponent < 0 else []
    if node.kind != "function" or not node.children:
        return [build("defined", node)]
    name, argument = node.text, node.children[0]
    if name in ("ln", "log", "lg"):
        positive = [relation("≠" if is_complex else ">", part, ZERO) for part in node.children]
        return positive + [relation("≠", base, ONE) for base in node.children[1:]]
    if name in ("tan", "sec", "cot", "csc"):
        return [relation("≠", function("cos" if name in ("tan", "sec") else "sin", argument), ZERO)]
    if name in ("coth", "csch", "arccsch"):
        return [relation("≠", argument, ZERO)]
    bound = {"arcsin": "≤", "arccos": "≤", "arctanh": "<", "arcsec": "≥", "arccsc": "≥", "arccoth": ">"}.get(name)
    if bound and not is_complex:
        return [relation(bound, function("abs", argument), ONE)]
    return [relation("≥", argument, ONE)] if name == "arccosh" and not is_complex else [build("defined", node)]

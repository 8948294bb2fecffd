"""The variables of an operator tree: which are free, which bound, and which stand for numbers."""

from mathcite.formulas.meaning.terms import is_scalar_letter
from mathcite.formulas.tree import BLANK, Node

_NOT_NUMBERS = frozenset(
    "matrix set setbuilder interval tuple list adjoin prefix dots mark operation relation chain logic".split()
)
# Their value is a number, whatever they take.
_NUMBER_VALUED = frozenset("abs norm inner det dim tr rank deg Var Cov Pr".split())


def bound_by(node: Node) -> Node | None:
    """The variable that this node binds in its first child."""
    bound = None
    if node.kind == "iterated":
        bound = node.children[1]
        if bound.kind == "chain":
            bound = bound.children[0].children[1]
        elif bound.kind == "relation":
            bound = bound.children[0]
    elif node.kind == "limit" or (node.kind == "integral" and node.children[2] != BLANK):
        bound = node.children[1]
    return bound if bound is not None and bound.kind == "variable" else None


def bound_variables(*trees: Node) -> set[Node | None]:
    return {bound_by(node) for tree in trees for node in tree.walk()}


def free_variables(node: Node) -> list[Node]:
    """In order of first appearance."""
    if node.kind == "variable":
        return [node]
    bound = bound_by(node)
    found = []
    for place, child in enumerate(node.children):
        found += [name for name in free_variables(child) if name != bound or place > 1]
    return list(dict.fromkeys(found))


def is_number(node: Node, capitals: bool = True) -> bool:
    """Whether the notation lets this be a number, so that it commutes. Capital letters are, if `capitals` says so."""
    if node.kind in ("variable", "constant"):
        if node.kind == "constant":
            return node.text in "eiπ∞"
        return is_scalar_letter(node.text) and (capitals or not node.text.isupper())
    if node.kind == "function" and node.text in _NUMBER_VALUED:
        return True
    if (node.kind in _NOT_NUMBERS and node.text != "mod") or node.text == "vec":
        return False
    if node.kind in ("index", "iterated", "limit", "integral", "derivative"):
        return node.children[0] != BLANK and is_number(node.children[0], capitals)
    if node.kind == "cases":
        return all(is_number(case.children[0], capitals) for case in node.children)
    return all(is_number(child, capitals) for child in node.children)

"""Small polynomials that are equal. That takes microseconds, so it needs neither the worker nor SymPy."""

from string import ascii_lowercase

from mathcite.formulas.canonical import canonical
from mathcite.formulas.computing.algebra import equal_by_algebra, whole_exponent
from mathcite.formulas.tree import Node
from mathcite.tools.verdict import Relation, Verdict

SAME = Verdict(Relation.EQUIVALENT, True, reason="They are the same, up to the order of terms and factors.")
MULTIPLIED_OUT = "Multiplied out, they are the same"
_MOST_NODES, _MOST_VARIABLES, _MOST_DEGREE = 200, 4, 20


def _degree(node: Node) -> float:
    """At most this, with numbers counted too so that their powers stay small. Infinite unless it is a polynomial."""
    if node.kind == "number":
        return len(node.text) / 10
    if node.kind == "variable" and len(node.text) == 1 and node.text in ascii_lowercase:
        return 1
    if node.kind in ("add", "negate", "multiply"):
        return (sum if node.kind == "multiply" else max)(list(map(_degree, node.children)))
    exponent = whole_exponent(node) or 0
    return exponent * _degree(node.children[0]) if exponent > 0 else float("inf")


def as_polynomials(left: Node, right: Node) -> Verdict | None:
    """What the whole checker would say, if they are equal."""
    nodes = [*left.nodes, *right.nodes]
    variables = {node for node in nodes if node.kind == "variable"}
    if len(nodes) > _MOST_NODES or not 0 < len(variables) <= _MOST_VARIABLES:
        return None
    if max(_degree(left), _degree(right)) > _MOST_DEGREE or not equal_by_algebra(left, right):
        return None
    return (
        SAME if canonical(left) == canonical(right) else Verdict(Relation.EQUIVALENT, True, reason=f"{MULTIPLIED_OUT}.")
    )

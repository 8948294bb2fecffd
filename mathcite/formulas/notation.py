"""Letters that, by custom, name one particular function."""

from mathcite.formulas.tree import IMAGINARY_UNIT, Node, function


def interpreted(node: Node, is_complex: bool | None = None) -> Node:
    """With the letters that name special functions, and the bar of a conjugate, made into those functions."""
    is_complex = IMAGINARY_UNIT in node.walk() if is_complex is None else is_complex
    node = node.map(lambda child: interpreted(child, is_complex))
    if node.kind == "apply" and len(node.children) == 2 and node.children[0].text in ("Γ", "ζ"):
        return function(node.children[0].text, node.children[1])
    if node.kind == "apply" and len(node.children) == 3 and node.children[0].text in ("C", "nCr", "choose"):
        return function("binomial", *node.children[1:])
    if (node.kind, node.text) == ("accent", "bar") and is_complex:
        return function("conjugate", *node.children)
    return node

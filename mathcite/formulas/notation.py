"""Letters that, by custom, name one particular function."""

from mathcite.formulas.tree import IMAGINARY_UNIT, Node, function

_NAMED = frozenset({"Γ", "ζ", "Si", "Ci", "Ei", "erfi", "Ai", "Bi"})


def interpreted(node: Node, is_complex: bool | None = None) -> Node:
    """With the letters that name special functions, and the bar of a conjugate, made into those functions."""
    is_complex = IMAGINARY_UNIT in node.walk() if is_complex is None else is_complex
    node = node.map(lambda child: interpreted(child, is_complex))
    if (node.kind, node.text) == ("accent", "bar") and (is_complex or node.children[0].text in ("z", "w")):
        return function("conjugate", *node.children)
    if node.kind != "apply":
        return node
    head, *arguments = node.children
    if len(arguments) == 1 and (
        head.text in _NAMED or (head.text == "ψ" and Node("variable", "z") in arguments[0].walk())
    ):
        return function(head.text, *arguments)
    if len(arguments) == 2 and head.text in ("C", "nCr", "choose"):
        return function("binomial", *arguments)
    if len(arguments) == 1 and head.kind == "index" and _is_bessel(*head.children):
        return function("bessel" + head.children[0].text, head.children[1], *arguments)
    return node


def _is_bessel(letter: Node, order: Node) -> bool:
    """`I_n(x)` is as often some integral. With the order ν, or a fractional one, it can only be Bessel's."""
    is_customary = any(part.text == "ν" or part.kind == "divide" for part in order.walk())
    return letter.text == "J" or (letter.text in ("Y", "I", "K") and is_customary)


def with_common_logarithms(node: Node) -> Node:
    """`log` with no base as school algebra means it. Everywhere else it is the natural logarithm."""
    node = node.map(with_common_logarithms)
    return (
        function("log", *node.children, Node("number", "10"))
        if node.text == "log" and len(node.children) == 1
        else node
    )

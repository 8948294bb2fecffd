"""Content MathML to operator trees and back.

Both directions raise `ValueError` at what the other side has no form for.
"""

from collections.abc import Sequence
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

from mathcite.formulas.symbols import TRIGONOMETRIC
from mathcite.formulas.tree import BLANK, ONE, TWO, Node, build, function, relation
from mathcite.formulas.variables import bound_by

# Each element's kind and text in an operator tree.
_CONSTANTS = {
    "pi": "π", "exponentiale": "e", "imaginaryi": "i", "infinity": "∞", "emptyset": "∅", "naturalnumbers": "ℕ",
    "integers": "ℤ", "rationals": "ℚ", "reals": "ℝ", "complexes": "ℂ",
}  # fmt: skip
_OPERATORS = {
    "plus": ("add", ""), "minus": ("negate", ""), "times": ("multiply", ""), "divide": ("divide", ""),
    "power": ("power", ""),
    "selector": ("index", ""), "transpose": ("mark", "⊤"), "conjugate": ("accent", "bar"),
    **{name: ("function", name) for name in "abs exp ln floor factorial gcd lcm max min arg".split()},
    **{name: ("function", name) for bare in TRIGONOMETRIC for name in (bare, "arc" + bare)},
    **{tag: ("function", name) for tag, name in {
        "ceiling": "ceil", "determinant": "det", "real": "Re", "imaginary": "Im", "scalarproduct": "inner"}.items()},
    **{tag: ("relation", sign) for tag, sign in zip(
        "eq neq lt leq gt geq approx equivalent in notin "
        "subset prsubset factorof tendsto".split(), "=≠<≤>≥≈≡∈∉⊆⊂∣→", strict=True)},
    **{tag: ("logic", word) for tag, word in {"and": "and", "or": "or", "not": "not", "implies": "⇒"}.items()},
    **{tag: ("operation", sign) for tag, sign in {
        "union": "∪", "intersect": "∩", "setdiff": "∖", "compose": "∘", "rem": "mod", "cartesianproduct": "×"}.items()},
}  # fmt: skip
_COLLECTIONS = {
    "set": "set",
    "list": "list",
    "vector": "tuple",
    "matrix": "matrix",
    "matrixrow": "list",
    "piecewise": "cases",
    "piece": "case",
}
_CLOSURES = {"closed": "[]", "closed-open": "[)", "open-closed": "(]"}
_ITERATED = {"sum": "∑", "product": "∏"}
_SIDES = {"above": "+", "below": "−"}
_QUALIFIERS = ("bvar", "lowlimit", "uplimit", "degree", "logbase", "condition")
_ARITIES = {"negate": 1, "divide": 2, "power": 2, "index": 2, "mark": 1, "accent": 1, "case": 2, "interval": 2}


def is_content(root: Element) -> bool:
    shown = next((element for element in root.iter() if element.tag not in ("math", "semantics")), root)
    return shown.tag in {"apply", "ci", "cn", "interval", *_CONSTANTS, *_COLLECTIONS}


def from_content(element: Element) -> Node:
    tag, text = element.tag, (element.text or "").strip()
    if tag in ("math", "semantics", *_QUALIFIERS) and len(element):
        return from_content(element[0])
    if tag == "cn" and element.get("base", "10") != "10":
        raise ValueError("cn in another base")
    if tag == "cn" and len(element):  # 1<sep/>3
        pair = _number(text), _number((element[0].tail or "").strip())
        if element.get("type") != "rational":
            raise ValueError(f"cn type={element.get('type')}")
        return build("divide", *pair)
    if tag == "cn":
        return _number(text)
    if tag == "ci" and text.isalpha():
        name = Node("variable", text)
        return Node("accent", "vec", (name,)) if element.get("type") in ("matrix", "vector") else name
    if tag in _CONSTANTS:
        return Node("constant", _CONSTANTS[tag])
    if tag == "apply" and len(element) > 1:
        return _checked(_application(element[0], element[1:]), element[0].tag)
    parts = tuple(map(from_content, element))
    if tag == "interval":
        closure = element.get("closure", "closed")
        return _checked(Node("interval", _CLOSURES.get(closure, "()"), parts), tag)
    if not parts or tag not in (*_COLLECTIONS, "otherwise"):
        raise ValueError(tag)
    return _checked(build("case", *parts, BLANK) if tag == "otherwise" else build(_COLLECTIONS[tag], *parts), tag)


def _checked(node: Node, tag: str) -> Node:
    if len(node.children) != _ARITIES.get(node.kind, len(node.children)) or not node.children:
        raise ValueError(tag)
    return node


def _number(text: str) -> Node:
    digits = text.removeprefix("-")
    if not (digits.isascii() and digits.replace(".", "", 1).isdigit()):
        raise ValueError(f"cn {text}")
    return Node("number", digits) if digits == text else build("negate", Node("number", digits))


def _application(head: Element, rest: Sequence[Element]) -> Node:
    qualifiers = {element.tag: element for element in rest if element.tag in _QUALIFIERS}
    given = dict.fromkeys(_QUALIFIERS, BLANK) | {tag: from_content(element) for tag, element in qualifiers.items()}
    operands = [from_content(element) for element in rest if element.tag not in _QUALIFIERS]
    tag, variable = head.tag, given["bvar"]
    if len(qualifiers) + len(operands) != len(rest) or not operands:
        raise ValueError(tag)
    if len(operands) == 1 and variable != BLANK:
        return _binding(head, qualifiers, given, operands[0])
    if tag in ("root", "log") and len(operands) == 1:
        usual = TWO if tag == "root" else Node("number", "10")
        other = given["degree" if tag == "root" else "logbase"]
        return Node(
            "root" if tag == "root" else "function",
            "" if tag == "root" else tag,
            (*operands, usual if other == BLANK else other),
        )
    if qualifiers:
        raise ValueError(tag)
    if tag == "minus" and len(operands) == 2:
        return build("add", operands[0], build("negate", operands[1]))
    if tag == "csymbol" and (head.text or "").strip().isalpha():
        return function((head.text or "").strip(), *operands)
    if tag not in _OPERATORS:
        return build("apply", from_content(head), *operands)
    kind, text = _OPERATORS[tag]
    if kind == "relation":
        links = [relation(text, *pair) for pair in pairwise(operands)]
        return links[0] if len(links) == 1 else build("chain", *links)
    return Node(kind, text, tuple(operands))


def _binding(head: Element, qualifiers: dict[str, Element], given: dict[str, Node], body: Node) -> Node:
    variable, lower, upper = given["bvar"], given["lowlimit"], given["uplimit"]
    if head.tag == "limit":
        tends = qualifiers["condition"].find("apply/tendsto") if "condition" in qualifiers else None
        target = lower if tends is None else given["condition"].children[1]
        side = _SIDES.get(tends.get("type", "")) if tends is not None else None
        return Node("limit", "lim", (body, variable, Node("mark", side, (target,)) if side else target))
    if head.tag in _ITERATED:
        start = given["condition"] if lower == BLANK else relation("=", variable, lower)
        return Node("iterated", _ITERATED[head.tag], (body, variable if start == BLANK else start, upper))
    if head.tag == "int" and "condition" not in qualifiers:
        return Node("integral", "∫", (body, variable, lower, upper))
    if head.tag not in ("diff", "partialdiff"):
        raise ValueError(head.tag)
    degree = qualifiers["bvar"].find("degree")
    return Node(
        "derivative",
        "d" if head.tag == "diff" else "∂",
        (body, variable, ONE if degree is None else from_content(degree)),
    )


def to_content(tree: Node) -> str:
    return tostring(_element("math", _written(tree), xmlns="http://www.w3.org/1998/Math/MathML"), encoding="unicode")


def _element(tag: str, *children: Element, text: str | None = None, **attributes: str) -> Element:
    element = Element(tag, attributes)
    element.text = text
    element.extend(children)
    return element


def _key(table: dict[str, str] | dict[str, tuple[str, str]], value: object) -> str:
    return next((tag for tag, own in table.items() if own == value), "")


def _written(node: Node) -> Element:
    kind, text, parts = node

    def apply(tag: str, *operands: Node, **qualifiers: Node) -> Element:
        given = [_element(name, _written(value)) for name, value in qualifiers.items() if value != BLANK]
        return _element("apply", _element(tag), *given, *map(_written, operands))

    if kind in ("number", "variable"):
        return _element("cn" if kind == "number" else "ci", text=text)
    if kind == "constant" and _key(_CONSTANTS, text):
        return _element(_key(_CONSTANTS, text))
    if kind == "add" and len(parts) == 2 and parts[1].kind == "negate":
        return apply("minus", parts[0], *parts[1].children)
    if kind == "root":
        return apply("root", parts[0], degree=BLANK if parts[1] == TWO else parts[1])
    if (kind, text) == ("function", "log"):
        return apply("log", parts[0], logbase=parts[1]) if len(parts) == 2 else apply("ln", *parts)
    if tag := "and" if kind == "chain" else _key(_OPERATORS, (kind, text)):
        return apply(tag, *parts)
    if kind in ("function", "apply"):
        return _element("apply", *[_element("csymbol", text=text)] * (kind == "function"), *map(_written, parts))
    if kind == "iterated" and _key(_ITERATED, text) and (counter := bound_by(node)) and parts[1].text == "=":
        return apply(_key(_ITERATED, text), parts[0], bvar=counter, lowlimit=parts[1].children[1], uplimit=parts[2])
    if (kind, text) == ("integral", "∫") and parts[1] != BLANK:
        return apply("int", parts[0], bvar=parts[1], lowlimit=parts[2], uplimit=parts[3])
    if kind == "derivative":
        element = apply("diff" if text == "d" else "partialdiff", parts[0], bvar=parts[1])
        element[1].extend([_element("degree", _written(parts[2]))] * (parts[2] != ONE))
        return element
    if (kind, text) == ("limit", "lim") and parts[2].kind == "mark":
        element = apply("limit", parts[0], bvar=parts[1], condition=relation("→", parts[1], *parts[2].children))
        element[2][0][0].set("type", _key(_SIDES, parts[2].text))
        return element
    if (kind, text) == ("limit", "lim"):
        return apply("limit", parts[0], bvar=parts[1], lowlimit=parts[2])
    return _collection(node)


def _collection(node: Node) -> Element:
    if node.kind == "interval":
        return _element("interval", *map(_written, node.children), closure=_key(_CLOSURES, node.text) or "open")
    if node.kind == "matrix":
        return _element("matrix", *(_element("matrixrow", *map(_written, line.children)) for line in node.children))
    if node.kind == "case" and node.children[1] == BLANK:
        return _element("otherwise", _written(node.children[0]))
    if not (tag := _key(_COLLECTIONS, node.kind)):
        raise ValueError(node.text or node.kind)
    return _element(tag, *map(_written, node.children))

"""Presentation MathML as LaTeX, so that it takes the one road to a layout tree."""

import html
import re
from collections.abc import Callable
from xml.etree.ElementTree import Element, ParseError, fromstring

from mathcite.errors import FormulaError
from mathcite.formulas.reading.layout import ACCENTS
from mathcite.formulas.symbols import FUNCTIONS, LIMITS, SPELLINGS
from mathcite.formulas.tree import MAX_DEPTH

_ENTITY = re.compile(r"&(?!lt;|gt;|amp;|quot;|apos;)\w+;")
_ESCAPES = str.maketrans(
    {**{sign: "\\" + sign for sign in "{}%&#$_"}, "\\": r"\setminus ", "^": r"\wedge ", "~": r"\sim "}
)
_FONTS = {
    "bold": "mathbf",
    "bold-italic": "boldsymbol",
    "double-struck": "mathbb",
    "script": "mathcal",
    "fraktur": "mathfrak",
}
_TRANSPARENT = frozenset("math mrow mstyle mpadded menclose mtd merror".split())


def is_mathml(text: str) -> bool:
    return re.match(r"\s*(<\?xml[^>]*>\s*)?<(\w+:)?(math|apply|mrow)[\s>/]", text) is not None


def read_element(text: str) -> Element:
    """The XML, without its namespaces. It starts with an element, so it can't define entities of its own."""
    try:
        root = fromstring(_ENTITY.sub(lambda entity: html.escape(html.unescape(entity[0])), text.strip()))
    except ParseError as error:
        line, column = error.position
        offset = sum(map(len, text.splitlines(keepends=True)[: line - 1])) + column
        raise FormulaError(f"this MathML is malformed ({str(error).split(':')[0]})", text, offset) from None
    level, depth = [root], 0
    while level:
        for element in level:
            element.tag = element.tag.rpartition("}")[2]
        level, depth = [child for element in level for child in element], depth + 1
    if depth > 2 * MAX_DEPTH:
        raise FormulaError(f"this is nested more than {MAX_DEPTH} deep", text)
    return root


def to_latex(element: Element) -> str:
    """Raises `ValueError` at an element that it doesn't know, or that has the wrong number of parts."""
    if element.tag in _LEAVES:
        return _LEAVES[element.tag](" ".join((element.text or "").split()), element)
    if element.tag in ("semantics", "maction"):
        return "".join(map(to_latex, element[:1]))
    parts = list(map(to_latex, element))
    if element.tag in _TRANSPARENT:
        # Said outright, a product must not be taken for a mixed number.
        return re.sub(r"(?<=\d) \u2062 (?=\\frac|\d)", r" \\cdot ", " ".join(parts))
    try:
        return _SHAPES[element.tag](element, *parts)
    except (KeyError, TypeError):
        raise ValueError(element.tag) from None


def _name(text: str, element: Element) -> str:
    if font := _FONTS.get(element.get("mathvariant", "")):
        return rf"\{font}{{{text.translate(_ESCAPES)}}}"
    is_word = len(text) > 1 and text.replace(" ", "").isalpha()
    if is_word and (text in SPELLINGS or text.replace(" ", "") in FUNCTIONS | LIMITS or element.tag == "mi"):
        return rf"\operatorname{{{text}}}"
    return rf"\text{{{text}}}" if is_word else text.translate(_ESCAPES)


def _over(element: Element, base: str, mark: str) -> str:
    accent = ACCENTS.get((element[1].text or "").strip()) if element[1].tag == "mo" else None
    return (
        rf"\{'overline' if accent == 'bar' else accent}{{{base}}}"
        if accent and base.strip() not in "→="
        else f"{{{base}}}^{{{mark}}}"
    )


def _under(_: Element, base: str, below: str) -> str:
    return f"{{{base}}}_{{{below}}}"


def _under_and_over(element: Element, base: str, below: str, above: str) -> str:
    return f"{_under(element, base, below)}^{{{above}}}"


def _fenced(element: Element, *parts: str) -> str:
    opening, closing = (element.get(side, usual).translate(_ESCAPES) for side, usual in (("open", "("), ("close", ")")))
    return f"{opening} {element.get('separators', ',')[:1].translate(_ESCAPES).join(parts)} {closing}"


def _fraction(element: Element, above: str, below: str) -> str:
    is_stack = re.fullmatch(r"0+(\.0*)?[a-z]*", element.get("linethickness", ""))
    return rf"{{{above} \atop {below}}}" if is_stack else rf"\frac{{{above}}}{{{below}}}"


_LEAVES: dict[str, Callable[[str, Element], str]] = {
    "mi": _name,
    "mo": _name,
    "mn": lambda text, _: text.translate(_ESCAPES).replace(",", "{,}"),
    "mtext": lambda text, _: rf"\text{{{text.translate(_ESCAPES)}}}",
    "mspace": lambda _, element: r"\quad" if element.get("width") in ("1em", "2em") else "",
    "mphantom": lambda *_: "",
}
_SHAPES: dict[str, Callable[..., str]] = {
    "msub": _under,
    "munder": _under,
    "msubsup": _under_and_over,
    "munderover": _under_and_over,
    "msup": lambda _, base, above: f"{{{base}}}^{{{above}}}",
    "mover": _over,
    "mfrac": _fraction,
    "msqrt": lambda _, *parts: rf"\sqrt{{{' '.join(parts)}}}",
    "mroot": lambda _, radicand, index: rf"\sqrt[{index}]{{{radicand}}}",
    "mfenced": _fenced,
    "mtr": lambda _, *cells: " & ".join(cells),
    "mtable": lambda _, *lines: r"\begin{matrix}" + r" \\ ".join(lines) + r"\end{matrix}",
}

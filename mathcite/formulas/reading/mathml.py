"""Presentation MathML as LaTeX, so that it takes the one road to a layout tree."""

import html
import re
from collections.abc import Callable
from xml.etree.ElementTree import Element, ParseError, fromstring

from mathcite.errors import FormulaError
from mathcite.formulas.reading.layout import ACCENTS
from mathcite.formulas.symbols import FUNCTIONS, LIMITS, NAMED_OPERATORS, SPELLINGS
from mathcite.formulas.tree import MAX_DEPTH

_ENTITY = re.compile(r"&(?!lt;|gt;|amp;|quot;|apos;)\w+;")
_ESCAPES = str.maketrans(
    {**{sign: "\\" + sign for sign in "{}%&#$_"}, "\\": r"\setminus ", "^": r"\wedge ", "~": r"\sim "}
    | {"′": "'", "″": "''", "‴": "'''", "−": "-"}
)
_TEXT_ESCAPES = str.maketrans({**{sign: "\\" + sign for sign in "{}%&#$_"}, "\\": " ", "^": " ", "~": " "})
_ATOM = re.compile(r"[^\s\\']|\d+|\\[a-zA-Z]+(?:\{[^{}]*\})?|\(.*\)|\[.*\]")
_ENDS_IN_COMMAND = re.compile(r"\\[a-zA-Z]+$")
_PRESCRIPTS = "\0"
_MORE_ACCENTS = {
    "―": "bar",
    "–": "bar",
    "—": "bar",
    "_": "bar",
    "⇀": "vec",
    "\u0307": "dot",
    "\u0308": "ddot",
    "\u030c": "check",
    "⌢": "hat",
    ".": "dot",
    "˘": "breve",
}
_FENCED_TABLES = {("(", ")"): "pmatrix", ("[", "]"): "bmatrix", ("|", "|"): "vmatrix", (r"\{", r"\}"): "Bmatrix"}
_FONTS = {
    "bold": "mathbf",
    "bold-italic": "boldsymbol",
    "double-struck": "mathbb",
    "script": "mathcal",
    "fraktur": "mathfrak",
}
_TRANSPARENT = frozenset("math mrow mstyle mpadded mtd merror".split())


def is_mathml(text: str) -> bool:
    return "<" in text and re.match(r"\s*(<\?xml[^>]*>\s*)?<(\w+:)?(math|apply|mrow)[\s>/]", text) is not None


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


def local_name(element: Element) -> str:
    """Without its namespace or prefix. A comment has none."""
    return element.tag.rpartition("}")[2].rpartition(":")[2] if isinstance(element.tag, str) else ""


def to_latex(element: Element, variant: str = "") -> str:
    """Raises `ValueError` at an element that it doesn't know, or that has the wrong number of parts."""
    tag, variant = local_name(element), element.get("mathvariant", variant)
    if tag in _LEAVES:
        text = " ".join((element.text or "" if not len(element) else "".join(element.itertext())).split())
        latex = _LEAVES[tag](text.replace("\u200b", ""), element)
        if variant in _FONTS and text.isalnum():
            return rf"\{_FONTS[variant]}{{{text}}}"
        return latex
    children = [child for child in element if isinstance(child.tag, str)]
    if tag in ("semantics", "maction"):
        return to_latex(children[0], variant) if children else ""
    parts = [to_latex(child, variant) for child in children]
    if tag in _TRANSPARENT:
        return _row(parts)
    try:
        return _SHAPES[tag](element, *parts)
    except KeyError, TypeError:
        raise ValueError(tag) from None


def _row(parts: list[str]) -> str:
    if len(parts) == 1:
        return parts[0]
    for place in range(len(parts) - 1) if "{matrix}" in "".join(parts) else ():
        opening, table, closing = parts[place], parts[place + 1], "".join(parts[place + 2 : place + 3])
        if table.startswith(r"\begin{matrix}") and table.endswith(r"\end{matrix}") and table.count("{matrix}") == 2:
            if name := _FENCED_TABLES.get((opening, closing)):
                parts[place : place + 2 + bool(closing)] = [
                    "",
                    table.replace("{matrix}", f"{{{name}}}"),
                    *[""] * bool(closing),
                ]
            elif opening == r"\{":
                parts[place : place + 2] = ["", rf"\left\{{{table}\right."]
    row = ""
    for part in filter(None, parts):
        is_apart = (row[-1:].isdigit() and part[0].isdigit()) or (
            part[0].isalpha() and _ENDS_IN_COMMAND.search(row[-20:])
        )
        row += " " * bool(is_apart) + part
    if row.isascii():
        return row.strip()
    # Said outright, a product must not be taken for a mixed number.
    return re.sub(r"(?<=\d)\u2062(?=\\frac|\d)", r"\\cdot ", row).replace("\u2062", " ").replace("\u2061", " ").strip()


def _name(text: str, element: Element) -> str:
    word = text.replace(" ", "")
    if word in NAMED_OPERATORS:
        return f"\\{word}"
    is_word = len(text) > 1 and word.isalpha()
    if is_word and (text in SPELLINGS or word in FUNCTIONS | LIMITS or local_name(element) == "mi"):
        return rf"\operatorname{{{text}}}"
    return rf"\text{{ {text} }}" if is_word else escaped(text)


def _text(text: str, element: Element) -> str:
    """Editors put signs and functions' names in `mtext` too."""
    if text in NAMED_OPERATORS or not re.search("[a-zA-Z]", text):
        return _name(text, element) if text in NAMED_OPERATORS else escaped(text).replace(" ", r"\ ")
    if text.startswith("°"):
        return "°" + _text(text[1:], element)
    written = element.text or ""
    return rf"\text{{{' ' * written[:1].isspace()}{escaped_text(text)}{' ' * written[-1:].isspace()}}}"


def _space(_: str, element: Element) -> str:
    width = re.fullmatch(r"(\d*\.?\d+)em", element.get("width", ""))
    return "" if not width or float(width[1]) < 0.15 else r"\quad" if float(width[1]) >= 1 else r"\,"


def escaped(text: str) -> str:
    return text.translate(_ESCAPES)


def escaped_text(text: str) -> str:
    return text.translate(_TEXT_ESCAPES)


def scripted(base: str, below: str = "", above: str = "") -> str:
    base = base.strip()
    if not _ATOM.fullmatch(base):
        base = f"{{{base}}}"
    primes = above if above and not above.strip("'") else ""
    return base + primes + f"_{{{below}}}" * bool(below) + f"^{{{above}}}" * bool(above and not primes)


def accented(base: str, mark: str) -> str | None:
    if mark in ("⏞", "︷"):
        return rf"\overbrace{{{base}}}"
    accent = ACCENTS.get(mark) or _MORE_ACCENTS.get(mark)
    return rf"\{'overline' if accent == 'bar' else accent}{{{base}}}" if accent and base.strip() not in "→=" else None


def _over(element: Element, base: str, mark: str) -> str:
    return accented(base, "".join(element[-1].itertext()).strip()) or scripted(base, "", mark)


def under(base: str, mark: str, below: str) -> str:
    """`mark` is the text of what is below, which may be a line or a brace."""
    line = "underbrace" if mark in ("⏟", "︸") else "underline" if mark in ("_", "¯", "‾", "―", "\u0332") else ""
    return rf"\{line}{{{base}}}" if line else scripted(base, below)


def _enclosed(element: Element, *parts: str) -> str:
    commands = {"top": "overline", "bottom": "underline", "radical": "sqrt", "updiagonalstrike": "cancel"}
    command = commands.get(element.get("notation", ""))
    return rf"\{command}{{{_row(list(parts))}}}" if command else _row(list(parts))


def _multiscripts(_: Element, base: str, *scripts: str) -> str:
    cut = scripts.index(_PRESCRIPTS) if _PRESCRIPTS in scripts else len(scripts)
    after, before = scripts[:cut], scripts[cut + 1 :]
    return (scripted("", *before[:2]) if before else "") + "{}".join(
        scripted(base * (not place), *after[place : place + 2]).removeprefix("{}")
        for place in range(0, len(after) or 1, 2)
    )


def _fenced(element: Element, *parts: str) -> str:
    opening, closing = (element.get(side, usual).translate(_ESCAPES) for side, usual in (("open", "("), ("close", ")")))
    return _row([opening, escaped(element.get("separators", ",")[:1]).join(parts), closing])


def _fraction(element: Element, above: str, below: str) -> str:
    is_stack = re.fullmatch(r"0+(\.0*)?[a-z]*", element.get("linethickness", ""))
    return rf"{{{above} \atop {below}}}" if is_stack else rf"\frac{{{above}}}{{{below}}}"


_LEAVES: dict[str, Callable[[str, Element], str]] = {
    "mi": _name,
    "mo": _name,
    "mn": lambda text, _: text.translate(_ESCAPES).replace(",", "{,}"),
    "mtext": _text,
    "ms": _text,
    "mspace": _space,
    "mprescripts": lambda *_: _PRESCRIPTS,
    **dict.fromkeys(("mphantom", "none", "maligngroup", "malignmark", "annotation"), lambda *_: ""),
}
_SHAPES: dict[str, Callable[..., str]] = {
    "msub": lambda _, base, below: scripted(base, below),
    "munder": lambda element, base, below: under(base, "".join(element[-1].itertext()).strip(), below),
    "menclose": _enclosed,
    **dict.fromkeys(("msubsup", "munderover"), lambda _, base, below, above: scripted(base, below, above)),
    "msup": lambda _, base, above: scripted(base, "", above),
    "mmultiscripts": _multiscripts,
    "mlabeledtr": lambda _, _label, *cells: " & ".join(cells),
    "mover": _over,
    "mfrac": _fraction,
    "msqrt": lambda _, *parts: rf"\sqrt{{{_row(list(parts))}}}",
    "mroot": lambda _, radicand, index: rf"\sqrt[{index}]{{{radicand}}}",
    "mfenced": _fenced,
    "mtr": lambda _, *cells: " & ".join(cells),
    "mtable": lambda _, *lines: r"\begin{matrix}" + r" \\ ".join(lines) + r"\end{matrix}",
}

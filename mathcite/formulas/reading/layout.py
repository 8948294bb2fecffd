"""LaTeX to MathML (by math-core) to the symbol layout tree: what is drawn, and where, with no grouping that isn't."""

import re
import threading
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from string import ascii_letters
from xml.etree.ElementTree import Element, ParseError, fromstring

from math_core import LatexError, LatexToMathML

from mathcite.errors import FormulaError
from mathcite.formulas.symbols import BARS, CONNECTIVES, OPENING, RELATIONS, SAME_GLYPH, SIGNS, SPELLINGS
from mathcite.formulas.tree import EMPTY, MAX_DEPTH, Node, row

GAP = Node("gap")  # a space wide enough to separate two statements
COMMA = Node("symbol", ",")

_CONVERTER = LatexToMathML(ignore_unknown_commands=True, allow_unreliable_rendering=True, fancy_error=False)
_SAFE_COMMAND_COUNT = 60
_STACK_LOCK = threading.Lock()
_INVISIBLE = dict.fromkeys(map(ord, "\ufe00\ufe01\u2061\u2062\u2063"))
ACCENTS = {
    "ˆ": "hat", "^": "hat", "\u0302": "hat", "¯": "bar", "‾": "bar", "\u0332": "bar", "\u0305": "bar", "\u0304": "bar",
    "˜": "tilde", "~": "tilde", "\u0303": "tilde", "\u20d7": "vec", "→": "vec", "˙": "dot", "¨": "ddot", "ˇ": "check",
}  # fmt: skip
# Those that are drawn as they are, whatever comes before.
_USUAL = {
    **{letter: Node("letter", letter) for letter in ascii_letters + "αβγδθλμπσω"},
    **{mark: Node("symbol", mark) for mark in "+−(),<>≤≥≠∈→∞∑∫|[]{}!/′"},
}
_USUAL_ROWS: dict[tuple[str, str | None], Node] = {
    **{("mi", text): row(item) for text, item in _USUAL.items()},
    **{("mn", str(number)): row(Node("number", str(number))) for number in range(100)},
}
_CONTINUES = RELATIONS | SIGNS | set("⋅×⇒⇔,")


def to_mathml(latex: str, display: bool = False) -> str:
    try:
        if latex.count("\\") + latex.count("{") <= _SAFE_COMMAND_COUNT:
            mathml = _CONVERTER.convert_with_local_state(latex, displaystyle=display)
        else:
            mathml = _convert_on_large_stack(latex, display)
    except LatexError as error:
        offset, _, problem = str(error).partition(": ")
        place = len(latex.encode()[: int(offset)].decode(errors="ignore"))
        raise FormulaError(problem[:1].lower() + problem[1:].rstrip("."), latex, place) from None
    return mathml.replace("&ApplyFunction;", "\u2061")


def _convert_on_large_stack(latex: str, display: bool) -> str:
    # math-core recurses on each command, braces or not (`\hat\hat\hat…`), and an overflow kills the process.
    with ThreadPoolExecutor(1) as pool:
        with _STACK_LOCK:
            usual = threading.stack_size(128 * 2**20)
            try:
                conversion = pool.submit(_CONVERTER.convert_with_local_state, latex, displaystyle=display)
            finally:
                threading.stack_size(usual)
        return conversion.result()


def layout_tree(mathml: str, source: str) -> Node:
    try:
        return _row(fromstring(mathml), 0)
    except ParseError:
        raise FormulaError("this has a character that is not text", source) from None
    except RecursionError:
        raise FormulaError(f"this is nested more than {MAX_DEPTH} deep", source) from None


def _row(element: Element, depth: int) -> Node:
    if usual := _USUAL_ROWS.get((element.tag, element.text)):
        return usual
    items: list[Node] = []
    _place(element, items, depth + 1)
    return Node("row", "", tuple(items))


def _place(element: Element, items: list[Node], depth: int) -> None:
    """Append what the element draws to the writing line."""
    if depth > 3 * MAX_DEPTH:
        raise RecursionError
    tag = element.tag
    if tag in ("mi", "mo"):
        _place_symbol(element.text or "", items)
    elif tag in ("mrow", "math"):
        for child in element:
            if usual := child.tag in ("mi", "mo") and _USUAL.get(child.text or ""):
                items.append(usual)
            else:
                _place(child, items, depth + 1)
    elif tag == "mn":
        _place_number(element.text or "", items)
    elif tag in ("msub", "msup", "msubsup", "munder", "mover", "munderover"):
        _place_scripts(element, items, depth)
    elif tag == "mfrac":
        kind = "stack" if element.get("linethickness") == "0" else "fraction"
        items.append(Node(kind, "", (_row(element[0], depth), _row(element[1], depth))))
    elif tag == "mroot":
        items.append(Node("root", "", (_row(element[0], depth), _row(element[1], depth))))
    elif tag == "msqrt":
        element.tag = "mrow"
        items.append(Node("root", "", (_row(element, depth), EMPTY)))
    elif tag == "mtext":
        _place_text("".join(element.itertext()), items)
    elif tag == "mspace":
        if element.get("width") in ("1em", "2em") and items and items[-1] != GAP:
            items.append(GAP)
    elif tag == "mtable":
        _place_table(element, items, depth)
    elif tag == "merror":
        items.append(Node("unknown", "".join(element.itertext())))
    elif tag != "mphantom":
        for child in element:
            _place(child, items, depth + 1)


def _place_symbol(text: str, items: list[Node]) -> None:
    if len(text) != 1 or not text.isascii():
        text = "".join(text.translate(_INVISIBLE).split())
    text = SAME_GLYPH.get(text, text)
    last = items[-1].text if items and items[-1].kind == "symbol" else ""
    if text.isalpha() or (text.isdigit() and not text.isascii()):
        if text[0] >= "𝐴" and unicodedata.name(text[0], "").startswith("MATHEMATICAL ITALIC"):
            text = unicodedata.normalize("NFKC", text)
        if text in SPELLINGS or (len(text) > 1 and not re.fullmatch("d[a-z]", text)):
            items.append(Node("symbol", "mod") if text == "mod" else Node("name", SPELLINGS.get(text, text)))
        else:
            items += [Node("letter", letter) for letter in text]
    elif text in (".", "⋅") and last in (text, "…"):
        items[-1] = Node("symbol", "…")
    elif text == "=" and last == ":":
        items[-1] = Node("symbol", "≔")
    elif text in ("″", "‴", "⁗"):
        items += [Node("symbol", "′")] * len(unicodedata.normalize("NFKC", text))
    elif text and not text == last == "…":
        items.append(Node("name" if len(text) > 1 and text[0].isalpha() else "symbol", text))


def _place_number(digits: str, items: list[Node]) -> None:
    if not digits.isascii():  # a bold or blackboard digit names something else
        items.append(Node("letter", digits))
        return
    if items and items[-1][:2] == ("symbol", ".") and "." not in digits:
        items.pop()
        whole = items.pop().text if items and items[-1].kind == "number" and "." not in items[-1].text else "0"
        digits = f"{whole}.{digits}"
    items.append(Node("number", "0" + digits if digits.startswith(".") else digits))


def _place_text(text: str, items: list[Node]) -> None:
    words = " ".join(text.split())
    if words[:1] in (",", ";"):
        items.append(COMMA)
        words = words[1:].strip()
    if words.lower().rstrip(",") in CONNECTIVES:
        items.append(Node("symbol", CONNECTIVES[words.lower().rstrip(",")]))
    elif re.fullmatch(r"\d+(\.\d+)?", words, re.ASCII):
        _place_number(words, items)
    elif re.fullmatch(r"\?\*?\w+\*?", words):
        items.append(Node("wildcard", words[1:]))
    elif len(words) == 1 or words.isalpha():
        _place_symbol(words, items)
    elif words:
        items.append(Node("text", words))


def _place_scripts(element: Element, items: list[Node], depth: int) -> None:
    base = list(_row(element[0], depth).children)
    mark = element[1].text or ""
    if element.tag in ("mover", "munder") and (mark in ("⏟", "⏞") or element[0].findtext("mo") in ("⏟", "⏞")):
        items += base  # a brace and its label comment on the formula without changing it
        return
    if element.get("accent") or element.get("accentunder"):
        name = "underline" if element.tag == "munder" else ACCENTS.get(mark, mark)
        items.append(Node("accent", name, (row(*base),)))
        return
    scripts = [_row(script, depth) for script in element[1:]]
    if element.tag in ("msup", "mover"):
        scripts.insert(0, EMPTY)
    below, above = (*scripts, EMPTY)[:2]
    if below == above == EMPTY:
        items += base
        return
    # A script is drawn on the last symbol, whatever braces surround it.
    items += base
    last = items.pop() if base or (items and items[-1].kind != "symbol") else EMPTY
    if last.kind == "script" and (last.children[2] == EMPTY == below):
        last, below = last.children[:2]
    items.append(Node("script", "", (last, below, above)))


def _place_table(element: Element, items: list[Node], depth: int) -> None:
    lines = [[_row(cell, depth) for cell in line] for line in element]
    lines = [line for line in lines if any(cell.children for cell in line)]
    fenced = bool(items) and (items[-1].text in OPENING or items[-1].text in BARS)
    stated = any(item.text in RELATIONS for line in lines for cell in line for item in cell.children)
    if fenced or not (stated or element.get("displaystyle") == "true"):
        items.append(Node("table", "", tuple(row(*line) for line in lines)))
        return
    # Aligned lines are one formula that has been broken to fit the page.
    for number, line in enumerate(lines):
        cells = [cell.children for cell in line if cell.children]
        if number and cells[0][0].text not in _CONTINUES - SIGNS and items[-1].text not in _CONTINUES:
            starts_statement = any(item.text in RELATIONS for cell in cells for item in cell)
            if cells[0][0].text not in SIGNS or (starts_statement and line[0].children):
                items.append(COMMA)
        for place, cell in enumerate(cells):
            items += [GAP, *cell] if place and not {items[-1].text, cell[0].text} & _CONTINUES else cell

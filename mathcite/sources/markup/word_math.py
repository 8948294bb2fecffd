"""Word's equations (Office MathML) as LaTeX."""

import re
from collections.abc import Callable

from mathcite.formulas.reading.mathml import accented, escaped, escaped_text, scripted, under
from mathcite.formulas.symbols import NAMED_OPERATORS
from mathcite.sources.files.opening import Element
from mathcite.sources.markup.walker import child, tag_of, text_of

_SCRIPTS = {"double-struck": "mathbb", "script": "mathcal", "fraktur": "mathfrak", "sans-serif": "mathsf"}
_OPERATORS = {
    "∑": r"\sum",
    "∏": r"\prod",
    "∫": r"\int",
    "∬": r"\iint",
    "∭": r"\iiint",
    "∮": r"\oint",
    "⋃": r"\bigcup",
    "⋂": r"\bigcap",
}
_FENCES = {
    "": ".",
    "⟨": r"\langle ",
    "⟩": r"\rangle ",
    "〈": r"\langle ",
    "〉": r"\rangle ",
    "‖": r"\|",
    "∥": r"\|",
    "∣": "|",
    "⟦": "[",
    "⟧": "]",
}
_DOUBLE_STRUCK = str.maketrans("ⅆⅇⅈⅉⅅ", "deijD")
_ON = ("1", "on", "true", "")


def to_latex(element: Element | None) -> str:
    if element is None:
        return ""
    tag = tag_of(element)
    if tag.endswith("Pr") or tag == "del":
        return ""
    return _SHAPES[tag](element) if tag in _SHAPES else "".join(map(to_latex, element))


def _part(element: Element, name: str) -> str:
    return to_latex(child(element, name))


def _setting(element: Element, name: str) -> str | None:
    """None if it is not there; empty if it is there with no value."""
    found = next(
        (each for group in element if tag_of(group).endswith("Pr") for each in group if tag_of(each) == name), None
    )
    return None if found is None else next(map(str, found.attrib.values()), "")


def _run(element: Element) -> str:
    text = "".join(each.text or "" for each in element if tag_of(each) == "t").translate(_DOUBLE_STRUCK)
    style, script = _setting(element, "sty"), _setting(element, "scr")
    if text.strip() in NAMED_OPERATORS:
        return f"\\{text.strip()} "
    if _setting(element, "nor") in _ON and re.search("[a-zA-Z]", text):
        return rf"\text{{{escaped_text(text)}}}"
    font = _SCRIPTS.get(script or "") or {"b": "mathbf", "bi": "boldsymbol"}.get(style or "")
    is_aligned = any(tag_of(above) == "eqArr" for above in element.iterancestors())
    latex = (
        escaped(text)
        .replace(r"\&", "&" if is_aligned else r"\&")
        .replace("\u2001", r"\quad ")
        .replace("\u2003", r"\quad ")
    )
    if font or style == "p":
        letters = r"(?<![\\a-zA-Z])[^\W\d_]+" if font else r"(?<![\\a-zA-Z])[a-zA-Z]{2,}"
        latex = re.sub(letters, lambda word: rf"\{font or 'operatorname'}{{{word[0]}}}", latex)
    return re.sub("[\u200b\u2061-\u2064]", "", latex)


def _fraction(element: Element) -> str:
    above, below, kind = _part(element, "num"), _part(element, "den"), _setting(element, "type")
    return rf"{{{above} \atop {below}}}" if kind == "noBar" else rf"\frac{{{above}}}{{{below}}}"


def _delimited(element: Element) -> str:
    given = ((_setting(element, name), usual) for name, usual in (("begChr", "("), ("sepChr", "|"), ("endChr", ")")))
    opening, separator, closing = (usual if mark is None else mark for mark, usual in given)
    inner = escaped(separator).join(to_latex(each) for each in element if tag_of(each) == "e")
    if opening == "{" and not closing:
        inner = inner.replace("{aligned}", "{matrix}")
    return rf"\left{_FENCES.get(opening, escaped(opening))}{inner}\right{_FENCES.get(closing, escaped(closing))}"


def _iterated(element: Element) -> str:
    sign = _setting(element, "chr") or "∫"
    below, above = ("" if _setting(element, f"{name}Hide") in _ON else _part(element, name) for name in ("sub", "sup"))
    return f"{scripted(_OPERATORS.get(sign, sign), below, above)} {_part(element, 'e')}"


def _function(element: Element) -> str:
    name, argument = _part(element, "fName"), _part(element, "e")
    return (rf"\operatorname{{{name}}}" if len(name) > 1 and name.isalpha() else name) + " " + argument


def _grouped(element: Element) -> str:
    sign, base = _setting(element, "chr") or "⏟", _part(element, "e")
    if sign in ("⏟", "⏞"):
        return rf"\{'under' if sign == '⏟' else 'over'}brace{{{base}}}"
    is_above = _setting(element, "pos") == "top"
    return rf"\{'over' if is_above else 'under'}set{{{escaped(sign)}}}{{{base}}}"


def _accent(element: Element) -> str:
    sign, base = _setting(element, "chr") or "\u0302", _part(element, "e")
    return accented(base, sign) or rf"\overset{{{escaped(sign)}}}{{{base}}}"


def _table(name: str, rows: list[str]) -> str:
    return rf"\begin{{{name}}}" + r" \\ ".join(rows) + rf"\end{{{name}}}"


def _cells(element: Element) -> list[str]:
    return [to_latex(each) for each in element if tag_of(each) == "e"]


def _scripts(element: Element) -> str:
    return scripted(_part(element, "e"), _part(element, "sub"), _part(element, "sup"))


_SHAPES: dict[str, Callable[[Element], str]] = {
    "r": _run,
    "f": _fraction,
    "d": _delimited,
    "nary": _iterated,
    "func": _function,
    "groupChr": _grouped,
    "acc": _accent,
    **dict.fromkeys(("sSub", "sSup", "sSubSup"), _scripts),
    "sPre": lambda e: scripted("", _part(e, "sub"), _part(e, "sup")) + _part(e, "e"),
    "rad": lambda e: r"\sqrt" + f"[{_part(e, 'deg')}]".replace("[]", "") + f"{{{_part(e, 'e')}}}",
    "limLow": lambda e: under(_part(e, "e"), text_of(child(e, "lim")).strip(), _part(e, "lim")),
    "limUpp": lambda e: (
        accented(_part(e, "e"), text_of(child(e, "lim")).strip()) or scripted(_part(e, "e"), "", _part(e, "lim"))
    ),
    "bar": lambda e: rf"\{'over' if _setting(e, 'pos') == 'top' else 'under'}line{{{_part(e, 'e')}}}",
    "phant": lambda e: _part(e, "e") * (_setting(e, "show") in (None, *_ON)),
    "eqArr": lambda e: _table("aligned", _cells(e)),
    "m": lambda e: _table("matrix", [" & ".join(_cells(row)) for row in e if tag_of(row) == "mr"]),
}

"""The many ways in which a web page holds a formula, each of which may draw it two or three times."""

import json
import re
from contextlib import suppress
from typing import NamedTuple

from mathcite.formulas.finding.delimited import delimited
from mathcite.formulas.reading.macros import Macro, Macros
from mathcite.formulas.reading.tokens import tokenize
from mathcite.sources.files.opening import Element
from mathcite.sources.markup.pictured import pictured_latex
from mathcite.sources.markup.styled import styled_latex
from mathcite.sources.markup.walker import tag_of, text_of

_RENDERED = frozenset("katex katex-display mwe-math-element MathJax MathJax_Display MathJax_CHTML MathJax_SVG "
                      "MathJax_SVG_Display MathJax_MathML MathJax_PHTML MJXc-display mjx-chtml".split())  # fmt: skip
_SOURCE = frozenset("math math-container math-tex math-inline math-display arithmatex texhtml".split())
_DISPLAY = frozenset("katex-display display math-display MathJax_Display MJXc-display mwe-math-element-block "
                     "mwe-math-mathml-display mwe-math-fallback-image-display".split())  # fmt: skip
_PICTURED = re.compile(r"\b(?:latex|tex|math|mathtex|codecogs|equation|formula)\b", re.IGNORECASE)
_STRING = r"\"(?:[^\"\\]|\\.)*\"|'(?:[^'\\]|\\.)*'"
_CONFIGURED = re.compile(
    rf"[\"']?(?:\\\\)?([a-zA-Z]+)[\"']?\s*:\s*\[?\s*({_STRING})(?:\s*,\s*\d[^\]]*\]|\s*\])?\s*(?:,\s*|(?=\}}))"
)


class Found(NamedTuple):
    """With neither LaTeX nor MathML, a formula that is only drawn."""

    latex: str | None = None
    mathml: Element | None = None
    display: bool = False


def page_macros(root: Element) -> Macros:
    """From MathJax's or KaTeX's settings, and from definitions in parts of the page that are never shown."""
    macros = Macros()
    section = re.match(r"\s*([\d.]+):", root.findtext(".//title", ""))  # LibreTexts numbers by a script
    macros.table[r"\PageIndex"] = Macro(list(f"{section[1]}.#1" if section else "#1"), 1)
    for script in root.iter("script"):
        for table in re.finditer(r"[Mm]acros[\"']?\s*[:=]\s*\{\s*", script.text or ""):
            at = table.end()
            while entry := _CONFIGURED.match(script.text or "", at):
                with suppress(ValueError):
                    body = json.loads(f'"{entry[2][1:-1]}"')
                    macros.table["\\" + entry[1]] = Macro(
                        tokenize(body), max(map(int, re.findall(r"#(\d)", body)), default=0)
                    )
                at = entry.end()
    for each in root.iter():
        is_program = each.tag == "script" and "math/tex" not in each.get("type", "")
        text = ("" if is_program else each.text or "") + (each.tail or "")
        if re.search(r"\\(?:(?:re)?newcommand|DeclareMathOperator|def\\)", text):
            macros.learn(text)
    return macros


def formula_in(element: Element, tag: str, classes: list[str]) -> Found | None:
    if tag == "math":
        return _from_mathml(element, element.get("display") == "block")
    if tag == "script":
        kind = element.get("type", "")
        return (
            Found((element.text or "").replace("&lt;", "<"), None, "display" in kind)
            if kind.startswith("math/tex")
            else None
        )
    if tag == "img":
        is_marked = bool(_PICTURED.search(" ".join(classes)))
        latex = pictured_latex(element.get("src", ""), element.get("alt", ""), is_marked)
        return _from_source(latex, bool(_DISPLAY.intersection(classes))) if latex else None
    if tag in ("dt-math", "d-math"):
        return Found(text_of(element), None, element.get("block") is not None)
    if tag == "mjx-container" or _RENDERED.intersection(classes):
        return _from_rendering(element)
    if "MathJax_Preview" in classes:
        return Found("")
    if "ltx_eqn_table" in classes or "ltx_equationgroup" in classes:
        return _from_rows(element)
    if _SOURCE.intersection(classes) and tag in ("span", "div", "code"):
        if any(
            tag_of(each) in ("math", "script", "img", "mjx-container", "p")
            or _RENDERED.intersection(each.get("class", "").split())
            for each in element.iterdescendants("*")
        ):
            return None
        if "texhtml" in classes or (len(element) and "\\" not in text_of(element) and "$" not in text_of(element)):
            return Found(styled_latex(element), None, "display" in classes)
        source = text_of(element).replace(text_of(element.find("span[@class='eqno']")), "", 1)  # Sphinx's number
        if len(list(delimited(source, tex=True))) < 2:
            return _from_source(source, tag == "div" or bool(_DISPLAY.intersection(classes)))
    return None


def _from_source(text: str, display: bool) -> Found:
    text = text.strip()
    span = next(delimited(text, tex=True), None)
    if span and span.outer_start == 0 and span.outer_end == len(text):
        return Found(span.source, None, span.display)
    styled = re.fullmatch(r"\{\\(?:display|text)style\b(.*)\}", text, re.DOTALL)  # as Wikipedia wraps each
    return Found(styled[1] if styled else text.strip("$"), None, display)


def _from_mathml(math: Element, display: bool) -> Found:
    notes = (
        each
        for each in math.iter("*")
        if tag_of(each) == "annotation" and "tex" in each.get("encoding", "").lower().replace("text", "")
    )
    latex = text_of(next(notes, None)) or math.get("data-latex", "")
    alternative = math.get("alttext", "")  # which elsewhere is words to be read aloud
    if not latex and ("ltx_Math" in math.get("class", "") or "\\" in alternative):
        latex = alternative.replace("%\n", "")
    return _from_source(latex, display)._replace(display=display) if latex.strip() else Found(None, math, display)


def _from_rendering(element: Element) -> Found:
    following = element.getnext()
    if following is not None and following.tag == "script" and following.get("type", "").startswith("math/tex"):
        return Found("")  # MathJax 2 keeps the source beside it
    inner = list(element.iter("*"))
    display = element.get("display") == "true" or any(
        _DISPLAY.intersection(each.get("class", "").split()) for each in inner[:3]
    )
    display = display or (tag_of(element.getparent()) == "dd" and len(element.getparent()) == 1)  # type: ignore[arg-type]
    for each in inner:
        if tag_of(each) == "math":
            return _from_mathml(each, display or each.get("display") == "block")
        if latex := each.get("data-latex") or (each.get("alt") if each.tag == "img" else ""):
            return _from_source(latex, display)
    return Found(None, None, display)


def _from_rows(table: Element) -> Found | None:
    """LaTeXML sets each cell of an aligned formula as a formula of its own."""
    rows = []
    for row in table.iter("tr"):
        cells = [cell for cell in row if not re.search("_pad|eqno", cell.get("class", "")) and tag_of(cell)]
        if any((each.text or "").strip() for cell in cells for each in cell.iter("td", "p", "span")):
            return None  # words between the lines
        found = [[_from_mathml(math, True).latex for math in cell.iter("math")] for cell in cells]
        if any(latex is None for cell in found for latex in cell):
            return None
        rows.append(
            " & ".join(" ".join(filter(None, cell)).replace(r"\displaystyle", " ") for cell in found).rstrip(" &")
        )
    latex = r" \\ ".join(filter(None, rows))
    return Found(
        rf"\begin{{aligned}}{latex}\end{{aligned}}"
        if len(rows) > 1 or "ltx_equationgroup" in table.get("class", "")
        else latex,
        None,
        True,
    )

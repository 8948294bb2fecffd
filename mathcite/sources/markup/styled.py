"""Mathematics written with nothing but italics, superscripts and subscripts, as LaTeX."""

import re
from typing import Any

from mathcite.formulas.reading.macros import Macros
from mathcite.formulas.reading.mathml import escaped, local_name
from mathcite.formulas.symbols import NAMED_OPERATORS
from mathcite.sources.draft import FlowDraft
from mathcite.sources.marks import MARK, marks_in, unmarked
from mathcite.sources.masking import CLOSE, OPEN, PLACEHOLDER

_LETTER = "[A-Za-zΑ-ω]"
_HELD = rf"{OPEN}\d+{CLOSE}"
_OPERAND = rf"\*{_LETTER}{{1,3}}\*|{_HELD}|\d+(?:\.\d+)?|(?<![^\W\d]){_LETTER}(?![^\W\d])"
_BASE = re.compile(rf"(?:{_OPERAND}|\([^()\n]{{1,40}}\))$")
_SIGN = "[-+−–=<>≤≥≠≈≡±×·⋅/∈]"
_TERM = rf"(?:(?:{MARK})*+(?:{_OPERAND})){{1,6}}+"
_RUN = re.compile(rf"(?<![^\W\d]){_TERM}(?:\s?(?:{MARK})*+{_SIGN}\s?{_TERM})*+")
_ORDINALS = ("st", "nd", "rd", "th", "TM", "®")


def _words(text: str | None, is_italic: bool) -> str:
    def word(found: re.Match[str]) -> str:
        if found[0] in NAMED_OPERATORS:
            return f"\\{found[0]} "
        return found[0] if is_italic or len(found[0]) < 3 else rf"\text{{ {found[0]} }}"

    return re.sub(r"(?<![\\a-zA-Z])[a-zA-Z]{2,}", word, escaped(text or ""))


def styled_latex(element: Any, is_italic: bool = False) -> str:
    latex = _words(element.text, is_italic)
    for each in element:
        tag, classes = local_name(each), (each.get("class") or "").split()
        inner = (
            styled_latex(each, is_italic or tag in ("i", "em", "var", "emphasis")) if tag not in ("", "style") else ""
        )
        if tag in ("math", "m") and not len(each):
            inner = each.text or ""
        elif "sr-only" in classes:
            inner = ""
        elif "num" in classes or "den" in classes:  # Wikipedia's fractions
            inner = r"\frac" * ("num" in classes) + f"{{{inner}}}"
        elif tag in ("sup", "sub") and inner.strip():
            inner = f"{'^' if tag == 'sup' else '_'}{{{inner}}}"
        elif tag in ("b", "strong") and inner.strip().isalnum():
            inner = rf"\mathbf{{{inner}}}"
        latex += inner + _words(each.tail, is_italic)
    return latex


class StyledDraft(FlowDraft):
    """A script makes a formula of its base, and of the signs and letters around that."""

    def __init__(self, macros: Macros | None = None, *, delimiters: bool = False) -> None:
        super().__init__(macros, delimiters=delimiters)
        self._scripted: set[str] = set()

    def script(self, sign: str, latex: str, text: str) -> None:
        base = self.take_back(_BASE) if latex.strip() and text.strip() not in _ORDINALS else ""
        if base:
            self._scripted.add(held := self.masks.formula(f"{self._latex(base)}{sign}{{{latex}}}"))
            self.add(held)
        else:
            self.write(text if text.strip() in ("", *_ORDINALS) else sign + text)

    @staticmethod
    def _latex(text: str) -> str:
        return _words(re.sub(rf"\*({_LETTER}+)\*", r"\1", unmarked(text)), True)

    def _as_markdown(self, text: str) -> str:
        def joined(run: re.Match[str]) -> str:
            held = [found[0] for found in PLACEHOLDER.finditer(run[0])]
            if not self._scripted.intersection(held) or not all(re.match(r"\$[^$]", self.masks.held(h)) for h in held):
                return run[0]
            return marks_in(run[0]) + self.masks.formula(self._latex(run[0]))

        if self._scripted:
            text = re.sub(rf"({MARK})|{_RUN.pattern}", lambda found: found[1] or joined(found), text)
        return super()._as_markdown(text)

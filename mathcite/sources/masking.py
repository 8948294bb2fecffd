"""Take the formulas out of a text while its markup is converted, and put them back between dollars."""

import re
from contextlib import suppress

from mathcite.errors import FormulaError
from mathcite.formulas.finding.delimited import Span, delimited
from mathcite.formulas.reading.macros import SOFT_BREAK, Macros
from mathcite.formulas.reading.tidy import tidy
from mathcite.sources.documents import count_lines, keep_lines

OPEN, CLOSE = "\ue000", "\ue001"
_PLACEHOLDER = re.compile(f"{OPEN}(\\d+){SOFT_BREAK}*{CLOSE}")
# What a browser's renderer would refuse. Any other formula is stored exactly as written.
_NEEDS_TIDYING = re.compile(
    r"(?<!\\)[$%]|\\(?:label|ref|eqref|mbox|hbox|nonumber|notag|mathbbm|mathds|nicefrac|qedhere|ensuremath|sp\b|sb\b|"
    r"begin\{(?:equation|align\*?\}|eqnarray|split|multline|gather\*?\}))"
)


class Masked:
    def __init__(self, text: str, *, tex: bool = False, macros: Macros | None = None) -> None:
        text = text.replace(OPEN, " ").replace(CLOSE, " ")
        self._kept: list[str] = []
        parts, at = [], 0
        for span in delimited(text, tex=tex):
            written = text[span.outer_start : span.outer_end]
            parts += [text[at : span.outer_start], self.hold(keep_lines(_stored(span, written, macros), written))]
            at = span.outer_end
        self.text = "".join(parts) + text[at:]

    def hold(self, kept: str) -> str:
        self._kept.append(kept)
        return f"{OPEN}{len(self._kept) - 1}{SOFT_BREAK * count_lines(kept)}{CLOSE}"

    def restore(self, converted: str) -> str:
        # `$a$$b$` would read as the start of a display.
        spaced = converted.replace(CLOSE + OPEN, f"{CLOSE} {OPEN}")
        return _PLACEHOLDER.sub(lambda held: self._kept[int(held[1])], spaced)


def _stored(span: Span, written: str, macros: Macros | None) -> str:
    latex = span.source
    if macros is not None and (macros.table or "\\newcommand" in latex or "\\def" in latex):
        with suppress(FormulaError):
            latex = macros.expand(latex).replace(SOFT_BREAK, " ").strip()
    if _NEEDS_TIDYING.search(latex) or (written.startswith(r"\begin") and span.start != span.outer_start):
        latex = tidy(latex)
    if latex == span.source and written[0] == "$" and not latex.endswith("\\") and "\n\n" not in written:
        return written
    latex = re.sub(r"\n\s*\n", "\n", latex).removesuffix("\\" if latex[-2:] != r"\\" else "")
    dollars = "$$" if span.display else "$"
    return dollars + latex + dollars if latex.strip() else ""

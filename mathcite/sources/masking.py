"""Take the formulas out of a text while its markup is converted, and put them back between dollars."""

import re

from mathcite.formulas.finding.delimited import delimited
from mathcite.formulas.reading.macros import SOFT_BREAK, Macros
from mathcite.formulas.reading.portable import portable
from mathcite.sources.documents import count_lines, keep_lines
from mathcite.sources.marks import marks_in, unmarked

OPEN, CLOSE = "\ue000", "\ue001"
PLACEHOLDER = re.compile(f"{OPEN}(\\d+){SOFT_BREAK}*{CLOSE}")
_NEEDS_NOTHING = re.compile(r"\$(?! *latex)[-\w+=<>()\[\]{}^,.;:|/'!* ]+\$", re.ASCII)
_WORDPRESS = re.compile(r"latex\s")
_REFERENCE = re.compile(r"\\(?:eq)?ref\{[^{}]*\}")
_BLANK_LINE = re.compile(r"\n\s*\n")


class Masks:
    """The formulas and code of one document, each of which a placeholder stands for."""

    def __init__(self, macros: Macros | None = None) -> None:
        self.macros = macros
        self._kept: list[str] = []

    def mask(self, text: str, *, tex: bool = False) -> str:
        """With a placeholder for each delimited formula. Marks inside one move to before it."""
        parts, at = [], 0
        for span in delimited(text, tex=tex):
            outer = text[span.outer_start : span.outer_end]
            if _NEEDS_NOTHING.fullmatch(outer):
                parts += [text[at : span.outer_start], self.hold(outer)]
                at = span.outer_end
                continue
            written, source = unmarked(outer), unmarked(span.source)
            source = source[6:] if _WORDPRESS.match(source) else source
            source = r"\text{[ref]}" if _REFERENCE.fullmatch(source) and not tex else source
            is_lines = written.startswith(r"\begin") and span.start != span.outer_start
            latex = portable(self._expanded(source), always=is_lines)
            is_as_written = latex == unmarked(span.source) and written[0] == "$" and latex[-1:] != "\\"
            is_as_written = is_as_written and latex.strip() != "" and not _BLANK_LINE.search(written)
            stored = written if is_as_written else _between_dollars(latex, span.display)
            parts += [text[at : span.outer_start], marks_in(outer), self.hold(keep_lines(stored, written))]
            at = span.outer_end
        return "".join(parts) + text[at:]

    def formula(self, latex: str, display: bool = False) -> str:
        """The placeholder for a formula that the markup itself delimits."""
        latex = PLACEHOLDER.sub(lambda held: self.held(held[0]).strip("$") + " ", unmarked(latex))
        latex = " ".join(portable(self._expanded(latex)).split())
        return self.hold(_between_dollars(latex, display)) if latex else ""

    def hold(self, kept: str) -> str:
        self._kept.append(kept)
        return f"{OPEN}{len(self._kept) - 1}{SOFT_BREAK * count_lines(kept)}{CLOSE}"

    def held(self, placeholder: str) -> str:
        return self._kept[int(placeholder.strip(OPEN + CLOSE + SOFT_BREAK))]

    def restore(self, converted: str) -> str:
        # `$a$$b$` would read as the start of a display.
        spaced = re.sub(f"{CLOSE}(?=(?:\ue006[^\ue007]*\ue007)*{OPEN})", f"{CLOSE} ", converted)
        return PLACEHOLDER.sub(lambda held: self._kept[int(held[1])], spaced)

    def _expanded(self, latex: str) -> str:
        if self.macros is None or "\\" not in latex:
            return latex
        return self.macros.expand(latex).replace(SOFT_BREAK, " ").strip()


def _between_dollars(latex: str, display: bool) -> str:
    latex = _BLANK_LINE.sub("\n", latex.strip())
    latex = latex[:-1] if (len(latex) - len(latex.rstrip("\\"))) % 2 else latex
    if not latex.strip():
        return ""
    if display:
        return f"$${latex}$$"
    # Braces keep `2 ab + cd` from being taken for a price.
    return f"${latex}$" if latex[0].isalpha() or any(delimited(f"${latex}$1")) else f"${{{latex}}}$"


def without_dollars(masked: str) -> str:
    """With the dollars that delimit nothing escaped."""
    return masked.replace(r"\$", "$").replace("$", r"\$")

"""Plain text, whose formulas may be typed with no delimiters."""

from mathcite.errors import FormulaError
from mathcite.formulas.finding.prose import find_formulas
from mathcite.formulas.formula import parse
from mathcite.formulas.reading.macros import Macros
from mathcite.sources.documents import Document, Passage
from mathcite.sources.masking import Masked
from mathcite.sources.passages import split


def read(text: str, name: str, macros: Macros) -> Document:
    masked = Masked(text, macros=macros)
    body = "\n".join(
        _with_typed_formulas(line.replace(r"\$", "$").replace("$", r"\$"), masked) for line in masked.text.split("\n")
    )
    return Document(name, split([Passage(masked.restore(body), 1)]))


def _with_typed_formulas(line: str, masked: Masked) -> str:
    parts, at = [], 0
    for span in find_formulas(line):
        try:
            formula = parse(span.source)
        except FormulaError:
            continue
        if formula.opt is not None and span.start == span.outer_start:
            parts += [line[at : span.start], masked.hold(f"${formula.latex}$")]
            at = span.end
    return "".join(parts) + line[at:]

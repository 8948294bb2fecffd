"""Plain text, whose formulas may be typed with no delimiters."""

from collections.abc import Iterator

from mathcite.errors import FormulaError
from mathcite.formulas.finding.prose import find_formulas
from mathcite.formulas.formula import parse
from mathcite.formulas.reading.macros import Macros
from mathcite.sources.documents import Document, Passage
from mathcite.sources.files.opening import read_text
from mathcite.sources.files.tree import Job
from mathcite.sources.masking import Masks, without_dollars
from mathcite.sources.passages import split


def read(job: Job) -> Iterator[Document]:
    masks = Masks(Macros())
    lines = masks.mask(read_text(job.path)).split("\n")
    body = "\n".join(_with_typed_formulas(without_dollars(line), masks) for line in lines)
    yield Document(job.path.stem, split([Passage(masks.restore(body), 1)]))


def _with_typed_formulas(line: str, masks: Masks) -> str:
    parts, at = [], 0
    for span in find_formulas(line):
        try:
            formula = parse(span.source)
        except FormulaError:
            continue
        if formula.opt is not None and span.start == span.outer_start:
            parts += [line[at : span.start], masks.hold(f"${formula.latex}$")]
            at = span.end
    return "".join(parts) + line[at:]

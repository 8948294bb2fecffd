"""A question as formula tuples and keywords."""

import re
from dataclasses import dataclass

from mathcite.errors import FormulaError, MathciteError
from mathcite.formulas.finding.delimited import Span
from mathcite.formulas.finding.prose import blank_out, find_formulas
from mathcite.formulas.formula import Formula, parse
from mathcite.formulas.tuples import Tuples, document_tuples, tuples
from mathcite.retrievers.words import stems

MAX_QUERY_LENGTH = 20_000


@dataclass(frozen=True, slots=True)
class QueryFormula:
    span: Span
    tuples: Tuples
    formula: Formula | None = None
    error: FormulaError | None = None  # it can still be searched for, but nothing can be claimed of it


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    formulas: tuple[QueryFormula, ...]
    prose: str  # the text with its formulas blanked out
    keywords: tuple[str, ...]

    @property
    def as_document(self) -> str:
        """The text with typed formulas as LaTeX between dollars, which is how the embedder has seen the library's."""
        parts, at = [], 0
        for found in self.formulas:
            if found.formula and found.span.start == found.span.outer_start:
                parts += [self.text[at : found.span.start], f"${found.formula.latex}$"]
                at = found.span.end
        return "".join(parts) + self.text[at:]


def _read_formula(span: Span) -> QueryFormula:
    try:
        formula = parse(span.source)
    except FormulaError as error:
        return QueryFormula(span, document_tuples(span.source), error=error)
    return QueryFormula(span, tuples(formula), formula)


def read_query(text: str) -> Query:
    if not text.strip():
        raise MathciteError("the question is empty")
    if len(text) > MAX_QUERY_LENGTH:
        raise MathciteError(f"a question can have at most {MAX_QUERY_LENGTH:,} characters")
    text = re.sub("[\x00-\x08\x0e-\x1f\ud800-\udfff]", " ", text)
    spans = find_formulas(text)
    prose = blank_out(text, spans)
    return Query(text, tuple(map(_read_formula, spans)), prose, tuple(stems(prose)))

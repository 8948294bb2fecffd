"""A question as formula tuples and keywords."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from mathcite.errors import FormulaError, MathciteError
from mathcite.formulas.finding.delimited import Span
from mathcite.formulas.finding.prose import blank_out, find_formulas
from mathcite.formulas.formula import Formula, parse, parse_copied
from mathcite.formulas.searching.spelling import is_wildcard
from mathcite.formulas.searching.tuples import Tuples, document_tuples, tuples
from mathcite.retrievers.words import stems

MAX_QUERY_LENGTH = 20_000
_FEWEST_RELAXED = 5


@dataclass(frozen=True, slots=True)
class QueryFormula:
    span: Span
    tuples: Tuples
    formula: Formula | None = None
    error: FormulaError | None = None  # it can still be searched for, but nothing can be claimed of it
    lenient: Formula | None = None  # if there is an error: the formula as a document's would be read


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    formulas: tuple[QueryFormula, ...]
    prose: str  # the text with its formulas blanked out
    keywords: tuple[str, ...]
    context: str = ""  # words about a formula, which are no part of `text`

    @property
    def is_formula(self) -> bool:
        return bool(self.formulas) and bool(self.context or not self.keywords)

    @property
    def has_wildcards(self) -> bool:
        return any(is_wildcard(token) for found in self.formulas for token in found.tuples.tokens)

    def respelt(self, words: Mapping[str, str]) -> Query:
        """With these words of its prose replaced."""
        text = self.context or self.text
        for word in reversed([word for word in re.finditer(r"[^\W\d_]+", self.prose) if word[0] in words]):
            text = text[: word.start()] + words[word[0]] + text[word.end() :]
        other = read_query(text[:MAX_QUERY_LENGTH])
        return replace(self, prose=other.prose, keywords=other.keywords, context=other.text) if self.context else other

    def relaxed(self) -> Query | None:
        """A looser query, if there is one: what is left when the rightmost formulas and keywords are dropped.

        People start with what they are asking about, and go on to what they have tried. So the cut is at the end of
        the first line or sentence that says anything, or else halfway. A formula is loosened to its context.
        """
        if self.context:
            return read_query(f"{self.context} {self.text}"[-MAX_QUERY_LENGTH:])
        masked = blank_out(self.text, (found.span for found in self.formulas), "$")
        terms = [word.end() for word in re.finditer(r"[^\s$]+|\$+", masked) if "$" in word[0] or stems(word[0])]
        if len(terms) < _FEWEST_RELAXED:
            return None
        ends = (
            end.start() + 1 for end in re.finditer(r"\n|[.?!]\s", masked) if terms[1] <= end.start() + 1 < terms[-2]
        )
        return read_query(self.text[: next(ends, terms[len(terms) // 2])])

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
        with suppress(FormulaError):
            return QueryFormula(span, document_tuples(span.source), None, error, parse(span.source, tex=True))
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


def formula_query(latex: str, context: str = "") -> Query:
    formula = parse_copied(latex)
    if not formula.slt.children or formula.latex.strip() in ("$", "\\$"):
        raise FormulaError("the formula is empty", latex)
    text = f"${formula.latex}$"
    found = QueryFormula(Span(formula.latex, 1, len(text) - 1, 0, len(text)), tuples(formula), formula)
    if not context.strip():
        return Query(text, (found,), "", ())
    around = read_query(context)
    return Query(text, (found,), around.prose, around.keywords, around.text)

"""`parse`: text in, both trees out."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from mathcite.errors import FormulaError
from mathcite.formulas.content_mathml import from_content, is_content, to_content
from mathcite.formulas.keeping import make_room
from mathcite.formulas.meaning.statements import operator_tree
from mathcite.formulas.notation import interpreted
from mathcite.formulas.printing import to_latex
from mathcite.formulas.reading import mathml, typed
from mathcite.formulas.reading.brackets import check_braces, check_brackets
from mathcite.formulas.reading.layout import layout_tree, to_mathml
from mathcite.formulas.reading.macros import DEFINERS, Macros
from mathcite.formulas.reading.tidy import tidy
from mathcite.formulas.reading.unicode import spell_out
from mathcite.formulas.tree import MAX_DEPTH, Node

if TYPE_CHECKING:
    import sympy

MAX_LENGTH = 20_000
_MAX_MATHML = 10 * MAX_LENGTH
_DELIMITED = re.compile(r"\s*(?:\$\$?([^$]+)\$\$?|\\\((.+)\\\)|\\\[(.+)\\\])\s*", re.DOTALL)
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\ud800-\udfff]")
_TWICE_UPRIGHT = re.compile(r"(\\operatorname\*?)\{\\mathrm\{([^{}]*)\}\}")  # as MathLive writes it
_DEFINER = re.compile("|".join(map(re.escape, DEFINERS)))
_THOUSANDS = re.compile(r"(?:\{,\}(?<=\d...)|\\,(?<=\d..)|,\\!(?<=\d...))(?=\d{3}(?!\d))")


@dataclass(frozen=True)
class Formula:
    latex: str
    mathml: str
    slt: Node
    slashed: Formula | None = field(default=None, repr=False, compare=False)  # as typed, if that was redrawn

    @cached_property
    def opt(self) -> Node | None:
        """The operator tree, or None if any part has no known meaning."""
        return operator_tree(self.slt)

    @property
    def content_mathml(self) -> str:
        tree = self._meaning()
        try:
            return to_content(tree)
        except ValueError as error:
            raise FormulaError(f"Content MathML has no form for {error}", self.latex) from None

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex}$"

    def _meaning(self) -> Node:
        if self.opt is None:
            raise FormulaError("part of this formula has no known meaning", self.latex)
        return self.opt

    def to_sympy(self) -> sympy.Basic:
        """The formula as a SymPy object over plain symbols. Integrals, sums and limits are left for `doit`."""
        from mathcite.formulas.computing.symbolic import Translator
        from mathcite.formulas.computing.values import Unsupported

        try:
            return Translator().to_sympy(interpreted(self._meaning()))
        except Unsupported as error:
            raise FormulaError(f"SymPy has no form for {error}", self.latex) from None


def parse(text: str, *, tex: bool = False) -> Formula:
    """Read LaTeX, plain typing, Unicode or MathML.

    By default it is read as something a user typed: `x^10` is a tenth power, and brackets must close. With `tex`, it
    is read as part of a document: by TeX's rules, and leniently.
    """
    if len(text) <= _MAX_MATHML and mathml.is_mathml(text) and not _NOT_TEXT.search(text):
        return _parse_mathml(text)
    if len(text) > MAX_LENGTH:
        raise FormulaError(f"a formula can have at most {MAX_LENGTH:,} characters", text, MAX_LENGTH)
    if stray := _NOT_TEXT.search(text):
        raise FormulaError("this character is not text", text, stray.start())
    if tex:
        if text.count("{") > MAX_DEPTH:
            check_braces(text)
        return _lay_out(_clean(spell_out(text)))
    try:
        return _parse_typed(text)
    except FormulaError as error:
        raise _relocated(error, text) from None


@lru_cache(maxsize=512)
def of_a_document(latex: str) -> Formula | None:
    """None if it can't be parsed. Scoring a formula and marking its match each ask several times."""
    with suppress(FormulaError):
        return parse(latex, tex=True)
    return None


def parse_copied(latex: str) -> Formula:
    """As typed. But one that was copied out of a document may have a bracket that never closes, and is then read as the
    document's is."""
    try:
        return parse(latex)
    except FormulaError as error:
        if "\\" in latex:
            with suppress(FormulaError):
                return parse(latex.strip().strip("$"), tex=True)
        raise error from None


def _clean(latex: str) -> str:
    if _DEFINER.search(latex):
        latex = Macros().expand(latex)
    if "mathrm" in latex:
        latex = _TWICE_UPRIGHT.sub(r"\1{\2}", latex)
    return tidy(_THOUSANDS.sub("", latex))


def _lay_out(latex: str) -> Formula:
    make_room(len(latex))
    mathml = to_mathml(latex)
    return Formula(latex, mathml, layout_tree(mathml, latex))


def _parse_mathml(text: str) -> Formula:
    root = mathml.read_element(text)
    try:
        tree = from_content(root) if is_content(root) else None
        latex = mathml.to_latex(root) if tree is None else to_latex(tree)
    except (ValueError, TypeError, IndexError) as error:
        element = str(error).split()[0] if isinstance(error, ValueError) else "apply"
        raise FormulaError(f"this MathML's <{element}> can't be read", text, max(0, text.find(f"<{element}"))) from None
    formula = parse(latex, tex=True)
    if tree is not None:  # Content MathML has said what it means, where its layout would leave room to guess
        formula.__dict__["opt"] = tree
    return formula


def _parse_typed(text: str) -> Formula:
    if delimited := _DELIMITED.fullmatch(text):
        text = delimited[delimited.lastindex or 0]
    if not text.strip():
        raise FormulaError("the formula is empty", text)
    check_braces(text)
    plain = "\\" not in text
    spelled = spell_out(text)
    if plain:  # typing takes the brackets off `sqrt(…)`, so they are checked first
        check_brackets(tidy(spelled.replace("%", " ")))
    elif _DEFINER.search(spelled):
        spelled = Macros().expand(spelled)
    latex = _clean(typed.to_latex(spelled, plain))
    check_brackets(latex)
    formula = _lay_out(latex)
    if plain and "/" in latex and formula.opt is not None:
        # Drawn as fractions, the formula shows how it was read, and has the layout that documents give it.
        drawn = _lay_out(to_latex(formula.opt))
        if drawn.opt == formula.opt:
            return replace(drawn, slashed=formula)
    return formula


def _relocated(error: FormulaError, text: str) -> FormulaError:
    """The error, pointing into what the user wrote rather than into what it was rewritten to."""
    offset = error.offset
    if error.source != text:
        start = max(0, offset - 500)
        changes = SequenceMatcher(None, error.source[start : offset + 500], text[start : offset + 1000], False)
        spans = [span for span in changes.get_opcodes() if span[1] <= offset - start]
        _, begin, _, low, high = spans[-1] if spans else ("", 0, 0, 0, 0)
        offset = start + min(high, low + offset - start - begin)
    return FormulaError(error.problem, text, min(offset, len(text)))

from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st
from trees import expressions

from mathcite import FormulaError, find_formulas, parse
from mathcite.formulas.canonical import canonical
from mathcite.formulas.computing.algebra import equal_by_algebra
from mathcite.formulas.printing import to_latex
from mathcite.formulas.searching.tuples import document_tuples, tuples

TOKENS = r"""
\frac \sqrt \sum \int \lim \left \right \begin{cases} \end{cases} \begin{pmatrix} \end{pmatrix} \text \hat \binom
\\ \{ \} \def \a #1 \overline \sin \log \pmod \forall \in \to \quad \partial \langle \rangle \cdot \ldots \not \over
{ } { } ( ) ( ) [ ] | | < > ^ _ & % $ ' ! , . ; : = + - * / ? ~ \ x y d e i f 0 1 23 4.5
sqrt lim abs binom log sin inf and -> <= ** ² ₁ √ ½ ∫ ∞ π ± ° é 中 ٣
"""
PIECES = [*TOKENS.split(), " ", "\n"]
soup = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@settings(max_examples=4000)
@given(st.one_of(soup, soup, soup, st.text(max_size=12)), st.booleans())
def test_nothing_is_raised_but_formula_error(text, tex):
    with suppress(FormulaError):
        formula = parse(text, tex=tex)
        assert not any(term.split() != [term] for terms in tuples(formula)[:2] for term in terms)
        if formula.opt is not None:
            assert isinstance(to_latex(formula.opt), str)
            formula.to_sympy()
    assert document_tuples(text) is not None


@settings(max_examples=1000)
@given(st.lists(st.one_of(soup, st.sampled_from(["the", "$", "$$", r"\(", r"\)", "`"])), max_size=8).map(" ".join))
def test_found_formulas_are_in_order_and_where_they_say(prose):
    at = 0
    for span in find_formulas(prose):
        assert at <= span.outer_start <= span.start < span.end <= span.outer_end
        assert prose[span.start : span.end] == span.source
        at = span.outer_end


@settings(max_examples=500)
@given(expressions)
def test_a_printed_tree_reads_back_the_same(tree):
    assert canonical(parse(to_latex(tree)).opt) == canonical(tree)


@settings(max_examples=300)
@given(expressions)
def test_the_canonical_form_is_stable_and_equal(tree):
    assert canonical(canonical(tree)) == canonical(tree)
    assert equal_by_algebra(tree, canonical(tree)) == equal_by_algebra(tree, tree)

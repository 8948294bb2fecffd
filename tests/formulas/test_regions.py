import pytest
from hypothesis import given
from trees import expressions

from mathcite.formulas.finding.delimited import without_punctuation
from mathcite.formulas.printing import to_latex
from mathcite.formulas.searching.regions import characters, overlap, regions, symbols
from mathcite.formulas.searching.tuples import document_tokens


def drawn(latex):
    return regions(document_tokens(latex))


def test_a_symbol_has_a_bit_for_each_strip_that_it_touches():
    # Across, from two strips up to five; then the same upward, where a line of text lies in the middle.
    assert drawn("a+b") == {
        "a": 0b1_01_001_0011_00011 << 16 | 0b1_10_010_0100_00100,
        "+": 0b1_11_010_0110_01110 << 16 | 0b1_10_010_0100_00100,
        "b": 0b1_10_100_1100_11000 << 16 | 0b1_10_010_0100_00100,
    }


@pytest.mark.parametrize(
    ("latex", "nearer", "farther"),
    [
        ("x^2+y^3", "x2+y3", "y3+x2"),
        (r"\frac{a}{b}", r"\frac{a+1}{b}", r"\frac{b+1}{a}"),
        ("x_i^n", "x_i^n y", "x_n^i y"),
        (r"\begin{matrix}a&b\\c&d\end{matrix}", r"\frac{ab}{cd}", r"\begin{matrix}d&c\\b&a\end{matrix}"),
    ],
)
def test_what_is_drawn_alike_overlaps_more(latex, nearer, farther):
    assert 1 > overlap(drawn(latex), drawn(nearer)) > overlap(drawn(latex), drawn(farther))


def test_a_misreading_has_the_same_characters():
    written, copied = map(document_tokens, (r"\frac{10^3}{\sqrt{x}}", "103x"))
    assert characters(written) == characters(copied) != characters(document_tokens("103y"))


@given(expressions, expressions)
def test_overlap_is_a_cosine(first, second):
    tokens = document_tokens(to_latex(first))
    a, b = regions(tokens), drawn(to_latex(second))
    assert set(a) == set(symbols(tokens))
    assert overlap(a, a) == pytest.approx(1)
    assert 0 <= overlap(a, b) == pytest.approx(overlap(b, a)) and overlap(a, b) < 1.0001


@pytest.mark.parametrize("tokens", [(), ("}", "x"), ("^{", "}"), (r"\frac{",), ("&",), ("^{",) * 5000 + ("x",)])
def test_tokens_that_make_no_formula_are_no_error(tokens):
    assert set(regions(tokens)) <= set(tokens)


@pytest.mark.parametrize(
    ("latex", "bare"),
    [
        ("x\n+ y.", "x + y"),
        (r"x \; .", "x"),
        (r"x\,,", "x"),
        (r"\left\{ x \right.", r"\left\{ x \right."),
        (r"\left\{ x \right..", r"\left\{ x \right."),
        ("n!", "n!"),
    ],
)
def test_only_the_sentence_s_punctuation_is_dropped(latex, bare):
    assert without_punctuation(latex) == bare

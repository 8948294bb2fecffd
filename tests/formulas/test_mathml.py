import pytest
from hypothesis import given, settings
from trees import expressions

from mathcite import FormulaError, compare, parse
from mathcite.formulas.printing import to_latex

FORMULAS = [
    r"\frac{x^2+1}{\sqrt[3]{y}} - \sin x",
    r"\sum_{k=1}^{n} a_k \le 2",
    r"\int_0^1 e^{-t}\,dt",
    r"\lim_{x\to 0^+} \log_2 x",
    r"\frac{d^2}{dx^2}(x^3)",
    r"\begin{pmatrix}1&2\\3&4\end{pmatrix}",
    r"\begin{cases}x&x>0\\0&\text{otherwise}\end{cases}",
    r"x \in [0,1) \cup \{2\}",
    r"\binom{n}{2} \ne |f(n)|!",
]


@pytest.mark.parametrize("latex", FORMULAS)
def test_both_kinds_go_out_and_come_back(latex):
    formula = parse(latex)
    assert parse(formula.mathml).slt == formula.slt
    assert parse(formula.content_mathml).opt == formula.opt


@settings(max_examples=200)
@given(expressions)
def test_any_expression_comes_back(tree):
    formula = parse(to_latex(tree))
    assert parse(formula.mathml).opt == parse(formula.content_mathml).opt == formula.opt


def test_mathml_as_other_programs_write_it():
    text = """<m:math xmlns:m="http://www.w3.org/1998/Math/MathML"><m:semantics><m:mrow>
        <m:mn>2</m:mn><m:mo>&InvisibleTimes;</m:mo><m:msup><m:mfenced><m:mrow><m:mi> x </m:mi><m:mo>&minus;</m:mo>
        <m:mi>&pi;</m:mi></m:mrow></m:mfenced><m:mn>10</m:mn></m:msup></m:mrow>
        <m:annotation encoding="application/x-tex">ignored</m:annotation></m:semantics></m:math>"""
    assert parse(text).slt == parse("2(x-pi)^10").slt


def test_content_mathml_keeps_the_meaning_that_it_states():
    product = "<apply><times/><ci>f</ci><apply><plus/><ci>x</ci><cn type='rational'>1<sep/>2</cn></apply></apply>"
    assert compare(product, "f x + f/2").relation == "equivalent"
    assert compare("<math><apply><log/><cn>1000</cn></apply></math>", "3").relation == "equivalent"


@pytest.mark.parametrize(
    "text",
    [
        "<math><mi>x</math>",
        "<math><mfrac><mi>x</mi></mfrac></math>",
        "<math><script>1</script></math>",
        "<math><apply><divide/><cn>1</cn></apply></math>",
        "<math><apply><laplacian/><ci>f</ci></apply></math>",
        "<math>" + "<mrow>" * 5000 + "</mrow>" * 5000 + "</math>",
    ],
    ids=range(6),
)
def test_bad_mathml_is_a_formula_error(text):
    with pytest.raises(FormulaError):
        parse(text)

import threading

import pytest
import sympy

from mathcite import FormulaError, parse
from mathcite.formulas.reading.macros import Macros


@pytest.mark.parametrize(
    ("typed", "latex"),
    [
        ("x^10", "x^{10}"),
        ("e^(-2t)", "e^{-2t}"),
        ("e^-x^2", "e^{-x^{2}}"),
        ("2^3^4", "2^{3^{4}}"),
        ("x**2", "x^2"),
        ("x² ≤ π", r"x^2 \le \pi"),
        ("aₙ₊₁", "a_{n+1}"),
        ("∫₀¹ tᵗ dt", r"\int_0^1 t^t\,dt"),
        ("sqrt(x+1)", r"\sqrt{x+1}"),
        ("√2", r"\sqrt{2}"),
        (r"5\sqrt(2)", r"5\sqrt{2}"),
        ("(a+b)/(c+d)", r"\frac{a+b}{c+d}"),
        ("3 2/5", r"3\frac{2}{5}"),
        ("6.7 x 3", r"6.7 \cdot 3"),
        ("2/3÷3/8", r"\frac{\frac{2}{3}}{\frac{3}{8}}"),
        ("x/3 ÷ (x+1)/8", r"\frac{\frac{x}{3}}{\frac{x+1}{8}}"),
        ("½", r"\frac12"),
        ("50%", r"50\%"),
        ("30°", r"30^\circ"),
        ("abs(x)", "|x|"),
        ("|<p,q>| <= 1", r"|\langle p,q\rangle| \leq 1"),
        ("x != 3", r"x \neq 3"),
        ("xsinx", r"x \sin x"),
        ("log2(8)", r"\log_2(8)"),
        ("x1^2", "x_1^2"),
        ("a_ij", "a_{ij}"),
        ("sum_{k=0}^inf (k+1)", r"\sum_{k=0}^\infty (k+1)"),
        ("lim x->0+ x", r"\lim_{x\to 0^+} x"),
        ("[[1,2],[3,4]]", r"\begin{pmatrix}1&2\\3&4\end{pmatrix}"),
        ("{1,2}", r"\{1,2\}"),
        ("1,000,000", "1000000"),
        ("]0,1[", "(0,1)"),
        ("$x^2$", "x^2"),
        (r"\left(a+b\right)^2", "(a+b)^2"),
        (r"\begin{align*}a&=b\label{x}\\&=c\tag{1}\end{align*}", "a=b=c"),
        (r"\newcommand{\sq}[1]{#1^2}\sq{y}", "y^2"),
    ],
)
def test_every_spelling_gives_one_layout_tree(typed, latex):
    assert parse(typed).slt == parse(latex, tex=True).slt


def test_documents_follow_the_rules_of_tex():
    assert parse("x^10", tex=True).slt == parse("x^{1}0").slt
    assert parse("5% + x", tex=True).slt == parse("5").slt
    assert parse(r"\sqrt23").opt == parse(r"\sqrt{2}\cdot 3").opt


def test_documents_are_read_leniently():
    assert parse(r"\unheardof x", tex=True).slt.children[0].kind == "unknown"
    assert parse(r"\unheardof x", tex=True).opt is None
    assert parse("(1+4)(9-2", tex=True).opt is None


@pytest.mark.parametrize(
    ("text", "problem", "offset"),
    [
        ("(1+4)(9-2", "never closed", 5),
        ("s[s-6", "never closed", 1),
        ("sqrt(x", "never closed", 4),
        ("x+1)", "closes nothing", 3),
        ("(x+1]", "closed by ]", 0),
        (r"\frac{a}{b + 1", "never closed", 8),
        ("max('xyz')", "quotation mark", 4),
        ("x^", "expected argument", 2),
        ("  ", "empty", 0),
        ("a\0b", "not text", 1),
    ],
)
def test_an_error_points_at_its_place(text, problem, offset):
    with pytest.raises(FormulaError, match=problem) as raised:
        parse(text)
    assert raised.value.offset == offset
    assert str(raised.value).splitlines()[-1] == " " * (2 + offset) + "^"


@pytest.mark.parametrize("tex", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "{" * 6000 + "x" + "}" * 6000,
        r"\frac{1}{" * 1500 + "2" + "}" * 1500,
        r"\hat" * 4500 + " x",
        r"\frac1" * 3000 + "2",
        r"\def\a{\a\a}\a",
        "x" * 30_000,
    ],
    ids=range(6),
)
def test_what_would_crash_math_core_is_refused_on_a_small_stack(text, tex):
    outcome = []

    def read():
        try:
            parse(text, tex=tex)
        except FormulaError as error:
            outcome.append(error)

    usual = threading.stack_size(512 * 1024)
    thread = threading.Thread(target=read)
    thread.start()
    threading.stack_size(usual)
    thread.join()
    assert outcome


@pytest.mark.parametrize(
    "text",
    [
        "-" * 5000 + "x",
        "x" + "!" * 5000,
        "2^" * 3000 + "2",
        "|" * 3000,
        "sqrt " * 3000 + "x",
        "x/" * 4000 + "x",
        "2^" + "-(" * 40 + "x",
    ],
    ids=range(7),
)
def test_long_chains_end_in_a_tree_or_an_error(text):
    try:
        tree = parse(text).opt
    except FormulaError:
        return
    assert tree is None or tree.depth <= 100


def test_macros_take_arguments_and_keep_lines():
    macros = Macros()
    macros.learn(r"\newcommand{\p}[2][n]{#1+#2} \DeclareMathOperator{\tr}{tr} \def\q#1{(#1)} \let\r\q")
    assert macros.expand(r"\p{1}, \p[m]{2}, \tr A, \r x") == r"n+1, m+2, \operatorname{tr} A, (x)"
    expanded = macros.expand("\\q{a\nb}\nc")
    assert expanded.count("\n") + expanded.count("\v") == 2


def test_a_macro_that_only_tex_could_run_stays_a_symbol():
    assert Macros().expand(r"\def\a#1{\@ifnextchar x{\a}{}}\a{b}").strip() == r"\a{b}"


def test_to_sympy():
    x, k = sympy.symbols("x k")
    assert parse("x^2/2 + sin(x)").to_sympy() == x**2 / 2 + sympy.sin(x)
    assert parse(r"\sum_{k=1}^{4} k^2").to_sympy().doit() == 30
    assert parse(r"\int_0^1 k\,dx").to_sympy().doit() == k
    for text in (r"\unheardof", "9^9^9^9", r"A \otimes B"):
        with pytest.raises(FormulaError):
            parse(text).to_sympy()


def test_mathml_is_well_formed():
    from xml.etree import ElementTree

    assert ElementTree.fromstring(parse(r"\sin x").mathml).tag == "math"

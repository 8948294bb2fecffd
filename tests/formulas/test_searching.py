import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from trees import expressions

from mathcite import compare, parse
from mathcite.formulas.canonical import canonical
from mathcite.formulas.printing import to_latex
from mathcite.formulas.searching import alignment, fingerprints, locating
from mathcite.formulas.searching.patterns import occurrence
from mathcite.formulas.searching.spelling import as_latex, is_wildcard, spell
from mathcite.formulas.searching.subformulas import subformulas
from mathcite.formulas.searching.tuples import tuples
from mathcite.formulas.tree import ONE, Node, build


def tokens(text):
    return spell(parse(text).slt)


def meets(query, document):
    parts = fingerprints.parts(parse(query).opt)[:1]
    values = {fingerprints.fingerprint(part, order) for part in parts for order in fingerprints.orders(part)}
    return bool(values & set(tuples(parse(document)).values))


def renamed(tree):
    return tree.substitute(
        {Node("variable", old): Node("variable", new) for old, new in zip("xyz", "cab", strict=True)}
    )


def test_notational_variants_are_spelt_alike():
    assert tokens(r"\left(\dfrac{a}{b}\right)^2_i \leqslant \Spec R.") == tokens(
        r"({a\over b})_{i}^{2}\le\operatorname{Spec}R"
    )


@given(expressions)
def test_a_spelling_draws_the_same_formula(tree):
    spelt = tokens(to_latex(tree))
    assert spell(parse(as_latex(spelt), tex=True).slt) == spelt


@pytest.mark.parametrize(
    ("query", "document"),
    [
        ("(p+7)^2", "p^2+14p+49"),
        ("(p+7)^2", "y = x^2+14x+49"),
        ("(a-b)/(b+2)", r"\int_0^1 \frac{y-x}{2+x}\,dx"),
        ("2 y x^2 x^(-2)", "2y"),
        ("2y+1", "2 y + x/x"),
        ("(-4-i)+(1-5i)", "-3-6i"),
        ("sin(2t)", r"2\sin x\cos x"),
        ("x+y=3", "2a = 6-2b"),
        ("x^2<y+1", "2 > 2x^2-2y"),
        ("3+4", "7"),
    ],
)
def test_equal_forms_have_one_fingerprint(query, document):
    assert meets(query, document)


@pytest.mark.parametrize(
    ("query", "document"),
    [
        ("(p+7)^2", "p^2+49"),
        ("x-y", "x-x"),
        ("x^2<y+1", "x^2>y+1"),
        ("x^2<y+1", "x^2=y+1"),
        ("AB+1", "BA+1"),
        ("x+x=2x", "y-y=0"),  # any two identities have the same solutions
        ("10^(-400)", "10^(-500)"),
    ],
)
def test_other_forms_do_not(query, document):
    assert not meets(query, document)


@pytest.mark.parametrize(
    "text", ["9^(9^(9^9))", "(10^10)!!", "(10^100)!", "e^(e^(e^(e^(100x))))", "1/0", "ln(0)", "tan(pi/2)"]
)
def test_a_value_out_of_reach_is_no_fingerprint_and_no_error(text):
    assert tuples(parse(text)).values == ()


@given(expressions)
def test_a_fingerprint_survives_renaming_and_algebra(tree):
    tree = build("add", tree, Node("variable", "x"))
    assume(fingerprints.parts(tree)[:1] and (whole := fingerprints.parts(tree)[0]).tree == tree)
    assume(fingerprints.fingerprint(whole, whole.variables))
    assert meets(to_latex(tree), to_latex(tree))
    other = build("add", ONE, renamed(tree), build("negate", ONE))
    assume(
        set(fingerprints.fingerprints(other))
        and abs(float(next(fingerprints.fingerprints(other)).split(",")[0])) > 1e-3
    )
    assert meets(to_latex(tree), to_latex(other))


def terms(text):
    return subformulas(canonical(parse(text).opt))


def test_subformulas_are_unified_in_three_ways_and_weigh_less_when_deep():
    whole = set(terms("a + b^(c+2)")[-1].terms)
    shared = [
        {term[0] for term in whole & set(terms(other)[-1].terms)}
        for other in ("b^(2+c) + a", "x + y^(z+2)", "a + b^(c+5)", "x + y^(z+5)", "x + x^(z+2)")
    ]
    assert shared == [set("=vcu"), set("vu"), set("cu"), set("u"), set()]
    assert [found.weight for found in terms("a + b^(c+2)")] == pytest.approx([3 * 0.49, 5 * 0.7, 7])


@pytest.mark.parametrize(
    ("query", "formula", "filled"),
    [
        (r"\frac{?a}{n^2}", r"\sum \frac{x+1}{k^2}", {"?a": "x+1"}),
        (r"\qvar{a}+\qvar{a}", "y = x^2+x^2", {"?a": "x^{2}"}),
        ("?a^2+1", "z = 3+(x+y)^2+1", {"?a": "(x+y)"}),
        ("?a = ?b", "x+1 = y", {"?a": "x+1", "?b": "y"}),
        (r"\int_0^1 ?f\,d?x", r"\int_0^1 \sin t\,dt", {"?f": r"\sin t", "?x": "t"}),
        (r"\begin{pmatrix}?a&0\\0&?a\end{pmatrix}", r"\begin{pmatrix}2k&0\\0&2k\end{pmatrix}", {"?a": "2k"}),
        ("?a+?a", "x+y", None),
        ("?a+?a", "x+x^2", None),
        ("?a+?a", "xy+xz", None),
        ("?a+?a", "2x+3x", None),
        ("?a+?a", "y x+x z", None),
        (r"\sqrt{?a}", r"\sqrt[3]{x}", None),
        ("x+x", "a+b", None),
        ("A=B", r"C\cup A=B", None),
        (r"x\in A", r"x\in A\setminus B", None),
        (r"p\Rightarrow q", r"\neg p\Rightarrow q", None),
        ("x=1", "n! x=1", None),
        (r"\sin x", r"\sin xy", None),
        (r"\frac{dy}{dx}", r"\frac{ab}{ac}", None),
        (r"\Gamma(s)", r"\zeta(s)", None),
        (r"\log(?a ?b)", r"\log(\log(n))", None),
        ("?a - ?b", r"\bigl| |a-c| - |b-c| \bigr|", {"?a": "|a-c|", "?b": "|b-c|"}),
        ("?a_n", "y = x_n", {"?a": "x"}),
        (r"\sqrt{?a}", r"\sqrt{\binom{n}{k} 5\%}", {"?a": r"({n\atop k})5\%"}),
        ("x+y", "a+a", None),
        ("x+y", "2x+y^2", None),
        ("x+y", "2x+y", None),
    ],
)
def test_wildcards(query, formula, filled):
    found = occurrence(tokens(query), tokens(formula))
    assert (found and {name: as_latex(value) for name, value in found.filled.items() if is_wildcard(name)}) == filled


def test_many_wildcards_give_up_rather_than_run_on():
    assert occurrence(tokens(" ".join(f"?w{n}" for n in range(30)) + "!+1"), tokens("x " * 400 + "+1!")) is None


def aligned(query, formula):
    return alignment.align(*(alignment.of_operators(canonical(parse(text).opt)) for text in (query, formula)))


def test_the_common_subtree_pairs_variables_one_to_one():
    recalls = [aligned("a^2+ab", other).recall for other in ("ba+a^2", "x^2+xy", "x^2+yz", "x^2", r"\sin 3")]
    assert recalls == sorted(set(recalls), reverse=True)
    assert (recalls[0], aligned("a^2+ab", "y = 2(ba+a^2)").precision) == (1, pytest.approx(7 / 11))


def test_a_wildcard_in_a_sum_takes_the_terms_that_are_left():
    (value,) = aligned("?a + 1", "1 + x + y^2").filled.values()
    assert compare(to_latex(value), "x + y^2").relation == "equivalent"
    assert aligned("?a + ?a", "x + y").filled is None


@given(expressions)
def test_a_formula_is_all_of_itself_on_both_trees(tree):
    formula = parse(to_latex(tree))
    for own in (alignment.of_layout(formula.slt), alignment.of_operators(canonical(formula.opt))):
        assert alignment.align(own, own)[:2] == (1, 1)
    assert occurrence(spell(formula.slt), tokens(to_latex(renamed(tree)))).start == 0


@pytest.mark.parametrize(
    ("latex", "query", "part"),
    [
        (r"y = \frac{\alpha+1}{2} - 3", r"\frac{\alpha+1}{2}", r"\frac{\alpha+1}{2}"),
        (r"y = \frac{\alpha+1}{2} - 3", r"\alpha+1", r"\alpha+1"),
        (r"1 + \left( x^{10} + 1 \right)^{2} = 0", "(x^10+1)^2", r"\left( x^{10} + 1 \right)^{2}"),
        (r"1 + \bigl(a+b\bigr)^2", "(a+b)^2", r"\bigl(a+b\bigr)^2"),
        (r"0 < \mathbf{v}^2 + 1", r"\mathbf{v}^2", r"\mathbf{v}^2"),
        (r"\begin{aligned} a &= b + c \\ &= d \end{aligned}", "b+c", "b + c"),
    ],
)
def test_a_match_is_found_in_the_latex(latex, query, part):
    found = occurrence(tokens(query), tokens(latex))
    assert latex[slice(*locating.locate(latex, tokens(latex), found.start, found.end))] == part


@given(expressions, st.data())
def test_boxing_never_changes_a_formula(tree, data):
    latex = to_latex(tree)
    spelt = spell(parse(latex, tex=True).slt)
    first = data.draw(st.integers(0, len(spelt) - 1))
    place = locating.locate(latex, spelt, first, data.draw(st.integers(first + 1, len(spelt))))
    assert spell(parse(locating.boxed(latex, *place), tex=True).slt) == spelt

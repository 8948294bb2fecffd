from hypothesis import given, settings
from hypothesis import strategies as st
from trees import expressions

from mathcite import compare, parse
from mathcite.formulas.printing import to_latex
from mathcite.formulas.tree import Node
from mathcite.tools import worker
from mathcite.tools.assumptions import Assumptions
from mathcite.tools.checking.ladder import decide
from mathcite.tools.checking.polynomials import as_polynomials

# Each is equal to `A` wherever both are defined.
SOUND = [
    r"(A) + (B) - (B)", r"\frac{2 (A)}{2}", r"(A)(\sin^2(B) + \cos^2(B))", r"\ln(e^{A})",
    r"\frac{(A)((B)^2 + 1)}{(B)^2 + 1}",
    r"\sqrt[3]{(A)^3}", r"\max(A, (A) - 1)", r"(A) + \sqrt{(B)^2} - |B|", r"\frac{((A) + 1)^2 - ((A) - 1)^2}{4}",
]  # fmt: skip
# Each differs from `A` on some interval of `w`, however small or far away.
PERTURBED = [
    r"(A) + 10^{-40}", r"(A) + e^{-500}", r"(A) + \frac{w}{10^{30}}", r"(A) + \sqrt{w^2} - w",
    r"(A) + |w - 98765| + w - 98765",
    r"(A) + |(w - 3.1)(w - 3.1001)| - (w - 3.1)(w - 3.1001)", r"(A) + \arcsin(\sin(w)) - w",
    r"(A) + \lfloor w^2 / 10^{12} \rfloor",
    r"(A) + |\sin(w) + 0.99999| - \sin(w) - 0.99999", r"(A) + \max(0, e^{w} - 10^{50})", r"(A) + \sin(\pi w)",
]  # fmt: skip


def filled(template, a, b=None):
    return template.replace("A", to_latex(a)).replace("B", to_latex(b or a))


@settings(max_examples=150)
@given(
    expressions,
    expressions.filter(lambda tree: not {"ln", "root", "divide"} & {n.text or n.kind for n in tree.walk()}),
    st.sampled_from(SOUND),
)
def test_a_sound_rewrite_is_never_different(tree, other, template):
    verdict = compare(to_latex(tree), filled(template, tree, other))
    assert verdict.relation in ("equivalent", "unknown"), verdict.reason
    assert "failed" not in verdict.reason


@settings(max_examples=150)
@given(expressions, st.sampled_from(PERTURBED))
def test_a_perturbed_expression_is_never_equivalent(tree, template):
    verdict = compare(to_latex(tree), filled(template, tree))
    assert verdict.relation in ("different", "unknown"), verdict.reason
    assert "failed" not in verdict.reason


@settings(max_examples=100)
@given(st.lists(st.integers(-5, 5), min_size=1, max_size=3), st.lists(st.integers(-5, 5), min_size=1, max_size=3))
def test_equations_compare_as_their_roots_do(first, second):
    a, b = ("".join(f"(x - ({root}))" for root in roots) + " = 0" for roots in (first, second))
    inside, outside = set(first) <= set(second), set(second) <= set(first)
    assert compare(a, b).relation == (
        "equivalent" if inside and outside else "implies" if inside else "implied_by" if outside else "different"
    )


@settings(max_examples=60)
@given(expressions, expressions, st.sampled_from(["", "= 1", "< 1"]))
def test_swapping_mirrors_the_verdict(a, b, tail):
    first, second = (
        f"{to_latex(tree.substitute({Node('variable', 'z'): Node('variable', 'x')}))} {tail}" for tree in (a, b)
    )
    relations = {compare(first, second).relation, compare(second, first).relation}
    assert (
        (len(relations) == 1 and not relations & {"implies", "implied_by"})
        or relations == {"implies", "implied_by"}
        or "unknown" in relations
    )


polynomials = st.recursive(
    st.sampled_from(["x", "y", "z", "d", "0", "1", "2", "0.5", "17"]),
    lambda part: st.builds(
        str.format, st.sampled_from(["({}) + ({})", "({}) - ({})", r"({}) \cdot ({})", "({})^2", "({})^3"]), part, part
    ),
    max_leaves=4,
)


@settings(max_examples=150)
@given(polynomials, polynomials, st.sampled_from(["A", "B", "(B) + (A) - (B)", r"((A) + 1) \cdot (B) - (B)", "1 (A)"]))
def test_the_short_way_with_polynomials_says_what_the_whole_checker_does(a, b, template):
    left, right = parse(f"({a}) + x").opt, parse(template.replace("A", f"({a}) + x").replace("B", b)).opt
    short, whole = as_polynomials(left, right), decide(left, right, Assumptions())
    assert short == whole or (short is None and (whole.relation != "equivalent" or "^" in a + b))


def test_equal_polynomials_need_no_worker(monkeypatch):
    monkeypatch.setattr(worker, "run", None)
    assert compare("(x+1)^2", "x^2+2x+1").proved
    pairs = [
        ("(A+B)^2", "A^2+2AB+B^2"),
        ("x/x", "1"),
        ("x^0", "1"),
        ("x + 9^{9999}", "9^{9999} + x"),
        ("x^{99}", "x^{99}"),
    ]
    assert [as_polynomials(parse(a).opt, parse(b).opt) for a, b in pairs] == [None] * 5

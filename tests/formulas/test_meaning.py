import pytest

from mathcite import parse
from mathcite.formulas.canonical import canonical, rename_bound
from mathcite.formulas.matching import matches
from mathcite.formulas.variables import free_variables


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("z(z+7)", "(multiply z (add z 7))"),
        ("f(x+1)", "(apply f (add x 1))"),
        ("u(t)+u(t+1)", "(add (apply u t) (apply u (add t 1)))"),
        (r"5\left(c+d \right)", "(multiply 5 (add c d))"),
        (r"4{b}_{m}+1", "(add (multiply 4 (index b m)) 1)"),
        (r"\sin u^2", "(sin (power u 2))"),
        (r"\sin 2x \cos x", "(multiply (sin (multiply 2 x)) (cos x))"),
        (r"\sin^{-1} x", "(arcsin x)"),
        ("-2^2", "(negate (power 2 2))"),
        ("1/2x", "(multiply (divide 1 2) x)"),
        ("a/bc", "(divide a (multiply b c))"),
        ("||x|-1|", "(abs (add (abs x) (negate 1)))"),
        ("|a||b|", "(multiply (abs a) (abs b))"),
        ("||v||", "(norm v)"),
        ("P(A|B)", "(apply P (∣ A B))"),
        (r"a|b \land b|c", "(and (∣ a b) (∣ b c))"),
        (r"\{x | x>0\}", "(setbuilder x (> x 0))"),
        ("0<x<=1", "(chain (< 0 x) (≤ x 1))"),
        ("[0,1)", "([) 0 1)"),
        (r"a,b \in S", "(∈ (list a b) S)"),
        (r"a \equiv b \pmod n", "(modulo (≡ a b) n)"),
        (r"\int \frac{dx}{x}", "(∫ (divide 1 x) x blank blank)"),
        (r"\int_0^1\int_0^x y\,dy\,dx", "(∫ (∫ y y 0 x) x 0 1)"),
        (r"\frac{d^2y}{dx^2}", "(d y x 2)"),
        ("dy/dx", "(d y x 1)"),
        ("f''(x)", "(apply (prime f 2) x)"),
        (r"\sum_{i=1}^n i + 1", "(add (∑ i (= i 1) n) 1)"),
        (r"\lim_{x\to 0} x - x^2", "(lim (add x (negate (power x 2))) x 0)"),
        (r"0.1\overline{6}", "(add 0.1 (divide 6 90))"),
        ("5!=120", "(= (factorial 5) 120)"),
        (r"\binom{n}{2}", "(binomial n 2)"),
        (r"\begin{cases}x&x>0\\0&\text{otherwise}\end{cases}", "(cases (case x (> x 0)) (case 0 blank))"),
    ],
)
def test_operator_tree(text, tree):
    assert repr(parse(text).opt) == tree


@pytest.mark.parametrize("text", ["x+", r"\leq", "2 3", r"x \text{ is odd}", r"\xymatrix{A}"])
def test_there_is_no_catch_all_node(text):
    assert parse(text).opt is None


def test_bound_variables_are_not_free():
    assert [name.text for name in free_variables(parse(r"\sum_{k=1}^n k x + \int_0^b t\,dt").opt)] == ["x", "n", "b"]


def same(a, b):
    return canonical(rename_bound(parse(a).opt)) == canonical(rename_bound(parse(b).opt))


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("a+b c", "c b+a"),
        ("x>y", "y<x"),
        ("(a/b) c", "(c a)/b"),
        ("exp(x)", "e^x"),
        (r"\sum_{j=1}^n j", r"\sum_{k=1}^n k"),
    ],
)
def test_canonical_forms_meet(a, b):
    assert same(a, b)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("a-b", "b-a"),
        (r"\mathbf{A}\mathbf{B}", r"\mathbf{B}\mathbf{A}"),
        ("x/x", "1"),
        ("1+2+...+n", "2+1+...+n"),
        ("care", "race"),
    ],
)
def test_canonical_forms_stay_apart(a, b):
    assert not same(a, b)


def test_renaming_is_one_to_one():
    def found(pattern, target):
        return list(matches(canonical(parse(pattern).opt), canonical(parse(target).opt)))

    assert [repr(match) for match in found("a^2+b", "y+x^2")] == ["{a: x, b: y}"]
    assert not found("a^2+b", "x^2+x")
    assert not found("e^x", "a^x")
    assert not found("E[X]", "g(X)")

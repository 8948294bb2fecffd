import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from mathcite import FormulaError, compare

MIRROR = {"implies": "implied_by", "implied_by": "implies"}
CASES = {
    "equivalent": [
        (r"4{b}_{m}+1", "1+4b_m"),
        ("z(z+7)", "z^2+7z"),
        (r"5\left(c+d \right)", "5c+5d"),
        (r"\sin(\pi/2)+\ln(e^4)", "5"),
        (r"7\ p\ q", "7pq"),
        (r"\sin u^2", r"\sin(u^2)"),
        (r"\frac12+\frac{y}2", r"\frac{y+1}{2}"),
        ("8x-2y+6=0", "y=4x+3"),
        (r"\text{41}", "41"),
        ("2 1/2", "250%"),
        ("sin(30°)", "1/2"),
        ("0.333...", "1/3"),
        ("(-8)^(1/3)", "-2"),
        ("sqrt(x^2)", "|x|"),
        ("max(a,b)", "(a+b+|a-b|)/2"),
        ("cos(3x)", "4cos(x)^3-3cos(x)"),
        ("(1+i)^2", "2i"),
        (r"\sum_{k=1}^m k^3", "(m(m+1)/2)^2"),
        (r"\sum_{k=1}^\infty 1/k^2", r"\pi^2/6"),
        (r"\int_0^1 t^2\,dt", "1/3"),
        (r"\int 2x\,dx", "x^2 + C"),
        (r"\lim_{x\to 0} \frac{\sin x}{x}", "1"),
        ("d/dx (x e^x)", "(x+1)e^x"),
        ("f(x)+f(x)", "2f(x)"),
        ("|a+bi|", "sqrt(a^2+b^2)"),
        ("x<1, x>3", "|x-2|>1"),
        ("x>1, x<3", "|x-2|<1"),
        (r"1\pm\sqrt2", r"1\mp\sqrt2"),
        (r"\cos(a\pm b)", r"\cos a\cos b\mp\sin a\sin b"),
        (r"\Gamma(x+1)", r"x\Gamma(x)"),
        ("x^2=4", r"x=\pm 2"),
        ("x^2=4", "x=2, x=-2"),
        ("|x-1|<2", "-1<x<3"),
        ("x^2>1", r"(-\infty,-1)\cup(1,\infty)"),
        ("3^x=9", "x=2"),
        ("{1,2,2}", "{2,1}"),
        ("[[1,2],[3,4]]^2", "[[7,10],[15,22]]"),
        (r"\binom{n}{2}", "n(n-1)/2"),
    ],
    "different": [
        (r"\frac{1}{7^{90}}", r"\frac{1}{7^{91}}"),
        (r"\pm 6", "6"),
        (r"5,10,\ldots,5n", r"4,8,\ldots,4n"),
        ("3*x+4*y-7=0", "x - 5y + 2=0"),
        ("9", r"9\sqrt(2)"),
        ("(a+b)^2", "a^2+b^2"),
        ("sqrt(x^2)", "x"),
        ("ln(x)", "ln(-x)"),
        ("sqrt(x)", "sqrt(-x)"),
        ("|x-54321|", "54321-x"),
        ("|(x-1000)(x-1000.001)|", "(x-1000)(x-1000.001)"),
        ("arctan(tan(x/5000))", "x/5000"),
        ("sin(x)^2+cos(x)^2+e^(-900)", "1"),
        ("tanh(900)", "1"),
        ("pi", "3.14159265358979323846264338327950288"),
        ("floor(x+10^(-30))", "floor(x)"),
        ("sgn(x)^2", "1"),
        ("x=1", "1"),
        ("(x^a)^b", "x^(ab)"),
        (r"\Delta y/\Delta x", "y/x"),
        ("Re(z)", "z"),
        (r"\cos(a\pm b)", r"\cos a\cos b\pm\sin a\sin b"),
        ("e^{-e^{e^{e^{x^2+2}}}}", "0"),
        ("(1,2)", "(2,1)"),
        ("[0,1]", "[0,1)"),
        ("-2x<6", "x<-3"),
        (r"\int 2x\,dx", "2x^2"),
    ],
    "implies": [
        ("x=2", "x^2=4"),
        ("x/y=3", "x=3y"),
        ("sqrt(x)<2", "x<4"),
        ("x>2", "x>1"),
        ("x<0, x>7", "x<1, x>3"),
        ("cos(x)=1", "sin(x)=0"),
    ],
    "unknown": [
        (r"\mathbf{A}\mathbf{B}", r"\mathbf{B}\mathbf{A}"),
        ("f(a+b)", "f(a)+f(b)"),
        (r"\infty-\infty", "0"),
        ("1/0", "1/0"),
        (r"\unheardof", "1"),
        ("dy/dx", "0"),
        (r"\vec a\times\vec b", r"\vec a\cdot\vec b"),
        (r"\vec a\times(\vec b\times\vec c)", r"(\vec a\times\vec b)\times\vec c"),
        (r"(\vec a\cdot\vec b)\vec c", r"\vec a(\vec b\cdot\vec c)"),
        ("[3,2]", "[2,1]"),
        (r"\{\emptyset\}", r"\emptyset"),
        ("(AB)^T", "A^T B^T"),
        ("sgn(x-pi)^2", "1"),
        ("O(n)-O(n)", "0"),
    ],
}


@pytest.mark.parametrize(
    ("relation", "a", "b"), [(relation, *pair) for relation, pairs in CASES.items() for pair in pairs]
)
def test_verdicts_mirror(relation, a, b):
    forward, backward = compare(a, b, seconds=10), compare(b, a, seconds=10)
    assert (forward.relation, backward.relation) == (relation, MIRROR.get(relation, relation)), forward.reason
    assert forward.reason
    assert "failed" not in forward.reason


@pytest.mark.parametrize(
    ("a", "b", "assume", "without"),
    [
        ("sqrt(x^2)", "x", ["x>0"], "different"),
        ("|x|", "-x", [r"x \le 0"], "different"),
        (r"\sin(n\pi)", "0", ["n integer"], "different"),
        (r"\cos(n\pi)", "1", ["n is even"], "different"),
        ("1/x<3", "x>1/3", ["x positive"], "implied_by"),
        ("n>0", r"n \ge 1", [r"n = 0, 1, 2, \dots"], "implied_by"),
        ("x^2", "9", ["x=3"], "different"),
    ],
)
def test_assumptions(a, b, assume, without):
    assert compare(a, b, assume, seconds=10).relation == "equivalent"
    assert compare(a, b, seconds=10).relation == without


def test_matrices_do_not_commute():
    assert compare("AB", "BA").relation == "equivalent"
    assert compare("AB", "BA", ["A, B matrices"]).relation == "different"
    assert compare("(A+B)^2", "A^2+AB+BA+B^2", ["A, B matrices"]).relation == "equivalent"


@pytest.mark.parametrize(
    ("a", "b", "conditions"),
    [
        ("x/x", "1", (r"x \ne 0",)),
        ("(x^2-1)/(x-1)", "x+1", (r"x \ne 1",)),
        ("ln(x^2)", "2ln(x)", ("x > 0",)),
        ("x/(x^2+1)*(x^2+1)", "x", ()),
        ("2/(2x)", "1/x", ()),
        ("log(100)", "2", (r"\log = \log_{10}",)),
        ("log(100)", "ln(100)", (r"\log = \ln",)),
        ("log(100)", "2 log(10)", ()),
        ("(-1)^(2n)", "1", (r"n \in \mathbb{Z}",)),
        (r"\sum_{k=0}^\infty r^k", "1/(1-r)", ("|r| < 1",)),
    ],
)
def test_different_domains_give_conditions(a, b, conditions):
    verdict = compare(a, b)
    assert (verdict.relation, verdict.conditions) == ("equivalent", conditions)
    assert all(condition in verdict.reason for condition in conditions)


def test_a_counterexample_is_one():
    verdict = compare("(a+b)^2", "a^2+b^2")
    a, b = (int(verdict.counterexample[name]) for name in "ab")
    assert (a + b) ** 2 != a**2 + b**2
    assert compare("x=2", "x^2=4").counterexample == {"x": "-2"}


def test_only_an_exact_method_proves():
    assert compare("(x+1)^2", "x^2+2x+1").proved
    verdict = compare("arcsin(x)+arccos(x)", "pi/2")
    assert (verdict.relation, verdict.proved) == ("equivalent", False)
    assert "Not proved" in verdict.reason


@pytest.mark.parametrize(
    ("a", "assume"),
    [("(1+4)(9-2", []), ("x+", []), ("max('xyz')", []), ("x", ["x"]), ("(" * 5000 + "x" + ")" * 5000, [])],
    ids=range(5),
)
def test_claims_are_read_strictly(a, assume):
    with pytest.raises(FormulaError):
        compare(a, "1", assume)


@pytest.mark.parametrize(
    "monster",
    [r"\frac{5^{5^{5^{5^5}}-3}-5}{4}", "(10^9)!", "10^9!", "(a+b+c+d+g+h)^9999", r"\sum_{k=1}^{10^{12}} \sin(k^k)"],
)
def test_monsters_end_from_any_thread_and_the_next_call_works(monster):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda pair: compare(*pair), [(monster, "1"), (r"\frac{9}{12}", "0.75")])
    assert first.relation in ("different", "unknown")
    assert second.relation == compare("1+1", "2").relation == "equivalent"


def test_a_script_with_no_main_guard_runs_once(tmp_path):
    (tmp_path / "sympy.py").write_text("raise SystemExit('the worker took this for SymPy')")
    (tmp_path / "script.py").write_text(
        "from mathcite import compare\nprint(compare('sin(2x)', '2sin(x)cos(x)').relation)"
    )
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("equivalent\n", "")

import pytest

from mathcite import Agent, compare
from mathcite.retrievers.library import STARTER_NOTES

RESULTS = {
    "what is 17 * 23?": "391",
    "what is 15% of 80": "12",
    "1/3 + 1/4": r"\frac{7}{12}",
    "0.1 + 0.2": "0.3",
    "sqrt(2) to 4 decimal places": "1.4142",
    "remainder when 3^200 is divided by 7": "2",
    "evaluate x^2 + y when x = 3 and y = -1": "8",
    "if g(t) = t^3, find g'(2)": "12",
    "simplify (x^2-9)/(x-3)": "x + 3",
    "simplify sqrt(50)": r"5 \sqrt{2}",
    "simplify sqrt(-9) sqrt(-4)": "-6",
    "expand (x-2)^2": "x^{2} - 4 x + 4",
    "factor x^2 - 7x + 12": "(x - 4) (x - 3)",
    "factorise 360": r"2^{3} \cdot 3^{2} \cdot 5",
    "solve 4(x-1) = 2x+6": "5",
    "x^2 = 49": "-7, 7",
    "solve x^2 + 4 = 0": "-2 i, 2 i",
    "find the real solutions of x^2 + 4 = 0": r"\emptyset",
    "solve sqrt(x+6) = x": "3",
    "solve (x^2-1)/(x-1) = 2": r"\emptyset",
    "solve x^(2/3) = 4": "-8, 8",
    "solve 2^x = 32": "5",
    "solve cos x = x": "0.73908513",
    "solve sin x = 0": r"\pi n",
    "solve 2cos(x) = 1 on [0, 2pi)": r"\frac{\pi}{3}, \frac{5 \pi}{3}",
    "solve |x| = x": r"x \ge 0",
    "solve 1/x < 2": r"x < 0 \text{ or } x > \frac{1}{2}",
    "solve x + y = 5 and x - y = 1": "x = 3, y = 2",
    "solve p = q r + s for r": r"\frac{p - s}{q}",
    "slope of x^3 at x = 2": "12",
    "second derivative of x^4": "12 x^{2}",
    "differentiate a t^2 with respect to t": "2 a t",
    "derivitive of ln x": r"\frac{1}{x}",
    "integrate 1/x": r"\ln(|x|) + C",
    "integrate x^2 dx from 0 to 3": "9",
    r"\int_1^\infty \frac{1}{x}\,dx": r"\infty",
    "limit of sin(x)/x as x approaches 0": "1",
    "limit of 1/x as x -> 0 from the right": r"\infty",
    "sum of k^2 from k = 1 to 10": "385",
    "sum the integers from 1 to 100": "5050",
    "sum_{n=1}^inf 1/2^n": "1",
    "differentiate ln(cos x)": r"-\tan(x)",
    "differentiate e^2x": "2 e^{2 x}",
    "evaluate x^2 + 1 at x = -3": "10",
    "limit of 1/x as x->0+": r"\infty",
    "lim x->0- 1/x": r"-\infty",
    "what is 3 x 4": "12",
    "7 % 3": "1",
    "lim sin(x)/x as x->0": "1",
    "add 1/2 and 1/3": r"\frac{5}{6}",
    "1+3+5+...+99": "2500",
    "round 2.675 to 2 dp": "2.68",
    "mean of 100,200,600": "300",
    "mode of 1,2,2,3": "2",
    "factors of 12": "1, 2, 3, 4, 6, 12",
    "trace of [[1,2],[3,4]]": "5",
    "solve 2x = 1 mod 5": r"x \equiv 3 \pmod{5}",
    "solve 27^(-2n-1) = 9": r"-\frac{5}{6}",
    "area bounded by y = 1-x^2 and the x-axis": r"\frac{4}{3}",
    "does sum (-1)^n/n converge absolutely": r"\text{converges conditionally}",
    "laplace transform of sin(at)": r"\frac{a}{a^{2} + s^{2}}",
    "10C3": "120",
    "log(1000)": "3",
    "solve 9^(x+1) = 27^x": "2",
    "solve e^x = x^50": "-0.98057947, 1.0206222, 282.1159",
    "solve cos(x) = 1 on [0, 7]": r"0, 2 \pi",
    "solve x + y = 2, 2x + 2y = 4": "x = 2 - t, y = t",
    "solve x + y = 2, x + y = 3": r"\emptyset",
    "partial fractions of 1/(x^2 - 4)": r"\frac{1}{4 (x - 2)} - \frac{1}{4 (x + 2)}",
    "complete the square in x^2 + 6x + 1": "(x + 3)^{2} - 8",
    "write ln(x) + 2 ln(y) as a single logarithm": r"\ln(x y^{2})",
    "coefficient of x^2 in (1+3x)^5": "90",
    "find a quadratic equation with the roots 2 and -1/2": "2 x^{2} - 3 x - 2 = 0",
    "write 0.00052 in scientific notation": r"5.2 \times 10^{-4}",
    "convert 135° to radians": r"\frac{3 \pi}{4}",
    "domain of sqrt(x-1)/(x-3)": r"\left[1, 3\right) \cup \left(3, \infty\right)",
    "inverse of f(x) = 2x + 6": r"\frac{x}{2} - 3",
    "slope of the line through (1, 2) and (3, 8)": "3",
    "equation of the line through (0, 1) perpendicular to y = 2x": r"y = 1 - \frac{x}{2}",
    "distance between (0, 0) and (5, 12)": "13",
    "tangent to y = x^2 at x = 3": "y = 6 x - 9",
    "tangent line to x^2 + y^2 = 25 at (3, 4)": r"y = \frac{25}{4} - \frac{3 x}{4}",
    "maximum of x(4 - x)": "4",
    "smallest value of x^2 on [1, 3]": "1",
    "local extrema of x^3 - 3x": r"\text{max at } x = -1, \text{min at } x = 1",
    "area between y = x and y = x^2": r"\frac{1}{6}",
    "average value of x^2 on [0, 3]": "3",
    "find dy/dx if x^2 + y^2 = 9": r"-\frac{x}{y}",
    "partial derivative of x^2 y^3 with respect to y": "3 x^{2} y^{2}",
    "gradient of x^2 y at (1, 2)": "(4, 1)",
    "divergence of (x^2, y z, z)": "2 x + z + 1",
    "curl of (-y, x, 0)": "(0, 0, 2)",
    "maclaurin series of cos x up to degree 4": r"1 - \frac{x^{2}}{2} + \frac{x^{4}}{24}",
    "does sum_{n=1}^inf n/(n^3+1) converge?": r"\text{converges}",
    "does sum_{n=2}^inf 1/sqrt(n) converge?": r"\text{diverges}",
    "interval of convergence of sum_{n=1}^inf x^n/(n 2^n)": r"\left[-2, 2\right)",
    "first 3 terms of the sequence a_n = n/(n+1)": r"\frac{1}{2}, \frac{2}{3}, \frac{3}{4}",
    "solve a(n) = 3a(n-1), a(0) = 2": r"2 \cdot 3^{n}",
    r"solve $y'' + y = 0, \quad y(0) = 0, \quad y'(0) = 2$": r"y = 2 \sin(x)",
    "laplace transform of t e^(-t)": r"\frac{1}{(s + 1)^{2}}",
    "inverse laplace transform of 1/(s^2+1)": r"\sin(t)",
    "determinant of [[1,2],[3,4]]": "-2",
    "inverse of [[1,1],[0,1]]": r"\begin{pmatrix} 1 & -1 \\ 0 & 1 \end{pmatrix}",
    "rank of [[1,2],[2,4]]": "1",
    "null space of [[1,2],[2,4]]": r"\left\{\begin{pmatrix} -2 \\ 1 \end{pmatrix}\right\}",
    "eigenvalues of [[2,1],[1,2]]": "1, 3",
    "cross product of (1,0,0) and (0,1,0)": "(0, 0, 1)",
    "least common multiple of 4 and 6": "12",
    "is 91 prime": r"\text{not prime}",
    "inverse of 3 mod 7": "5",
    r"solve $3x \equiv 1 \pmod 7$": r"x \equiv 5 \pmod{7}",
    "how many ways are there to choose 2 from 6": "15",
    "median of 7, 1, 4, 10": r"\frac{11}{2}",
    "sample variance of 1, 2, 3": "1",
    "if X ~ Bin(4, 1/2), find P(X >= 3)": r"\frac{5}{16}",
    "X ~ N(0, 1), find P(X < 1.96) to 3 decimal places": "0.975",
    "X ~ Poisson(3), what is the variance of X": "3",
}


@pytest.mark.parametrize(("question", "result"), RESULTS.items())
def test_results(agent, question, result):
    answer = agent.ask(question)
    assert (answer.status, answer.result) == ("answered", result), answer.text


@pytest.mark.parametrize(
    ("question", "result"),
    [
        ("differentiate x^2 cos x", "2x cos(x) - x^2 sin(x)"),
        ("integrate x e^x", "x e^x - e^x + C"),
        ("sum k from 1 to n", "n(n+1)/2"),
    ],
)
def test_results_in_any_form(agent, question, result):
    answer = agent.ask(question)
    assert compare(answer.result, result).relation == "equivalent"
    assert answer.checks[0].outcome == "confirmed"


@pytest.mark.parametrize(
    ("question", "says"),
    [
        ("limit of |x|/x as x -> 0", "does not exist"),
        ("lim x->inf sin(x)", "does not exist"),
        ("derivative of |x| at x = 0", "no derivative"),
        ("derivative of ln x at x = -1", "no derivative"),
        ("inverse of [[1,2],[2,4]]", "no inverse"),
        ("maximum of x^3", "no maximum"),
        ("slope of the line through (1, 2) and (1, 5)", "undefined"),
        ("standard deviation of 1, 2, 3", "population"),
        ("what is 1/0", "no real value"),
        ("sum_{n=1}^inf (-1)^n", "diverges"),
    ],
)
def test_what_does_not_exist_has_no_result(agent, question, says):
    answer = agent.ask(question)
    assert answer.result is None
    assert says in answer.text


@pytest.mark.parametrize(
    "question",
    [
        "solve x^2 = 4 for the negative root",
        "integrate x^2 around the unit circle",
        "what is 2 + 3 doubled",
        "differentiate x y",
        "what is 5 and 6",
        "evaluate x + 1 when y = 2",
        "what is not the derivative of x^2",
        "what is 2 + 3 times 4",
        "simplify (AB)^T",
        "inverse of x^2",
        "does sum_{n=1}^inf sin(n)/n converge",
        "does sum_{n=1}^inf (1 - cos(1/n)) converge",
        "does int_1^inf sin(x)/x dx converge absolutely",
        "laplace transform of u(t-2)",
        "cos 60 in degrees",
        "solve y' = 2y, y(0)=3, find y(1)",
        "solve a_n = 2a_{n-1}, a_0=1, find a_5",
        "inverse of [[1,2],[3,4]] mod 5",
        "solve x+y=3, x-y=1 mod 5",
        "how many ways to choose 10 from 3",
        "maximum of 1/x on (0, 1)",
    ],
)
def test_a_question_that_is_only_partly_understood_gets_no_result(agent, question):
    assert agent.ask(question).result is None


@pytest.mark.parametrize(
    ("question", "condition"),
    [("integrate x^n", r"n \ne -1"), ("solve a x = b for x", r"a \ne 0"), ("integrate e^(-a x) from 0 to oo", "a > 0")],
)
def test_a_result_says_what_its_parameters_must_satisfy(agent, question, condition):
    assert f"provided that ${condition}$" in agent.ask(question).text


def test_every_root_is_found(agent):
    assert len(agent.ask("solve sin x = x/20").result.split(",")) == 11


def test_a_result_cites_the_rule_it_used(empty):
    empty.add(STARTER_NOTES / "calculus.md", vectors=False)
    answer = Agent(empty).ask("differentiate sin(x^2)")
    assert [hit.location.heading for hit in answer.citations] == ["Chain rule"]

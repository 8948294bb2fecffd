import pytest

from mathcite import compare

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
    ],
)
def test_a_question_that_is_only_partly_understood_gets_no_result(agent, question):
    assert agent.ask(question).result is None

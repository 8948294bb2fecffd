import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mathcite import MathciteError, check_steps
from mathcite.tools.working.mistakes.rules import WRONG_RULES


def marks(steps, problem=""):
    return "".join(step.mark[0] for step in check_steps(steps.split(";"), problem).steps)


@pytest.mark.parametrize(
    ("problem", "steps", "expected"),
    [
        ("", "2x+3=7;2x=4;x=2;2(2)+3=7", "grrr"),
        ("", "2x+3=7;2x=10;x=5", "gwr"),
        ("solve 2x+3=7", "2x=4;2", "rr"),
        ("solve 2x+3=7", "2x=4;3", "rw"),
        ("", "1. 2x + 3 = 7;2. 2x = 4 (subtract 3);3. so x = 2 ✓", "grr"),
        ("", "x^2-5x+6=0;(x-2)(x-3)=0;x-2=0;x=2;x-3=0;x=3", "grrrrr"),
        ("", "x^2-x-1=0;x_1=(1+sqrt(5))/2;x_2=(1-sqrt(5))/2", "grr"),
        ("", "|x-1|=3;x-1=3 or x-1=-3;x=4, x=-2", "grr"),
        ("", "x^2<4;-2<x<2", "gr"),
        ("", "x^2+1=0;x=±i", "gr"),
        ("", "2x+1=2x+3;1=3", "gr"),
        ("", "2x+1=x+3;1=3", "gw"),
        ("", "x+y=5;x-y=1;2x=6;x=3;y=2", "ggrrr"),
        ("", "x+y=5;x-y=1;2x=6;x=3;y=3", "ggrrw"),
        ("", "A=pi r^2;r=3;A=9pi", "ggr"),
        ("", "3x=7;x=2.33", "gr"),
        ("", "3x=7;x=2.4", "gw"),
        ("", "x^2=2;x=1.41 or x=-1.41", "gr"),
        ("", "ln(x)+ln(2)=3;ln(2x)=3;x=e^3/2", "grr"),
        ("", "(x+1)^2-1;=x^2+2x+1-1;=x(x+2)", "grr"),
        ("", "y=x^2 sin x;y'=2x sin x+x^2 cos x", "gr"),
        ("", "f(x)=x^3;f'(2)=12;f(2)=6", "grw"),
        ("", "int (x+1) dx;=(x+1)^2/2+C;=x^2/2+x+C", "grr"),
        ("integrate 2x e^(x^2)", "u=x^2;du=2x dx;e^(x^2)+C", "grr"),
        ("", "253\n- 179\n-----\n 74", "r"),
        ("", "2x+3=7;no idea;(2x=4", "guu"),
        ("", r"A \otimes B = B \otimes A + 1", "g"),
        ("solve 3x-5=10", "First I add 5 to both sides and get 3x = 5.;Dividing by 3, x = 5/3.", "wr"),
        ("evaluate 2 + 3*4", "3*4=12;2+12=14", "cr"),
        ("evaluate 2 + 3*4", "2+3=5;5*4=20", "cw"),
        ("solve 3x-5=10", "10-5=5;5/3=1.67", "cc"),
        ("factor x^2+7x+12", "3+4=7;3*4=12;(x+3)(x+4)", "ccr"),
        ("integrate x e^x", "u=x, dv=e^x dx;du=dx, v=e^x;= x e^x - int e^x dx", "uur"),
        ("limit of (x^2-4)/(x-2) as x -> 2", "(x^2-4)/(x-2);= x+2;= 4", "grr"),
        ("limit of (x^2-4)/(x-2) as x -> 2", "= x+2;= 2", "rw"),
        ("", r"\int_1^2 x^2 dx;= [x^3/2]_1^2;= 7/2", "gwr"),
        ("", "A=[[1,2],[3,4]];det A = 1*4+2*3", "gw"),
        ("", "15% of 80 = 14", "w"),
        ("", "y=2x+3;swap x and y;x=2y+3;y=(x-3)/2", "gugr"),
        ("", "log(a+b) = log a + log b", "w"),
        ("", "[[1,2],[3,4]];[[1,2],[0,-2]]", "gu"),
        ("", "lim x->0 sin(3x)/x;= 0/0;= lim x->0 3cos(3x)/1;= 3", "gurr"),
        ("solve cos x=1/2 for 0<=x<=2pi", "x=pi/3;x=2pi-pi/3=5pi/3", "rr"),
        ("", "a+b=(2m+1)+(2n+1)=2(m+n+1)", "u"),
        ("", "-14-9x<8;-9<22", "gw"),
        ("", "x+1<x+3;1<3", "rr"),
        ("", "-14-9x<8;-14-9(0)<8;-14<8", "grr"),
        ("", "v=u+at;t=v-u-a", "gw"),
        ("", "x+y=10 (1);x-y=2 (2);(1)+(2): 2x=12", "ggr"),
        ("", "2x+3=9;-3 -3;2x=6  (-3 both sides);no solution", "gurw"),
        ("", "(x+1)(x+5)=0;x=-1 or 5", "gw"),
        ("", "sin 30 = x/10;x=10 sin 30;x=5", "grr"),
        ("solve 2^x=10", "x log 2 = log 10;x=1/log 2;x=3.32", "rrr"),
        ("solve x^2-4<0", "x^2-4=0;x=±2;-2<x<2", "ccr"),
        ("solve 2cos(x)-1=0 on [0, 2pi]", "cos x=1/2;x=pi/3 or x=5pi/3", "rr"),
        ("Find the hypotenuse of a right triangle with legs 3 and 4", "c^2=25;c=5", "gc"),
        ("solve x^2=9", "Since x is a length, x = 3.", "r"),
    ],
)
def test_marks(problem, steps, expected):
    assert marks(steps, problem) == expected


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("She buys 3 bags * $4 = $12 of rice.", "c"),
        ("She buys 3 bags * $4 = $13 of rice.", "w"),
        (r"\[ \text{Cost} = 15 \text{ cups} \times \$2 = \$35 \]", "w"),
        ("So 20% of 50 is 10.", "c"),
        ("So 20% of 50 is 12.", "w"),
        ("Then 17 ÷ 5 = 3 remainder 2.", "c"),
        ("Then 17 ÷ 5 = 3 remainder 1.", "w"),
        ("Since 91 is prime, we stop.", "w"),
        ("Note that 24 is divisible by 9.", "w"),
        ("That is 10 / 3 = 3.33 each.", "c"),
        (r"That is \(\frac{1}{4} \times 100 = 25\%\).", "c"),
        ("The sums are 5 + 5 = 10\n60 - 40 = 20", "c"),
        ("We need 22 / 4 = 6 boxes.", "u"),
        (r"So \(2 \text{ hours} + 30 \text{ minutes} = 150 \text{ minutes}\).", "u"),
        ("Twice 3 + 2 = 8 is what she has.", "u"),
        ("His age in 8 years = 34 + 8.", "u"),
        (r"This would give \(2 + 2 = 5\), which is false.", "u"),
        (r"We know that \(\sin 30 = \frac{1}{2}\).", "c"),
        (r"We know that \(\sin 30 = 0.866\).", "w"),
        (r"Here \(3^{-1} \equiv 5 \pmod{7}\).", "u"),
        (r"Expanding, \((x+2)^2 = x^2 + 4\).", "w"),
        (r"Let \(2x + 1 = x + 3\).", "g"),
    ],
)
def test_prose_is_called_wrong_only_when_it_surely_is(step, expected):
    assert marks(step, "A shop sells rice. What does she pay?") == expected


def test_lost_and_gained_solutions():
    lost = check_steps(["x^2 = 3x", "x = 3"]).steps[1]
    assert (lost.mark, lost.solutions, lost.counterexample) == ("wrong", "lost", {"x": "0"})
    squared = ["sqrt(x+2) = x", "x+2 = x^2", "x = 2 or x = -1"]
    _, gained, kept = check_steps(squared).steps
    assert (gained.mark, gained.solutions, kept.mark, kept.counterexample) == ("right", "gained", "wrong", {"x": "-1"})
    assert check_steps([*squared, "x = 2"]).first_wrong_step is None
    assert check_steps(["2x > 4", "x > 1"]).first_wrong_step == 1


def test_a_counterexample_does_not_give_the_solution_away():
    finding = check_steps(["2x = 10"], "solve 2x + 3 = 7").steps[0]
    assert (finding.counterexample, "x = 2" in finding.reason) == ({"x": "5"}, False)


NAMED = {
    "forgetting the chain rule": "d/dx (x + sin(3x));1 + cos(3x)",
    "differentiating a product factor by factor": "y = x^2 sin x;dy/dx = 2x cos x",
    "misapplying the quotient rule": "d/dx (sin(x)/x^2);cos(x)/(2x)",
    "the wrong sign for sine or cosine": "d/dx (3cos(x));3sin(x)",
    "using the power rule on an exponential": "d/dx (2^x);x 2^(x-1)",
    "misapplying the power rule": "d/dx (5x^3);15x^3",
    "misapplying the power rule for integrals": "int 4x^2 dx;4x^3 + C",
    "integrating a product factor by factor": "int x e^x dx;(x^2/2) e^x + C",
    "forgetting the inner factor in an integral": "int cos(5x) dx;sin(5x) + C",
    "not flipping the inequality": "1 - 3x <= 7;x <= -2",
    "squaring a sum term by term": "(a+b)^2 = a^2+b^2",
    "taking the root of a sum term by term": "sqrt(x^2+9);x+3",
    "dropping the absolute value": "sqrt(x^2);x",
    "splitting the logarithm of a sum": "ln(x+3);ln(x)+ln(3)",
    "splitting a sine or cosine": "sin(2x);2sin(x)",
    "subtracting mixed numbers part by part": "7 3/4 - 2 1/9 = 5 2/5",
    "not borrowing from the whole number": "9 - 2 1/3 = 7 1/3",
    "adding denominators": "1/x + 2/y;3/(x+y)",
    "changing denominators but not numerators": "1/3 + 1/5 = 2/15",
    "inverting the wrong fraction": "2/5 ÷ 3/7 = 5/2 * 3/7",
    "not inverting the divisor": "3/4 ÷ 2/5 = 3/4 * 2/5",
    "multiplying or dividing only some terms": "x/2 + 3 = 7;x + 3 = 14",
    "adding exponents in a sum": "2x + 3x;5x^2",
    "dividing fractions without the remainders": "7/11 ÷ 2/5 = 3/2",
    "multiplying both parts of a fraction": "5 * (2/7) = 10/35",
    "cross-multiplying a product": "2/5 * 3/7 = 14/15",
    "cancelling a term instead of a factor": "(x+5)/(x+7);5/7",
    "splitting a denominator": "6/(x+2);6/x + 3",
    "reducing only one part of a fraction": "6/9 = 2/9",
    "multiplying exponents in a product": "x^3 x^4;x^12",
    "adding exponents in a power of a power": "(x^3)^4;x^7",
    "raising only one factor": "(3x)^2;3x^2",
    "misreading a zero or negative exponent": "2^(-3) = -8",
    "not distributing a minus sign": "5 - (x - 2);5 - x - 2",
    "multiplying only the first term": "3(x+2) = 12;3x + 2 = 12",
    "moving a term without changing its sign": "2x + 3 = 7;2x = 10",
    "undoing with the wrong operation": "3x = 12;x = 9",
    "combining unlike terms": "2x + 3;5x",
    "working from left to right": "2 + 3*4 = 20",
    "multiplying by the exponent": "5^3 = 15",
    "adding two negatives to make a positive": "-3 + (-5) = 8",
    "the wrong sign for a sum": "-9 + 2 = 7",
    "subtracting in the wrong order": "3 - 11 = 8",
    "subtracting the smaller digit from the larger": "62 - 37 = 35",
    "bringing decimal digits down": "7 - 2.45 = 5.45",
    "adding decimals without carrying": "0.7 + 0.8 = 0.15",
    "misplacing the decimal point": "1.2 x 0.3 = 3.6",
    "dropping a sign": "(-2x)(-3y);-6xy",
    "forgetting the negative root": "x^2 = 4;x = 2",
    "dividing by something that may be zero": "x(x-1) = 2x;x - 1 = 2",
    "keeping an extraneous solution": "sqrt(x) = -2;x = 4",
    "using the equals sign for “and then”": "3 + 4 = 7 * 2 = 14",
    "taking the longer decimal for the larger": "0.125 > 0.5",
}


@pytest.mark.parametrize(("name", "steps"), NAMED.items())
def test_mistakes_are_named(name, steps):
    mistake = check_steps(steps.split(";")).steps[-1].mistake
    assert mistake and mistake.name == name


def test_every_wrong_rule_is_tried_above_and_a_mere_slip_gets_no_name():
    assert {rule.mistake.name for rule in WRONG_RULES} <= NAMED.keys()
    assert check_steps(["17 * 23 = 381"]).steps[0].mistake is None


def test_text_as_people_save_it():
    assert check_steps("\ufeff2x + 3 = 7\r\n\r\n2x = 10\r\n") == check_steps(["2x + 3 = 7", "2x = 10"])
    assert check_steps([]).first_wrong_step is None


@pytest.mark.parametrize("steps", [["1 = 1"] * 501, ["1" * 20_001], [3]])
def test_limits(steps):
    with pytest.raises(MathciteError, match=r"at most|must be text"):
        check_steps(steps)


numbers = st.integers(2, 30)


@settings(max_examples=40)
@given(numbers, numbers, numbers, st.integers(1, 3), st.sampled_from([-2, -1, 1, 3]))
def test_a_planted_slip_is_found_where_it_is(a, b, x, place, slip):
    lines = [(f"{a}(x + {b})", a * (x + b)), (f"{a}x + {a * b}", a * (x + b)), (f"{a}x", a * x), ("x", x)]
    assert check_steps([f"{left} = {right}" for left, right in lines]).first_wrong_step is None
    slipped = [f"{left} = {right + slip * (at == place)}" for at, (left, right) in enumerate(lines)]
    assert check_steps(slipped).first_wrong_step == place


PIECES = [
    *"xyf12+-=/^()<,'$\n ",
    " or ",
    "so ",
    "0.5",
    "sqrt",
    r"\frac",
    r"\text{ cm}",
    r"\\",
    "d/dx",
    "%",
    "±",
    "let ",
]


@settings(max_examples=150)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=10).map("".join), max_size=3))
def test_any_text_gets_a_finding_for_each_step(steps):
    working = check_steps(steps)
    assert len(working.steps) == len(steps)
    assert not any("Error" in step.reason for step in working.steps)

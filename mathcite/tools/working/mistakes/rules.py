"""The table of common wrong rules.

In a pattern a letter stands for anything, but x and y only for variables, and p and q only for numbers.
"""

from typing import NamedTuple

from mathcite.tools.working.findings import Mistake


class WrongRule(NamedTuple):
    mistake: Mistake
    rewrites: tuple[str, ...]  # `pattern -> what it is wrongly turned into`, or a function's name in `slips.py`
    practice: str  # a problem that invites it, with letters in braces for small whole numbers


def _rule(name: str, rule: str, advice: str, practice: str, *rewrites: str) -> WrongRule:
    return WrongRule(Mistake(name, advice, rule), rewrites, practice)


_INVERT = r"Invert the divisor, and multiply: $\frac{a}{b} \div \frac{c}{d} = \frac{a}{b} \cdot \frac{d}{c}$."
EXTRANEOUS = Mistake(
    "keeping an extraneous solution",
    "Squaring, or clearing a denominator, can bring in solutions, so try each one in the original equation.",
    "extraneous solutions",
)
LOST_ROOT = Mistake(
    "forgetting the negative root",
    r"If $x^2 = a$ with $a > 0$, then $x = \sqrt{a}$ or $x = -\sqrt{a}$.",
    "square root",
)
DIVIDED_BY_ZERO = Mistake(
    "dividing by something that may be zero",
    "Factor it out instead: a product is zero when either factor is.",
    "zero product property",
)
RUNNING_EQUALS = Mistake(
    "using the equals sign for “and then”",
    "An equals sign says that its two sides have the same value, so start a new line for the next operation.",
    "balancing an equation",
)
PRACTICE_FOR_SOLUTIONS = {
    LOST_ROOT: "solve (x - {a})^2 = {b}^2",
    DIVIDED_BY_ZERO: "solve {a}x^2 = {b}x",
}

# The particular come before the general, since a step is given the first name that explains it.
WRONG_RULES = [
    _rule(
        "forgetting the chain rule", "chain rule",
        "The derivative of $f(g(x))$ is $f'(g(x)) g'(x)$: multiply by the derivative of what is inside.",
        "differentiate sin({a}x^2 + {b})", "outer_derivative_only",
    ),
    _rule(
        "differentiating a product factor by factor", "product rule", "The derivative of $uv$ is $u'v + uv'$.",
        "differentiate x^{a} sin(x)",
        "d/dx(a b) -> (d/dx(a)) (d/dx(b))", "d/dx(a b) -> (d/dx(a)) b",
    ),
    _rule(
        "misapplying the quotient rule", "quotient rule",
        r"The derivative of $\frac{u}{v}$ is $\frac{u'v - uv'}{v^2}$.",
        "differentiate ({a}x + 1)/(x^2 + {b})",
        "d/dx(a/b) -> (d/dx(a))/(d/dx(b))", "d/dx(a/b) -> (a (d/dx(b)) - b (d/dx(a)))/b^2",
        "d/dx(a/b) -> (b (d/dx(a)) + a (d/dx(b)))/b^2", "d/dx(a/b) -> (b (d/dx(a)) - a (d/dx(b)))/b",
    ),
    _rule(
        "the wrong sign for sine or cosine", "derivatives of sine and cosine",
        r"The derivative of $\sin x$ is $\cos x$, and that of $\cos x$ is $-\sin x$.",
        "differentiate {a}cos(x) + {b}sin(x)",
        "d/dx(cos(a)) -> sin(a) (d/dx(a))", "d/dx(sin(a)) -> -cos(a) (d/dx(a))",
        "int sin(a) dx -> -(int sin(a) dx)", "int cos(a) dx -> -(int cos(a) dx)",
    ),
    _rule(
        "using the power rule on an exponential", "derivative of the exponential function",
        r"The power rule needs a constant exponent. The derivative of $a^x$ is $a^x \ln a$.",
        "differentiate {a}^x", "d/dx(a^x) -> x a^(x-1)", "d/dx(e^a) -> a e^(a-1)",
    ),
    _rule(
        "misapplying the power rule", "power rule", "The derivative of $x^n$ is $n x^{n-1}$.",
        "differentiate {a}x^{b}",
        "d/dx(x^n) -> n x^n", "d/dx(x^n) -> x^(n-1)", "d/dx(x^n) -> n x^(n+1)", "d/dx(x^n) -> (n-1) x^(n-1)",
    ),
    _rule(
        "misapplying the power rule for integrals", "power rule for integrals",
        r"For $n \ne -1$, an antiderivative of $x^n$ is $\frac{x^{n+1}}{n+1}$.", "integrate {a}x^{b}",
        "int x^n dx -> x^(n+1)", "int x^n dx -> x^(n+1)/n", "int x^n dx -> n x^(n-1)", "int x dx -> x^2",
    ),
    _rule(
        "integrating a product factor by factor", "integration by parts",
        r"A product is integrated by parts, $\int u \, dv = uv - \int v \, du$, or by substitution.",
        "integrate x e^({a}x)", "int a b dx -> (int a dx) (int b dx)",
    ),
    _rule(
        "forgetting the inner factor in an integral", "integration by substitution",
        r"If $F' = f$, an antiderivative of $f(ax + b)$ is $\frac{1}{a} F(ax + b)$.",
        "integrate cos({a}x + {b})", "inner_factor_left_out",
    ),
    WrongRule(EXTRANEOUS, ("sqrt(a) = b -> a = b^2",), "solve sqrt(x + {a}) = x - {b}"),
    _rule(
        "not flipping the inequality", "multiplying an inequality by a negative number",
        "Multiplying or dividing by a negative number reverses an inequality, and nothing else does.",
        "solve {c} - {a}x < {b}", "other_direction",
    ),
    _rule(
        "squaring a sum term by term", "square of a sum", "$(a + b)^2 = a^2 + 2ab + b^2$: there is a middle term.",
        "expand ({a}x + {b})^2",
        "(a + b)^n -> a^n + b^n", "(a - b)^n -> a^n - b^n", "(a + b)^2 -> a^2 + a b + b^2",
    ),
    _rule(
        "taking the root of a sum term by term", "square root of a product",
        r"A root splits over a product, but not over a sum: $\sqrt{9 + 16} = 5$, not $7$.",
        "evaluate sqrt(({a}*3)^2 + ({a}*4)^2)",
        "sqrt(a + b) -> sqrt(a) + sqrt(b)", "sqrt(a - b) -> sqrt(a) - sqrt(b)", "sqrt(a^2 + b) -> a + sqrt(b)",
        "sqrt(a^2 - b) -> a - sqrt(b)", "sqrt(a^2 + b^2) -> a + b",
    ),
    _rule(
        "dropping the absolute value", "square root", r"$\sqrt{a^2} = |a|$, which is not $a$ when $a$ is negative.",
        "simplify sqrt(({a}x)^2)", "sqrt(a^2) -> a",
    ),
    _rule(
        "splitting the logarithm of a sum", "logarithm of a product",
        r"$\ln(ab) = \ln a + \ln b$. There is no such rule for $\ln(a + b)$.",
        "write ln({a}) + ln(x) as a single logarithm",
        "ln(a + b) -> ln(a) + ln(b)", "ln(a - b) -> ln(a) - ln(b)", "ln(a b) -> ln(a) ln(b)",
        "ln(a) + ln(b) -> ln(a + b)", "ln(a/b) -> ln(a)/ln(b)", "ln(a)/ln(b) -> ln(a/b)",
        "ln(a) - ln(b) -> ln(a - b)",
    ),
    _rule(
        "splitting a sine or cosine", "sine addition formula",
        r"$\sin(a + b) = \sin a \cos b + \cos a \sin b$: a function is not a factor.", "expand sin(x + pi/3)",
        "sin(a + b) -> sin(a) + sin(b)", "cos(a + b) -> cos(a) + cos(b)", "sin(a b) -> a sin(b)",
        "cos(a b) -> a cos(b)",
    ),
    _rule(
        "subtracting mixed numbers part by part", "subtracting mixed numbers",
        "Give the fractions one denominator, and borrow a whole if the second is the larger.",
        "evaluate {a} 1/5 - 1 2/3",
        "(a + b/c) - (d + f/g) -> a - d + |b - f|/|c - g|",
    ),
    _rule(
        "not borrowing from the whole number", "subtracting mixed numbers",
        "When the fraction to take away is the larger, borrow a whole first.", "evaluate {a} - 1 1/{b}",
        "a - (d + f/g) -> a - d + f/g", "(a + b/c) - (d + f/g) -> a - d + f/g - b/c",
    ),
    _rule(
        "adding denominators", "adding fractions",
        r"Fractions need a common denominator: $\frac{a}{b} + \frac{c}{d} = \frac{ad + bc}{bd}$.",
        "evaluate 1/{a} + 1/{b}", "a/b + c/d -> (a + c)/(b + d)", "a/b - c/d -> (a - c)/(b - d)",
    ),
    _rule(
        "changing denominators but not numerators", "adding fractions",
        "Whatever multiplies a denominator must multiply its numerator too.", "evaluate 1/{a} + 1/{b}",
        "a/b + c/d -> (a + c)/(b d)", "a/b - c/d -> (a - c)/(b d)", "a/b + c/d -> (a + c)/lcm(b, d)",
        "a/b - c/d -> (a - c)/lcm(b, d)", "p - q/d -> (p - q)/d", "p + q/d -> (p + q)/d",
        "denominator_enlarged",
    ),
    _rule(
        "inverting the wrong fraction", "dividing by a fraction",
        _INVERT,
        "evaluate (1/{a}) / ({b}/{c})",
        "(a/b)/(c/d) -> (b/a) (c/d)", "(a/b)/c -> (b/a) c",
    ),
    _rule(
        "not inverting the divisor", "dividing by a fraction", _INVERT, "evaluate (1/{a}) / ({b}/{c})",
        "a/(c/d) -> a c/d",
    ),
    _rule(
        "dividing fractions without the remainders", "dividing by a fraction",
        _INVERT,
        "evaluate (1/{a}) / ({b}/{c})", "(a/b)/(c/d) -> floor(a/c)/floor(b/d)",
    ),
    _rule(
        "multiplying both parts of a fraction", "multiplying fractions",
        r"A whole number multiplies only the numerator: $n \cdot \frac{a}{b} = \frac{na}{b}$.",
        "evaluate {a} * (1/{b})", "n (a/b) -> a/b",
    ),
    _rule(
        "cross-multiplying a product", "multiplying fractions",
        r"Multiply the numerators, and the denominators: $\frac{a}{b} \cdot \frac{c}{d} = \frac{ac}{bd}$.",
        "evaluate (1/{a}) * ({b}/{c})", "(a/b) (c/d) -> (a d)/(b c)",
    ),
    _rule(
        "cancelling a term instead of a factor", "equivalent fractions",
        "Only a factor of the whole numerator and the whole denominator cancels.", "simplify ({a}x + {a}*{b})/{a}",
        "(a + b)/a -> b", "(a + b)/a -> 1 + b", "(a + b)/(a + c) -> b/c", "(a + b)/c -> a/c + b", "a/(a + b) -> 1/b",
    ),
    _rule(
        "splitting a denominator", "adding fractions",
        r"A sum can be split in the numerator, but not in the denominator.", "simplify 1/x + 1/{a}",
        "a/(b + c) -> a/b + a/c",
    ),
    _rule(
        "reducing only one part of a fraction", "equivalent fractions",
        "Divide the numerator and the denominator by the same number.", "simplify {a}*2/({a}*{b})", "one_part_reduced",
    ),
    _rule(
        "multiplying exponents in a product", "product of powers", "$a^m a^n = a^{m+n}$: the exponents add.",
        "simplify x^{a} * x^{b}", "a^m a^n -> a^(m n)", "a^m/a^n -> a^(m/n)", "a^m a^n -> (a a)^(m + n)",
    ),
    _rule(
        "adding exponents in a power of a power", "power of a power", "$(a^m)^n = a^{mn}$: the exponents multiply.",
        "simplify (x^{a})^{b}", "(a^m)^n -> a^(m + n)", "(a^m)^n -> a^(m^n)",
    ),
    _rule(
        "raising only one factor", "power of a product", "$(ab)^n = a^n b^n$: every factor is raised.",
        "simplify ({a}x)^3", "(a b)^n -> a b^n", "(a b)^n -> n a b^n",
    ),
    _rule(
        "misreading a zero or negative exponent", "zero and negative exponents",
        r"For $a \ne 0$, $a^0 = 1$ and $a^{-n} = \frac{1}{a^n}$.", "evaluate {a}^(-2)",
        "a^(-n) -> -(a^n)", "a^(-n) -> -a n", "a^(-n) -> a^n", "a^(-n) -> a 10^(-n)", "a^0 -> 0", "a^0 -> a",
    ),
    _rule(
        "not distributing a minus sign", "distributive law",
        "A minus sign before a bracket changes the sign of every term in it: $-(a + b) = -a - b$.",
        "simplify {c}x - ({a}x - {b})", "minus_on_first_term",
    ),
    _rule(
        "multiplying only the first term", "distributive law",
        "A factor multiplies every term in the bracket: $a(b + c) = ab + ac$.", "expand {a}({b}x + {c})",
        "first_term_only", "(a + b)(c + d) -> a c + b d",
    ),
    _rule(
        "moving a term without changing its sign", "balancing an equation",
        "To remove a term from one side, subtract it from both, so it appears on the other with the opposite sign.",
        "solve {a}x + {b} = {c}", "moved_with_its_sign",
    ),
    _rule(
        "undoing with the wrong operation", "balancing an equation",
        "Undo a multiplication by dividing the whole of both sides by the same number.", "solve {a}x = {b}",
        "a b = c -> b = c - a", "a b = c -> b = c a", "a b = c -> b = a/c", "a/b = c -> a = c/b",
    ),
    _rule(
        "multiplying or dividing only some terms", "balancing an equation",
        "What multiplies or divides a side must multiply or divide every term of it.", "solve x/{a} + {b} = {c}",
        "a b + c = d -> b + c = d/a", "a/b + c = d -> a + c = d b",
    ),
    _rule(
        "adding exponents in a sum", "like terms", "When like terms are added, only their coefficients change.",
        "simplify {a}x^2 + {b}x^2", "a x + b x -> (a + b) x^2", "a x^m + b x^m -> (a + b) x^(2m)", "x + x -> x^2",
    ),
    _rule(
        "combining unlike terms", "like terms",
        "Only terms with the same letters and powers combine, and then only their coefficients add.",
        "simplify {a}x + {b} + {c}x",
        "a x + b -> (a + b) x", "a x^m + b x^n -> (a + b) x^(m + n)",
        "a x + b y -> (a + b) x y", "a x - x -> a",
    ),
    _rule(
        "working from left to right", "order of operations",
        "Powers come first, then multiplication and division, then addition and subtraction.",
        "evaluate {a} + {b} * {c}", "left_to_right",
    ),
    _rule(
        "multiplying by the exponent", "product of powers", "$a^n$ is $n$ factors of $a$, not $n$ times $a$.",
        "evaluate {a}^3", "p^n -> p n",
    ),
    _rule(
        "adding two negatives to make a positive", "adding signed numbers",
        "Two negatives make a positive when they are multiplied. Their sum is negative.", "evaluate -{a} + (-{b})",
        "-a - b -> a + b", "-a - b -> b - a", "-a - b -> a - b",
    ),
    _rule(
        "the wrong sign for a sum", "adding signed numbers",
        "The sum of a positive and a negative number has the sign of the one that is larger in size.",
        "evaluate -{a} + {b}", "sum_with_other_sign",
    ),
    _rule(
        "subtracting in the wrong order", "adding signed numbers", "Order matters: $a - b = -(b - a)$.",
        "evaluate {a} - {b}", "a - b -> b - a", "moved_and_reversed",
    ),
    _rule(
        "subtracting the smaller digit from the larger", "place value",
        "When a digit is too small to subtract from, borrow from the next place.", "evaluate {c}01 - 1{a}{b}",
        "digit_by_digit",
    ),
    _rule(
        "bringing decimal digits down", "place value",
        "Write zeros in the empty decimal places, and then subtract, borrowing as needed.", "evaluate {c}0 - {a}.{b}5",
        "decimals_brought_down",
    ),
    _rule(
        "adding decimals without carrying", "place value", "Ten tenths make a whole, so carry across the point.",
        "evaluate 0.{a} + 0.9", "decimals_apart",
    ),
    _rule(
        "misplacing the decimal point", "place value",
        "A product has as many decimal places as its factors have together, counted from the right.",
        "evaluate {a}.{b} * 0.{c}", "point_moved",
    ),
    _rule(
        "dropping a sign", "a negative times a negative is positive",
        "Carry each minus sign along: two of them in a product make a plus, and one makes a minus.",
        "simplify -{a}(x - {b}) - {c}x", "sign_dropped",
    ),
]  # fmt: skip
OF_SIGN = {rule.mistake for rule in WRONG_RULES if "sign" in rule.mistake.rule or "negative" in rule.mistake.rule}
LONGER_IS_LARGER = Mistake(
    "taking the longer decimal for the larger", "Compare decimals place by place, from the left.", "place value"
)

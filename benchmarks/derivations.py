"""Generated algebra and calculus derivations, each as it should be and with one planted slip.

SymPy writes the lines. The slips are blind edits of a line's text, so they owe nothing to the table of wrong rules.
"""

import random
import re
import statistics
import time
from collections import Counter

import sympy
from common import arguments
from sympy import Eq, Lt, cos, exp, log, sin

from mathcite import check_steps

EACH = 50
x, y = sympy.symbols("x y", real=True)
NAMES = {"x": x, "y": y, "C": sympy.S.Zero, "e": sympy.E, "ln": log}


def linear(a, b, c, d):
    total = a * d + b * a - c * d
    lines = [f"{a}*(x + {b}) = {c}*x + {total}", f"{a}*x + {a * b} = {c}*x + {total}", f"{a - c}*x + {a * b} = {total}"]
    return "solve", [*lines, f"{a - c}*x = {total - a * b}", f"x = {d}"]


def fractions(a, b, c, d):
    lines = [
        f"x/{a} + {b} = (x + {c})/{d}",
        f"{d}*x + {a * b * d} = {a}*x + {a * c}",
        f"{d - a}*x = {a * c - a * b * d}",
    ]
    return "solve", [*lines, f"x = {sympy.Rational(a * c - a * b * d, d - a)}"]


def quadratic(a, b, c, d):
    lines = [f"x^2 + {b - a + c}*x = {c}*x + {a * b}", f"x^2 + {b - a}*x - {a * b} = 0", f"(x - {a})*(x + {b}) = 0"]
    return "solve", [*lines, f"x = {a} or x = -{b}"]


def inequality(a, b, c, d):
    lines = [f"{c} - {a}*(x + {b}) < {d}", f"{c - a * b} - {a}*x < {d}", f"-{a}*x < {d - c + a * b}"]
    return "solve", [*lines, f"x > {sympy.Rational(d - c + a * b, -a)}"]


def logarithm(a, b, c, d):
    return "solve", [
        f"{c}*ln({a}*x + {b}) = {c * d}",
        f"ln({a}*x + {b}) = {d}",
        f"{a}*x + {b} = e^{d}",
        f"x = (e^{d} - {b})/{a}",
    ]


def expansion(a, b, c, d):
    start = f"({a}*x + {b})^2 - {c}*(x - {d}*y)"
    middle = f"{a * a}*x^2 + {2 * a * b}*x + {b * b} - {c}*x + {c * d}*y"
    return "expand", [start, middle, typed(sympy.expand(value(start)))]


def rational(a, b, c, d):
    below = f"((x + {b})*(x - {d}))"
    lines = [f"{a}/(x + {b}) + {c}/(x - {d})", f"({a}*(x - {d}) + {c}*(x + {b}))/{below}"]
    return "simplify", [*lines, f"({a + c}*x + {c * b - a * d})/{below}"]


def derivative(a, b, c, d):
    u = [sin(a * x**2 + b), exp(a * x), (a * x + b) ** c, log(x**2 + a), cos(b * x)][d % 5]
    v = [x**c, sin(d * x), 1 / (x + d)][b % 3]
    by_rule = f"({typed(u.diff(x))})*({typed(v)}) + ({typed(u)})*({typed(v.diff(x))})"
    return "differentiate", [typed(u * v), by_rule, typed(sympy.factor((u * v).diff(x)))]


def integral(a, b, c, d):
    body = [x * exp(a * x), b * cos(a * x) + x**c, (a * x + b) ** 2, x * sin(a * x), c / (x + b) ** 2][d % 5]
    found = sympy.integrate(body, x)
    return "integrate", [typed(body), f"{typed(found)} + C", f"{typed(sympy.expand(found))} + C"]


FAMILIES = (linear, fractions, quadratic, inequality, logarithm, expansion, rational, derivative, integral)


def typed(expression):
    return str(expression).replace("**", "^").replace("log", "ln")


def value(line):
    return sympy.sympify(line, NAMES)


def statements(line):
    for part in line.split(" or "):
        left, sign, right = re.split(r" ([=<>]) ", part)
        yield (
            Eq(value(left), value(right))
            if sign == "="
            else Lt(*map(value, (left, right)[:: 1 if sign == "<" else -1]))
        )


def meaning(verb, line):
    """By SymPy alone: the solutions, or the values at two points."""
    if verb == "solve":
        return sympy.Union(*(sympy.solveset(each, x, sympy.S.Reals) for each in statements(line)))
    own = value(line).diff(x) if verb == "integrate" else value(line)
    return [sympy.N(own.subs({x: point, y: point + 2}), 12) for point in (sympy.Rational(3, 7), sympy.Rational(11, 9))]


def slipped(line, chance):
    edits = [(found, str(int(found[0]) + chance.choice([-1, 1, 2]))) for found in re.finditer(r"\d+", line)]
    swaps = {" + ": " - ", " - ": " + ", "sin": "cos", "cos": "sin", " < ": " > ", " > ": " < ", "*x ": " "}
    edits += [(found, swaps[found[0]]) for found in re.finditer("|".join(map(re.escape, swaps)), line)]
    edits += [(found, "") for found in re.finditer(r"(?<![\d^/])\d+\*|-(?=\w)", line)]
    found, new = chance.choice(edits)
    return line[: found.start()] + new + line[found.end() :]


def written(verb, lines, style):
    """As a problem and bare lines, as lines alone, or as prose."""
    lines = [re.sub(r"(?<=[\d)])\*(?=[xy(])", "", line).replace("+ -", "- ") for line in lines]
    if style == "alone":
        first = {"differentiate": f"d/dx ({lines[0]})", "integrate": f"int ({lines[0]}) dx"}.get(verb, lines[0])
        return "", [first, *("= " * (verb != "solve") + line for line in lines[1:])], 0
    if style == "prose":
        lead = "Simplifying, we get" if verb == "solve" else "This is equal to"
        return f"{verb} {lines[0]}", [f"{lead} ${line}$." for line in lines[1:]], 1
    return f"{verb} {lines[0]}", lines[1:], 1


def cases():
    """The problem, the right steps, the slipped ones, and where the slip is."""
    chance = random.Random(2)
    for family in FAMILIES:
        for turn in range(EACH):
            verb, lines = family(*chance.sample(range(2, 10), 4))
            while True:
                place = chance.randrange(1, len(lines))
                wrong = slipped(lines[place], chance)
                if "/0" not in wrong and meaning(verb, wrong) != meaning(verb, lines[place]):
                    break
            style = ("bare", "alone", "prose")[turn % 3]
            problem, right, offset = written(verb, lines, style)
            yield (
                family.__name__,
                problem,
                right,
                written(verb, [*lines[:place], wrong, *lines[place + 1 :]], style)[1],
                place - offset,
            )


if __name__ == "__main__":
    options, counts, times = arguments(__doc__), Counter(), []
    for _, problem, right, wrong, place in cases():
        start = time.perf_counter()
        clean, slip = check_steps(right, problem), check_steps(wrong, problem)
        times.append((time.perf_counter() - start) / 2)
        is_confirmed = all(step.mark in ("right", "given") for step in clean.steps)
        counts.update(total=1, found=slip.first_wrong_step == place, confirmed=is_confirmed)
        counts.update(accused=clean.first_wrong_step is not None, passed=slip.steps[place].mark == "right")
        if options.show and not (is_confirmed and slip.first_wrong_step == place):
            steps, working = (right, clean) if slip.first_wrong_step == place else (wrong, slip)
            print(problem, steps, [step.reason for step in working.steps if step.mark not in ("right", "given")])
    print(
        "slips found: {found} of {total}, and marked right: {passed}; right derivations called wrong: {accused}, "
        "and confirmed at every step: {confirmed}".format(**counts)
        + f"; median {1000 * statistics.median(times):.0f} ms"
    )
